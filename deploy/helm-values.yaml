# Values for the argo-cd Helm chart. They add what the kustomize Component adds; set image to yours.
configs:
  params:
    reposerver.plugin.tar.exclusions: .git/*
repoServer:
  # The chart would give each container of the pod a token for the cluster, also the one that builds pull requests.
  automountServiceAccountToken: false
  extraContainers:
  - name: kustomize-preview
    image: kustomize-preview:latest
    command: [kustomize-preview, serve]
    env:
    - {name: KUSTOMIZE_PREVIEW_SECRET_KEY_FILE, value: /app/kustomize-preview/key}
    # No runAsUser: the socket needs the repo-server's uid. That is 999 in both images, or the pod's, as on OpenShift.
    securityContext:
      runAsNonRoot: true
      readOnlyRootFilesystem: true
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 2Gi}
    # The pod gets no requests until this container is ready too.
    startupProbe:
      exec: {command: [kustomize-preview, probe]}
      periodSeconds: 1
      timeoutSeconds: 6
      failureThreshold: 60
    readinessProbe:
      exec: {command: [kustomize-preview, probe]}
      periodSeconds: 10
      timeoutSeconds: 6
    livenessProbe:
      exec: {command: [kustomize-preview, probe]}
      periodSeconds: 30
      timeoutSeconds: 6
    # While it stops, the repo-server still finishes requests that need the socket.
    lifecycle:
      preStop:
        exec: {command: [sleep, "5"]}
    volumeMounts:
    - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
    - {name: tls-certs, mountPath: /app/config/tls, readOnly: true}
    - {name: kustomize-preview-tmp, mountPath: /tmp}
    - {name: kustomize-preview-key, mountPath: /app/kustomize-preview, readOnly: true}
  volumes:
  # Never the repo-server's own tmp, which holds every checkout. The size is above --max-disk.
  - name: kustomize-preview-tmp
    emptyDir: {sizeLimit: 10Gi}
  # Previews' passwords are derived from it. Those that have none need no such Secret.
  - name: kustomize-preview-key
    secret: {secretName: kustomize-preview-key, optional: true}
