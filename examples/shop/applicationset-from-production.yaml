apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop-previews
  namespace: argocd
  annotations:
    # A preview has no CDN.
    kustomize-preview/accept: |
      dropped-hook Job/purge-cdn
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - pullRequest:
      github:
        owner: acme
        repo: shop
        tokenRef: {secretName: github-token, key: token}
        labels: [preview]
      requeueAfterSeconds: 180
  template:
    metadata:
      name: "shop-pr-{{.number}}"
    spec:
      project: shop-previews
      destination:
        server: https://kubernetes.default.svc
        namespace: "shop-pr-{{.number}}"
      syncPolicy:
        automated: {prune: true, selfHeal: true}
      source:
        repoURL: https://git.example.com/acme/shop.git
        targetRevision: "{{.head_sha}}"
        path: examples/shop/production
        plugin:
          name: kustomize-preview
          env:
          - name: PR_NUMBER
            value: "{{.number}}"
          parameters:
          - name: ownNamespace
            string: "true"
          - name: detachFrom
            array: [shop]
          - name: parametersFile
            string: ../preview.yaml
          # A replicator puts it into each preview's namespace.
          - name: provided
            array: [Secret/preview-wildcard]
          - name: shrink
            string: "true"
          - name: maxRequests
            map: {cpu: 100m, memory: 256Mi}
          - name: tlsSecret
            string: preview-wildcard
          - name: components
            array: [../../guardrails]
          - name: hosts
            map:
              shop.example.com: pr-${PR_NUMBER}.preview.example.com
          - name: images
            array:
            - registry.example.com/acme/shop:${ARGOCD_APP_REVISION:0:7}
