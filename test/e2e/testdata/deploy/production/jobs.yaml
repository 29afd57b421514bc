apiVersion: batch/v1
kind: CronJob
metadata: {name: invoices}
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - {name: invoices, image: "registry.example.com/acme/shop:1.0.0", args: [send-invoices]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {argocd.argoproj.io/hook: PreSync}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: migrate, image: "registry.example.com/acme/shop:1.0.0", args: [migrate]}
