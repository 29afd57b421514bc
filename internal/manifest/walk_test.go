package manifest_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func TestPatterns(t *testing.T) {
	path := manifest.Path{"spec", "rules", "[0]", "host"}
	for pattern, want := range map[manifest.Patterns]bool{
		"spec.rules.*.host": true, "x **.host": true, "**.rules.*.*": true, "spec.rules": false, "rules.*.host": false, "**.spec.host": false, "": false,
	} {
		if path.Is(pattern) != want {
			t.Errorf("%q: want %v", pattern, want)
		}
	}
	if !path.IsUnder("spec.rules") || path.IsUnder("rules") {
		t.Error("IsUnder must match from the start")
	}
	if path.Shape() != (manifest.Path{"spec", "rules", "-", "host"}).Shape() || path.Shape() == (manifest.Path{"spec", "rules", "a", "host"}).Shape() {
		t.Error("a shape blanks indexes, and nothing else")
	}
}

func TestFindGoesThroughListsAndMappings(t *testing.T) {
	got := fmt.Sprint(manifest.Find(object(t, "{a: [{b: 1}, {c: 2}, {b: null}], m: {z: {b: 4}, x: {b: 3}}}"), "a.*.b m.*.b missing.b"))
	if want := "[{a[0].b 1} {m.x.b 3} {m.z.b 4}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The runtime ends the test if a reader writes to a map that another one reads.
func TestEachTextOnlyReads(t *testing.T) {
	shared := object(t, "{a: {b: [x, {c: z}], d: w}}")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 20_000 {
				seen := ""
				manifest.EachText(shared, func(_ manifest.Path, text string) { seen += text })
				if seen != "xzw" {
					t.Errorf("saw %q", seen)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestRewriteContentDecodesOnlyCoreKinds(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: v1, kind: Secret, data: {k: YQ==}}":            "QQ==",
		"{apiVersion: v1, kind: ConfigMap, binaryData: {k: YQ==}}":   "QQ==",
		"{apiVersion: v1, kind: ConfigMap, binaryData: {k: Yf8=}}":   "Yf8=",
		"{apiVersion: vault.test/v1, kind: Secret, data: {k: abcd}}": "ABCD",
	} {
		changed := object(t, text)
		manifest.RewriteContent(changed, func(_ manifest.Path, text string) string { return strings.ToUpper(text) })
		if got := manifest.Texts(changed, "*.k")[0]; got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
