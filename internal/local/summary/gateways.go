package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// surroundings are the resources that decide whether a route has TLS, where the route itself does not say.
type surroundings struct {
	// gateways has each by its identity in a cluster.
	gateways map[manifest.ID]manifest.Object
	// apisix and emissary are the hosts for which those controllers have a certificate.
	apisix, emissary certified
}

// certified is a set of hosts and wildcards.
type certified map[string]bool

func (c certified) add(names ...string) {
	for _, name := range names {
		c[manifest.Folded(name)] = true
	}
}

func (c certified) covers(host string) bool {
	names := manifest.CoveringNames(host)
	return c[names[0]] || c[names[1]]
}

func newSurroundings(all []placed) surroundings {
	s := surroundings{gateways: map[manifest.ID]manifest.Object{}, apisix: certified{}, emissary: certified{}}
	// Of two with one identity, the first counts.
	for _, next := range slices.Backward(all) {
		spec := manifest.Map(next.object, "spec")
		switch {
		case manifest.KindOf(next.id).Role == manifest.Listener:
			s.gateways[next.id] = next.object
		case next.id.Is("apisix.apache.org", "ApisixTls"):
			s.apisix.add(manifest.Texts(spec, "hosts.*")...)
		case next.id.Is("getambassador.io", "Host"):
			authority := manifest.Text(spec, "acmeProvider", "authority")
			if spec["tlsSecret"] != nil || spec["acmeProvider"] != nil && !strings.EqualFold(authority, "none") {
				s.emissary.add(manifest.Text(spec, "hostname"))
			}
		}
	}
	return s
}

// listener is a port of a Gateway, for one host or wildcard. "" is any host.
type listener struct {
	name, protocol, port, host string
	isGuess                    bool
}

// guessListener stands for a Gateway that no render has, by what the route says of it.
func guessListener(section, port string) listener {
	guess := listener{protocol: "HTTP", port: port, isGuess: true}
	if strings.HasSuffix(port, "443") || strings.Contains(section, "https") || strings.Contains(section, "secure") && !strings.Contains(section, "insecure") {
		guess.protocol = "HTTPS"
	}
	return guess
}

// portAt returns a port's number, or "" for anything else.
func portAt(value any, keys ...string) string {
	port, err := strconv.ParseUint(fmt.Sprint(manifest.Get(value, keys...)), 10, 16)
	if err != nil {
		return ""
	}
	return strconv.FormatUint(port, 10)
}

// entrance returns what all entrances through the listener have in common.
func (l listener) entrance() entrance {
	e := entrance{scheme: strings.ToLower(l.protocol), host: l.host, port: l.port, isGuess: l.isGuess}
	if e.scheme == "http" && e.port == "80" || e.scheme == "https" && e.port == "443" {
		e.port = ""
	}
	return e
}

// admitting returns a function that picks the listeners for a route's host. Each gets the narrower of that and its own.
func admitting(listeners []listener) func(host string) []listener {
	return func(host string) []listener {
		var picked []listener
		for _, next := range listeners {
			if host != "" && isWithin(host, next.host) {
				next.host = host
			}
			if isWithin(next.host, host) {
				picked = append(picked, next)
			}
		}
		return picked
	}
}

// isWithin reports whether a wider name takes a host. Unlike a certificate's, a listener's * stands for any number of labels.
func isWithin(host, wider string) bool {
	suffix, isWildcard := strings.CutPrefix(wider, "*")
	return wider == "" || strings.EqualFold(host, wider) || isWildcard && strings.HasSuffix(host, suffix)
}

// gatewayListeners returns those that a route of the Gateway API is attached to.
func (s surroundings) gatewayListeners(route placed) []listener {
	protocols := []string{"HTTP", "HTTPS"}
	if own := strings.TrimSuffix(route.id.Kind, "Route"); own != "HTTP" && own != "GRPC" {
		protocols = []string{own}
	}
	var listeners []listener
	for _, parent := range manifest.Maps(route.object, "spec.parentRefs.*") {
		for _, next := range s.listenersOf(parent, route.id.Namespace) {
			if next.isGuess && len(protocols) == 1 {
				next.protocol = protocols[0]
			}
			if slices.Contains(protocols, next.protocol) {
				listeners = append(listeners, next)
			}
		}
	}
	return listeners
}

// listenersOf returns those that a parentRef picks.
func (s surroundings) listenersOf(parent map[string]any, namespace string) []listener {
	id := manifest.ID{
		APIVersion: cmp.Or(manifest.Text(parent, "group"), "gateway.networking.k8s.io") + "/", Kind: cmp.Or(manifest.Text(parent, "kind"), "Gateway"),
		Namespace: cmp.Or(manifest.Text(parent, "namespace"), namespace), Name: manifest.Text(parent, "name"),
	}
	section, port := manifest.Text(parent, "sectionName"), portAt(parent, "port")
	gateway, isKnown := s.gateways[id]
	switch {
	case id.Kind == "Service":
		// The route is for requests inside a mesh.
		return nil
	case !isKnown:
		return []listener{guessListener(section, port)}
	}
	var listeners []listener
	for _, spec := range manifest.Maps(gateway, "spec.listeners.*") {
		next := listener{name: manifest.Text(spec, "name"), protocol: manifest.Text(spec, "protocol"), port: portAt(spec, "port"), host: manifest.Text(spec, "hostname")}
		if (section == "" || section == next.name) && (port == "" || port == next.port) {
			listeners = append(listeners, next)
		}
	}
	return listeners
}

func (s surroundings) istioListeners(route placed) []listener {
	var listeners []listener
	for _, parent := range manifest.References(route.object) {
		if parent.Kind != "Gateway" || parent.Name == "mesh" {
			continue
		}
		id := manifest.ID{APIVersion: route.id.APIVersion, Kind: parent.Kind, Namespace: cmp.Or(parent.Namespace, route.id.Namespace), Name: parent.Name}
		listeners = append(listeners, istioServers(s.gateways[id])...)
	}
	// Each list of rules is for the listeners of its own protocols.
	hasRules := func(l listener) bool {
		rules := map[string]manifest.Patterns{"HTTP": "spec.http", "HTTPS": "spec.http spec.tls", "TLS": "spec.tls spec.tcp"}
		return l.isGuess || hasAny(route.object, cmp.Or(rules[l.protocol], "spec.tcp"))
	}
	return those(listeners, hasRules)
}

func istioServers(gateway manifest.Object) []listener {
	if gateway == nil {
		return []listener{guessListener("", "")}
	}
	var listeners []listener
	for _, server := range manifest.Maps(gateway, "spec.servers.*") {
		protocol := strings.ToUpper(manifest.Text(server, "port", "protocol"))
		switch protocol {
		case "HTTP2", "GRPC", "GRPC-WEB":
			protocol = "HTTP"
		case "HTTP", "HTTPS", "TLS":
		default:
			protocol = "TCP"
		}
		// This is the port of the gateway's pods, which its Service usually publishes as 80 or 443.
		port := portAt(server, "port", "number")
		if port == "8080" || port == "8443" {
			port = ""
		}
		for _, host := range manifest.Texts(server, "hosts.*") {
			// Istio writes NAMESPACE/HOST.
			listeners = append(listeners, listener{protocol: protocol, port: port, host: host[strings.IndexByte(host, '/')+1:]})
		}
	}
	return listeners
}
