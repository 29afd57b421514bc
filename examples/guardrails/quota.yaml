apiVersion: v1
kind: ResourceQuota
metadata:
  name: preview
spec:
  hard:
    pods: "20"
    requests.cpu: "2"
    requests.memory: 4Gi
    requests.storage: 10Gi
    services.loadbalancers: "0"
---
# Under a quota, Kubernetes refuses a container that has no request. This gives it one.
apiVersion: v1
kind: LimitRange
metadata:
  name: preview
spec:
  limits:
  - type: Container
    defaultRequest: {cpu: 10m, memory: 32Mi}
