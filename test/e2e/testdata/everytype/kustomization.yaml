resources: [client.yaml]
