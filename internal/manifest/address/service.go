package address

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// Service is a Service's address in the cluster, such as db-0.db.shop.svc.cluster.local.
type Service struct {
	// Pod is what stands in front: a pod's name, * or an SRV name's port and protocol.
	// Name is * in a wildcard for a whole namespace.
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
	s := splitService(strings.ToLower(m.Name))
	if s.Name == "" || !slices.Contains(namespaces, s.Namespace) {
		return Service{}, false
	}
	return s, s.Domain != "" || IsUsedAsHost(m, field())
}

// splitService returns the zero Service for a name that has not the form of one.
func splitService(name string) Service {
	if !strings.Contains(name, ".") {
		return Service{}
	}
	labels := strings.Split(name, ".")
	domain := ""
	if at := slices.Index(labels, "svc"); at >= 2 {
		domain = strings.Join(labels[at:], ".")
		labels = labels[:at]
	}
	// Only svc tells that a longer name is one, as in the SRV name _grpc._tcp.web.shop.svc.
	front := len(labels) - 2
	if front > 1 && domain == "" {
		return Service{}
	}
	return Service{Pod: strings.Join(labels[:front], "."), Name: labels[front], Namespace: labels[front+1], Domain: domain}
}

// HasUsualDomain is false for an address that goes on after svc with anything but cluster.local. It may be a public name.
func (s Service) HasUsualDomain() bool {
	return s.Domain == "" || s.Domain == "svc" || s.Domain == "svc.cluster.local"
}
