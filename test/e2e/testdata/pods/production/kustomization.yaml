namespace: shop
resources: [web.yaml, services.yaml, migrate.yaml]
configMapGenerator:
- {name: pages, files: [sql, get], options: {disableNameSuffixHash: true}}
secretGenerator:
- name: settings
  literals:
  - PGHOST=orders.databases.svc.cluster.local
  - PGUSER=app
  - PGPASSWORD=dummy-password
  - PGDATABASE=postgres
  - PGCONNECT_TIMEOUT=3
  - RATES_URL=http://rates.shared.svc.cluster.local
  - SEARCH_URL=http://search.shop.svc.cluster.local
  - CART_URL=http://cart
