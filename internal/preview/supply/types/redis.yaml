image: library/redis
tag: 7.4.11
version: "7.4"
port: 6379
runAsUser: 999
fixed: {user: default, database: "0"}
url: redis://default:$PASSWORD@$NAME:$PORT
# Many applications have a setting for Redis's host, and none for a password.
openURL: redis://$NAME:$PORT
memory: 16Mi
script: |
  mkdir -p /data/redis
  echo "requirepass \"$PASSWORD\"" >/tmp/redis.conf
  exec redis-server /tmp/redis.conf --port "$PORT" --protected-mode no --dir /data/redis --save '' --appendonly yes
