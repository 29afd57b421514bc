apiVersion: apps/v1
kind: StatefulSet
metadata: {name: database}
spec:
  serviceName: database
  selector: {matchLabels: {app: database}}
  template:
    metadata: {labels: {app: database}}
    spec:
      securityContext: {runAsUser: 999, fsGroup: 999}
      containers:
      - name: postgres
        image: docker.io/library/postgres:18.6
        # As with the image's own entrypoint, only the first start takes the password.
        command:
        - sh
        - -ec
        - |
          if [ ! -d /data/postgres ]; then
            echo "$POSTGRES_PASSWORD" >/tmp/password
            initdb -D /data/postgres --username postgres --pwfile /tmp/password --auth scram-sha-256
            echo 'host all all all scram-sha-256' >>/data/postgres/pg_hba.conf
          fi
          exec postgres -D /data/postgres -h '*' -k /tmp
        env:
        - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: database, key: password}}}
        readinessProbe: {tcpSocket: {port: 5432}, periodSeconds: 1}
        volumeMounts: [{name: data, mountPath: /data}, {name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: database}
spec:
  selector: {app: database}
  ports: [{port: 5432}]
