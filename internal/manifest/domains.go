package manifest

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// MayHoldAddress is false for the fields in which a domain is part of an API group, a key or an image.
func MayHoldAddress(path Path) bool {
	const others = `**.apiVersion **.apiGroup **.apiGroups.* **.group **.image **.images.* **.imageName **.image.repository **.image.registry
		**.finalizers.* **.key **.topologyKey **.fieldPath **.matchLabelKeys.*`
	return !path.Is(others) || path.Is("data.* stringData.* binaryData.*")
}

// FixedAddresses returns the fields and annotations that ask for an address or a port that exists once.
func FixedAddresses(object Object) []Field {
	fields := Find(object, KindFor(object).FixedAddresses)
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

// Domains lists the public names that a resource orders a certificate for.
func Domains(object Object) []string {
	return slices.DeleteFunc(Texts(object, KindFor(object).Domains), func(name string) bool { return !IsPublicName(name) })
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
	return Is(object, "", "Service") && (serviceType == "LoadBalancer" || serviceType == "NodePort")
}

// IsOpenWorkload is true for a Knative Service that has a route of its own from outside the cluster.
func IsOpenWorkload(object Object) bool {
	visibility := Text(object, "metadata", "labels", "networking.knative.dev/visibility")
	return Is(object, "serving.knative.dev", "Service") && visibility != "cluster-local"
}
