package summary

import (
	"context"
	"fmt"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// Workload is a resource that runs pods, in the preview or in the baseline.
type Workload struct {
	Resource string `json:"resource"`
	// Name is as the parameter only takes it.
	Name string `json:"name"`
	Runs bool   `json:"runs"`
	// Reason reads on from the name.
	Reason preview.Reason `json:"reason"`
	// IsEntry is true when requests from outside come to it.
	IsEntry bool `json:"entry"`
	// Calls are indexes of its Application's workloads.
	Calls []int `json:"calls"`
}

// whyIdle says why a workload of the preview starts no pod, or returns "".
func whyIdle(object manifest.Object) preview.Reason {
	replicas := manifest.Find(object, manifest.KindFor(object).Replicas)
	switch {
	case manifest.IsSuspended(object):
		return "is suspended"
	case check.IsIdle(object):
		return "is never applied"
	case len(replicas) == 1 && fmt.Sprint(replicas[0].Value) == "0":
		return "is scaled to zero"
	}
	return ""
}

func workloadsOf(ctx context.Context, p workspace.Preview) []Workload {
	idle := map[manifest.ID]preview.Reason{}
	for _, object := range p.Objects {
		idle[manifest.Identify(object)] = whyIdle(object)
	}
	selection := selectionOf(ctx, p)
	workloads := []Workload{}
	for _, next := range selection.Workloads {
		workload := Workload{Resource: next.ID.String(), Name: next.Name, Runs: next.Reason.Runs(), Reason: next.Reason, IsEntry: next.IsEntry, Calls: []int{}}
		if workload.Runs && idle[next.ID] != "" {
			workload.Runs, workload.Reason = false, idle[next.ID]
		}
		workloads = append(workloads, workload)
	}
	for _, call := range selection.Calls {
		workloads[call.From].Calls = append(workloads[call.From].Calls, call.To)
	}
	return workloads
}

// selectionOf joins those of an Application's sources.
func selectionOf(ctx context.Context, p workspace.Preview) preview.Selection {
	var all preview.Selection
	for _, result := range p.Results {
		own := result.Selection
		if len(own.Workloads) == 0 {
			objects, _ := manifest.DecodeAll(result.Manifests) // The preview has decoded them once.
			own = preview.SelectAll(ctx, objects, result.Move, p.Application.Destination)
		}
		start := len(all.Workloads)
		all.Workloads = slices.Concat(all.Workloads, own.Workloads)
		for _, call := range own.Calls {
			all.Calls = append(all.Calls, preview.Call{From: start + call.From, To: start + call.To})
		}
	}
	return all
}
