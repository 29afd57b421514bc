package preview_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// The starts of resources, for the tables of each step. A row adds fields and the closing brace.
const (
	configMap  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, "
	service    = "{apiVersion: v1, kind: Service, metadata: {name: web}, "
	claim      = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, "
	deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, "
	webIngress = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, "
	and        = "\n---\n"
)

// row is a test of steps. An empty after means that all is dropped.
type row struct{ before, after string }

func stays(resources string) row { return row{resources, resources} }

func dropped(resources string) row { return row{resources, ""} }

// changes returns a row in which each old text, and nothing else, becomes the new text after it.
func changes(resources string, oldAndNew ...string) row {
	return row{resources, strings.NewReplacer(oldAndNew...).Replace(resources)}
}

func movedFromShop() output.Built {
	return output.Built{Move: output.Move{From: "shop", FreshNamespace: `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"pr-7"}}`}}
}

func detaching(more ...string) []string {
	return append([]string{"ownNamespace=true", "detachFrom=shop"}, more...)
}

func withoutFence(result preview.Result) preview.Result {
	result.Manifests = slices.DeleteFunc(slices.Clone(result.Manifests), func(text string) bool { return strings.Contains(text, preview.FenceName) })
	return result
}

// withoutNamespace takes the preview's Namespace and its fence out of a result, and that name out of each resource's metadata.
func withoutNamespace(t *testing.T, result preview.Result) preview.Result {
	t.Helper()
	var left preview.Result
	for _, object := range manifesttest.Parse(t, strings.Join(withoutFence(result).Manifests, and)) {
		id := manifest.Identify(object)
		if id.Namespace == "pr-7" {
			delete(manifest.Map(object, "metadata"), "namespace")
		}
		text, err := manifest.Encode(object)
		if err != nil {
			t.Fatal(err)
		}
		if id.Kind != "Namespace" || id.Name != "pr-7" {
			left.Manifests = append(left.Manifests, text)
		}
	}
	return left
}

func wantRows(t *testing.T, rows map[string]row, parameters ...string) {
	t.Helper()
	for name, r := range rows {
		t.Run(name, func(t *testing.T) {
			result, err := run(t, movedFromShop(), r.before, append(parameters, "allowEmpty=true")...)
			wantManifests(t, withoutNamespace(t, result), err, r.after)
			if changed := r.before != r.after; changed != (len(result.Cuts) > 0) {
				t.Errorf("the cuts are %q", cutLines(result))
			}
		})
	}
}

func cutLines(result preview.Result) []string {
	var lines []string
	for _, cut := range result.Cuts {
		lines = append(lines, manifest.Identify(cut.Object).String()+" "+cut.Change.Text)
	}
	return lines
}

func TestAChangeToWhatIsDroppedIsNotListed(t *testing.T) {
	const resources = service + "spec: {}}" + and +
		"{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {helm.sh/hook: test}}, spec: {containers: [{args: [web.shop.svc]}]}}"
	result, err := run(t, movedFromShop(), resources, detaching()...)
	if got := cutLines(result); err != nil || !slices.Equal(got, []string{"Pod/p is dropped: it is a hook"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestKeepSparesAResourceButMovesItsAddresses(t *testing.T) {
	const cronJob = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: mail}, spec: {url: 'http://web.shop'}}"
	wantRows(t, map[string]row{
		"by a glob":     changes(service+"spec: {}}"+and+cronJob, "web.shop", "web.pr-7"),
		"by annotation": stays("{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, annotations: {kustomize-preview/keep: 'true'}}, spec: {replicas: 3}}"),
		"another kind":  changes("{apiVersion: apps/v1, kind: Deployment, metadata: {name: mail}, spec: {replicas: 3}}", "3", "1"),
	}, detaching("shrink=true", "keep=CronJob/ma*")...)

	built := output.Built{Move: output.Move{Prefix: "prod-"}}
	const prefixed = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: prod-web}, spec: {replicas: 3}}"
	result, err := run(t, built, prefixed, "shrink=true", "keep=Deployment/web")
	wantManifests(t, result, err, prefixed)
}

func TestWrongSettingsAreRefused(t *testing.T) {
	for parameters, want := range map[string]string{
		"detachFrom=shop":                   "detachFrom needs it to be true",
		"ownNamespace=true detachFrom=pr-7": "the destination namespace pr-7 is production's",
		"ownNamespace=true detachFrom=Shop": "is no name of a namespace",
		"keep=web":                          "is no Kind/name glob",
		"keep=Job/[":                        "is no Kind/name glob",
		"maxRequests=gpu=1":                 "is none of cpu, memory and storage",
		"maxRequests=cpu=lots":              "is no quantity above 0",
		"maxRequests=cpu=0":                 "is no quantity above 0",
		"tlsSecret=certs/wildcard":          "is no name of a Secret",
	} {
		_, err := run(t, movedFromShop(), configMap+"data: {}}", strings.Fields(parameters)...)
		wantError(t, err, want)
	}
}

func TestARenderThatTheParametersEmptyIsRefused(t *testing.T) {
	_, err := run(t, output.Built{}, "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}}", "shrink=true")
	wantError(t, err, "the render has no resources")
}
