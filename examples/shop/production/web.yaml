apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
      - name: shop
        env:
        - name: PAYMENTS_KEY
          valueFrom:
            secretKeyRef: {name: payments, key: PAYMENTS_KEY}
        resources:
          requests: {cpu: 500m, memory: 1Gi}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
spec:
  tls:
  - hosts: [shop.example.com]
    secretName: web-tls
