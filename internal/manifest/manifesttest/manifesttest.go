// Package manifesttest lets tests write resources as YAML.
package manifesttest

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Parse returns the resources in YAML documents with --- between them.
func Parse(t testing.TB, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.DecodeAll(JSON(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// JSON returns each of those documents as JSON with sorted keys.
func JSON(t testing.TB, text string) []string {
	t.Helper()
	var documents []string
	for document := range strings.SplitSeq(text, "\n---\n") {
		if strings.TrimSpace(document) == "" {
			continue
		}
		converted, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			t.Fatalf("%v in %s", err, document)
		}
		documents = append(documents, string(converted))
	}
	return documents
}
