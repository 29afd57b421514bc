package preview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/search"
)

// shrink takes away what production has only for load and for failures.
func (d *draft) shrink() error {
	if d.Shrink {
		d.apply("shrink", dropScaling, d.oneReplica(), stripSpread, promoteAtOnce, d.closeService())
	}
	return nil
}

// startScaledFromZero is for the workloads that a dropped autoscaler would have started. Kubernetes' own never does that.
func (d *draft) startScaledFromZero() error {
	droppedBy := map[[2]string]string{}
	for cut := range until(d, d.cuts) {
		target := manifest.Map(cut.Object, "spec", "scaleTargetRef")
		if !cut.Change.Drops || target == nil || manifest.Identify(cut.Object).Group() == "autoscaling" {
			continue
		}
		if manifest.Annotation(cut.Object, "autoscaling.keda.sh/paused-replicas") != "0" && manifest.Annotation(cut.Object, "autoscaling.keda.sh/paused") != "true" {
			droppedBy[[2]string{cmp.Or(manifest.Text(target, "kind"), "Deployment"), manifest.Text(target, "name")}] = cut.Parameter
		}
	}
	if len(droppedBy) == 0 {
		return nil
	}
	for object := range d.each() {
		id := manifest.Identify(object)
		// Kustomize does not rename KEDA's target.
		base := d.built.Move.BaseName(id.Name)
		parameter := cmp.Or(droppedBy[[2]string{id.Kind, id.Name}], droppedBy[[2]string{id.Kind, base}])
		if parameter != "" && manifest.Get(object, "spec", "replicas") == json.Number("0") && d.Replicas[base] == "" {
			manifest.Map(object, "spec")["replicas"] = json.Number("1")
			d.cuts = append(d.cuts, Cut{Parameter: parameter, Object: object, Change: StartsWithOne})
		}
	}
	return nil
}

func dropScaling(object manifest.Object) Change {
	switch manifest.KindFor(object).Role {
	case manifest.Autoscaler:
		return DroppedAutoscaler
	case manifest.DisruptionBudget:
		return DroppedBudget
	default:
		return unchanged
	}
}

// oneReplica returns the rule for the number of pods.
func (d *draft) oneReplica() rule {
	setsReplicas := d.readReplicas()
	return func(object manifest.Object) Change {
		kind, changed := manifest.KindFor(object), false
		// An operator would shrink a live database too, so only one that detachFrom has made a copy of is touched.
		if !kind.Shrinks || kind.Pods == "" && len(d.DetachFrom) == 0 {
			return unchanged
		}
		for _, field := range manifest.Find(object, kind.Replicas) {
			count, _ := strconv.Atoi(fmt.Sprint(field.Value)) // What is no count is the API server's to refuse.
			if count > 1 && !setsReplicas(manifest.Identify(object).Name, count) {
				manifest.Set(object, field.Path, json.Number("1"))
				changed = true
			}
		}
		if changed {
			stripAt(object, kind.NeedsMany)
		}
		return when(changed, OneReplica)
	}
}

// readReplicas returns the test for whether the replicas parameter gave a workload its count. Kustomize also finds a
// workload by the name that it had before some base's prefix or suffix.
func (d *draft) readReplicas() func(name string, count int) bool {
	workloads := map[string]bool{}
	for object := range d.each() {
		if len(d.Replicas) > 0 && manifest.KindFor(object).Replicas != "" {
			workloads[d.built.Move.BaseName(manifest.Identify(object).Name)] = true
		}
	}
	counts, unmatched := map[string]int{}, map[int][]string{}
	for listed, text := range d.Replicas {
		count, _ := strconv.Atoi(text)
		counts[listed] = count
		if !workloads[listed] {
			unmatched[count] = append(unmatched[count], listed)
		}
	}
	parts := map[int]*search.Words{}
	for count, names := range unmatched {
		parts[count] = search.New(names)
	}
	return func(name string, count int) bool {
		return counts[name] == count || counts[d.built.Move.BaseName(name)] == count || parts[count] != nil && parts[count].AnyIn(name)
	}
}

func stripSpread(object manifest.Object) Change {
	const required = "requiredDuringSchedulingIgnoredDuringExecution"
	stripped := false
	for _, pod := range manifest.Pods(object) {
		stripped = stripAt(pod.Value, "spec.topologySpreadConstraints spec.affinity.podAntiAffinity."+required) || stripped
	}
	for _, strategy := range rolloutStrategies(object) {
		if manifest.Get(strategy, "antiAffinity", required) != nil {
			stripped = stripAt(strategy, "antiAffinity")
		}
	}
	return when(stripped, LostSpread)
}

func rolloutStrategies(object manifest.Object) []map[string]any {
	if !manifest.Is(object, "argoproj.io", "Rollout") {
		return nil
	}
	return manifest.Maps(object, "spec.strategy.canary spec.strategy.blueGreen")
}

func promoteAtOnce(object manifest.Object) Change {
	changed := false
	for _, strategy := range rolloutStrategies(object) {
		changed = stripAt(strategy, "steps analysis minPodsPerReplicaSet prePromotionAnalysis postPromotionAnalysis autoPromotionSeconds previewReplicaCount")
		if strategy["autoPromotionEnabled"] == false {
			strategy["autoPromotionEnabled"], changed = true, true
		}
	}
	return when(changed, PromotesAtOnce)
}

// closeService returns the rule for Services. Some Ingress controllers reach their backends only through a node port.
func (d *draft) closeService() rule {
	behindIngress := map[string]bool{}
	for object := range d.each() {
		if manifest.Identify(object).Kind != "Ingress" {
			continue
		}
		for _, reference := range manifest.References(object) {
			behindIngress[reference.Name] = behindIngress[reference.Name] || reference.Backend
		}
	}
	return func(object manifest.Object) Change {
		id, spec := manifest.Identify(object), manifest.Map(object, "spec")
		switch {
		case !manifest.IsOpenService(object):
			return unchanged
		case spec["type"] == "NodePort" && behindIngress[id.Name]:
			return when(stripAt(spec, "ports.*.nodePort"), LostFixedAddress)
		}
		spec["type"] = "ClusterIP"
		stripAt(spec, `ports.*.nodePort externalTrafficPolicy healthCheckNodePort allocateLoadBalancerNodePorts
			loadBalancerIP loadBalancerClass loadBalancerSourceRanges`)
		// The API server takes this annotation only on a LoadBalancer.
		delete(manifest.Map(object, "metadata", "annotations"), "service.beta.kubernetes.io/load-balancer-source-ranges")
		return BecameClusterIP
	}
}
