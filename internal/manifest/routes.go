package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// RouteRule takes the requests for any of its hosts that meet any of its matches. Neither list is empty.
type RouteRule struct {
	// Hosts has "" where the route names none, and a regular expression in brackets.
	Hosts   []string
	Matches []RouteMatch
	// HostPointer is where a JSON patch can put a host in the place of "" or "*". It is "" where none can.
	HostPointer string
	// HasDefault is true when it also gets the requests that no route matches.
	HasDefault bool
}

// RouteMatch is a condition on a request.
type RouteMatch struct {
	Path      string
	IsPattern bool
	// Header describes the headers, cookies or query that a request must have. It is "" if one without any passes.
	Header string
}

// AnyRequest takes every request.
func AnyRequest() RouteMatch { return RouteMatch{Path: "/"} }

// IsAnyHost is true for a host of a RouteRule that is no name and no wildcard below a domain.
func IsAnyHost(host string) bool { return host == "" || host == "*" || strings.HasPrefix(host, "(") }

// RouteRules returns those of a route, or one for the hosts of a listener.
func RouteRules(object Object) []RouteRule {
	id := Identify(object)
	names := slices.Concat(hostNames(object), OtherHosts(object))
	if KindOf(id).Role != Route {
		if names = slices.DeleteFunc(names, IsAnyHost); len(names) == 0 {
			return nil
		}
		return []RouteRule{newRule(names)}
	}
	spec := Map(object, "spec")
	switch id.Group() {
	case "networking.k8s.io", "extensions":
		return ingressRules(object)
	case "gateway.networking.k8s.io":
		return gatewayRules(id.Kind, spec, names)
	case "networking.istio.io":
		return istioRules(spec, names)
	case "traefik.io", "traefik.containo.us":
		return traefikRules(spec)
	case "projectcontour.io":
		return contourRules(spec, names)
	case "apisix.apache.org":
		return apisixRules(spec)
	case "getambassador.io":
		return emissaryRules(spec, names)
	case "k8s.nginx.org":
		return nginxRules(spec, names)
	}
	return []RouteRule{newRule(names, literalPath(Text(spec, "path")))}
}

func newRule(hosts []string, matches ...RouteMatch) RouteRule {
	if len(hosts) == 0 {
		hosts = []string{""}
	}
	if len(matches) == 0 {
		matches = []RouteMatch{AnyRequest()}
	}
	return RouteRule{Hosts: hosts, Matches: matches}
}

func literalPath(path string) RouteMatch { return RouteMatch{Path: cmp.Or(path, "/")} }

// matchesAnyRest is the end of a pattern that takes whatever follows, as in /api/* or /api(/|$)(.*).
var matchesAnyRest = regexp.MustCompile(`(\(/\|\$\)|/\?)?(\(\.\*\)|\.?\*)\$?$`)

// pathPattern returns the match for a glob or a regular expression. One that only ends in "anything" is a plain path.
func pathPattern(text string) RouteMatch {
	start := strings.TrimPrefix(matchesAnyRest.ReplaceAllString(text, ""), "^")
	if strings.ContainsAny(start, `\^$*+?()[]{}|`) {
		return RouteMatch{Path: text, IsPattern: true}
	}
	return literalPath(start)
}

// asking adds the conditions on headers that stand at those places. An empty list of them is no condition.
func (m RouteMatch) asking(value any, places Patterns) RouteMatch {
	for _, field := range Find(value, places) {
		if len(Find(field.Value, "*")) > 0 {
			m.Header += fmt.Sprint(field.Value)
		}
	}
	return m
}

func ingressRules(ingress Object) []RouteRule {
	canary := func(name string) string {
		return Annotation(ingress, "nginx.ingress.kubernetes.io/canary-"+name)
	}
	header := canary("by-header") + canary("by-header-value") + canary("by-header-pattern") + canary("by-cookie")
	// A weight takes a share of the requests that lack the header.
	if weight := canary("weight"); weight != "" && weight != "0" {
		header = ""
	}
	hasDefault := len(Find(ingress, "spec.defaultBackend.* spec.backend.*")) > 0
	written := List(ingress, "spec", "rules")
	if len(written) == 0 && hasDefault {
		return []RouteRule{{Hosts: []string{""}, Matches: []RouteMatch{{Path: "/", Header: header}}, HostPointer: "/spec/rules"}}
	}
	var rules []RouteRule
	for i, item := range written {
		rule := newRule([]string{Text(item, "host")})
		if paths := Maps(item, "http.paths.*"); len(paths) > 0 {
			rule.Matches = nil
			for _, path := range paths {
				rule.Matches = append(rule.Matches, pathPattern(Text(path, "path")))
			}
		}
		for j := range rule.Matches {
			rule.Matches[j].Header = header
		}
		if i == 0 {
			rule.Hosts = append(rule.Hosts, Aliases(ingress)...)
		}
		rule.HostPointer, rule.HasDefault = fmt.Sprintf("/spec/rules/%d/host", i), hasDefault
		rules = append(rules, rule)
	}
	return rules
}

// eachCondition reads the alternatives of each rule. A rule with none takes every request.
func eachCondition(rules []map[string]any, key Patterns, read func(condition map[string]any) RouteMatch) []RouteMatch {
	var matches []RouteMatch
	for _, rule := range rules {
		conditions := Maps(rule, key.Below("*"))
		if len(conditions) == 0 {
			matches = append(matches, AnyRequest())
		}
		for _, condition := range conditions {
			matches = append(matches, read(condition).asking(condition, "headers queryParams"))
		}
	}
	return matches
}

func gatewayRules(kind string, spec map[string]any, names []string) []RouteRule {
	rule := newRule(names, eachCondition(Maps(spec, "rules.*"), "matches", func(condition map[string]any) RouteMatch {
		path := Text(condition, "path", "value")
		if Text(condition, "path", "type") == "RegularExpression" {
			return pathPattern(path)
		}
		return literalPath(cmp.Or(path, "/"+Text(condition, "method", "service")))
	})...)
	if kind != "TCPRoute" && kind != "UDPRoute" {
		rule.HostPointer = "/spec/hostnames"
	}
	return []RouteRule{rule}
}

func istioRules(spec map[string]any, names []string) []RouteRule {
	star := slices.Index(Texts(spec, "hosts.*"), "*")
	if star >= 0 {
		names = append(names, "*")
	}
	if len(names) == 0 {
		return nil
	}
	rule := newRule(names, eachCondition(Maps(spec, "http.*"), "match", func(condition map[string]any) RouteMatch {
		if expression := Text(condition, "uri", "regex"); expression != "" {
			return pathPattern(expression)
		}
		return literalPath(cmp.Or(Text(condition, "uri", "prefix"), Text(condition, "uri", "exact")))
	})...)
	if star >= 0 {
		rule.HostPointer = fmt.Sprintf("/spec/hosts/%d", star)
	}
	return []RouteRule{rule}
}

func contourRules(spec map[string]any, names []string) []RouteRule {
	if len(names) == 0 {
		// Another HTTPProxy includes this one.
		return nil
	}
	var matches []RouteMatch
	for _, rule := range Maps(spec, "routes.* includes.*") {
		match := AnyRequest()
		for _, path := range Texts(rule, "conditions.*.prefix conditions.*.exact conditions.*.regex") {
			match = pathPattern(path)
		}
		for _, condition := range Maps(rule, "conditions.*") {
			if len(Find(condition, "header.notpresent header.notcontains header.notexact")) == 0 {
				match = match.asking(condition, "header queryParameter")
			}
		}
		matches = append(matches, match)
	}
	return []RouteRule{newRule(names, matches...)}
}

// nginxRules reads paths as NGINX's locations: = is exact, and ~ or ~* a regular expression.
func nginxRules(spec map[string]any, names []string) []RouteRule {
	var matches []RouteMatch
	for _, path := range Texts(spec, "routes.*.path") {
		matches = append(matches, pathPattern(strings.TrimLeft(path, "=~* ")))
	}
	return []RouteRule{newRule(names, matches...)}
}

func apisixRules(spec map[string]any) []RouteRule {
	var rules []RouteRule
	for _, condition := range Maps(spec, "http.*.match") {
		header := ""
		for _, expression := range Maps(condition, "exprs.*") {
			if Text(expression, "subject", "scope") != "Path" && !strings.Contains(Text(expression, "op"), "Not") {
				header += fmt.Sprint(expression)
			}
		}
		var matches []RouteMatch
		for _, path := range Texts(condition, "paths.*") {
			match := pathPattern(path)
			match.Header = header
			matches = append(matches, match)
		}
		rules = append(rules, newRule(Texts(condition, "hosts.*"), matches...))
	}
	return rules
}

func emissaryRules(spec map[string]any, names []string) []RouteRule {
	match := literalPath(Text(spec, "prefix"))
	if spec["prefix_regex"] == true {
		match = pathPattern(match.Path)
	}
	// Where both are set, Emissary takes hostname, which is never an expression.
	host := append(names, "")[0]
	if spec["host_regex"] == true && spec["hostname"] == nil {
		host = "(" + host + ")"
	}
	rule := newRule([]string{host}, match.asking(spec, "headers regex_headers query_parameters regex_query_parameters"))
	switch {
	case spec["hostname"] != nil:
		rule.HostPointer = "/spec/hostname"
	case spec["host_regex"] != true:
		// Every version of a Mapping has this field.
		rule.HostPointer = "/spec/host"
	}
	return []RouteRule{rule}
}
