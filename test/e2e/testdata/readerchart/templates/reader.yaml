apiVersion: apps/v1
kind: Deployment
metadata: {name: reader}
spec:
  # No old pod serves on a connection that it has already.
  strategy: {type: Recreate}
  selector: {matchLabels: {app: reader}}
  template:
    metadata:
      labels: {app: reader}
      annotations:
        checksum/secret: {{ include (print .Template.BasePath "/secret.yaml") . | sha256sum }}
    spec:
      containers:
      - name: miniflux
        image: docker.io/miniflux/miniflux:2
        env:
        - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: database, key: password}}}
        - {name: DATABASE_URL, value: "postgres://postgres:$(PGPASSWORD)@database/postgres?sslmode=disable"}
        - {name: LISTEN_ADDR, value: "0.0.0.0:8080"}
        - {name: RUN_MIGRATIONS, value: "1"}
        - {name: POLLING_FREQUENCY, value: {{ quote .Values.pollingMinutes }}}
        readinessProbe: {httpGet: {path: /healthcheck, port: 8080}, periodSeconds: 1}
---
apiVersion: v1
kind: Service
metadata: {name: reader}
spec:
  selector: {app: reader}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: reader}
spec:
  rules:
  - host: {{ .Values.host }}
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: reader, port: {number: 80}}}}
