apiVersion: batch/v1
kind: CronJob
metadata:
  name: send-invoices
spec:
  schedule: "0 6 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: invoices
            image: registry.example.com/acme/shop:1.4.0
            args: [send-invoices]
            envFrom:
            - secretRef: {name: database}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: migrate
        image: registry.example.com/acme/shop:1.4.0
        args: [migrate]
        envFrom:
        - secretRef: {name: database}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: purge-cdn
  annotations:
    argocd.argoproj.io/hook: PostSync
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: purge
        image: registry.example.com/acme/shop:1.4.0
        args: [purge-cdn]
