package topology

import (
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

// podIndex finds the pod templates that a selector may match, by one of its labels.
type podIndex struct {
	all     map[string][]pod
	byLabel map[label][]pod
}

type pod struct {
	workload int
	labels   map[string]any
}

type label struct{ namespace, key, value string }

func (g *Graph) indexPods() podIndex {
	index := podIndex{all: map[string][]pod{}, byLabel: map[label][]pod{}}
	for at, object := range g.each() {
		namespace := g.Namespace(at)
		for _, template := range manifest.Pods(object) {
			next := pod{at, manifest.Map(template.Value, "metadata", "labels")}
			if next.labels != nil {
				index.all[namespace] = append(index.all[namespace], next)
			}
			for key := range next.labels {
				pair := label{namespace, key, manifest.Text(next.labels, key)}
				index.byLabel[pair] = append(index.byLabel[pair], next)
			}
		}
	}
	return index
}

// selected returns the workloads whose pods a resource selects.
func (g *Graph) selected(index podIndex, at int) []int {
	selector, namespace := manifest.Selector(g.objects[at]), g.Namespace(at)
	labels := manifest.Map(selector, "matchLabels")
	// An empty selector is meant for the whole namespace, and belongs to no workload.
	if len(labels)+len(manifest.List(selector, "matchExpressions")) == 0 {
		return nil
	}
	candidates := index.all[namespace]
	for key := range labels {
		if having := index.byLabel[label{namespace, key, manifest.Text(labels, key)}]; len(having) < len(candidates) {
			candidates = having
		}
	}
	var workloads []int
	required := manifest.Requirements(selector)
	for _, candidate := range candidates {
		if !g.ended() && manifest.Selects(required, candidate.labels) {
			workloads = append(workloads, candidate.workload)
		}
	}
	return workloads
}

// selectedLater is for a Service that selects no pod template. Pods get more labels once they run, such as their own name,
// or role: primary from a database. So a template counts if it has a part of the selector, and contradicts none.
func (g *Graph) selectedLater(index podIndex, service int) (workloads []int) {
	selector := manifest.Map(g.objects[service], "spec", "selector")
	if set, isPod := address.StatefulSetOf(manifest.Text(selector, "statefulset.kubernetes.io/pod-name")); isPod {
		if workload, found := g.findWorkload(service, "StatefulSet", set); found {
			return []int{workload}
		}
		return nil
	}
	if len(selector) < 2 {
		return nil
	}
	for _, candidate := range index.all[g.Namespace(service)] {
		if !g.ended() && agrees(selector, candidate.labels) {
			workloads = append(workloads, candidate.workload)
		}
	}
	return workloads
}

func agrees(selector, labels map[string]any) (sharesAny bool) {
	for key := range selector {
		if _, has := labels[key]; !has {
			continue
		}
		if manifest.Text(labels, key) != manifest.Text(selector, key) {
			return false
		}
		sharesAny = true
	}
	return sharesAny
}

// addSelectors leads from each Service to its workloads, and from each workload to the budgets and policies that select it.
func (g *Graph) addSelectors() {
	index := g.indexPods()
	for at, object := range g.each() {
		if g.nodes[at].isWorkload {
			continue
		}
		workloads := g.selected(index, at)
		if isService(object) {
			if len(workloads) == 0 {
				workloads = g.selectedLater(index, at)
			}
			g.addService(at, workloads)
			continue
		}
		for _, workload := range workloads {
			g.addUse(workload, at)
		}
	}
}

func (g *Graph) addService(at int, workloads []int) {
	object := g.objects[at]
	// Kubernetes ignores the selector of an ExternalName.
	if len(workloads) == 0 || manifest.Text(object, "spec", "type") == "ExternalName" {
		return
	}
	pods := g.newNode()
	g.nodes[at].pods = pods
	g.addSend(at, pods)
	for _, workload := range workloads {
		g.addBoth(pods, workload)
		g.nodes[workload].hasService = true
	}
	// The kubelet sets these variables for no ExternalName, so whoever reads one needs the pods themselves.
	variable := strings.ToUpper(strings.ReplaceAll(manifest.Identify(object).Name, "-", "_"))
	g.addBoth(g.nodeOf(g.names, name{variableKind, g.Namespace(at), variable}), pods)
}
