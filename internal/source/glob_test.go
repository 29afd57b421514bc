package source_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

func TestGlob(t *testing.T) {
	data := archiveOf(t, "app/a.yaml", "app/b.txt", "app/sub/c.yaml", "app/sub/deep/d.yaml", "app/sub/loop>..", "top.yaml")
	tree, err := source.ReadTar(bytes.NewReader(data), smallLimits(), limit.NewDisk(limit.MiB))
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	for _, c := range []struct {
		pattern string
		deep    bool
		want    string
	}{
		{"./*.yaml", false, "a.yaml"},
		{"../*.yaml", false, "../top.yaml"},
		{"../../*", false, ""},
		{"none", false, ""},
		{"**/*.yaml", false, "sub/c.yaml"},
		{"**/*.yaml", true, "a.yaml sub/c.yaml sub/deep/d.yaml"},
	} {
		matches, err := source.Glob(tree, "app", c.pattern, c.deep)
		if got := strings.Join(matches, " "); err != nil || got != c.want {
			t.Errorf("%s gave %q, %v; want %q", c.pattern, got, err, c.want)
		}
	}
	if _, err := source.Glob(tree, "app", "[", false); err == nil {
		t.Error("[ was taken as a pattern")
	}
}
