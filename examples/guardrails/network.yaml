# Only the ingress controller and the preview's own pods reach a preview. Put in your controller's namespace.
# Where they may connect to is detachFrom's to limit.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: preview
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress}
