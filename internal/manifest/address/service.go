package address

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// Service is a Service's address in the cluster, such as db-0.db.shop.svc.cluster.local.
type Service struct {
	// Pod is a pod's name, or *, in front. Name is * in a wildcard for a whole namespace.
	Pod, Name, Namespace string
	// Domain is "", "svc", or "svc" and the cluster's domain.
	Domain string
}

func (s Service) String() string {
	parts := []string{s.Pod, s.Name, s.Namespace, s.Domain}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}

// ParseService reads a name as the address of a Service in one of the namespaces. Field gives the name of the value
// that it stands in. Bare NAME.NAMESPACE counts only where it is used as a host, since it may be a queue's name.
func ParseService(m hostname.Match, namespaces []string, field func() string) (Service, bool) {
	if !strings.Contains(m.Name, ".") {
		return Service{}, false
	}
	labels := strings.Split(strings.ToLower(m.Name), ".")
	var s Service
	if at := slices.Index(labels, "svc"); at >= 2 {
		s.Domain = strings.Join(labels[at:], ".")
		labels = labels[:at]
	}
	switch len(labels) {
	case 2:
		s.Name, s.Namespace = labels[0], labels[1]
	case 3:
		s.Pod, s.Name, s.Namespace = labels[0], labels[1], labels[2]
	default:
		return Service{}, false
	}
	if !slices.Contains(namespaces, s.Namespace) {
		return Service{}, false
	}
	return s, s.Domain != "" || IsUsedAsHost(m, field())
}

// HasUsualDomain is false for an address that goes on after svc with anything but cluster.local. It may be a public name.
func (s Service) HasUsualDomain() bool {
	return s.Domain == "" || s.Domain == "svc" || s.Domain == "svc.cluster.local"
}
