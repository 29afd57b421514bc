apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: shop-reader}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [list]}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: payments}
spec:
  secretStoreRef: {kind: ClusterSecretStore, name: vault}
  dataFrom:
  - extract: {key: production/payments}
