# ownNamespace would add this, but it would move the Jobs too.
apiVersion: v1
kind: Namespace
metadata:
  name: shop-pr-${ARGOCD_ENV_PR_NUMBER}
