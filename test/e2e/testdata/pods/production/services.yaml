apiVersion: apps/v1
kind: Deployment
metadata: {name: search}
spec:
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: search
        image: images.example.test/acme/shop:1
        command: [sh, -ec, 'cd /tmp; echo search in $NAMESPACE >index.html; exec httpd -f -p 8080']
        env: [{name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]
---
{apiVersion: v1, kind: Service, metadata: {name: search}, spec: {selector: {app: search}, ports: [{port: 80, targetPort: 8080}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart}
spec:
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: cart
        image: images.example.test/acme/shop:1
        command: [sh, -ec, 'cd /tmp; echo cart in $NAMESPACE >index.html; exec httpd -f -p 8080']
        env: [{name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]
---
{apiVersion: v1, kind: Service, metadata: {name: cart}, spec: {selector: {app: cart}, ports: [{port: 80, targetPort: 8080}]}}
