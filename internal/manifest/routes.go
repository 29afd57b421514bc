package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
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

// FixedAddresses returns the fields and annotations that ask for an address or a port that exists once.
func FixedAddresses(object Object) []Field {
	fields := Find(object, KindOf(Identify(object)).FixedAddresses)
	if len(fields) == 0 && hasTemplates(object) {
		Each(object, func(path Path, value any) {
			if path.Is("**.loadBalancerIP **.externalIPs.* **.nodePort") {
				fields = append(fields, Field{slices.Clone(path), value})
			}
		})
	}
	fields = slices.DeleteFunc(fields, func(field Field) bool { return slices.Contains([]string{"", "0", "None"}, fmt.Sprint(field.Value)) })
	// Google Cloud names a group of endpoints itself, unless this does.
	const groups = "cloud.google.com/neg"
	if strings.Contains(Annotation(object, groups), `"name"`) {
		fields = append(fields, Field{Path{"metadata", "annotations", groups}, Annotation(object, groups)})
	}
	return append(fields, MarkedOnAll(object, FixedAddress)...)
}

// OtherHosts lists the hosts of a route or listener that may hold patterns, and "*" too.
func OtherHosts(object Object) []string {
	hosts := Texts(object, KindOf(Identify(object)).OtherHosts)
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
	kind := KindOf(Identify(object))
	names := slices.Concat(OtherHosts(object), Aliases(object), Domains(object), Texts(object, kind.DNSNames))
	for _, host := range Hosts(object) {
		names = append(names, host.Name)
	}
	for _, field := range MarkedOnAll(object, DNSName) {
		names = append(names, Items(Text(field.Value))...)
	}
	for i, name := range names {
		names[i] = strings.ToLower(strings.TrimSuffix(name, "."))
	}
	return names
}

// Domains lists the public names that a resource orders a certificate for.
func Domains(object Object) []string {
	return slices.DeleteFunc(Texts(object, KindOf(Identify(object)).Domains), func(name string) bool { return !IsPublicName(name) })
}

// IsPublicName is false for a name that means something only inside a cluster, such as db or db.shop.svc.
func IsPublicName(name string) bool {
	suffix, official := publicsuffix.PublicSuffix(name)
	reserved := slices.Contains([]string{"test", "example", "internal", "lan", "corp", "home"}, suffix)
	inCluster := strings.Contains(name+".", ".svc.")
	return !inCluster && name != suffix && !strings.Contains(name, " ") && (official || reserved || strings.Contains(suffix, "."))
}

// Covers reports whether a certificate for name, which may be a wildcard, is good for host.
func Covers(name, host string) bool {
	covering := CoveringNames(host)
	return slices.Contains(covering[:], Folded(name))
}

// CoveringNames returns the two names whose certificate is good for host, as Folded gives them.
func CoveringNames(host string) [2]string {
	host = Folded(host)
	_, parent, _ := strings.Cut(host, ".")
	return [2]string{host, "*." + parent}
}

// Folded returns one spelling for the names that differ only in case.
func Folded(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// IsOpenService is true for a Service that can be reached from outside the cluster.
func IsOpenService(object Object) bool {
	serviceType := Text(object, "spec", "type")
	return Identify(object).Is("", "Service") && (serviceType == "LoadBalancer" || serviceType == "NodePort")
}

// IsOpenWorkload is true for a Knative Service that has a route of its own from outside the cluster.
func IsOpenWorkload(object Object) bool {
	visibility := Text(object, "metadata", "labels", "networking.knative.dev/visibility")
	return Identify(object).Is("serving.knative.dev", "Service") && visibility != "cluster-local"
}

// IsOnlyInMesh is true for a route that steers calls between Services, and takes no request from outside.
func IsOnlyInMesh(object Object) bool {
	parents := Maps(object, "spec.parentRefs.*")
	if len(parents) > 0 {
		return !slices.ContainsFunc(parents, func(parent map[string]any) bool { return parent["kind"] != "Service" })
	}
	return !isPublic(object, KindOf(Identify(object)))
}

// MeshServices lists the Services whose requests a mesh hands to this route. A name may be a whole address.
func MeshServices(object Object) []Reference {
	var services []Reference
	for _, parent := range Maps(object, "spec.parentRefs.*") {
		if parent["kind"] == "Service" {
			services = append(services, Reference{Kind: "Service", Name: Text(parent, "name"), Namespace: Text(parent, "namespace")})
		}
	}
	kind := KindOf(Identify(object))
	if gateways := Texts(object, kind.Gateways); kind.Gateways != "" && (len(gateways) == 0 || slices.Contains(gateways, "mesh")) {
		for _, host := range Texts(object, kind.Hosts) {
			services = append(services, Reference{Kind: "Service", Name: host})
		}
	}
	return services
}
