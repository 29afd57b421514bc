# Add this to each preview with the parameter components.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- quota.yaml
- network.yaml
