apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
resources:
- ../base
- autoscaler.yaml
- certificate.yaml
- jobs.yaml
- payments.yaml
replicas:
- {name: web, count: 3}
patches:
- path: web.yaml
