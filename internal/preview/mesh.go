package preview

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

// controlPlanes returns those of the meshes that put a proxy into the preview's pods. Without one, the proxy never gets ready.
// Istio's namespace has its gateways too, so only istiod's port is opened there.
func (d *draft) controlPlanes() []destination {
	meshes := []struct {
		switches []string
		to       destination
	}{
		{[]string{"istio-injection", "istio.io/rev", "sidecar.istio.io/inject"}, destination{namespaces: []string{"istio-system", "aks-istio-system"}, ports: []string{"15012"}, tcpOnly: true}},
		{[]string{"linkerd.io/inject"}, destination{namespaces: []string{"linkerd"}}},
		{[]string{"kuma.io/sidecar-injection"}, destination{namespaces: []string{"kuma-system", "kong-mesh-system"}, ports: []string{"5678"}, tcpOnly: true}},
	}
	var holders []any
	for object := range d.each() {
		if manifest.Is(object, "", "Namespace") {
			holders = append(holders, object)
		}
		for _, pod := range manifest.Pods(object) {
			holders = append(holders, pod.Value)
		}
	}
	var planes []destination
	for _, mesh := range meshes {
		if slices.ContainsFunc(holders, func(holder any) bool { return turnsOn(holder, mesh.switches) }) {
			planes = append(planes, mesh.to)
		}
	}
	return planes
}

func turnsOn(holder any, switches []string) bool {
	for _, key := range switches {
		for _, part := range [...]string{"labels", "annotations"} {
			if value := manifest.Text(holder, "metadata", part, key); value != "" && value != "false" && value != "disabled" {
				return true
			}
		}
	}
	return false
}

// limitExports keeps to the preview what Istio would apply to the whole mesh, such as a route for a host that production calls.
// What is only about the preview's own hosts stays visible, since a gateway elsewhere has to see it.
func (c *cutter) limitExports(object manifest.Object) Change {
	kind := manifest.KindFor(object)
	isOthers := func(host string) bool {
		host = strings.ToLower(host)
		isOwn := !strings.Contains(host, ".") && host != "*" || address.SplitService(host).Namespace == c.Namespace
		return !isOwn && !c.filled[host] && !c.isMapped(host)
	}
	gateways := manifest.Texts(object, kind.Gateways)
	isInMesh := len(gateways) == 0 || slices.Contains(gateways, "mesh")
	// A gateway's route for any host is check's to report.
	hosts := slices.DeleteFunc(manifest.Texts(object, kind.Exports), func(host string) bool { return host == "*" && len(gateways) > 1 })
	exported := manifest.Texts(object, "spec.exportTo.*")
	isLimited := len(exported) > 0 && !slices.ContainsFunc(exported, func(to string) bool { return to != "." && to != "~" && to != c.Namespace })
	if !isInMesh || isLimited || !slices.ContainsFunc(hosts, isOthers) {
		return unchanged
	}
	manifest.Ensure(object, "spec")["exportTo"] = []any{"."}
	return LostExport
}

// isMapped is true for a name of the preview's routes that the hosts parameter made.
func (c *cutter) isMapped(host string) bool {
	if c.mapped == nil {
		c.mapped = map[string]bool{}
		for old, name := range c.Hosts {
			c.mapped[name] = name != old && c.claimed[name]
		}
	}
	return c.mapped[host]
}

// leaveCatalog keeps a preview's pods from being registered as more instances of production's service in Consul.
func leaveCatalog(object manifest.Object) Change {
	const inject, sync = "consul.hashicorp.com/connect-inject", "consul.hashicorp.com/service-sync"
	changed := false
	leave := func(holder map[string]any, key string) {
		// A resource that has only the other annotations is in a cluster where Consul takes all that does not opt out.
		optsIn := manifest.Annotation(holder, key) != "" && manifest.Annotation(holder, key) != "false"
		if marks := manifest.Marked(holder, manifest.Catalog); len(marks) > 1 || len(marks) == 1 && manifest.Annotation(holder, key) != "false" {
			changed = strip(holder, marks)
			if !optsIn {
				manifest.Ensure(holder, "metadata", "annotations")[key] = "false"
			}
		}
	}
	if manifest.Is(object, "", "Service") {
		leave(object, sync)
	}
	for _, pod := range manifest.Pods(object) {
		leave(manifest.Map(pod.Value), inject)
	}
	return when(changed, LeftCatalog)
}

// moveTrafficRouting keeps a Rollout from shifting the weights of production's routes. It reaches a kept one too.
func (d *draft) moveTrafficRouting(object manifest.Object) Change {
	if !manifest.Is(object, "argoproj.io", "Rollout") {
		return unchanged
	}
	routing, changed := manifest.Map(object, "spec", "strategy", "canary", "trafficRouting"), false
	for name, plugin := range manifest.Map(routing, "plugins") {
		// Without a namespace, some releases of the Gateway API's plugin take default.
		if settings := manifest.Map(plugin); settings != nil && settings["namespace"] != d.Namespace && (settings["namespace"] != nil || name == "argoproj-labs/gatewayAPI") {
			settings["namespace"], changed = d.Namespace, true
		}
	}
	for _, reference := range manifest.Maps(routing, "istio.virtualService istio.virtualServices.*") {
		// Rollouts reads this as NAME.NAMESPACE.
		if name, namespace, isQualified := strings.Cut(manifest.Text(reference, "name"), "."); isQualified && namespace != d.Namespace {
			reference["name"], changed = name, true
		}
	}
	return when(changed, MovedAddresses)
}
