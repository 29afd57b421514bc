package scaffold_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
)

// builtImages writes the entries on a line, with SHA for the commit's variable.
func builtImages(p *scaffold.Previews) string {
	return strings.ReplaceAll(strings.Join(p.Images, " "), "ARGOCD_APP_REVISION", "SHA")
}

func TestWhichImagesLookOwn(t *testing.T) {
	const gitHub = "https://github.com/Acme/Shop"
	for _, c := range []struct {
		address, image string
		want           bool
	}{
		{gitHub, "ghcr.io/acme/api", false},
		{gitHub, "shop", true},
		{gitHub, "registry.test:5000/platform/shop", true},
		{gitHub, "registry.test/platform/shop-api", true},
		{gitHub, "registry.test/shop/api", true},
		{gitHub, "redis", false},
		{gitHub, "registry.test/other/shopware", false},
		{gitHub, "registry.test/other/web-shop", false},
		{gitHub, "registry.test/acme-labs/api", false},
		{gitHub, "shop-mirror.example.test/library/redis", false},
	} {
		p := shopAt(t, c.address)
		learn(t, p, pod("shop", c.image+":1"))
		if len(p.Images)+len(p.OtherImages) != 1 || (len(p.Images) == 1) != c.want {
			t.Errorf("%s in %s gave %v, and the others are %v", c.image, c.address, p.Images, p.OtherImages)
		}
		written(t, p)
	}
}

func TestTagSchemes(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("ab", 32)
	for reference, want := range map[string]string{
		"":                                 "${SHA}",
		":1.2.3":                           "${SHA}",
		":20240131":                        "${SHA}",
		":build-1234567":                   "${SHA}",
		":9f8e7d6":                         "${SHA:0:7}",
		":sha-9f8e7d6":                     "sha-${SHA:0:7}",
		":sha-1234567":                     "sha-${SHA:0:7}",
		":git_9f8e7d6c":                    "git_${SHA:0:8}",
		":sha-" + strings.Repeat("9f", 20): "sha-${SHA}",
		":web-sha-1234567":                 "web-sha-${SHA:0:7}",
		":main-9f8e7d6":                    "${SHA:0:7}",
		":main-sha-9f8e7d6":                "sha-${SHA:0:7}",
		":v1.2.3-9f8e7d6":                  "${SHA:0:7}",
		":9f8e7d6-slim":                    "${SHA:0:7}-slim",
		":sha-9f8e7d6-alpine3.20-arm64":    "sha-${SHA:0:7}-alpine3.20-arm64",
		":9f8e7d6-prod":                    "${SHA:0:7}",
		digest:                             "${SHA}",
		":sha-9f8e7d6" + digest:            "sha-${SHA:0:7}",
	} {
		p := shop(t)
		learn(t, p, pod("shop", "acme/shop"+reference))
		if got := builtImages(p); got != "acme/shop:"+want {
			t.Errorf("%q gave %s, want %s", reference, got, want)
		}
	}
}

func TestImageFlagsAndRenames(t *testing.T) {
	rename := []types.Image{{Name: "web", NewName: "acme/shop", NewTag: "1"}}
	for _, c := range []struct {
		name, flags, images string
		renames             []types.Image
		want                string
	}{
		{"a flag turns the guess off", "other/api", "acme/shop:1 other/api:sha-9f8e7d6", nil, "other/api:sha-${SHA:0:7}"},
		{"a flag's tag wins", "other/api=pr-{{.number}} acme/shop", "acme/shop:1 other/api:sha-9f8e7d6", nil, "acme/shop:${SHA} other/api:pr-{{.number}}"},
		{"a typo is left for check", "acme/shpo", "acme/shop:1", nil, "acme/shpo:${SHA}"},
		{"one entry for two tags", "", "acme/shop:1 acme/shop:2", nil, "acme/shop:${SHA}"},
		{"a rename is repeated", "", "acme/shop:1", rename, "web=acme/shop:${SHA}"},
		{"a flag with the new name", "acme/shop=x", "acme/shop:1", rename, "web=acme/shop:x"},
		{"a flag with the old name", "web=x", "acme/shop:1", rename, "web=acme/shop:x"},
		{"the new name is written out too", "", "acme/shop:1 acme/shop:2", rename, "web=acme/shop:${SHA} acme/shop:${SHA}"},
		{"and has an entry", "", "acme/shop:1", append([]types.Image{{Name: "acme/shop", NewTag: "1"}}, rename...), "web=acme/shop:${SHA} acme/shop:${SHA}"},
	} {
		p := shop(t)
		p.BuiltImages = strings.Fields(c.flags)
		overlay := workspace.Preview{Objects: objects(t, pod("shop", strings.Fields(c.images)...))}
		p.Learn(overlay, overlay, c.renames)
		if got := builtImages(p); got != c.want {
			t.Errorf("%s: got %s", c.name, got)
		}
		written(t, p)
	}
}

func TestCheckImages(t *testing.T) {
	for flag, valid := range map[string]bool{
		"shop": true, "registry.test:5000/shop": true, "shop=sha-${ARGOCD_APP_REVISION:0:7}": true, "shop=pr-{{ .number }}": true,
		"": false, "=1": false, "shop:1": false, "shop@sha256:abc": false, "shop,api": false, "shop=": false, "shop=acme/shop:1": false, "shop=a b": false,
	} {
		if err := scaffold.CheckImages([]string{flag}); (err == nil) != valid {
			t.Errorf("%q gave %v", flag, err)
		}
	}
}
