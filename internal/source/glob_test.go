package source_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

func TestGlob(t *testing.T) {
	data := archiveOf(t, "app/a.yaml", "app/b.txt", "app/sub/c.yaml", "app/sub/deep/d.yaml", "app/sub/loop>..", "top.yaml")
	tree, err := source.ReadTar(t.Context(), bytes.NewReader(data), smallLimits(), source.Room{})
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	for pattern, want := range map[string]string{
		"./*.yaml": "a.yaml", "../*.yaml": "../top.yaml", "../../*": "", "none": "", "**/*.yaml": "sub/c.yaml", "*/*/*": "sub/deep/d.yaml sub/loop/a.yaml sub/loop/b.txt sub/loop/sub",
	} {
		matches, err := source.Glob(tree, "app", pattern)
		if got := strings.Join(matches, " "); err != nil || got != want {
			t.Errorf("%s gave %q, %v; want %q", pattern, got, err, want)
		}
	}
	for pattern, want := range map[string]string{
		"app/**/*.yaml": "app/a.yaml app/sub/c.yaml app/sub/deep/d.yaml", "app/sub/l*/**/a.yaml": "app/sub/loop/a.yaml", "{app,none}/*.txt": "app/b.txt",
	} {
		if matches, err := source.GlobFiles(tree, pattern); err != nil || strings.Join(matches, " ") != want {
			t.Errorf("%s gave the files %q, %v; want %q", pattern, matches, err, want)
		}
	}
	if _, err := source.GlobFiles(tree, "../shared/*.yaml"); !errors.Is(err, source.ErrOutside) {
		t.Errorf("a directory outside gave %v", err)
	}
	if _, err := source.Glob(tree, "app", "["); err == nil {
		t.Error("[ was taken as a pattern")
	}
	for _, c := range []struct {
		pattern    string
		deep, want bool
	}{
		{"**/a.yaml", true, true}, {"**/d.*", true, true}, {"**/d.*", false, false}, {"**/top.yaml", true, false}, {"a.yaml/**/x", true, false},
		{"{a,x}.y{a,}ml", true, true}, {"{a,x}.yaml", false, false}, {"./a.yaml", false, true}, {"../*.yaml", false, true}, {"*/*/a.yaml", false, true},
		{".", false, true}, {"{none,sub/deep}/d.yaml", true, true},
	} {
		if got, err := tree.HasMatch(t.Context(), "app", c.pattern, c.deep); err != nil || got != c.want {
			t.Errorf("%+v gave %v, %v", c, got, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tree.HasMatch(ended, "app", "**/none", true); !errors.Is(err, context.Canceled) {
		t.Errorf("after its end, the search gave %v", err)
	}
}
