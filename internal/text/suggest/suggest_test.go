package suggest_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

func TestNearest(t *testing.T) {
	long := strings.Repeat("a", 257)
	for _, c := range []struct {
		name       string
		candidates []string
		want       string
		likely     bool
	}{
		{"imgaes", []string{"hosts", "images"}, "images", true},
		{"HOSTS", []string{"hosts", "images"}, "hosts", true},
		{"hxxxs", []string{"hosts"}, "hosts", false},
		{"comonAnotation", []string{"commonAnnotations"}, "commonAnnotations", true},
		{"ab", []string{"ad", "ac"}, "ac", true},
		{"a", nil, "", false},
		{long, []string{long}, "", false},
	} {
		if got, likely := suggest.Nearest(c.name, c.candidates); got != c.want || likely != c.likely {
			t.Errorf("%s: got %q, %v", c.name, got, likely)
		}
	}
}
