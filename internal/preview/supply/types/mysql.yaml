image: library/mysql
tag: 8.4.11
version: "8.4"
port: 3306
runAsUser: 999
user: app
database: app
url: mysql://$LOGIN:$PASSWORD@$NAME:$PORT/$DATABASE
memory: 256Mi
env: {MYSQL_UNIX_PORT: /tmp/mysql.sock}
script: |
  set -- --no-defaults --secure-file-priv=NULL --skip-log-bin --performance-schema=OFF --innodb-buffer-pool-size=64M --innodb-use-native-aio=OFF
  if [ ! -d /data/mysql ]; then
    rm -rf /data/new
    mysqld "$@" --datadir=/data/new --initialize-insecure
    mv /data/new /data/mysql
  fi
  cat >/tmp/init.sql <<END
  CREATE DATABASE IF NOT EXISTS \`$DATABASE\`;
  CREATE USER IF NOT EXISTS '$LOGIN'@'%' IDENTIFIED BY '$PASSWORD';
  GRANT ALL ON *.* TO '$LOGIN'@'%' WITH GRANT OPTION;
  END
  rm -f /tmp/mysql.sock.lock
  exec mysqld "$@" --datadir=/data/mysql --init-file=/tmp/init.sql --port="$PORT" --socket=/tmp/mysql.sock --pid-file=/tmp/mysql.pid \
    --skip-name-resolve --host-cache-size=0 --loose-mysqlx=OFF
