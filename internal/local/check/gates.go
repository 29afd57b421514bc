package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// loginName is for a filter or a policy whose content we cannot read.
var loginName = regexp.MustCompile(`(?i)auth|oidc|sso|login|jwt|openid|keycloak|pomerium`)

// lostGates finds the routes that show a preview to anyone, where production asks who is there.
func lostGates(c *checker, s *side) []problem {
	var problems []problem
	for _, route := range s.Objects {
		if manifest.KindFor(route).Role != manifest.Route || manifest.IsOnlyInMesh(route) {
			continue
		}
		gate := ""
		for _, theirs := range c.counterparts(s, route) {
			if gate = c.production.gateOf(theirs); gate == "" {
				break
			}
		}
		if gate != "" && s.gateOf(route) == "" {
			problems = append(problems, problem{
				subject: subjectOf(route), near: "plugin",
				message: fmt.Sprintf("%s lets anyone in, where production's route asks for a login (%s)", subjectOf(route), gate),
				remedy:  "Keep what asks for it, with the parameter keep, or give previews a login of their own with the parameter patches.",
			})
		}
	}
	return problems
}

// counterparts returns production's copy of a route, or else its routes to the same Services.
func (c *checker) counterparts(s *side, route manifest.Object) []manifest.Object {
	if twin := s.twinIn(c.production, route); twin != nil {
		return []manifest.Object{twin}
	}
	mine := s.backendsOf(route)
	return slices.DeleteFunc(slices.Clone(c.production.Objects), func(theirs manifest.Object) bool {
		return manifest.KindFor(theirs).Role != manifest.Route ||
			!slices.ContainsFunc(c.production.backendsOf(theirs), func(name string) bool { return slices.Contains(mine, name) })
	})
}

// backendsOf lists a route's Services as the overlay's files name them.
func (s *side) backendsOf(route manifest.Object) (names []string) {
	for _, reference := range manifest.References(route) {
		if name, _, _ := strings.Cut(reference.Name, "."); reference.Backend {
			names = append(names, s.move.BaseName(name))
		}
	}
	return names
}

// gateOf says what asks a route's visitors for a login, or returns "".
func (s *side) gateOf(route manifest.Object) string {
	for _, mark := range manifest.Marked(route, manifest.Gate) {
		if value := manifest.Text(mark.Value); value != "" && value != "none" {
			return mark.Path.Last()
		}
	}
	if field := ownGate(route); field != "" {
		return field
	}
	if filter := s.gateAmong(filtersOf(route), map[string]bool{}); filter != "" {
		return filter
	}
	targets := append(s.backendsOf(route), s.move.BaseName(manifest.Identify(route).Name))
	for _, reference := range manifest.References(route) {
		if reference.Kind == "Gateway" {
			targets = append(targets, s.move.BaseName(reference.Name))
		}
	}
	for _, policy := range s.Objects {
		if s.isGate(policy) && s.appliesTo(policy, targets) {
			return subjectOf(policy)
		}
	}
	return ""
}

// ownGate returns the field by which a resource asks for a login, or "".
func ownGate(object manifest.Object) string {
	for _, field := range manifest.Find(object, manifest.KindFor(object).Gates) {
		if manifest.Get(field.Value, "enabled") != false && manifest.Get(field.Value, "enable") != false {
			return field.Path.String()
		}
	}
	return ""
}

func (s *side) isGate(object manifest.Object) bool {
	id := manifest.Identify(object)
	return ownGate(object) != "" || loginName.MatchString(manifest.Text(object, "plugin")) || s.isUnknown(id) && loginName.MatchString(id.Kind+" "+id.Name)
}

// filtersOf lists the names of the middlewares, plugins and policies that a resource applies.
func filtersOf(object manifest.Object) []string {
	var names []string
	for _, filter := range manifest.Maps(object, manifest.KindFor(object).Filters) {
		names = append(names, manifest.Text(filter, "name"))
	}
	for _, key := range []string{"traefik.ingress.kubernetes.io/router.middlewares", "konghq.com/plugins"} {
		names = append(names, manifest.Items(manifest.Annotation(object, key))...)
	}
	return names
}

// gateAmong goes by a filter's content where the render has it, and otherwise by its name.
func (s *side) gateAmong(filters []string, seen map[string]bool) string {
	for _, filter := range filters {
		if seen[filter] {
			continue
		}
		seen[filter] = true
		name, _, _ := strings.Cut(filter, "@")
		isIt := func(object manifest.Object) bool {
			id := s.live(object)
			kind := manifest.KindOf(id)
			// Traefik's annotation has NAMESPACE-NAME.
			return (name == id.Name || name == id.Namespace+"-"+id.Name) && kind.Role == manifest.NoRole && (kind.Gates != "" || kind.Unknown || object["plugin"] != nil)
		}
		at := slices.IndexFunc(s.Objects, isIt)
		if at < 0 && loginName.MatchString(name) || at >= 0 && (s.isGate(s.Objects[at]) || s.gateAmong(filtersOf(s.Objects[at]), seen) != "") {
			return filter
		}
	}
	return ""
}

// appliesTo reports whether a policy is attached to a route, a Service or a Gateway of one of these names.
func (s *side) appliesTo(policy manifest.Object, targets []string) bool {
	id := manifest.Identify(policy)
	if named := manifest.Texts(policy, "spec.targetRef.name spec.targetRefs.*.name"); len(named) > 0 {
		return slices.ContainsFunc(named, func(name string) bool { return slices.Contains(targets, s.move.BaseName(name)) })
	}
	if id.Kind == "BackendConfig" {
		return slices.ContainsFunc(s.Objects, func(service manifest.Object) bool {
			configs := manifest.Annotation(service, "cloud.google.com/backend-config") + manifest.Annotation(service, "beta.cloud.google.com/backend-config")
			return strings.Contains(configs, `"`+id.Name+`"`) && slices.Contains(targets, s.move.BaseName(manifest.Identify(service).Name))
		})
	}
	// These select by labels. Whether both sides have one is all that counts here.
	return id.Is("security.istio.io", "AuthorizationPolicy") || manifest.Get(policy, "spec", "targetSelectors") != nil
}
