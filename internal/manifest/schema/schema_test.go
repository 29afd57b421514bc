package schema_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

func withFleet(t *testing.T, table *schema.Table) *schema.Table {
	var definition map[string]any
	err := yaml.Unmarshal([]byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.test
  scope: Cluster
  names: {kind: Fleet}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          speed: {type: number}
          port: {x-kubernetes-int-or-string: true}
          ships: {type: array, items: {properties: {crew: {type: integer}}}}
          flags: {type: object, additionalProperties: {type: boolean}}
  - name: v2
    schema: {openAPIV3Schema: {properties: {speed: {type: string}}}}
`), &definition)
	if err != nil {
		t.Fatal(err)
	}
	return table.WithDefinitions([]map[string]any{{"kind": "ConfigMap"}, definition})
}

func TestFieldTypes(t *testing.T) {
	table := withFleet(t, schema.Builtin())
	for _, c := range []struct {
		apiVersion, kind, path string
		want                   schema.Type
	}{
		{"apps/v1", "Deployment", "spec.replicas", schema.Integer},
		{"apps/v1", "Deployment", "spec.template.spec.containers.0.env.any.value", schema.String},
		{"apps/v1", "Deployment", "spec.template", schema.Collection},
		{"apps/v1", "Deployment", "spec.none.deeper", schema.Unknown},
		{"apps/v9", "Deployment", "spec.paused", schema.Boolean},
		{"", "Deployment", "spec.paused", schema.Boolean},
		{"v1", "Secret", "data.key", schema.Base64},
		{"v1", "Service", "spec.ports.0.targetPort", schema.IntOrString},
		{"other.test/v1", "Deployment", "spec.replicas", schema.Unknown},
		{"other.test/v1", "Deployment", "metadata.labels.app", schema.String},
		{"example.test/v1", "Fleet", "speed", schema.Number},
		{"example.test/v2", "Fleet", "speed", schema.String},
		{"example.test/v1", "Fleet", "port", schema.IntOrString},
		{"example.test/v1", "Fleet", "ships.0.crew", schema.Integer},
		{"example.test/v1", "Fleet", "flags.any", schema.Boolean},
		{"example.test/v1", "Fleet", "metadata.name", schema.String},
	} {
		if got := table.Kind(c.apiVersion, c.kind).At(strings.Split(c.path, ".")); got != c.want {
			t.Errorf("%s %s %s is %c, want %c", c.apiVersion, c.kind, c.path, got, c.want)
		}
	}
}

func TestClusterScoped(t *testing.T) {
	table := withFleet(t, schema.Builtin())
	for text, want := range map[string]bool{
		"v1 Namespace": true, "v1 Service": false, "example.test/v1 Fleet": true,
		"other.test/v1 ClusterIssuer": true, "other.test/v1 Cluster": false, "other.test/v1 Namespace": false,
	} {
		apiVersion, kind, _ := strings.Cut(text, " ")
		if table.ClusterScoped(apiVersion, kind) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestDefinitionsStayOutOfTheSharedTable(t *testing.T) {
	shared := schema.Builtin()
	withFleet(t, shared)
	if got := shared.Kind("example.test/v1", "Fleet").At([]string{"speed"}); got != schema.Unknown {
		t.Errorf("got %c", got)
	}
}
