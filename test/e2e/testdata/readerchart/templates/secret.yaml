apiVersion: v1
kind: Secret
metadata: {name: database}
stringData:
  password: {{ randAlphaNum 24 | quote }}
