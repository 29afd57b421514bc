apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {argocd.argoproj.io/hook: PreSync}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: migrate
        image: images.example.test/acme/shop:1
        command: [psql, -c, "create table if not exists runs (namespace text); insert into runs values ('$(NAMESPACE)')"]
        env:
        - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
        - {name: PGHOST, value: orders.databases.svc.cluster.local}
        - {name: PGUSER, value: app}
        - {name: PGPASSWORD, value: dummy-password}
        - {name: PGDATABASE, value: postgres}
