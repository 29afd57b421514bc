apiVersion: batch/v1
kind: Job
metadata: {name: seed}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      # CI does not build this image, so a push leaves the Job as it is.
      - {name: seed, image: "registry.example.com/tools/seed:1.0.0", args: [--rows=10]}
