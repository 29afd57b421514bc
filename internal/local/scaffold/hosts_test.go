package scaffold_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const number = "${ARGOCD_ENV_PR_NUMBER}"

func gateway(host string) string {
	return "{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: edge}, spec: {listeners: [{hostname: '" + host + "'}]}}"
}

func certificate(host string) string {
	return "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: site}, spec: {dnsNames: ['" + host + "']}}"
}

func hostless(name string) string {
	return "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: " + name + "}, " +
		"spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: web}}}]}}]}}"
}

func TestHosts(t *testing.T) {
	long := strings.Repeat("a", 51)
	type hosts = map[string]string
	for _, c := range []struct {
		name, domain string
		overlay      []string
		want         hosts
	}{
		{"siblings", "", []string{ingress("web", "Shop.example.com", "api.eu.example.com")},
			hosts{"shop.example.com": "shop-pr-7.example.com", "api.eu.example.com": "api-pr-7.eu.example.com"}},
		{"registered domains", "", []string{ingress("web", "example.com", "example.co.uk", "shop.example.co.uk", "acme.github.io")},
			hosts{"example.com": "pr-7.example.com", "example.co.uk": "pr-7.example.co.uk", "shop.example.co.uk": "shop-pr-7.example.co.uk", "acme.github.io": "pr-7.acme.github.io"}},
		{"labels that take no suffix", "", []string{ingress("web", long+".example.com", "xn--bcher-kva.example.com")},
			hosts{long + ".example.com": "pr-7." + long + ".example.com", "xn--bcher-kva.example.com": "pr-7.xn--bcher-kva.example.com"}},
		{"a certificate's wildcard stays", "", []string{ingress("web", "shop.example.com"), certificate("*.example.com")},
			hosts{"shop.example.com": "shop-pr-7.example.com"}},
		{"a listener's wildcard moves with its hosts", "", []string{gateway("*.Example.com"), ingress("web", "example.com", "shop.example.com", "a.eu.example.com", "*.eu.example.com")},
			hosts{"*.example.com": "*.pr-7.example.com", "example.com": "pr-7.example.com", "shop.example.com": "shop.pr-7.example.com",
				"a.eu.example.com": "a.eu.pr-7.example.com", "*.eu.example.com": "*.eu.pr-7.example.com"}},
		{"below a domain", "p.test", []string{ingress("web", "shop.example.com", "api.shop.example.com", "www.example.co.uk")},
			hosts{"shop.example.com": "shop-pr-7.p.test", "api.shop.example.com": "api-shop-pr-7.p.test", "www.example.co.uk": "www-shop-pr-7.p.test"}},
		{"the same stem", "p.test", []string{ingress("web", "example.com", "example.org")},
			hosts{"example.com": "shop-pr-7.p.test", "example.org": "example-shop-pr-7.p.test"}},
		{"a certificate's wildcard becomes the domain's", "p.test", []string{certificate("*.example.com")}, hosts{"*.example.com": "*.p.test"}},
		{"so does a listener's", "p.test", []string{gateway("*.example.com"), ingress("web", "a.eu.example.com")},
			hosts{"*.example.com": "*.p.test", "a.eu.example.com": "shop-pr-7.p.test"}},
		{"a route's would take every preview's requests", "p.test", []string{ingress("web", "*.example.com", "shop.example.com")},
			hosts{"*.example.com": "any-shop-pr-7.p.test", "shop.example.com": "shop-pr-7.p.test"}},
	} {
		p := shop(t)
		p.Domain = c.domain
		learn(t, p, c.overlay...)
		got := hosts{}
		for old, host := range p.Hosts {
			got[old] = strings.ReplaceAll(host, number, "7")
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v", c.name, got)
		}
		if p.Variables["PR_NUMBER"] != "{{.number}}" {
			t.Errorf("%s: the variables are %v", c.name, p.Variables)
		}
		written(t, p)
	}
}

func TestNewHostsAreValidAndDistinct(t *testing.T) {
	old := []string{
		"example.com", "example.org", "shop.example.com", "www.example.com", "api.example.com", "api.shop.example.com", "api-shop.example.com",
		"a.b.example.com", "a-b.example.com", "a--b.example.com", "example-org.example.com", "*.x.example.com", "any.x.example.com",
		strings.Repeat("a", 50) + ".example.com", strings.Repeat("a", 62) + "1.example.com", strings.Repeat("a", 62) + "2.example.com",
	}
	patched := regexp.MustCompile(`"value": "([^"]+)"`)
	for _, domain := range []string{"", "preview.example.net"} {
		for _, name := range []string{"shop", strings.Repeat("n", 40)} {
			p := shop(t)
			p.Name = name
			p.Domain = domain
			learn(t, p, ingress("web", old...), hostless("api"), hostless("shop"), hostless("api-shop"))
			hosts := slices.Collect(maps.Values(p.Hosts))
			for _, patch := range p.Patches {
				hosts = append(hosts, patched.FindStringSubmatch(patch)[1])
			}
			slices.Sort(hosts)
			if len(slices.Compact(slices.Clone(hosts))) != len(old)+3 {
				t.Errorf("%s: some are missing or the same: %v", domain, hosts)
			}
			for _, host := range hosts {
				host = strings.ReplaceAll(host, number, "999999999")
				label, parent, _ := strings.Cut(host, ".")
				if manifest.HostName.Problem(host) != "" || len(label) > 63 {
					t.Errorf("%s is not valid", host)
				}
				if domain != "" && (parent != domain || label == "*") {
					t.Errorf("%s is not one label below the domain", host)
				}
			}
		}
	}
}

func TestARouteWithNoHostNeedsADomainToGetOne(t *testing.T) {
	for _, c := range []struct {
		domain  string
		overlay []string
		want    string
	}{
		{"p.test", []string{hostless("api")}, "api-shop-pr-" + number + ".p.test"},
		{"", []string{hostless("api"), ingress("web", "www.example.co.uk")}, "api-shop-pr-" + number + ".example.co.uk"},
		{"", []string{hostless("api")}, ""},
	} {
		p := shop(t)
		p.Domain = c.domain
		learn(t, p, c.overlay...)
		if got := strings.Join(p.Patches, "\n"); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAHostThatIsAlreadyThePreviewsStays(t *testing.T) {
	p := shop(t)
	p.Learn(workspace.Preview{Objects: objects(t, ingress("web", "pr-1.example.com"))}, workspace.Preview{Objects: objects(t, ingress("web", "pr-2.example.com"))}, nil)
	if len(p.Hosts)+len(p.Variables) > 0 {
		t.Errorf("got %v and %v", p.Hosts, p.Variables)
	}
}
