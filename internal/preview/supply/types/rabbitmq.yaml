image: library/rabbitmq
tag: 4.2.9
version: "4.2"
port: 5672
runAsUser: 999
user: app
# Its database is a virtual host.
database: /
url: amqp://$LOGIN:$PASSWORD@$NAME:$PORT$PATH
memory: 128Mi
# Erlang's cookie is in HOME, off the volume, where fsGroup would open it to the group and so stop the next start.
env:
  RABBITMQ_CONFIG_FILE: /tmp/rabbitmq.conf
  RABBITMQ_MNESIA_BASE: /data/rabbitmq
  RABBITMQ_NODENAME: rabbit@localhost
  RABBITMQ_ENABLED_PLUGINS_FILE: /tmp/plugins
  RABBITMQ_LOG_BASE: /tmp
  RABBITMQ_LOGS: "-"
  RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: +S 2:2 +sbwt none +Q 65536
script: |
  cat >/tmp/rabbitmq.conf <<END
  listeners.tcp.default = $PORT
  loopback_users = none
  default_user = $LOGIN
  default_pass = $PASSWORD
  default_vhost = $DATABASE
  END
  exec rabbitmq-server
