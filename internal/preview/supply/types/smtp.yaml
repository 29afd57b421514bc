image: axllent/mailpit
tag: v1.30.5
version: "1"
port: 1025
pagePort: 8025
runAsUser: 1000
user: app
url: smtp://$NAME:$PORT
memory: 16Mi
# It relays only where it is told to, which it never is here.
env:
  MP_DATABASE: /data/mailpit.db
  MP_SMTP_BIND_ADDR: :$(PORT)
  MP_SMTP_AUTH_ACCEPT_ANY: "true"
  MP_SMTP_AUTH_ALLOW_INSECURE: "true"
  MP_SMTP_DISABLE_RDNS: "true"
  MP_DISABLE_VERSION_CHECK: "true"
script: exec /mailpit
