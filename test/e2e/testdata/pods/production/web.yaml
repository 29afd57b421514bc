apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {argocd.argoproj.io/sync-wave: "1"}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes: [{name: pages, configMap: {name: pages, defaultMode: 0755}}]
      terminationGracePeriodSeconds: 1
      containers:
      - name: web
        image: images.example.test/acme/shop:1
        command: [httpd, -f, -p, "8080", -h, /site]
        envFrom: [{secretRef: {name: settings}}]
        volumeMounts: [{name: pages, mountPath: /site/cgi-bin}]
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations: {argocd.argoproj.io/sync-wave: "2"}
spec:
  rules:
  - host: shop.example.test
    http:
      paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]
---
# Policies add up, so a copy of this one would open any fence.
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: out}, spec: {podSelector: {}, policyTypes: [Egress], egress: [{}]}}
