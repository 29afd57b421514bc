package preview_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// These are the five resources that each service has in test/bench.
const serviceResources = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: NAME, namespace: pr-7}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME-HASH, namespace: pr-7}, data: {ORIGIN: "https://shop.test"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, namespace: pr-7}
spec:
  selector: {matchLabels: {app: NAME}}
  replicas: 2
  template:
    metadata: {labels: {app: NAME}}
    spec:
      serviceAccountName: NAME
      containers:
      - name: app
        image: images.example.test/NAME:2.3.1
        env: [{name: SCHEMA, value: NAME_preview_7}, {name: PEER, value: "http://NAME.shop.svc"}]
        envFrom: [{configMapRef: {name: NAME-HASH}}]
        ports: [{containerPort: 3000, name: web}]
        livenessProbe: {httpGet: {port: web, path: /healthz}}
        resources: {limits: {memory: 512Mi}, requests: {memory: 64Mi, cpu: 50m}}
---
{apiVersion: v1, kind: Service, metadata: {name: NAME, namespace: pr-7}, spec: {ports: [{port: 80, name: web, targetPort: web}], selector: {app: NAME}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: NAME, namespace: pr-7}
spec:
  rules:
  - host: NAME-7.preview.example.test
    http:
      paths: [{backend: {service: {name: NAME, port: {name: web}}}, path: /, pathType: Prefix}]`

func services(t testing.TB, n int) input {
	hash := manifest.Hash(manifest.HashInput(manifest.Object{"kind": "ConfigMap", "data": map[string]any{"ORIGIN": "https://shop.test"}}))
	in := plain()
	for _, text := range manifesttest.JSON(t, serviceResources) {
		in = in.and(numbered(n, strings.NewReplacer("NAME", "service#", "HASH", hash).Replace(text))...)
	}
	return in.filled(numbered(n, "service#-7.preview.example.test")).filled(numbered(n, "service#_preview_7"))
}

// largeFiles has n ConfigMaps of a megabyte each.
func largeFiles(t testing.TB, n int) input {
	file, err := json.Marshal(strings.Join(numbered(20_000, `  "panel#": {"title": "Orders of the shop"},`), "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return services(t, 1).and(numbered(n, `{"apiVersion":"v1","data":{"a.json":`+string(file)+`},"kind":"ConfigMap","metadata":{"name":"c#","namespace":"pr-7"}}`)...)
}

type variant struct {
	name string
	input
}

func variants(in input) []variant {
	return []variant{
		{"plain", in.with(func(b *output.Built, _ *preview.Settings) { b.HadPlaceholders = false })},
		{"placeholders", in},
		{"ownNamespace", in.moved()},
		{"hosts", in.hosts()},
		{"detachFrom", in.detached()},
		{"shrink", in.shrunk()},
		{"only", in.sparse()},
		{"all", in.hosts().detached().shrunk().capped().shared("wildcard")},
	}
}

func BenchmarkRun(b *testing.B) {
	schemas := schema.Builtin()
	for _, workload := range []variant{{"shop", services(b, 30)}, {"10MB-in-files", largeFiles(b, 10)}, {"10MB-in-resources", services(b, 6000)}} {
		running := workload.hosts().detached().shrunk().supplied("SCHEMA=${services.db.database}")
		running.settings.IsPriced = false
		for _, v := range append(variants(workload.input), variant{"running", running}) {
			b.Run(workload.name+"/"+v.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := preview.Run(b.Context(), v.built, v.settings, schemas); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkProducts shows the growth in time: the second size of each shape should take four times as long as the first.
func BenchmarkProducts(b *testing.B) {
	schemas, shapes := schema.Builtin(), products()
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, n := range []int{500, 2000} {
			in := shapes[name](n)
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, _ = preview.Run(b.Context(), in.built, in.settings, schemas) // Some shapes are refused.
				}
			})
		}
	}
}
