# Apply this in place of the shop's project and ApplicationSet. CloudNativePG has to be installed.
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: shop-previews
  namespace: argocd
spec:
  sourceRepos:
  - https://git.example.com/acme/shop.git
  destinations:
  - server: https://kubernetes.default.svc
    namespace: shop-pr-*
  clusterResourceWhitelist:
  # With no name, a pull request could list production's Namespace, and closing it would delete that.
  # The field needs Argo CD 3.3.
  - {group: "", kind: Namespace, name: "shop-pr-*"}
  namespaceResourceWhitelist:
  - {group: "", kind: ConfigMap}
  - {group: "", kind: Secret}
  - {group: "", kind: Service}
  - {group: apps, kind: Deployment}
  - {group: networking.k8s.io, kind: Ingress}
  - {group: postgresql.cnpg.io, kind: Cluster}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop-previews
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - pullRequest:
      github:
        owner: acme
        repo: shop
        tokenRef: {secretName: github-token, key: token}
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
        automated: {prune: true}
      source:
        repoURL: https://git.example.com/acme/shop.git
        targetRevision: "{{.head_sha}}"
        path: examples/database/operator
        plugin:
          name: kustomize-preview
          env:
          - name: PR_NUMBER
            value: "{{.number}}"
          parameters:
          - name: ownNamespace
            string: "true"
