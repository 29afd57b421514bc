package e2e

import (
	"path/filepath"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

// minifluxInProduction runs the feed reader Miniflux with a store of secrets, an outside database and a hook that migrates.
const minifluxInProduction = `apiVersion: apps/v1
kind: Deployment
metadata: {name: reader}
spec:
  replicas: 3
  selector: {matchLabels: {app: reader}}
  template:
    metadata: {labels: {app: reader}}
    spec:
      serviceAccountName: reader
      containers:
      - name: miniflux
        image: docker.io/miniflux/miniflux:2
        envFrom: [{secretRef: {name: reader}}]
        env:
        - {name: LISTEN_ADDR, value: "0.0.0.0:8080"}
        - {name: BASE_URL, value: "http://feeds.example.com"}
        - {name: CREATE_ADMIN, value: "1"}
        - {name: ADMIN_USERNAME, value: admin}
        readinessProbe: {httpGet: {path: /healthcheck, port: 8080}, periodSeconds: 2}
---
apiVersion: batch/v1
kind: Job
metadata: {name: schema, annotations: {argocd.argoproj.io/hook: PreSync}}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: miniflux, image: "docker.io/miniflux/miniflux:2", args: [-migrate], envFrom: [{secretRef: {name: reader}}]}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: reader}
spec:
  secretStoreRef: {kind: ClusterSecretStore, name: vault}
  target:
    template:
      mergePolicy: Merge
      data:
        DATABASE_URL: "postgres://miniflux:{{ .password }}@feeds.db.example.com/miniflux?sslmode=verify-full"
  data:
  - {secretKey: password, remoteRef: {key: production/reader, property: database}}
  - {secretKey: ADMIN_PASSWORD, remoteRef: {key: production/reader, property: admin}}
---
apiVersion: v1
kind: Service
metadata: {name: reader}
spec:
  selector: {app: reader}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: reader}
spec:
  rules:
  - host: feeds.example.com
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: reader, port: {number: 80}}}}
`

func TestPodsOfAnotherProjectRunFromWhatInitPrints(t *testing.T) {
	stack.OnNode(t, func(node *stack.Node) {
		w := newRunningWorld(t, node, keyFile(t))
		program := filepath.Join(stack.TempDir(t), "miniflux")
		stack.Run(t, "../miniflux", "go", "build", "-buildvcs=false", "-o", program, "miniflux.app/v2")
		node.ImportImage(t, stack.Image{
			Name: "docker.io/miniflux/miniflux:2", IsBare: true, Entrypoint: []string{"/miniflux"}, User: "65534", Files: map[string]string{"/miniflux": program},
		})
		w.shop.Commit(map[string]string{"reader/kustomization.yaml": "namespace: reader\nresources: [all.yaml]", "reader/all.yaml": minifluxInProduction})
		set := w.runInit(t, "v3", "reader", "--domain", "preview.example.com")
		pull := w.open(1, "first", "First")
		pull.Labels = []string{"preview"}
		w.github.SetOpen(pull)
		showPodsOnFailure(t, node, previewOf(pull))

		// Miniflux does not start without its schema, and its health check asks the database.
		w.Apply(t, set)
		timed(t, "from the apply, its page loads in", func() { w.awaitPage(t, "shop-pr-1.preview.example.com", "/", "Sign In") })
		w.awaitPage(t, "shop-pr-1.preview.example.com", "/healthcheck", "OK")
		w.awaitHealth(t, pull, "Healthy")
		w.wantNoRestarts(t, previewOf(pull))
	})
}
