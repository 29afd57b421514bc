package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// route is a claim on requests.
type route struct {
	owner manifest.Object
	// host is "" where the route takes any host, or a pattern. Scope then says among which others: a Gateway, or that pattern.
	host, scope string
	path        string
	// header is the condition on a header, a cookie or the query, or "".
	header string
	// pointer is where a JSON patch can give the route a host.
	pointer string
}

func (r route) meets(other route) bool {
	return strings.EqualFold(r.host, other.host) && r.scope == other.scope
}

func (r route) subject() string { return cmp.Or(r.host, subjectOf(r.owner)) }

func routesOf(s *side) []route {
	var routes []route
	for _, object := range s.Objects {
		for _, rule := range manifest.RouteRules(object) {
			for _, host := range rule.Hosts {
				scopes := []string{""}
				if manifest.IsAnyHost(host) {
					scopes, host = anyHostScopes(s, object, host), ""
				}
				for _, scope := range scopes {
					for _, match := range rule.Matches {
						routes = append(routes, route{object, host, scope, match.Path, match.Header, rule.HostPointer})
					}
				}
			}
		}
	}
	return routes
}

// anyHostScopes says with which other routes one competes that names no single host. With no scope, it competes with none.
func anyHostScopes(s *side, object manifest.Object, pattern string) []string {
	switch manifest.Identify(object).Group() {
	case "gateway.networking.k8s.io", "networking.istio.io":
		return sharedGateways(s, object)
	case "route.openshift.io":
		// The router makes up a host, with the namespace in it.
		return nil
	}
	if hasOwnLoadBalancer(object) {
		return nil
	}
	return []string{strings.Join(manifest.Texts(object, "spec.entryPoints.*"), ",") + strings.TrimPrefix(pattern, "*")}
}

// hasOwnLoadBalancer is true for the controllers that give each Ingress an address of its own.
func hasOwnLoadBalancer(ingress manifest.Object) bool {
	switch cmp.Or(manifest.Text(ingress, "spec", "ingressClassName"), manifest.Annotation(ingress, "kubernetes.io/ingress.class")) {
	case "gce", "gce-internal", "tailscale":
		return true
	case "alb":
		return manifest.Annotation(ingress, "alb.ingress.kubernetes.io/group.name") == ""
	}
	return false
}

// sharedGateways returns those of a route that other routes may use too.
func sharedGateways(s *side, object manifest.Object) []string {
	var shared []string
	for _, parent := range manifest.References(object) {
		own := s.providers.Of("Gateway", parent.Name)
		switch {
		case parent.Kind != "Gateway" || parent.Name == "mesh":
		case len(own) == 0:
			shared = append(shared, s.namespaceOf(object, parent)+"/"+parent.Name)
		// Its own Gateway's hosts count instead, unless that is Istio's for any host: those share the ingress pods.
		case slices.Contains(manifest.OtherHosts(own[0]), "*"):
			shared = append(shared, "istio")
		}
	}
	return shared
}

func takenRoutes(c *checker, s *side) []problem {
	var problems []problem
	for _, mine := range s.routes {
		takes := func(theirs route) bool {
			keptApart := mine.header != "" && mine.header != theirs.header || mine.host == "" && mine.path != theirs.path
			return mine.meets(theirs) && !keptApart
		}
		if !slices.ContainsFunc(c.production.routes, takes) {
			continue
		}
		found := problem{
			subject: mine.subject(), near: "plugin", remedy: "Map that host to one of the preview's own with the hosts parameter.",
			message: fmt.Sprintf("each preview would take requests for production's host %s (%s)", mine.host, subjectOf(mine.owner)),
		}
		if mine.host == "" {
			found.message = fmt.Sprintf("%s names no single host, so each preview would take requests that production's route gets", mine.subject())
			found.remedy = hostRemedy(s, mine.owner)
		}
		problems = append(problems, found)
	}
	return problems
}

func sharedRoutes(_ *checker, a, b *side) []problem {
	var problems []problem
	for _, mine := range a.routes {
		if !slices.ContainsFunc(b.routes, func(theirs route) bool {
			return mine.meets(theirs) && mine.path == theirs.path && mine.header == theirs.header
		}) {
			continue
		}
		found := problem{
			subject: mine.subject(), near: "plugin", remedy: "Put the pull request's number in the host, with a placeholder or the hosts parameter.",
			message: fmt.Sprintf("%s and %s both route %s%s (%s)", a.Label, b.Label, mine.host, mine.path, subjectOf(mine.owner)),
		}
		if mine.host == "" {
			found.message = fmt.Sprintf("%s names no single host, so %s and %s take the same requests", mine.subject(), a.Label, b.Label)
			found.remedy = hostRemedy(a, mine.owner)
		}
		problems = append(problems, found)
	}
	return problems
}
