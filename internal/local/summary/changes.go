package summary

import (
	"context"
	"maps"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Changes is what the pull request does to the manifests.
type Changes struct {
	Base string `json:"base"`
	// Error says why the sides cannot be compared. Workloads and Steps are then nil, for unknown.
	Error string `json:"error,omitempty"`
	// Workloads are those that are new or changed, or read or stand behind something that is, as the parameter only takes them.
	Workloads []string `json:"workloads"`
	Steps     []Step   `json:"plan"`

	plan plan.Plan
}

// Step is one resource's part in the plan. It has the paths of the changed fields, and no values.
type Step struct {
	Action    plan.Action `json:"action"`
	Resource  string      `json:"resource"`
	Namespace string      `json:"namespace"`
	Fields    []string    `json:"fields"`
}

func changesOf(ctx context.Context, base Base, secrets secrets) *Changes {
	if base.Err != nil {
		return &Changes{Base: base.Revision, Error: secrets.hideIn([]string{base.Err.Error()})[0]}
	}
	base.Plan.Hide(ctx, secrets.values)
	changes := &Changes{Base: base.Revision, Workloads: changedWorkloads(ctx, base), Steps: []Step{}, plan: base.Plan}
	for _, next := range base.Plan.Steps {
		step := Step{Action: next.Action, Resource: next.ID.String(), Namespace: next.ID.Namespace, Fields: []string{}}
		for _, field := range next.Fields {
			step.Fields = append(step.Fields, field.Path.String())
		}
		changes.Steps = append(changes.Steps, step)
	}
	return changes
}

// changedWorkloads leaves out those that are gone, since only refuses their names.
func changedWorkloads(ctx context.Context, base Base) []string {
	inPlan := map[manifest.ID]bool{}
	for _, step := range base.Plan.Steps {
		inPlan[step.ID] = true
	}
	// A Secret changes with the SealedSecret that makes it, for example.
	touched := map[manifest.Reference]bool{}
	for _, next := range place(slices.Concat(base.Before, base.After)) {
		if !inPlan[next.id] {
			continue
		}
		for _, product := range manifest.Products(next.object) {
			touched[manifest.Reference{Kind: product.Kind, Name: product.Name, Namespace: next.id.Namespace}] = true
		}
	}
	names := map[string]bool{}
	for _, after := range base.After {
		changed := map[manifest.ID]bool{}
		objects := place([]workspace.Preview{after})
		services := those(objects, func(next placed) bool { return next.id.Is("", "Service") && inPlan[next.id] })
		for _, next := range objects {
			changed[manifest.Identify(next.object)] = inPlan[next.id] || readsAny(next, touched) || isBehindAny(next, services)
		}
		for _, workload := range selectionOf(ctx, after).Workloads {
			if changed[workload.ID] {
				names[workload.Name] = true
			}
		}
	}
	return append([]string{}, slices.Sorted(maps.Keys(names))...)
}

// isBehindAny is for changed Services. One whose workload is left to the baseline would lose its change, or lead to nothing.
func isBehindAny(workload placed, services []placed) bool {
	return slices.ContainsFunc(services, func(service placed) bool {
		selector := manifest.Selector(service.object)
		isSelected := func(pod manifest.Field) bool {
			return manifest.Selects(manifest.Requirements(selector), manifest.Map(pod.Value, "metadata", "labels"))
		}
		return selector != nil && service.id.Namespace == workload.id.Namespace && slices.ContainsFunc(manifest.Pods(workload.object), isSelected)
	})
}

func readsAny(workload placed, resources map[manifest.Reference]bool) bool {
	return slices.ContainsFunc(manifest.References(workload.object), func(read manifest.Reference) bool {
		return resources[manifest.Reference{Kind: read.Kind, Name: read.Name, Namespace: workload.id.Namespace}]
	})
}
