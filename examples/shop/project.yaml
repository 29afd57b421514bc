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
  - {group: "", kind: LimitRange}
  - {group: "", kind: PersistentVolumeClaim}
  - {group: "", kind: ResourceQuota}
  - {group: "", kind: Secret}
  - {group: "", kind: Service}
  - {group: "", kind: ServiceAccount}
  - {group: apps, kind: Deployment}
  - {group: apps, kind: StatefulSet}
  - {group: batch, kind: CronJob}
  - {group: batch, kind: Job}
  - {group: networking.k8s.io, kind: Ingress}
  - {group: networking.k8s.io, kind: NetworkPolicy}
