image: library/mongo
tag: 8.0.29
version: "8.0"
port: 27017
runAsUser: 999
user: app
database: app
reserved: ^(local|config)$
url: mongodb://$LOGIN:$PASSWORD@$NAME:$PORT/$DATABASE?authSource=admin
memory: 192Mi
# A replica set's member has to find itself by the name that clients use, before its Service leads to it.
callsItself: true
script: |
  # Transactions need a replica set, and a replica set with a login needs a key file.
  set -- --port "$PORT" --replSet rs0 --oplogSize 64 --wiredTigerCacheSizeGB 0.25 --nounixsocket --quiet
  shell=$(command -v mongosh || command -v mongo)
  umask 77
  echo "$PASSWORD" >/tmp/key
  # Clients look for the user in their own database, unless they are told admin.
  cat >/tmp/init.js <<END
  const member = {_id: 'rs0', members: [{_id: 0, host: '$NAME:$PORT'}]};
  if (db.getSiblingDB('local').system.replset.findOne()) rs.reconfig(member, {force: true}); else rs.initiate(member);
  while (!db.isMaster().ismaster) sleep(100);
  for (const name of ['admin', '$DATABASE']) {
    const there = db.getSiblingDB(name);
    if (!there.getUser('$LOGIN')) there.createUser({user: '$LOGIN', pwd: '$PASSWORD', roles: [{role: 'root', db: 'admin'}]});
  }
  END
  mkdir -p /data/mongodb
  if [ "$(cat /data/mongodb.ready 2>/dev/null)" != "$PORT" ]; then
    mongod "$@" --dbpath /data/mongodb --bind_ip 127.0.0.1 --fork --logpath /tmp/init.log || { cat /tmp/init.log; exit 1; }
    "$shell" --quiet --port "$PORT" /tmp/init.js
    mongod --dbpath /data/mongodb --shutdown
    echo "$PORT" >/data/mongodb.ready
  fi
  exec mongod "$@" --dbpath /data/mongodb --bind_ip_all --keyFile /tmp/key
