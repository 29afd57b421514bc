package topology

import (
	"cmp"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// addCanary stands for the Services and the route that Flagger makes for a workload. The baseline cannot stand in for
// those, since the render has no Service to point at it.
func (g *Graph) addCanary(at int, object manifest.Object) {
	if !manifest.Is(object, "flagger.app", "Canary") {
		return
	}
	target := manifest.Map(object, "spec", "targetRef")
	workload, found := g.findWorkload(at, manifest.Text(target, "kind"), manifest.Text(target, "name"))
	if !found {
		return
	}
	g.addSend(at, workload)
	g.nodes[workload].hasService = true
	service := cmp.Or(manifest.Text(object, "spec", "service", "name"), manifest.Text(target, "name"))
	for _, suffix := range [...]string{"", "-primary", "-canary"} {
		key := name{"Service", g.Namespace(at), service + suffix}
		if _, taken := g.names[key]; !taken {
			g.addBoth(g.nodeOf(g.names, key), at)
		}
	}
	for _, gateway := range manifest.Find(object, "spec.service.gateways.* spec.service.gatewayRefs.*") {
		if manifest.Text(gateway.Value) != "mesh" {
			g.entries = append(g.entries, at)
		}
	}
}
