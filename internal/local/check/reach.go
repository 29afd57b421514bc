package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// reachedServices finds the backends and addresses that lead into production's namespaces.
func reachedServices(c *checker, s *side) []problem {
	var problems []problem
	seen := map[string]bool{}
	for at, object := range s.Objects {
		problems = append(problems, reachedBackends(c, s, object)...)
		for _, reached := range reachedAddresses(c, s, object) {
			if key := reached.Name + "." + reached.Namespace; !seen[key] && !s.isSentToBaseline(object, reached.Namespace) {
				seen[key] = true
				problems = append(problems, reached.problem(s, object))
			}
		}
		problems = append(problems, reachedHosts(c, s, object, s.endpoints()[at])...)
	}
	return problems
}

// isProductions reports whether a Service of that name and namespace is production's and not the preview's.
func (c *checker) isProductions(s *side, name, namespace string) bool {
	return slices.Contains(c.productionNamespaces, namespace) && !s.provides("Service", name, namespace)
}

// isServiceBackend is false for an address, one of Traefik's own services, and an action of AWS's load balancer.
func isServiceBackend(route manifest.Object, reference manifest.Reference) bool {
	isAction := manifest.Annotation(route, "alb.ingress.kubernetes.io/actions."+reference.Name) != ""
	return reference.Backend && reference.Kind == "Service" && !strings.ContainsAny(reference.Name, ".@") && !isAction
}

func reachedBackends(c *checker, s *side, route manifest.Object) []problem {
	var problems []problem
	for _, backend := range manifest.References(route) {
		namespace := s.namespaceOf(route, backend)
		if !isServiceBackend(route, backend) || !c.isProductions(s, backend.Name, namespace) {
			continue
		}
		remedy := "Set the parameter detachFrom, or add that Service to the overlay, so that the preview has its own."
		if namespace == s.live(route).Namespace {
			remedy = ownNamespaceRemedy + ". Kustomize does not rename every kind's backends."
		}
		problems = append(problems, problem{
			subject: subjectOf(route), near: "plugin", remedy: remedy,
			message: fmt.Sprintf("%s sends requests to production's Service %s in the namespace %s", subjectOf(route), backend.Name, namespace),
		})
	}
	return problems
}

// reachedAddress is a Service of production's, and how a value spells it.
type reachedAddress struct {
	address.Service
	written string
}

func (r reachedAddress) problem(s *side, owner manifest.Object) problem {
	remedy := "Point it elsewhere with the hosts parameter, or add that Service to the overlay, so that detachFrom moves the address."
	if !slices.Contains(s.settings.DetachFrom, r.Namespace) {
		remedy = fmt.Sprintf("List %s in the parameter detachFrom, which moves the addresses of the preview's own Services.", r.Namespace)
	}
	return problem{
		subject: r.written, near: "plugin", remedy: remedy,
		message: fmt.Sprintf("%s has the address %s, which leads to a Service in production's namespace %s", subjectOf(owner), r.written, r.Namespace),
	}
}

func reachedAddresses(c *checker, s *side, object manifest.Object) []reachedAddress {
	id := s.live(object)
	kind := manifest.KindOf(id)
	var found []reachedAddress
	manifest.EachText(object, func(path manifest.Path, text string) {
		// A certificate's names, and the keys that a Secret is fetched by, connect to nothing.
		if !manifest.MayHoldAddress(path) || path.Is(kind.Domains) || path.Is(kind.SecretKeys) || path.IsUnder("metadata.name metadata.labels") {
			return
		}
		if path.Is(kind.Base64) {
			text = manifest.DecodeData(text)
		}
		field := func() string {
			if path.Is(kind.Targets) {
				return "host"
			}
			return address.FieldName(object, path)
		}
		for m := range hostname.Names(text) {
			service, isAddress := address.ParseService(m, c.productionNamespaces, field)
			isKnown := func() bool { return len(c.production.providers.Of("Service", service.Name)) > 0 }
			switch {
			case !isAddress:
				// In production's own namespace, the name alone is enough.
				service = address.Service{Name: m.Name, Namespace: id.Namespace}
				isAddress = !slices.ContainsFunc(kind.Needs, func(need manifest.Need) bool { return path.Is(need.At) }) && isKnown() && address.Read(m).IsUsedAsHost(field())
			case service.Domain == "" && manifest.IsPublicName(m.Name):
				// A namespace may be called shop or dev, as a top-level domain is.
				isAddress = isKnown()
			}
			if isAddress && !address.Read(m).IsOnlyListed(field()) && c.isProductions(s, service.Name, service.Namespace) {
				found = append(found, reachedAddress{service, strings.ToLower(m.Name)})
			}
		}
	})
	return found
}

// reachedHosts finds an API address that leads to production through its route.
func reachedHosts(c *checker, s *side, object manifest.Object, endpoints []namedEndpoint) []problem {
	var problems []problem
	for _, endpoint := range endpoints {
		if c.production.hasRoute(endpoint.Host) && !s.hasRoute(endpoint.Host) {
			problems = append(problems, problem{
				subject: endpoint.Host, near: "plugin", remedy: "Map that host to one of the preview's own with the hosts parameter.",
				message: fmt.Sprintf("%s has the address %s in %s, and that is production's own host", subjectOf(object), endpoint.Host, endpoint.setting),
			})
		}
	}
	return problems
}

func (s *side) hasRoute(host string) bool {
	return slices.ContainsFunc(s.routes, func(r route) bool { return strings.EqualFold(r.host, host) })
}
