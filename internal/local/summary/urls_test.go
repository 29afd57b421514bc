package summary_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/local/summary"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const (
	ingress    = "networking.k8s.io/Ingress"
	gatewayAPI = "gateway.networking.k8s.io/"
	gateway    = `{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: g}, spec: {listeners: [
  {name: web, protocol: HTTP, port: 80}, {name: safe, protocol: HTTPS, port: 443, hostname: "*.b.test"},
  {name: odd, protocol: HTTPS, port: 8443, hostname: odd.test}, {name: through, protocol: TLS, port: 443},
  {name: db, protocol: TCP, port: 5432, hostname: db.test}, {name: dns, protocol: UDP, port: 53}]}}`
	istio        = "networking.istio.io/VirtualService"
	istioGateway = `{apiVersion: networking.istio.io/v1, kind: Gateway, metadata: {name: g}, spec: {servers: [
  {port: {number: 80, protocol: HTTP}, hosts: ["*"]}, {port: {number: 443, protocol: HTTPS}, hosts: ["./*.b.test"]}]}}`
)

// routeCase is a route of GROUP/KIND, named a.test. Want has a link in <>, and any other URL bare.
type routeCase struct{ kind, spec, annotations, beside, want string }

func routeCases() []routeCase {
	paths := func(paths ...string) string {
		return `rules: [{host: a.test, http: {paths: [{path: "` + strings.Join(paths, `"}, {path: "`) + `"}]}}]`
	}
	traefik := func(rule string) string {
		return fmt.Sprintf("routes: [{match: %q}]", strings.ReplaceAll(rule, "'", "`"))
	}
	return []routeCase{
		{kind: ingress, spec: "rules: [{host: a.test}, {host: x.b.test}], tls: [{hosts: ['*.b.test']}]", want: "<http://a.test/> <https://x.b.test/>"},
		{kind: ingress, spec: "rules: [{host: a.test}], tls: [{secretName: s}]", want: "<https://a.test/>"},
		{kind: ingress, spec: "rules: [{host: a.test}]", annotations: "alb.ingress.kubernetes.io/certificate-arn: x", want: "<https://a.test/>"},
		{kind: ingress, spec: "rules: [{host: a.test}]", annotations: "nginx.ingress.kubernetes.io/server-alias: b.test", want: "<http://a.test/> <http://b.test/>"},
		{kind: ingress, spec: "rules: [{host: a.test}]", annotations: "traefik.ingress.kubernetes.io/router.entrypoints: 'web, websecure'", want: "<https://a.test/>"},
		{kind: ingress, spec: paths("/api", "/"), want: "<http://a.test/>"},
		{kind: ingress, spec: paths("/api", "/*"), want: "<http://a.test/>"},
		{kind: ingress, spec: paths("/api(/|$)(.*)", "/v[12]", "/a b/é>", "/x%2Fy"), want: "<http://a.test/api> <http://a.test/a%20b/%C3%A9%3E> <http://a.test/x%2Fy> http://a.test/v[12]"},
		{kind: ingress, spec: paths("@evil.test"), want: "http://a.test@evil.test"},
		{kind: ingress, spec: "rules: [{host: '*.a.test'}, {host: 'a.test@evil.test'}]", want: "http://*.a.test/ http://a.test@evil.test/"},
		{kind: ingress, spec: "rules: [{host: a.test}]", annotations: "nginx.ingress.kubernetes.io/canary-by-header: pr", want: "http://a.test/"},
		{kind: "extensions/Ingress", spec: "backend: {serviceName: web}", want: "http://*/"},

		{kind: gatewayAPI + "HTTPRoute", spec: "parentRefs: [{name: g}], hostnames: [a.test, x.y.b.test, odd.test]", beside: gateway, want: "<http://a.test/> <https://x.y.b.test/> <https://odd.test:8443/>"},
		{kind: gatewayAPI + "HTTPRoute", spec: "parentRefs: [{name: g, sectionName: web}], hostnames: [x.b.test]", beside: gateway, want: "<http://x.b.test/>"},
		{kind: gatewayAPI + "HTTPRoute", spec: "parentRefs: [{name: g, port: 8443}]", beside: gateway, want: "<https://odd.test:8443/>"},
		{kind: gatewayAPI + "HTTPRoute", spec: "parentRefs: [{name: g, namespace: infra, sectionName: https}], hostnames: [a.test]", beside: gateway, want: "<https://a.test/>"},
		{kind: gatewayAPI + "HTTPRoute", spec: "parentRefs: [{name: web, kind: Service, group: ''}], hostnames: [a.test]"},
		{
			kind: gatewayAPI + "HTTPRoute", want: "<http://a.test/api> http://a.test/[ab] http://a.test/",
			spec: "parentRefs: [{name: g}], hostnames: [a.test], rules: [{matches: [{path: {value: /api}}, {path: {type: RegularExpression, value: '/[ab]'}}, {headers: [{name: pr}]}]}]",
		},
		{kind: gatewayAPI + "GRPCRoute", spec: "parentRefs: [{name: g}], hostnames: [x.b.test]", beside: gateway, want: "https://x.b.test/"},
		{kind: gatewayAPI + "TLSRoute", spec: "parentRefs: [{name: g}], hostnames: [a.test]", beside: gateway, want: "tls://a.test:443"},
		{kind: gatewayAPI + "TCPRoute", spec: "parentRefs: [{name: g}]", beside: gateway, want: "tcp://db.test:5432"},
		{kind: gatewayAPI + "UDPRoute", spec: "parentRefs: [{name: g}]", beside: gateway, want: "udp://*:53"},

		{kind: istio, spec: "gateways: [g], hosts: [a.test, x.b.test, web], http: [{match: [{uri: {prefix: /api}}]}]", beside: istioGateway, want: "<http://a.test/api> <https://x.b.test/api>"},
		{kind: istio, spec: "gateways: [g], hosts: ['*'], http: [{}]", beside: istioGateway, want: "http://*/ https://*.b.test/"},
		{kind: istio, spec: "hosts: [a.test], http: [{}]"},

		{kind: "route.openshift.io/Route", spec: "host: a.test, path: /api, tls: {termination: edge}", want: "<https://a.test/api>"},
		{kind: "route.openshift.io/Route", spec: "to: {name: web}", want: "http://*/"},
		{kind: "projectcontour.io/HTTPProxy", spec: "virtualhost: {fqdn: a.test, tls: {secretName: s}}, routes: [{conditions: [{prefix: /api}]}]", want: "<https://a.test/api>"},
		{kind: "projectcontour.io/HTTPProxy", spec: "routes: [{conditions: [{prefix: /api}]}]"},
		{kind: "traefik.io/IngressRoute", spec: "tls: {}, " + traefik("Host('a.test') && (Path('/x') || Path('/y')) || Host('b.test') && !PathPrefix('/z')"), want: "<https://a.test/x> <https://a.test/y> <https://b.test/>"},
		{kind: "traefik.containo.us/IngressRoute", spec: traefik("HostRegexp('a.test') || Host('b.test') && Header('pr', '42')"), want: "http://(a.test)/ http://b.test/"},
		{kind: "traefik.io/IngressRouteTCP", spec: "tls: {}, " + traefik("HostSNI('a.test')"), want: "tls://a.test"},
		{kind: "traefik.containo.us/IngressRouteTCP", spec: traefik("HostSNI('*')"), want: "tcp://*"},
		{kind: "k8s.nginx.org/VirtualServer", spec: "host: a.test, tls: {secret: s}, routes: [{path: =/x}, {path: '~ ^/y+'}]", want: "<https://a.test/x> https://a.test^/y+"},
		{
			kind: "apisix.apache.org/ApisixRoute", spec: "http: [{match: {hosts: [a.test, b.test], paths: [/api/*]}}]", want: "<http://a.test/api/> <https://b.test/api/>",
			beside: "{apiVersion: apisix.apache.org/v2, kind: ApisixTls, spec: {hosts: [b.test]}}",
		},
		{
			kind: "getambassador.io/Mapping", spec: "hostname: a.test, prefix: /api/", want: "<https://a.test/api/>",
			beside: "{apiVersion: getambassador.io/v3alpha1, kind: Host, spec: {hostname: a.test, tlsSecret: {name: s}}}",
		},
		{kind: "getambassador.io/Mapping", spec: "host: a.test, host_regex: true, prefix: /", want: "http://(a.test)/"},
		{kind: "getambassador.io/Mapping", spec: "hostname: a.test, host: b.test, host_regex: true, prefix: /", want: "<http://a.test/>"},
		{kind: "serving.knative.dev/DomainMapping", spec: "tls: {secretName: s}", want: "<https://a.test/>"},
	}
}

func shown(urls []summary.URL) string {
	var texts []string
	for _, next := range urls {
		if next.IsLink {
			next.URL = "<" + next.URL + ">"
		}
		texts = append(texts, next.URL)
	}
	return strings.Join(texts, " ")
}

func TestURLs(t *testing.T) {
	for _, row := range routeCases() {
		group, kind, _ := strings.Cut(row.kind, "/")
		route := fmt.Sprintf("{apiVersion: %s/v1, kind: %s, metadata: {name: a.test, annotations: {%s}}, spec: {%s}}", group, kind, row.annotations, row.spec)
		got := summary.New(t.Context(), inputOf(t, rendered(t, route+"\n---\n"+row.beside))).URLs
		if shown(got) != row.want {
			t.Errorf("%s:\n got %s\nwant %s", route, shown(got), row.want)
		}
	}
}

func TestEachRouteKindHasACase(t *testing.T) {
	text, err := os.ReadFile("../../manifest/kinds.yaml")
	var table map[string]map[string]struct{ Role manifest.Role }
	if err := errors.Join(err, yaml.Unmarshal(text, &table)); err != nil {
		t.Fatal(err)
	}
	var routes []string
	for groups, kinds := range table {
		for names, kind := range kinds {
			for group := range strings.FieldsSeq(groups) {
				for name := range strings.FieldsSeq(names) {
					if kind.Role == manifest.Route {
						routes = append(routes, group+"/"+name)
					}
				}
			}
		}
	}
	for _, route := range routes {
		if !slices.ContainsFunc(routeCases(), func(row routeCase) bool { return row.kind == route && row.want != "" }) {
			t.Errorf("no case gives a URL of %s; teach entrancesOf the kind, and add one", route)
		}
	}
	if len(routes) == 0 {
		t.Error("kinds.yaml has no routes")
	}
}

func TestAGatewayMayBeProductions(t *testing.T) {
	in := inputOf(t, rendered(t, "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, spec: {parentRefs: [{name: g, namespace: shop}], hostnames: [x.b.test]}}"))
	if got := summary.New(t.Context(), in).URLs; shown(got) != "<http://x.b.test/>" || !strings.Contains(got[0].Note, "guess") {
		t.Errorf("with no Gateway, got %+v, want a guess", got)
	}
	production := rendered(t, gateway)
	production.Application.Destination = "shop"
	in.Production = &production
	if got := summary.New(t.Context(), in).URLs; shown(got) != "<https://x.b.test/>" || got[0].Note != "" {
		t.Errorf("with production's Gateway, got %+v", got)
	}
}

func TestTheApplicationsLinkSettlesTheScheme(t *testing.T) {
	own := rendered(t, "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, spec: {parentRefs: [{name: g}], hostnames: [a.test, b.test]}}")
	own.Application.Object = manifest.Object{}
	manifest.Ensure(own.Application.Object, "metadata", "annotations")["link.argocd.argoproj.io/external-link"] = "https://a.test/shop"
	if got := summary.New(t.Context(), inputOf(t, own)).URLs; shown(got) != "<https://a.test/> <http://b.test/>" || got[0].Note != "" {
		t.Errorf("got %+v", got)
	}
}
