package build_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/build"
)

// awkwardLines are those on which YAML's parsers disagree, or that a writer may change.
func awkwardLines() []string {
	return []string{
		"size: own", "size: later", "<<: *a", "<<: *b", "<<: [*a, *b]", "<<: {size: inline}", "copy: *a", "on: yes", "mode: 0755", "n: 1e3",
		"day: 2020-01-01", "none: ~", "folded: >\n    a\n\n     b", "kept: |+\n    a\n", "tagged: !!str 1", "base: 1:30", "list: [a, {<<: *b}]", "hex: 0x1F",
		"empty: {a: , b: [{c: }]}",
	}
}

func TestAPlaceholderGivesWhatItsValueTypedInDoes(t *testing.T) {
	const chart, head = "{apiVersion: v2, name: a, version: 1.0.0}", "apiVersion: example.test/v1\nkind: Thing\nmetadata: {name: a}\n"
	helm := `[{"name": "sourceType", "string": "helm"}, {"name": "helmReleaseName", "string": "a"}]`
	directory := `[{"name": "sourceType", "string": "directory"}]`
	sources := map[string]func(body string) (tree, string){
		"an overlay":  func(body string) (tree, string) { return tree{"k": "resources: [a.yaml]", "a.yaml": head + body}, "[]" },
		"a directory": func(body string) (tree, string) { return tree{"a.yaml": head + body}, directory },
		"a template": func(body string) (tree, string) {
			return tree{"Chart.yaml": chart, "templates/a.yaml": head + body}, helm
		},
		"values": func(body string) (tree, string) {
			return tree{"Chart.yaml": chart, "values.yaml": body, "templates/a.yaml": head + "spec: {{ toJson .Values }}"}, helm
		},
	}
	random, lines := rand.New(rand.NewPCG(1, 2)), awkwardLines() //nolint:gosec // It is seeded on purpose.
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		for range 40 {
			body := "a: &a {size: first, colour: red}\nb: &b {size: second}\nspec:\n  note: pr-VALUE\n"
			for _, at := range random.Perm(len(lines))[:1+random.IntN(4)] {
				body += "  " + lines[at] + "\n"
			}
			files, parameters := sources[name](body)
			sameBothWays(t, files, parameters)
		}
	}
	thing := `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "pr-VALUE"}}`
	for _, files := range []tree{
		{"a.json": "[" + thing + "]"}, {"a.json": thing + thing}, {"a.json": "kind: VALUE"}, {"a.json": thing}, {"a.yaml": "[" + thing + "]"},
		{"a.yaml": "kind: {{ VALUE"}, {"a.yaml": "- kind: VALUE"},
	} {
		files["b.yaml"] = head
		sameBothWays(t, files, directory)
	}
}

// sameBothWays takes any two refusals for the same, since one may name the placeholder.
func sameBothWays(t *testing.T, files tree, parameters string) {
	t.Helper()
	render := func(value string) string {
		filled, dir := tree{}, t.TempDir()
		for name, text := range files {
			filled[name] = strings.ReplaceAll(text, "VALUE", value)
		}
		must(t, os.Mkdir(filepath.Join(dir, "tmp"), 0o700))
		request := job(t, parameters, "42", false)
		request.Options.EnableHelm = true
		if got := answer(t, build.NewBuilder(dir, fakeHost{openTree(t, filled)}), request); strings.Contains(got, `"apiVersion":`) {
			return got
		}
		return "refused"
	}
	if filled, typed := render("${ARGOCD_ENV_V}"), render("42"); filled != typed {
		t.Errorf("%v gave\n%s\nand typed in\n%s", files, filled, typed)
	}
}
