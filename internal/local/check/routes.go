package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

var (
	traefikHeader  = regexp.MustCompile("(?:Headers?|Query)(?:Regexp)?\\((?:`[^`]*`|[^)])*\\)")
	traefikPattern = regexp.MustCompile("Host(?:SNI)?Regexp\\((?:`[^`]*`|[^)])*\\)")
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
		if id := manifest.Identify(object); id.Kind == "Ingress" && manifest.KindOf(id).Role == manifest.Route {
			routes = append(routes, ingressRoutes(object)...)
			continue
		}
		for _, host := range routeHosts(s, object) {
			for _, condition := range conditions(object, host) {
				host.path, host.header = condition.path, condition.header
				routes = append(routes, host)
			}
		}
	}
	return routes
}

func ingressRoutes(object manifest.Object) []route {
	const canary = "nginx.ingress.kubernetes.io/canary-"
	annotation := func(name string) string { return manifest.Annotation(object, canary+name) }
	header := annotation("by-header") + annotation("by-header-value") + annotation("by-header-pattern") + annotation("by-cookie")
	if weight := annotation("weight"); weight != "" && weight != "0" {
		header = ""
	}
	var routes []route
	rules := manifest.List(object, "spec", "rules")
	for i, rule := range rules {
		paths := manifest.List(rule, "http", "paths")
		if len(paths) == 0 {
			paths = []any{nil}
		}
		for _, path := range paths {
			routes = append(routes, route{
				owner: object, host: manifest.Text(rule, "host"), path: cmp.Or(manifest.Text(path, "path"), "/"), header: header,
				pointer: fmt.Sprintf("/spec/rules/%d/host", i),
			})
		}
	}
	if len(rules) == 0 && manifest.Get(object, "spec", "defaultBackend") != nil {
		routes = append(routes, route{owner: object, path: "/", pointer: "/spec/rules"})
	}
	if hasOwnLoadBalancer(object) {
		return slices.DeleteFunc(routes, func(r route) bool { return r.host == "" })
	}
	return routes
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

// routeHosts returns a route for each host of a resource that is no Ingress.
func routeHosts(s *side, object manifest.Object) []route {
	var routes []route
	for _, host := range manifest.Hosts(object) {
		routes = append(routes, route{owner: object, host: host.Name})
	}
	kind := manifest.KindOf(manifest.Identify(object))
	for _, host := range manifest.OtherHosts(object) {
		if host != "*" {
			routes = append(routes, route{owner: object, host: host})
		} else if kind.Role == manifest.Route {
			routes = append(routes, route{owner: object})
		}
	}
	for _, rule := range manifest.Texts(object, kind.HostRules) {
		if !strings.Contains(rule, "Host(") && (!strings.Contains(rule, "HostSNI(") || strings.Contains(rule, "HostSNI(`*`)")) {
			entryPoints := strings.Join(manifest.Texts(object, "spec.entryPoints.*"), ",")
			routes = append(routes, route{owner: object, scope: entryPoints + traefikPattern.FindString(rule)})
		}
	}
	return append(routes, catchAlls(s, object, kind)...)
}

// catchAlls returns a route for each gateway of which a resource takes every host.
func catchAlls(s *side, object manifest.Object, kind manifest.Kind) []route {
	hosts := manifest.Texts(object, kind.Hosts)
	isIstio := kind.Gateways != ""
	if kind.Role != manifest.Route || isIstio && !slices.Contains(hosts, "*") || !isIstio && len(hosts) > 0 {
		return nil
	}
	pointer := "/spec/hostnames"
	if isIstio {
		pointer = fmt.Sprintf("/spec/hosts/%d", slices.Index(hosts, "*"))
	} else if id := manifest.Identify(object); id.Kind == "TCPRoute" || id.Kind == "UDPRoute" {
		pointer = ""
	}
	var routes []route
	for _, parent := range manifest.References(object) {
		if parent.Kind != "Gateway" || parent.Name == "mesh" {
			continue
		}
		scope := s.namespaceOf(object, parent) + "/" + parent.Name
		if own := s.providers.Of("Gateway", parent.Name); len(own) > 0 {
			// Its own Gateway's hosts count instead, unless that is Istio's for any host: those share the ingress pods.
			if !slices.Contains(manifest.OtherHosts(own[0]), "*") {
				continue
			}
			scope = "istio"
		}
		routes = append(routes, route{owner: object, scope: scope, pointer: pointer})
	}
	return routes
}

// conditions returns the paths and headers by which a resource takes requests for a host.
func conditions(object manifest.Object, host route) []route {
	var found []route
	for _, rule := range manifest.Maps(object, manifest.KindOf(manifest.Identify(object)).Rules) {
		if expression := manifest.Text(rule, "match"); expression != "" {
			if host.host == "" || strings.Contains(expression, "`"+host.host+"`") || strings.Contains(expression, `"`+host.host+`"`) {
				found = append(found, route{path: " " + expression, header: strings.Join(traefikHeader.FindAllString(expression, -1), " ")})
			}
			continue
		}
		alternatives := manifest.Maps(rule, "matches.* match.*")
		if len(alternatives) == 0 {
			// Contour's conditions all have to hold.
			found = append(found, readConditions(manifest.Maps(rule, "conditions.*")...))
		}
		for _, condition := range alternatives {
			found = append(found, readConditions(condition))
		}
	}
	if len(found) == 0 {
		// OpenShift's Route and Emissary's Mapping have their one condition in the spec.
		return []route{readConditions(manifest.Map(object, "spec"))}
	}
	return found
}

// readConditions returns the path and the headers of conditions that all have to hold.
func readConditions(all ...map[string]any) route {
	var r route
	var paths []string
	for _, condition := range all {
		for _, field := range manifest.Find(condition, "headers header queryParams queryParameter") {
			// An empty list of headers is no condition.
			if len(manifest.Find(field.Value, "*")) > 0 {
				text, _ := manifest.Encode(field.Value) // Decoded JSON always encodes.
				r.header += text
			}
		}
		paths = append(paths, manifest.Texts(condition, "path path.value uri.* prefix exact method.service")...)
	}
	r.path = cmp.Or(append(paths, "/")...)
	return r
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
