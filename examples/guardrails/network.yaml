# A preview's pods reach each other, DNS and public addresses, and only the ingress controller reaches them.
# Put in your controller's namespace, and add an egress rule for each shared service, such as a database for previews.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: preview
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress}
  egress:
  - to:
    - podSelector: {}
  - to:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}
    ports:
    - {protocol: UDP, port: 53}
    - {protocol: TCP, port: 53}
  - to:
    - ipBlock:
        cidr: 0.0.0.0/0
        # Private networks hold production's pods and databases, and link-local addresses the node's cloud identity.
        except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
