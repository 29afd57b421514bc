package manifest

import (
	"regexp"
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

var (
	traefikHosts = regexp.MustCompile(`Host(?:SNI)?\(([^)]*)\)`)
	quotedHost   = regexp.MustCompile("[`\"]([^`\"]+)[`\"]")
)

// Hosts lists the public hosts of an Ingress or a route.
func Hosts(object Object) []Host {
	kind := KindOf(Identify(object))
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
		for _, name := range hostsInRule(Text(field.Value)) {
			add(Host{Path: field.Path, Name: name})
		}
	}
	return hosts
}

func isPublic(object Object, kind Kind) bool {
	return kind.Gateways == "" || slices.ContainsFunc(Texts(object, kind.Gateways), func(gateway string) bool { return gateway != "mesh" })
}

func hostsInRule(rule string) []string {
	var names []string
	for _, call := range traefikHosts.FindAllStringSubmatch(rule, -1) {
		for _, argument := range quotedHost.FindAllStringSubmatch(call[1], -1) {
			names = append(names, argument[1])
		}
	}
	return names
}

// MayHoldAddress is false for the fields in which a domain is part of an API group, a key or an image.
func MayHoldAddress(path Path) bool {
	const others = `**.apiVersion **.apiGroup **.apiGroups.* **.group **.image **.images.* **.imageName **.image.repository **.image.registry
		**.finalizers.* **.key **.topologyKey **.fieldPath **.matchLabelKeys.*`
	return !path.Is(others) || path.Is("data.* stringData.* binaryData.*")
}
