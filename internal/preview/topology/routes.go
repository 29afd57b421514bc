package topology

import (
	"cmp"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

// addRoutes notes the entries, and leads from each route to its backends.
func (g *Graph) addRoutes(at int, object manifest.Object) {
	if manifest.IsOpenService(object) || manifest.IsOpenWorkload(object) {
		g.entries = append(g.entries, at)
	}
	kind := manifest.KindFor(object)
	if !kind.HasBackends() {
		return
	}
	for _, reference := range manifest.References(object) {
		if to, found := g.findService(at, reference); reference.Backend && found {
			g.addBoth(at, to)
		}
	}
	for key := range manifest.Map(object, "metadata", "annotations") {
		// AWS's load balancer has its backends as JSON in these.
		if strings.HasPrefix(key, "alb.ingress.kubernetes.io/actions.") {
			g.addAddresses(at, g.Namespace(at), address.Setting{Value: manifest.Annotation(object, key)})
		}
	}
	// Emissary's Mapping has a URL for a backend.
	g.addAddresses(at, g.Namespace(at), address.Setting{Key: "service", Value: manifest.Text(object, "spec", "service")})
	steered := manifest.MeshServices(object)
	for _, reference := range steered {
		if from, found := g.findService(at, reference); found {
			g.addSend(g.owner(from), at)
		}
	}
	// A VirtualService with no hosts gets its requests from one that delegates to it.
	if manifest.IsOnlyInMesh(object) && len(steered) > 0 {
		g.addSteering(at, steered)
		g.addMeshBackends(at, object)
	} else {
		g.entries = append(g.entries, at)
	}
	g.addSubsets(at, object)
}

// findPods returns the node of all that a route's Service selects.
func (g *Graph) findPods(route int, reference manifest.Reference) (pods int, found bool) {
	named, found := g.findService(route, reference)
	if !found {
		return 0, false
	}
	pods = g.nodes[g.owner(named)].pods
	return pods, pods != 0
}

// addSteering has a mesh's route go with the last workload of its Services. The baseline has a route of its own for them.
func (g *Graph) addSteering(route int, services []manifest.Reference) {
	var all []int
	for _, service := range services {
		pods, found := g.findPods(route, service)
		if !found {
			return
		}
		all = append(all, pods)
	}
	for _, pods := range all {
		if g.nodes[pods].steering == 0 {
			steering := g.newNode()
			g.nodes[pods].steering = steering
			for _, workload := range g.nodes[pods].sendsTo {
				g.addUse(workload, steering)
			}
		}
		g.addUse(g.nodes[pods].steering, route)
	}
}

// addMeshBackends keeps the workloads behind a mesh's route of the Gateway API, since not every mesh takes an ExternalName there.
func (g *Graph) addMeshBackends(route int, object manifest.Object) {
	if manifest.Identify(object).Group() != "gateway.networking.k8s.io" {
		return
	}
	for _, reference := range manifest.References(object) {
		if pods, found := g.findPods(route, reference); reference.Backend && found {
			g.addUse(route, pods)
		}
	}
}

// findService reads a route's name for a Service, which may be a whole address.
func (g *Graph) findService(route int, reference manifest.Reference) (at int, found bool) {
	for service := range address.Readings(reference.Name, cmp.Or(reference.Namespace, g.Namespace(route))) {
		if at, found := g.find(name{reference.Kind, service.Namespace, service.Name}); found {
			return at, true
		}
	}
	return 0, false
}

// addSubsets keeps together the workloads that Istio divides one Service's requests among. A subset with no pods fails them.
func (g *Graph) addSubsets(route int, object manifest.Object) {
	const routes manifest.Patterns = "spec.http.* spec.tcp.* spec.tls.*"
	for _, destination := range manifest.Maps(object, routes.Below("route.*.destination")) {
		pods, found := g.findPods(route, manifest.Reference{Kind: "Service", Name: manifest.Text(destination, "host")})
		if !found || manifest.Text(destination, "subset") == "" || g.nodes[pods].isDivided {
			continue
		}
		g.nodes[pods].isDivided = true
		for _, workload := range g.nodes[pods].sendsTo {
			g.addUse(workload, pods)
		}
	}
}
