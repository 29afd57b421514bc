package e2e

import (
	"os"
	"path/filepath"
	"strings"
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

func importMiniflux(t *testing.T, node *stack.Node) {
	program := filepath.Join(stack.TempDir(t), "miniflux")
	stack.Run(t, "../miniflux", "go", "build", "-buildvcs=false", "-o", program, "miniflux.app/v2")
	node.ImportImage(t, stack.Image{
		Name: "docker.io/miniflux/miniflux:2", IsBare: true, Entrypoint: []string{"/miniflux"}, User: "65534", Files: map[string]string{"/miniflux": program},
	})
}

func TestPodsOfAnotherProjectRunFromWhatInitPrints(t *testing.T) {
	stack.OnNode(t, func(node *stack.Node) {
		w := newRunningWorld(t, node, keyFile(t))
		importMiniflux(t, node)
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

func TestPodsOfAChartKeepThePasswordThatItDraws(t *testing.T) {
	stack.OnNode(t, func(node *stack.Node) {
		key := keyFile(t)
		flags := []string{"--secret-key-file", key, "--enable-helm"}
		w := newRunningWorld(t, node, key, "--enable-helm")
		importMiniflux(t, node)
		stack.Must(t, os.CopyFS(filepath.Join(w.shop.Dir, "reader"), os.DirFS("testdata/readerchart")))
		w.shop.Commit(nil)
		w.Apply(t, w.runInit(t, "v3", "reader", "--domain", "preview.example.com", "--against-namespace", "reader"))
		pull := w.open(1, "first", "First")
		pull.Labels = []string{"preview"}
		showPodsOnFailure(t, node, previewOf(pull))
		served := func() string {
			w.github.SetOpen(pull)
			w.awaitHealth(t, pull, "Healthy")
			w.awaitPage(t, "shop-pr-1.preview.example.com", "/healthcheck", "OK")
			return toJSON(t, w.awaitObject(t, "Secret", previewOf(pull), "database").Object["data"])
		}
		first := served()

		w.push(&pull, map[string]string{"reader/values.yaml": "host: feeds.example.com\npollingMinutes: 30"})
		second := served()

		t.Log("after a restart of the sidecar, a push adds a template that draws first")
		w.sidecar.Kill()
		w.sidecar = w.server.StartSidecar(t, flags...)
		w.push(&pull, map[string]string{
			"reader/values.yaml":          "host: feeds.example.com\npollingMinutes: 15",
			"reader/templates/token.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: {{ randAlphaNum 24 | quote }} }}",
		})
		if third := served(); first != second || first != third || !strings.Contains(first, "password") {
			t.Errorf("the Secret was %s, %s and %s", first, second, third)
		}
		if sets := w.List(t, "ReplicaSet.apps", previewOf(pull)); len(sets) != 3 {
			t.Errorf("each push was to bring a pod that logs in anew, and there are %d ReplicaSets", len(sets))
		}
	})
}
