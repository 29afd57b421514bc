package chart

import (
	"fmt"
	"strings"
	"testing"
)

func TestValueFiles(t *testing.T) {
	tree := contents{"app/a.yaml": "", "envs/b.yaml": "", "envs/z.yaml": "", "envs/in/c.yaml": "", "envs/loop": "->.", "out/a.yaml": "->../.."}.open(t)
	for _, c := range []struct {
		entries, want string
		ignoreMissing bool
	}{
		{entries: "a.yaml /envs/b.yaml ../envs/b.yaml https://a.test/v?x", want: "[[app/a.yaml] [envs/b.yaml] [] [https://a.test/v?x]]"},
		{entries: "/envs/**/*.yaml", want: "[[envs/b.yaml envs/z.yaml envs/in/c.yaml]]"},
		{entries: "/envs/*.yaml /envs/b.yaml", want: "[[envs/z.yaml] [envs/b.yaml]]"},
		{entries: "/envs/[^b].yaml", want: "[[envs/z.yaml]]"},
		{entries: "x.yaml x*.yaml a.yaml", want: "[[] [] [app/a.yaml]]", ignoreMissing: true},
		{entries: "x.yaml", want: "the value file app/x.yaml does not exist"},
		{entries: "x*.yaml", want: "the value file app/x*.yaml does not exist"},
		{entries: "/envs", want: "envs is a directory"},
		{entries: "[", want: "not a valid pattern"},
		{entries: "/../a.yaml", want: "outside the repository", ignoreMissing: true},
		{entries: "/out/*.yaml", want: "outside the repository", ignoreMissing: true},
	} {
		found, err := Finder{Tree: tree, Dir: "app", IgnoreMissing: c.ignoreMissing}.ValueFiles(strings.Fields(c.entries))
		if got := fmt.Sprint(found, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s", c.entries, got)
		}
	}
}
