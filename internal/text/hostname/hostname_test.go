package hostname_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

func TestOnlyWholeHostNamesAreReplaced(t *testing.T) {
	// H is replaced and K is kept.
	for _, form := range []string{
		"H", "https://H:8443/cart?a=b", "H,H H.", "Host(`H`)", "postgres://user:pw@H/db", `line\nH`, "next=https%3A%2F%2FH%2F", "https://H/app:1", "${X:-H}",
		"myK", "api.K", "*.K", "K.evil.test", "K-2", "help@K", "mailto:help@K", "K/web:1", "K:5000/web@sha256:abc", "docker://K/web",
	} {
		text := strings.NewReplacer("Host", "Host", "H", "shop.test", "K", "shop.test").Replace(form)
		want := strings.NewReplacer("Host", "Host", "H", "pr.test", "K", "shop.test").Replace(form)
		if got := hostname.NewReplacer(map[string]string{"shop.test": "pr.test"}).Replace(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestMentioned(t *testing.T) {
	hosts := map[string]bool{"a.test": true, "b.test": true, "c.test": true, "d.test": true}
	got := hostname.Mentioned(t.Context(), "https://A.test/ me@b.test x.c.test d.test/shop:1.0 e.test", hosts)
	if len(got) != 1 || !got["a.test"] {
		t.Errorf("got %v", got)
	}
}
