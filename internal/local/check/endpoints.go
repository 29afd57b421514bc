package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// namedEndpoint is an address, with the variable or the data key that has it.
type namedEndpoint struct {
	address.Endpoint
	// setting is what a message shows. Key is read out of the value, so it could be a piece of a password.
	setting string
	// text is all of that setting's value.
	text string
}

// server is equal for all spellings of one address.
func (e namedEndpoint) server() string {
	if e.Service.Name == "" {
		return e.Host
	}
	return e.Service.Name + "." + e.Service.Namespace
}

func endpointsOf(object manifest.Object) []namedEndpoint {
	var endpoints []namedEndpoint
	for _, setting := range address.Settings(object) {
		for endpoint := range address.Endpoints(setting) {
			if endpoint.IsData || endpoint.IsAPI {
				endpoints = append(endpoints, namedEndpoint{endpoint, setting.Key, setting.Value})
			}
		}
	}
	return endpoints
}

func endpointsOfEach(objects []manifest.Object) [][]namedEndpoint {
	lists := make([][]namedEndpoint, len(objects))
	for at, object := range objects {
		lists[at] = endpointsOf(object)
	}
	return lists
}

// sharedEndpoint is an address outside the preview that production has too.
type sharedEndpoint struct {
	namedEndpoint
	owner manifest.Object
	// theirs are production's with that server.
	theirs []namedEndpoint
}

func (c *checker) endpointsInCommon(s *side) []sharedEndpoint {
	theirs := map[string][]namedEndpoint{}
	for _, endpoints := range c.production.endpoints() {
		for _, endpoint := range endpoints {
			theirs[endpoint.server()] = append(theirs[endpoint.server()], endpoint)
		}
	}
	var shared []sharedEndpoint
	for at, object := range s.Objects {
		for _, mine := range s.endpoints()[at] {
			same := theirs[mine.server()]
			if len(same) == 0 || !c.isOutside(s, mine.Endpoint) {
				continue
			}
			// One server gets one subject, however it is spelled.
			mine.Host = same[0].Host
			shared = append(shared, sharedEndpoint{mine, object, same})
		}
	}
	return shared
}

// isOutside is false for what reaches-production reports, and for a cluster's common services, such as a collector of traces.
// A database in another namespace is as much production's as one in the cloud.
func (c *checker) isOutside(s *side, endpoint address.Endpoint) bool {
	if c.production.hasRoute(endpoint.Host) || s.hasRoute(endpoint.Host) || s.isOwnPod(endpoint.Host) || s.hasOwnBucket(endpoint) {
		return false
	}
	if service := endpoint.Service; service.Name != "" {
		isOwn := s.provides("Service", service.Name, service.Namespace)
		return endpoint.IsData && !isOwn && !slices.Contains(c.productionNamespaces, service.Namespace)
	}
	// A namespace may be called shop or dev, so that db.shop reads as a public name.
	labels := strings.Split(endpoint.Host, ".")
	if len(labels) != 2 && len(labels) != 3 {
		return true
	}
	name, namespace := labels[len(labels)-2], labels[len(labels)-1]
	return !slices.Contains(c.productionNamespaces, namespace) || len(c.production.providers.Of("Service", name)) == 0
}

// isOwnPod is true for db-0.db, which DNS takes for a pod of the Service db first, and only then for a name in the namespace db.
func (s *side) isOwnPod(host string) bool {
	pod, service, _ := strings.Cut(host, ".")
	_, isPod := address.StatefulSetOf(pod)
	return isPod && len(s.providers.Of("Service", service)) > 0
}

// isSet is true for a host that the parameter set spells out.
func (s *side) isSet(host string) bool {
	return slices.ContainsFunc(s.settings.Set, func(a supply.Assignment) bool {
		return slices.ContainsFunc(a.Value, func(part supply.Part) bool { return strings.Contains(strings.ToLower(part.Text), host) })
	})
}

func sharedEndpoints(c *checker, s *side) []problem {
	var problems []problem
	for _, shared := range c.endpointsInCommon(s) {
		isSame := func(theirs namedEndpoint) bool {
			return theirs.Database == shared.Database && (theirs.text == shared.text || !s.isSet(shared.Host))
		}
		if slices.ContainsFunc(shared.theirs, isSame) {
			problems = append(problems, problem{
				subject: shared.Host, near: "plugin",
				message: fmt.Sprintf("%s has the address %s in %s, as production does", subjectOf(shared.owner), shared.Host, shared.setting),
				remedy:  c.serviceRemedy(shared.Host, "Point it at one for previews, with the parameter hosts or set, before you give previews any credentials."),
			})
		}
	}
	return problems
}
