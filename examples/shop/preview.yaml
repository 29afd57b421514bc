# yaml-language-server: $schema=../../plugin/parameters.schema.json
# What each preview of production/ is given. A pull request may change it.
services:
  db: {type: postgres, database: shop}
set:
  DATABASE_URL: ${services.db.url}
  PAYMENTS_KEY: test-key
setup:
- {job: migrate}
- {in: Deployment/web, run: [/shop, seed], once: true}
