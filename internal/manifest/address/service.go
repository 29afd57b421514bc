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
	s := SplitService(m.Name)
	if s.Name == "" || !slices.Contains(namespaces, s.Namespace) {
		return Service{}, false
	}
	return s, s.IsAddress(m, field)
}

// IsAddress reports whether the name that SplitService has read is used as an address.
func (s Service) IsAddress(m hostname.Match, field func() string) bool {
	return s.Domain != "" || Read(m).IsUsedAsHost(field())
}

// SplitService returns the zero Service for a name that has not the form of one.
func SplitService(name string) Service {
	if !strings.Contains(name, ".") || strings.HasSuffix(name, CutSuffix) {
		return Service{}
	}
	name = strings.ToLower(name)
	var s Service
	start, index := 0, 0
	for label := range strings.SplitSeq(name, ".") {
		if label == "svc" {
			if index >= 2 {
				name, s.Domain = name[:start-1], name[start:]
			}
			break
		}
		start += len(label) + 1
		index++
	}
	name, s.Namespace = cutLastLabel(name)
	s.Pod, s.Name = cutLastLabel(name)
	// Only svc tells that a longer name is one, as in the SRV name _grpc._tcp.web.shop.svc.
	if s.Domain == "" && strings.Contains(s.Pod, ".") {
		return Service{}
	}
	return s
}

func cutLastLabel(name string) (front, label string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// HasUsualDomain is false for an address that goes on after svc with anything but cluster.local. It may be a public name.
func (s Service) HasUsualDomain() bool {
	return s.Domain == "" || s.Domain == "svc" || s.Domain == "svc.cluster.local"
}

// ServiceOf reads a host that stands alone, with nothing around it to go by. It returns the zero Service for an outside one.
func ServiceOf(host string) Service {
	if isOutsideName(host) || strings.Trim(host, digits+".") == "" {
		return Service{}
	}
	return SplitService(host)
}
