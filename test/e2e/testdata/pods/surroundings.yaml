# What a preview finds in the cluster beside production: its database, a service for everyone, and a baseline.
{apiVersion: v1, kind: Namespace, metadata: {name: databases}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders, namespace: databases}
spec:
  selector: {matchLabels: {app: orders}}
  template:
    metadata: {labels: {app: orders}}
    spec:
      securityContext: {runAsUser: 999}
      containers:
      - name: postgres
        image: images.example.test/postgres:18
        env: [{name: PGDATA, value: /tmp/data}]
        command:
        - sh
        - -ec
        - |
          echo dummy-password >/tmp/password
          initdb --no-sync --auth=scram-sha-256 --pwfile=/tmp/password
          echo 'host all all all scram-sha-256' >>$PGDATA/pg_hba.conf
          exec postgres -h '*'
        readinessProbe: {tcpSocket: {port: 5432}, periodSeconds: 1}
---
{apiVersion: v1, kind: Service, metadata: {name: orders, namespace: databases}, spec: {selector: {app: orders}, ports: [{port: 5432}]}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shared}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: rates, namespace: shared}
spec:
  selector: {matchLabels: {app: rates}}
  template:
    metadata: {labels: {app: rates}}
    spec:
      containers: [{name: rates, image: "images.example.test/postgres:18", command: [sh, -ec, "cd /tmp; echo shared rates >index.html; exec httpd -f -p 8080"]}]
---
{apiVersion: v1, kind: Service, metadata: {name: rates, namespace: shared}, spec: {selector: {app: rates}, ports: [{port: 80, targetPort: 8080}]}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: staging}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: staging}
spec:
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      containers: [{name: cart, image: "images.example.test/postgres:18", command: [sh, -ec, "cd /tmp; echo cart in staging >index.html; exec httpd -f -p 8080"]}]
---
{apiVersion: v1, kind: Service, metadata: {name: cart, namespace: staging}, spec: {selector: {app: cart}, ports: [{port: 80, targetPort: 8080}]}}
