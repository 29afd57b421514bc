package plain_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/plain"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestList(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"app/a.yaml", "app/b/c.json", "app/b.yml", "app/notes.txt", "app/.git/x.yaml", "other/d.yaml"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	for link, target := range map[string]string{"app/link.yaml": "../other/d.yaml", "app/linked": "../other", "app/dangling.yaml": "absent", "other/out.yaml": "../.."} {
		must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	tree, err := source.OpenDirectory(dir, limit.Defaults())
	must(t, err)
	defer tree.Close()
	for options, want := range map[application.Directory]string{
		{}:                                     "app/a.yaml app/b.yml app/link.yaml",
		{Recurse: true}:                        "app/a.yaml app/b/c.json app/b.yml app/link.yaml",
		{Recurse: true, Include: "*.json"}:     "app/b/c.json",
		{Recurse: true, Exclude: "{b*,link*}"}: "app/a.yaml",
		{Include: "["}:                         "",
		{Include: "n*", AnyExtension: true}:    "app/notes.txt",
	} {
		names, err := plain.List(tree, "app", options)
		if got := strings.Join(names, " "); got != want || err != nil {
			t.Errorf("%+v: got %q, %v", options, got, err)
		}
	}
	if _, err := plain.List(tree, "other", application.Directory{}); !errors.Is(err, source.ErrOutside) {
		t.Errorf("a link out of the tree gave %v", err)
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		decode     func([]byte) ([]manifest.Object, error)
		text, want string
	}{
		{plain.Decode, "---\n# a\n---\nkind: A\nv: yes\n---\nnull", `[{"kind":"A","v":true}]`},
		{plain.Decode, "kind: Any\nitems: [{kind: A}]\n---\nkind: List\nitems:", `[{"kind":"A"}]`},
		{plain.Decode, "kind: A\nitems:\nspec: 1", `[{"items":null,"kind":"A","spec":1}]`},
		{plain.Decode, "kind: List\nitems: [a]", "item 1 of a List: it is no resource, since it has no kind"},
		{plain.Decode, "a: b", "document 1: it is no resource, since it has no kind"},
		{plain.DecodeYAMLFile, "a: b\n---\nkind: A", "null"},
		{plain.DecodeYAMLFile, "{{ a", "null"},
		{plain.DecodeYAMLFile, "kind: A\n---\na: b", "document 2: it is no resource, since it has no kind"},
		{plain.DecodeYAMLFile, "apiVersion: v1\nmetadata: {kind: A}", "document 1: it is no resource, since it has no kind"},
		{plain.DecodeJSONFile, `{"kind": "A", "n": 9007199254740993}`, `[{"kind":"A","n":9007199254740993}]`},
		{plain.DecodeJSONFile, `{"kind": "A"} {}`, "it is not one JSON object: invalid character '{' after top-level value"},
		{plain.DecodeJSONFile, "[]", "it is no resource, since it has no kind"},
	} {
		objects, fault := c.decode([]byte(c.text))
		got, err := manifest.Encode(objects)
		must(t, err)
		if fault != nil {
			got = fault.Error()
		}
		if got != c.want {
			t.Errorf("%q: got %s", c.text, got)
		}
	}
}
