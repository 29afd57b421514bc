package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

func endpointsOf(object manifest.Object) []address.Endpoint {
	var endpoints []address.Endpoint
	for _, setting := range address.Settings(object) {
		endpoints = append(endpoints, address.Endpoints(setting)...)
	}
	return endpoints
}

// sharedEndpoint is an address outside the preview that production has too.
type sharedEndpoint struct {
	address.Endpoint
	owner manifest.Object
	// theirs are production's with that host.
	theirs []address.Endpoint
}

func (c *checker) endpointsInCommon(s *side) []sharedEndpoint {
	theirs := map[string][]address.Endpoint{}
	for _, object := range c.production.Objects {
		for _, endpoint := range endpointsOf(object) {
			theirs[endpoint.Host] = append(theirs[endpoint.Host], endpoint)
		}
	}
	var shared []sharedEndpoint
	for _, object := range s.Objects {
		for _, mine := range endpointsOf(object) {
			if len(theirs[mine.Host]) > 0 && c.isOutside(s, mine) {
				shared = append(shared, sharedEndpoint{mine, object, theirs[mine.Host]})
			}
		}
	}
	return shared
}

// isOutside is false for what other rules report, and for a cluster's common services, such as a collector of traces.
// A database in another namespace is as much production's as one in the cloud.
func (c *checker) isOutside(s *side, endpoint address.Endpoint) bool {
	if c.production.hasRoute(endpoint.Host) || s.hasRoute(endpoint.Host) {
		return false
	}
	labels := strings.Split(endpoint.Host, ".")
	if address.InCluster(endpoint.Host) {
		labels = labels[:slices.Index(labels, "svc")]
		return endpoint.IsData && !slices.Contains(c.productionNamespaces, labels[len(labels)-1])
	}
	return len(labels) != 2 || len(c.production.providers.Of("Service", labels[0])) == 0 || !slices.Contains(c.productionNamespaces, labels[1])
}

func sharedEndpoints(c *checker, s *side) []problem {
	var problems []problem
	for _, shared := range c.endpointsInCommon(s) {
		if slices.ContainsFunc(shared.theirs, func(theirs address.Endpoint) bool { return theirs.Database == shared.Database }) {
			problems = append(problems, problem{
				subject: shared.Host, near: "plugin",
				message: fmt.Sprintf("%s has the address %s in %s, as production does", subjectOf(shared.owner), shared.Host, shared.Key),
				remedy:  "Point it at one for previews, with the parameter hosts or patches, before you give previews any credentials.",
			})
		}
	}
	return problems
}

// openedEndpoints finds production's addresses for which the preview has production's credential too.
func openedEndpoints(c *checker, s *side) []problem {
	theirs := map[string]bool{}
	for _, object := range c.production.Objects {
		for _, credential := range credentialsOf(c.production, object) {
			theirs[credential.Value] = true
		}
	}
	var problems []problem
	for _, shared := range c.endpointsInCommon(s) {
		where := ""
		if shared.Password != "" && slices.ContainsFunc(shared.theirs, func(other address.Endpoint) bool { return other.Password == shared.Password }) {
			where = "the same value"
		}
		for _, neighbour := range readTogether(s, shared.owner) {
			for _, credential := range credentialsOf(s, neighbour) {
				if where == "" && shared.Password == "" && theirs[credential.Value] && address.Opens(credential.Key, shared.Endpoint) {
					where = credential.Key + " of " + subjectOf(neighbour)
				}
			}
		}
		if where != "" {
			problems = append(problems, problem{
				subject: shared.Host, near: "plugin", remedy: "Give previews their own address and credential, with the parameter patches or a component.",
				message: fmt.Sprintf("%s has production's address %s in %s, and production's credential for it is in %s", subjectOf(shared.owner), shared.Host, shared.Key, where),
			})
		}
	}
	return problems
}

// credentialsOf lists a resource's credentials, with those that a container reads from a Secret under a name of its own.
func credentialsOf(s *side, object manifest.Object) []address.Setting {
	settings := address.Settings(object)
	for _, container := range manifest.Containers(object) {
		for _, variable := range manifest.Maps(container, "env.*") {
			source := manifest.Map(variable, "valueFrom", "secretKeyRef")
			for _, secret := range s.providers.Of("Secret", manifest.Text(source, "name")) {
				for _, entry := range address.Settings(secret) {
					if entry.Key == manifest.Text(source, "key") {
						settings = append(settings, address.Setting{Key: manifest.Text(variable, "name"), Value: entry.Value})
					}
				}
			}
		}
	}
	var credentials []address.Setting
	for _, setting := range settings {
		credentials = append(credentials, address.Credentials(setting)...)
	}
	return credentials
}

// readTogether returns a resource with the workloads that read it, and all that those read.
func readTogether(s *side, object manifest.Object) []manifest.Object {
	together, id := []manifest.Object{object}, manifest.Identify(object)
	isIt := func(other manifest.Object) bool { return manifest.Identify(other) == id }
	for _, workload := range s.Objects {
		group := []manifest.Object{workload}
		for _, reference := range manifest.References(workload) {
			if reference.Kind == "Secret" || reference.Kind == "ConfigMap" {
				group = append(group, s.providers.Of(reference.Kind, reference.Name)...)
			}
		}
		// Any pod can reach an ExternalName.
		if slices.ContainsFunc(group, isIt) || id.Is("", "Service") {
			together = append(together, group...)
		}
	}
	return together
}
