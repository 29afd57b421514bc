package manifest

import (
	"encoding/json"
	"slices"
	"strings"
)

// Host is a host name in a route.
type Host struct {
	Path Path
	Name string
	// Wildcard is true for a wildcard under TLS. That describes a certificate, and takes no requests.
	Wildcard bool
}

// Hosts lists the public hosts of an Ingress or a route.
func Hosts(object Object) []Host {
	kind := KindFor(object)
	if !isPublic(object, kind) {
		return nil
	}
	var hosts []Host
	add := func(host Host) {
		inMesh := kind.Gateways != "" && (!strings.Contains(host.Name, ".") || strings.HasSuffix(host.Name, ".svc.cluster.local"))
		if host.Name != "" && host.Name != "*" && !inMesh {
			hosts = append(hosts, host)
		}
	}
	for _, field := range Find(object, kind.Hosts) {
		add(Host{Path: field.Path, Name: Text(field.Value)})
	}
	for _, field := range Find(object, kind.TLSHosts) {
		name := Text(field.Value)
		add(Host{Path: field.Path, Name: name, Wildcard: strings.HasPrefix(name, "*.")})
	}
	for _, field := range Find(object, kind.HostRules) {
		for _, next := range readTraefik(Text(field.Value)) {
			if !IsAnyHost(next.host) {
				add(Host{Path: field.Path, Name: next.host})
			}
		}
	}
	return hosts
}

func isPublic(object Object, kind *Kind) bool {
	return kind.Gateways == "" || slices.ContainsFunc(Texts(object, kind.Gateways), func(gateway string) bool { return gateway != "mesh" })
}

func hostNames(object Object) []string {
	var names []string
	for _, host := range Hosts(object) {
		names = append(names, host.Name)
	}
	return names
}

// OtherHosts lists the hosts of a route or listener that may hold patterns, and "*" too.
func OtherHosts(object Object) []string {
	hosts := Texts(object, KindFor(object).OtherHosts)
	for i, host := range hosts {
		// Istio writes NAMESPACE/HOST.
		hosts[i] = host[strings.IndexByte(host, '/')+1:]
	}
	return hosts
}

// Aliases lists the hosts that a route's annotations add to those of its rules.
func Aliases(object Object) []string {
	var hosts []string
	for _, field := range Marked(object, HostAlias) {
		hosts = append(hosts, strings.Fields(strings.ReplaceAll(Text(field.Value), ",", " "))...)
	}
	for _, field := range Marked(object, HostConditions) {
		var conditions []struct{ HostHeaderConfig struct{ Values []string } }
		_ = json.Unmarshal([]byte(Text(field.Value)), &conditions) // The controller makes no rule of what it cannot read.
		for _, condition := range conditions {
			hosts = append(hosts, condition.HostHeaderConfig.Values...)
		}
	}
	return hosts
}

// ClaimedNames lists every name that a resource takes requests for, or makes a record or a certificate for, in lower case.
func ClaimedNames(object Object) []string {
	kind := KindFor(object)
	names := slices.Concat(OtherHosts(object), Aliases(object), Domains(object), Texts(object, kind.DNSNames), hostNames(object))
	for _, field := range MarkedOnAll(object, DNSName) {
		names = append(names, Items(Text(field.Value))...)
	}
	for i, name := range names {
		names[i] = strings.ToLower(strings.TrimSuffix(name, "."))
	}
	return names
}

// IsOnlyInMesh is true for a route that steers calls between Services, and takes no request from outside.
func IsOnlyInMesh(object Object) bool {
	parents := Maps(object, "spec.parentRefs.*")
	if len(parents) > 0 {
		return !slices.ContainsFunc(parents, func(parent map[string]any) bool { return parent["kind"] != "Service" })
	}
	return !isPublic(object, KindFor(object))
}

// MeshServices lists the Services whose requests a mesh hands to this route. A name may be a whole address.
func MeshServices(object Object) []Reference {
	var services []Reference
	for _, parent := range Maps(object, "spec.parentRefs.*") {
		if parent["kind"] == "Service" {
			services = append(services, Reference{Kind: "Service", Name: Text(parent, "name"), Namespace: Text(parent, "namespace")})
		}
	}
	kind := KindFor(object)
	if gateways := Texts(object, kind.Gateways); kind.Gateways != "" && (len(gateways) == 0 || slices.Contains(gateways, "mesh")) {
		for _, host := range Texts(object, kind.Hosts) {
			services = append(services, Reference{Kind: "Service", Name: host})
		}
	}
	return services
}
