package manifest_test

import (
	"reflect"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

func TestRemoveLeavesNoEmptyShells(t *testing.T) {
	for _, c := range []struct {
		before string
		at     manifest.Patterns
		after  string
	}{
		{"{metadata: {labels: {a: b}}}", "metadata.labels.a", "{metadata: {}}"},
		{"{spec: {list: [a, b, c], x: 1}}", "spec.list.*", "{spec: {x: 1}}"},
		{"{spec: {ports: [{nodePort: 1}]}}", "spec.ports.*.nodePort", "{spec: {ports: [{}]}}"},
		{"{spec: {template: {spec: {affinity: {a: 1}}}}}", "spec.template.spec.affinity.a", "{spec: {template: {spec: {}}}}"},
	} {
		object := manifesttest.Parse(t, c.before)[0]
		manifest.Remove(object, manifest.Find(object, c.at))
		if !reflect.DeepEqual(object, manifesttest.Parse(t, c.after)[0]) {
			t.Errorf("%s without %s: got %v", c.before, c.at, object)
		}
	}
}

func TestSetStaysWithinAList(t *testing.T) {
	object := manifesttest.Parse(t, "{list: [a]}")[0]
	manifest.Set(object, manifest.Path{"list", "[0]"}, "b")
	manifest.Set(object, manifest.Path{"list", "[1]"}, "c")
	if got := manifest.Texts(object, "list.*"); !reflect.DeepEqual(got, []string{"b"}) {
		t.Errorf("got %v", got)
	}
}
