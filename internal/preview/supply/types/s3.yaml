image: chrislusf/seaweedfs
tag: "4.18"
version: "4"
port: 8333
runAsUser: 1000
user: preview
hasBuckets: true
url: http://$NAME:$PORT
memory: 128Mi
env: {AWS_ACCESS_KEY_ID: $(LOGIN), AWS_SECRET_ACCESS_KEY: $(PASSWORD)}
readyFile: /tmp/ready
script: |
  mkdir -p /data/s3
  rm -f /tmp/ready
  (
    for bucket in $BUCKETS; do
      until echo s3.bucket.list | weed shell -master 127.0.0.1:9333 2>/dev/null | grep -q "[[:space:]]$bucket[[:space:]]"; do
        echo "s3.bucket.create -name $bucket" | weed shell -master 127.0.0.1:9333 2>/dev/null || sleep 1
      done
    done
    until wget -q -O /dev/null "http://127.0.0.1:$PORT/status"; do sleep 1; done
    touch /tmp/ready
  ) &
  # Only S3 asks for a login, so the other parts listen on loopback.
  exec weed -logtostderr server -dir /data/s3 -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.peers none -master.telemetry=false \
    -master.volumeSizeLimitMB 128 -volume.max 200 -volume.preStopSeconds 0 \
    -s3 -s3.ip.bind 0.0.0.0 -s3.port "$PORT" -s3.port.iceberg 0 -s3.domainName "$NAME"
