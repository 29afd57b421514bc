package summary

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// entrancesOf returns the ways into a route of any kind.
func (s surroundings) entrancesOf(route placed) []entrance {
	// An author chooses the hosts and the matches, and nobody reads more of their product.
	const most = 10_000
	var entrances []entrance
	listenersFor := s.listenersOfRoute(route)
	for _, rule := range manifest.RouteRules(route.object) {
		for _, host := range rule.Hosts {
			for _, next := range listenersFor(host) {
				found := next.entrance()
				found.isGRPC = route.id.Kind == "GRPCRoute"
				matches := rule.Matches
				if !strings.HasPrefix(found.scheme, "http") {
					matches = []manifest.RouteMatch{{}}
				} else if rule.HasDefault {
					matches = []manifest.RouteMatch{{Path: "/", Header: matches[0].Header}}
				}
				if slices.Contains(matches, manifest.AnyRequest()) {
					matches = []manifest.RouteMatch{manifest.AnyRequest()}
				}
				for _, match := range matches {
					found.path, found.isPattern, found.needsHeader = match.Path, match.IsPattern, match.Header != ""
					if entrances = append(entrances, found); len(entrances) == most {
						return entrances
					}
				}
			}
		}
	}
	return entrances
}

// listenersOfRoute returns a function that gives the listeners by which a route gets requests for a host.
func (s surroundings) listenersOfRoute(route placed) func(host string) []listener {
	spec := manifest.Map(route.object, "spec")
	hasTLS := func(string) bool { return manifest.Get(spec, "virtualhost", "tls") != nil || spec["tls"] != nil }
	switch route.id.Group() {
	case "gateway.networking.k8s.io":
		return admitting(s.gatewayListeners(route))
	case "networking.istio.io":
		return admitting(s.istioListeners(route))
	case "networking.k8s.io", "extensions":
		hasTLS = ingressTLS(route.object)
	case "traefik.io", "traefik.containo.us":
		hasTLS = func(string) bool {
			return spec["tls"] != nil || slices.Contains(manifest.Texts(spec, "entryPoints.*"), traefikSecure)
		}
	case "apisix.apache.org":
		hasTLS = s.apisix.covers
	case "getambassador.io":
		hasTLS = func(host string) bool { return s.emissary["*"] || s.emissary.covers(host) }
	}
	protocols := map[bool]string{false: "HTTP", true: "HTTPS"}
	if route.id.Kind == "IngressRouteTCP" {
		protocols = map[bool]string{false: "TCP", true: "TLS"}
	}
	return func(host string) []listener { return []listener{{protocol: protocols[hasTLS(host)], host: host}} }
}

// hasAny is true when a list or a mapping at one of the places has something in it.
func hasAny(value any, places manifest.Patterns) bool {
	return len(manifest.Find(value, places.Below("*"))) > 0
}

// ingressTLS returns a function that tells whether an Ingress has a certificate for a host.
func ingressTLS(ingress manifest.Object) func(host string) bool {
	annotation := func(key string) string { return manifest.Annotation(ingress, key) }
	// These controllers take their certificate from an annotation.
	forAll := slices.ContainsFunc([]string{
		"networking.gke.io/managed-certificates", "ingress.gcp.kubernetes.io/pre-shared-cert", "alb.ingress.kubernetes.io/certificate-arn",
		"appgw.ingress.kubernetes.io/appgw-ssl-certificate", "traefik.ingress.kubernetes.io/router.tls.certresolver", "route.openshift.io/termination",
	}, func(key string) bool { return annotation(key) != "" })
	forAll = forAll || annotation("traefik.ingress.kubernetes.io/router.tls") == "true" || annotation("nginx.ingress.kubernetes.io/ssl-passthrough") == "true"
	forAll = forAll || strings.Contains(annotation("alb.ingress.kubernetes.io/listen-ports"), "HTTPS")
	forAll = forAll || slices.Contains(manifest.Items(annotation("traefik.ingress.kubernetes.io/router.entrypoints")), traefikSecure)
	names := certified{}
	for _, tls := range manifest.Maps(ingress, "spec.tls.*") {
		hosts := manifest.Texts(tls, "hosts.*")
		forAll = forAll || len(hosts) == 0
		names.add(hosts...)
	}
	return func(host string) bool { return forAll || names.covers(host) }
}

// Traefik's chart ends TLS on the entry point of this name.
const traefikSecure = "websecure"
