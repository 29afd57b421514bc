package check_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// headerRoutes returns a route of each kind for production's host. With a value, it also asks for that in a header.
func headerRoutes(value string) map[string]string {
	ifSet := func(text string) string {
		if value == "" {
			return ""
		}
		return text
	}
	const (
		canary = "nginx.ingress.kubernetes.io/canary-by-header"
		host   = "shop.example.test"
	)
	return map[string]string{
		"Gateway API": httpRoute("hostnames: [" + host + "], rules: [{" + ifSet("matches: [{headers: [{name: x-pr, value: '"+value+"'}]}]") + "}]"),
		"Istio": resource("networking.istio.io/v1 VirtualService", "web",
			"spec: {gateways: [edge/public], hosts: ["+host+"], http: [{"+ifSet("match: [{headers: {x-pr: {exact: '"+value+"'}}}]")+"}]}"),
		"Traefik": resource("traefik.io/v1alpha1 IngressRoute", "web", "spec: {routes: [{match: 'Host(`"+host+"`)"+ifSet(" && Header(`x-pr`, `"+value+"`)")+"'}]}"),
		"Contour": resource("projectcontour.io/v1 HTTPProxy", "web",
			"spec: {virtualhost: {fqdn: "+host+"}, routes: [{conditions: ["+ifSet("{header: {name: x-pr, exact: '"+value+"'}}, {header: {name: x-team, present: true}}")+"]}]}"),
		"Emissary": resource("getambassador.io/v3alpha1 Mapping", "web", "spec: {hostname: "+host+", prefix: /, "+ifSet("headers: {x-pr: '"+value+"'}")+"}"),
		"APISIX": resource("apisix.apache.org/v2 ApisixRoute", "web",
			"spec: {http: [{match: {hosts: ["+host+"], paths: [/*], exprs: ["+ifSet("{subject: {scope: Header, name: x-pr}, op: Equal, value: '"+value+"'}")+"]}}]}"),
		"NGINX": ingress(annotated("web", ifSet(canary+": x-pr, "+canary+"-value: '"+value+"'")), "rules: ["+rule(host, "web")+"]"),
	}
}

func TestAHeaderMatchKeepsRoutesApart(t *testing.T) {
	plain, byName, constant := headerRoutes(""), headerRoutes("${ARGOCD_APP_NAME}"), headerRoutes("preview")
	for kind, route := range plain {
		production := list{route}
		tell(t, "takes-from-production", []story{
			{name: kind + " with no match", production: production, want: list{"shop.example.test | production's host"}, never: list{"shared-host"}},
			{name: kind + " with its own value", production: production, previews: list{byName[kind]}, never: list{"shared-host"}},
		})
		tell(t, "shared-host", []story{{
			name: kind + " with one value for all", production: production, previews: list{constant[kind]},
			want: list{"shop.example.test"}, never: list{"takes-from-production"},
		}})
	}
}

func TestAHeaderThatOrdinaryRequestsNeedNotHaveKeepsNothingApart(t *testing.T) {
	plain, byName := headerRoutes(""), headerRoutes("${ARGOCD_APP_NAME}")
	for _, change := range [][3]string{
		{"Traefik", " && Header", " || Header"},
		{"Traefik", " && Header", " && !Header"},
		{"Traefik", " && Header(`x-pr`, `${ARGOCD_APP_NAME}`)", " && (Header(`x-pr`, `${ARGOCD_APP_NAME}`) || Method(`GET`))"},
		{"APISIX", "op: Equal", "op: NotEqual"},
		{"Contour", "exact: '${ARGOCD_APP_NAME}'}}, {header: {name: x-team, present", "notexact: '${ARGOCD_APP_NAME}'}}, {header: {name: x-team, notpresent"},
	} {
		kind := change[0]
		previews := list{strings.Replace(byName[kind], change[1], change[2], 1)}
		tell(t, "takes-from-production", []story{{name: change[2], production: list{plain[kind]}, previews: previews, want: list{"shop.example.test"}}})
	}
}

func TestRoutesThatTakeProductionsRequests(t *testing.T) {
	const (
		hosts    = "hostnames: [shop.example.test], "
		byHeader = "{matches: [{headers: [{name: x-pr, value: '${ARGOCD_APP_NAME}'}]}]}"
	)
	onAWS := "ingressClassName: alb, rules: [" + rule("", "web") + "]"
	ownGateway := list{
		resource("gateway.networking.k8s.io/v1 Gateway", "own", "spec: {listeners: [{port: 80}]}"),
		resource("gateway.networking.k8s.io/v1 HTTPRoute", "web", "spec: {parentRefs: [{name: own}]}"),
	}
	traefik := func(routes string) list {
		return list{resource("traefik.io/v1alpha1 IngressRoute", "web", "spec: {routes: ["+routes+"]}")}
	}
	tell(t, "takes-from-production", []story{
		{name: "a host of its own", production: list{site("shop.example.test")}, parameters: own + ", " + newHost},
		{name: "production's wildcard", production: list{site("*.example.test")}, want: list{"*.example.test"}},
		{name: "a host below production's wildcard", production: list{site("*.example.test")}, previews: list{site("${ARGOCD_APP_NAME}.example.test")}},
		{name: "no host", production: list{site("")}, want: list{"Ingress/web | names no single host"}, never: list{"shared-host"}},
		{name: "no host, on a load balancer of its own", production: list{ingress("web", "ingressClassName: gce, rules: ["+rule("", "web")+"]")}},
		{name: "no host, on AWS", production: list{ingress("web", onAWS)}},
		{name: "no host, in a group on AWS", production: list{ingress(annotated("web", "alb.ingress.kubernetes.io/group.name: shop"), onAWS)}, want: list{"Ingress/web", "shop | the fixed address shop"}},
		{name: "no host, on a shared Gateway", production: list{httpRoute("")}, want: list{"HTTPRoute/web"}},
		{name: "no host, on its own Gateway", production: ownGateway},
		{name: "a pattern", production: traefik("{match: 'HostRegexp(`.+`)'}"), want: list{"IngressRoute/web"}},
		{name: "a route inside the mesh", production: list{resource("networking.istio.io/v1 VirtualService", "web", "spec: {hosts: ['*']}")}},
		{
			name: "one rule of two has no header", production: list{httpRoute(hosts)},
			previews: list{httpRoute(hosts + "rules: [" + byHeader + ", {}]")}, want: list{"shop.example.test"},
		},
		{
			name: "an empty list of headers", production: list{httpRoute(hosts)},
			previews: list{httpRoute(hosts + "rules: [{matches: [{headers: []}]}]")}, want: list{"shop.example.test"},
		},
		{
			name: "another rule's host ends like production's", production: traefik("{match: 'Host(`shop.example.test`)'}"),
			previews: traefik("{match: 'Host(`shop.example.test`) && Header(`x-pr`, `${ARGOCD_APP_NAME}`)'}, {match: 'Host(`${ARGOCD_APP_NAME}.shop.example.test`)'}"),
		},
	})
}

func TestRoutesThatPreviewsShare(t *testing.T) {
	ownPath := ingress("web", "rules: [{host: previews.example.test, http: {paths: [{path: '/${ARGOCD_APP_NAME}'}]}}]")
	tell(t, "shared-host", []story{
		{name: "one host", previews: list{site("previews.example.test")}, want: list{"previews.example.test | both route"}},
		{name: "one host, with a certificate for it", previews: list{securedSite("web", "previews.example.test")}, want: list{"previews.example.test"}},
		{name: "one host, with a path for each", previews: list{ownPath}},
		{name: "and a default backend", previews: list{strings.Replace(ownPath, "rules:", "defaultBackend: {service: {name: web}}, rules:", 1)}},
		{name: "a path for each, below one for all", previews: list{resource("traefik.io/v1alpha1 IngressRoute", "web",
			"spec: {routes: [{match: 'Host(`p.example.test`) && PathPrefix(`/api`) && PathPrefix(`/api/${ARGOCD_APP_NAME}`)'}]}")}},
		{name: "no host", previews: list{site("")}, want: list{"Ingress/web"}},
	})
}

func TestTheRemedyForARouteWithNoHostWorks(t *testing.T) {
	for name, route := range map[string]string{
		"one rule":         site(""),
		"one rule of two":  ingress("web", "rules: ["+rule("shop.example.test", "web")+", "+rule("", "web")+"]"),
		"a default":        ingress("web", "defaultBackend: {service: {name: web, port: {number: 80}}}"),
		"an HTTPRoute":     httpRoute("rules: [{backendRefs: [{name: web, port: 80}]}]"),
		"a VirtualService": resource("networking.istio.io/v1 VirtualService", "web", "spec: {gateways: [edge/public], hosts: ['*']}"),
	} {
		t.Run(name, func(t *testing.T) {
			s := story{production: list{route, configMap("SITE: shop.example.test")}, parameters: detach + ", " + suffix + ", " + newHost}
			const lead = "in the parameter patches: "
			_, entry, found := strings.Cut(s.check(t).Findings[0].Remedy, lead)
			if !found {
				t.Fatalf("the first finding has no patch: %v", s.check(t).Findings)
			}
			s.parameters += ", {name: patches, string: '- " + strings.ReplaceAll(entry, "'", "''") + "'}"
			if after := s.check(t); after.Errors() > 0 {
				t.Errorf("with %s, there is still %v", entry, after.Findings)
			}
			for _, object := range s.input(t).Previews[0].Objects {
				if object["kind"] != "Ingress" {
					continue
				}
				if manifest.Get(object, "spec", "defaultBackend") != nil || len(manifest.Texts(object, "spec.rules.*.http.paths.*.backend.service.name")) == 0 {
					t.Errorf("the backend is not behind the host: %v", object)
				}
			}
		})
	}
}
