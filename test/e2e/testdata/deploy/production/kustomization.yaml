namespace: shop
resources:
- ../base
- namespace.yaml
- web.yaml
- access.yaml
- jobs.yaml
- seed.yaml
configMapGenerator:
- name: settings
  literals:
  - WEB_URL=http://web.shop.svc:8080
