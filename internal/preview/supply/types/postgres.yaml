image: library/postgres
tag: "18.6"
version: "18"
port: 5432
runAsUser: 999
user: app
database: app
reserved: ^(pg_.*|template[01])$
url: postgresql://$LOGIN:$PASSWORD@$NAME:$PORT/$DATABASE?sslmode=disable
memory: 64Mi
# With these, kubectl exec NAME-0 -- psql just works.
env: {PGHOST: /tmp, PGPORT: $(PORT), PGUSER: $(LOGIN), PGDATABASE: $(DATABASE)}
script: |
  if [ ! -d /data/postgres ]; then (
    # initdb wants a name for its uid.
    if ! whoami >/dev/null 2>&1; then
      echo "postgres:x:$(id -u):$(id -g)::/tmp:/bin/sh" >/tmp/passwd
      export NSS_WRAPPER_PASSWD=/tmp/passwd NSS_WRAPPER_GROUP=/etc/group LD_PRELOAD=libnss_wrapper.so
    fi
    rm -rf /data/new
    echo "$PASSWORD" >/tmp/password
    initdb -D /data/new --username "$LOGIN" --pwfile /tmp/password --encoding UTF8 --auth-local trust --auth-host md5
    echo 'host all all all md5' >>/data/new/pg_hba.conf
    pg_ctl -D /data/new -o "-h '' -k /tmp" -w start
    [ "$DATABASE" = postgres ] || createdb -- "$DATABASE"
    # PostGIS's own image does this too.
    [ -z "$POSTGIS_VERSION" ] || psql -c 'create extension postgis'
    pg_ctl -D /data/new -m fast -w stop
    mv /data/new /data/postgres
  ) fi
  chmod 700 /data/postgres
  rm -f /data/postgres/postmaster.pid
  umask 77
  if openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -days 3650 -subj "/CN=$NAME" -keyout /tmp/key -out /tmp/certificate; then
    set -- -c ssl=on -c ssl_key_file=/tmp/key -c ssl_cert_file=/tmp/certificate
  else
    echo 'This image has no openssl, so sslmode=require will fail.'
  fi
  exec postgres -D /data/postgres -h '*' -k /tmp -c shared_buffers=32MB -c max_connections=200 -c max_wal_size=128MB "$@"
