# How applications name their settings: those of libpq, Rails, Django, Spring, Laravel, Node and .NET.
# conventions.go describes the fields. A list in one text has spaces between its items.

# A name is read as words: DB_HOST, db.host and dbHost are one. The first kind with a word in a name is the name's.
kinds:
- type: postgres
  name: db
  words: postgres postgresql pg psql pgsql postgis pgbouncer npgsql
  schemes: postgres pgsql psql postgis
  signs: '(?i)postgre|postgis|pgsql|\bpsql\b|pg_isready|pgbouncer|\bpg\b|\b[56]432\b'
  libraries: '(?im)^\s*(gem )?["'']?(pg|psycopg[\w-]*|asyncpg)\b|"(pg|postgres|pg-promise|ext-pdo_pgsql)":|lib/pq|jackc/pgx|org\.postgresql|npgsql|postgrex|provider\s*=\s*"postgresql"|adapter:\s*post'
  images: postgres postgresql postgis pgvector timescaledb timescaledb-ha pgautoupgrade
  superuser: postgres
  login:
    user: POSTGRES_USER POSTGRESQL_USERNAME POSTGRESQL_USER
    password: POSTGRES_PASSWORD POSTGRESQL_PASSWORD POSTGRES_POSTGRES_PASSWORD POSTGRESQL_POSTGRES_PASSWORD
    database: POSTGRES_DB POSTGRESQL_DATABASE POSTGRES_DATABASE
- type: mysql
  name: db
  words: mysql mariadb
  schemes: mysql mariadb trilogy
  signs: '(?i)mysql|mariadb|\b33060?\b'
  libraries: '(?im)^\s*(gem )?["'']?(mysql2|trilogy|mysqlclient|pymysql)\b|"(mysql2?|ext-pdo_mysql)":|go-sql-driver/mysql|mysql-connector|myxql|provider\s*=\s*"mysql"|adapter:\s*mysql'
  images: mysql mariadb percona-server
  superuser: root
  login:
    user: MYSQL_USER MARIADB_USER
    password: MYSQL_PASSWORD MARIADB_PASSWORD MYSQL_ROOT_PASSWORD MARIADB_ROOT_PASSWORD
    database: MYSQL_DATABASE MARIADB_DATABASE
- type: mongodb
  name: mongo
  words: mongo mongodb
  schemes: mongodb
  signs: '(?i)mongo|\b27017\b'
  libraries: '(?im)^\s*(gem )?["'']?(mongoid|pymongo|motor)\b|"(mongoose|mongodb)":|mongo-driver|data-mongodb'
  images: mongo mongodb
  login:
    user: MONGO_INITDB_ROOT_USERNAME MONGODB_USERNAME MONGODB_ROOT_USER
    password: MONGO_INITDB_ROOT_PASSWORD MONGODB_PASSWORD MONGODB_ROOT_PASSWORD
    database: MONGO_INITDB_DATABASE MONGODB_DATABASE
- type: redis
  name: redis
  words: redis valkey elasticache
  schemes: redis valkey
  signs: '(?i)redis|valkey|elasticache|\b6379\b'
  libraries: '(?im)^\s*(gem )?["'']?(redis|sidekiq|django-redis)\b|celery\[redis|"(ioredis|redis|bullmq|predis/predis)":'
  images: redis valkey keydb dragonfly redis-stack-server
  login: {password: REDIS_PASSWORD VALKEY_PASSWORD}
- type: rabbitmq
  name: rabbitmq
  words: rabbitmq rabbit amqp
  schemes: amqp pyamqp
  signs: '(?i)rabbit|amqp|\b567[12]\b'
  images: rabbitmq
  superuser: guest
  login:
    user: RABBITMQ_DEFAULT_USER RABBITMQ_USERNAME
    password: RABBITMQ_DEFAULT_PASS RABBITMQ_PASSWORD
- type: smtp
  name: mail
  words: smtp
  schemes: smtp submission
  images: mailhog mailpit maildev mailcatcher
- type: s3
  name: s3
  words: s3 minio aws
  images: minio seaweedfs rustfs
  login:
    user: MINIO_ROOT_USER MINIO_ACCESS_KEY
    password: MINIO_ROOT_PASSWORD MINIO_SECRET_KEY
# No service stands in for these. They are here so that they are taken for nothing else.
- type: other
  words: >-
    mssql sqlserver oracle sqlite cassandra clickhouse cockroach couchdb dynamodb dynamo elastic elasticsearch opensearch influx influxdb
    kafka memcache memcached nats neo4j qdrant snowflake redshift bigquery sqs sns ses sentinel ldap pact geoip maxmind gcs azure
  schemes: sqlserver mssql oracle sqlite cassandra clickhouse cockroach couchbase kafka memcache nats neo4j bolt sqs h2
  signs: '(?i)mssql|sqlserver|sqlite|oracle|\b1433\b|\b1521\b|memcache|\bsqs\b'
# These say what a server is for, and not which it is.
- {type: database, oneOf: postgres mysql mongodb, words: db database databases datasource sql jdbc r2dbc rds typeorm sqlalchemy connectionstrings}
- {type: queue, oneOf: redis rabbitmq, words: broker celery cache}
- {type: mail, oneOf: smtp, words: mail email mailer}
- {type: bucket, oneOf: s3, words: bucket storage}

# What a name ends in. The longest ending wins.
roles:
  url: [url, uri, dsn, connection string, connectionstring, conn string, conn str, conn, connection uri, connection url, result backend, jdbc url]
  host: [host, hostname, host name, server, address, addr, endpoint, endpoint url, hosts, relay]
  port: [port]
  user: [user, username, user name, login, host user, access key, access key id, key id]
  password: [password, pass, passwd, pwd, pw, host password, auth token, secret key, secret access key, access key secret]
  database: [db, database, dbname, db name, database name, postgres name, postgresql name, pg name, mysql name, mariadb name, mongo name, mongodb name,
    vhost, virtual host]
  bucket: [bucket, bucket name]
  region: [region, region name]
  tls: [ssl, tls, sslmode, ssl mode, use ssl, use tls, ssl enabled, tls enabled, enable ssl, enable tls, ssl enable, secure, encryption, require ssl, require tls,
    ssl require, ssl required, starttls, enable starttls, starttls auto, enable starttls auto, starttls enable, starttls required, scheme, protocol]
  pathStyle: [path style, force path style, use path style, path style endpoint, use path style endpoint, path style access, addressing style]
  driver: [connection, adapter, engine, type, driver, dialect, client, vendor, provider, driver class name]

# Whole names that mean a database's URL.
databaseURLs: '(?i)^(dsn|data_?source_?name|connection_?string)$'

# Words that are written as one.
compounds: '(?i)^(pg|db|mysql|redis|smtp)(host|hostaddr|port|user|username|password|pass|database|name|url|sslmode|type)$'

# Words that do not tell one database from another: a replica and a pool lead to the same data.
qualifiers: >-
  read readonly reader replica follower standby slave ro rw write writer primary master main default direct pool pooled unpooled non pooling migration migrations
  admin root app spring quarkus django rails prod production live external connection data auth url

# A mail's host is more often that of its links. Only these are a relay's, where the name has no smtp.
mailRelays: '(?i)(^|_)(e?mail(er)?_(dsn|server|relay(_host)?)|e?mail_(host|url))$'

# The names of settings whose URL has another form than scheme://user:password@host:port/database.
forms:
  jdbc: '(?i)jdbc|^spring[_.](datasource|flyway|liquibase)[_.]|^kc_db_url$|^flyway_url$'
  r2dbc: '(?i)r2dbc'
  dotnet: '(?i)^connectionstrings?(__|:)'

# Options of a URL that ask for what a preview's server lacks. The others stay.
lostOptions: >-
  ssl tls sslmode sslrootcert sslcert sslkey sslca ssl_ca sslaccept ssl-mode ssl_mode ssl_cert_reqs ssl_ca_certs sslfactory requiressl verifyservercertificate
  tlscafile tlscertificatekeyfile channel_binding host hostaddr socket socketfactory cloudsqlinstance unix_socket replicaset authmechanism authsource
  encryption verify_peer encrypt trustservercertificate rootcertificate

extensions:
- {name: PostGIS, signs: '(?i)postgis|geoalchemy|contrib\.gis', image: "docker.io/postgis/postgis:18-3.6"}
- {name: pgvector, signs: '(?i)pgvector|extension (if not exists )?"?vector|gem .neighbor', image: "docker.io/pgvector/pgvector:0.8.1-pg18"}

# Where a repository says which libraries its code uses.
libraryFiles: >-
  Gemfile config/database.yml requirements.txt requirements/base.txt pyproject.toml Pipfile package.json prisma/schema.prisma composer.json
  go.mod pom.xml build.gradle build.gradle.kts mix.exs

# What a Job's name or command says that it does, in the order in which they run.
jobs:
- {does: makes the database, signs: '(?i)create[-_: ]?(db|database)|db[-_: ]?(create|init)|init[-_ ]?(db|database)'}
- {does: migrates, signs: '(?i)migrat|db[-_: ]?(prepare|setup|upgrade|push|sync)|schema[-_: ]?(load|update|apply)|(update|upgrade)[-_ ]?(db|database|schema)|flyway|liquibase|alembic|\bgoose\b|dbmate|sqitch'}
- {does: seeds, once: true, signs: '(?i)\bseeds?\b|fixtures|loaddata'}
# A hook with such a name prepares the database, if it has its settings.
preparations: '(?i)(^|-)(init|setup|install|bootstrap|prepare)$'
notSteps: '(?i)cdn|purge|notif|slack|sentry|backup|dump|restore|rollback|wait|smoke|cleanup'

# Where it says which variables its code reads.
settingFiles: >-
  .env.example .env.sample .env.dist .env.template .env.production.sample .env config/database.yml prisma/schema.prisma
  src/main/resources/application.properties src/main/resources/application.yml src/main/resources/application.yaml
# What follows the path of the module that manage.py names.
djangoSettings: .py /__init__.py /base.py /common.py /production.py
# Where it lists the servers for development.
composeFiles: compose.yaml compose.yml docker-compose.yaml docker-compose.yml
# A framework is known by a setting that only it has, or by the file with its command. That command migrates.
# It reads its database's URL from one variable, and does not start without a secret in another.
frameworks:
- {name: Rails, signs: ^RAILS_, file: bin/rails, run: '[bin/rails, "db:prepare"]', database: DATABASE_URL, secret: SECRET_KEY_BASE}
- {name: Django, signs: ^DJANGO_, file: manage.py, run: "[python, manage.py, migrate]"}
- {name: Laravel, signs: ^APP_KEY$, file: artisan, run: "[php, artisan, migrate, --force]", secret: APP_KEY}
# Values for which 32 hex digits will not do. RANDOM stands for such digits, HOST for the preview's, and PORT for the container's.
shapes:
- {names: ^RAILS_MASTER_KEY$, value: "", why: "with any key but production's, Rails fails on its credentials"}
- {names: '(?i)secret_key_base$', value: RANDOMRANDOM, why: some frameworks want 64 characters}
- {names: '(?i)fernet_key$', value: RANDOMAAAAAAAAAAA=, why: it has to be 32 bytes in base64}
- {names: '(?i)sentry.*(dsn|url)$', value: "", why: "with none, Sentry is off"}
- {names: '(?i)^((app|base|public|site|root|web|nextauth|frontend|external)_)+ur[li]$', value: "https://HOST", why: it seems to be the application's own address}
- {names: '(?i)^((app|application|public|site|web|phx|default)_)+(host|hostname|domain)$', value: HOST, why: it seems to be the application's own host}
- {names: '^(APP_|HTTP_|SERVER_|WEB_)?PORT$', value: PORT, why: it has to be the port on which the container serves}
- {names: '(?i)^(node|rails|rack|app|mix)_env$', value: production, why: it chooses the mode in which the code runs}
- {names: '(?i)log_?level$', value: info, why: it has to be a level}
- {names: '(?i)^(tz|time_?zone)$', value: UTC, why: it has to be a time zone}
- {names: '(?i)(pool(_size)?|concurrency|threads|workers|connections|retries)$', value: "2", why: it seems to be a number}
- {names: '(?i)(timeout|ttl|expires_in|expiry|expiration|max_age|interval|seconds)$', value: "3600", why: it seems to be a time}
- {names: '(?i)(^|_)(debug|enabled)$|^enable_', value: "false", why: it seems to be a switch}
# These go by production's value.
- {values: '^[0-9a-fA-F]{64}$', value: RANDOMRANDOM}
- {values: '^[\w+/-]{43}=$', value: RANDOMAAAAAAAAAAA=}

# A credential with one of the first words is the application's own. With one of the second, it is for an outside party.
ownWords: session cookie jwt signing encryption salt pepper csrf hmac base django nextauth master admin internal fernet otp vapid
outsideWords: >-
  api apikey token client oauth oidc saml webhook license licence dsn url uri access payment payments stripe sendgrid mailgun postmark twilio slack github gitlab google
  aws azure openai datadog sentry recaptcha notify
