ownNamespace: true
detachFrom: [shop]
services:
  postgres: {type: postgres, user: shop.owner, database: shop-data, runAsUser: ${UID}}
  mysql: {type: mysql, user: root, database: shop-data, runAsUser: ${UID}}
  mongodb: {type: mongodb, port: 27018, runAsUser: ${UID}}
  redis: {type: redis, runAsUser: ${UID}}
  rabbitmq: {type: rabbitmq, database: shop, runAsUser: ${UID}}
  s3: {type: s3, buckets: [uploads, exports], runAsUser: ${UID}}
  smtp: {type: smtp, port: 587, runAsUser: ${UID}}
set:
  Deployment/client/POSTGRES_URL: ${services.postgres.url}
  Deployment/client/MYSQL_URL: ${services.mysql.url}
  Deployment/client/MONGODB_URL: ${services.mongodb.url}
  Deployment/client/REDIS_URL: ${services.redis.url}
  Deployment/client/RABBITMQ_URL: ${services.rabbitmq.url}
  Deployment/client/SMTP_URL: ${services.smtp.url}
  Deployment/client/S3_URL: ${services.s3.endpoint}
  Deployment/client/S3_BUCKET: ${services.s3.bucket}
  Deployment/client/S3_KEY: ${services.s3.accessKey}
  Deployment/client/S3_SECRET: ${services.s3.secretKey}
