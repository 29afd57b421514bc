package preview

import (
	"context"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/topology"
)

// Selection says which of a render's workloads run in the preview, and why.
type Selection struct {
	Workloads []Workload
	Calls     []Call
}

// Workload is a resource that runs pods.
type Workload struct {
	ID manifest.ID
	// Name is what the parameter only lists it as.
	Name   string
	Reason Reason
	// IsEntry is true when requests from outside come to it, whatever its Reason.
	IsEntry bool
}

// Call says that one workload has the address of another. Both are indexes of Workloads.
type Call struct{ From, To int }

// Reason is why a workload runs in the preview, or does not. Its text reads on from the workload's name.
type Reason string

// The reasons. Where several hold, a workload has the first.
const (
	Listed      Reason = "is listed in only"
	BehindEntry Reason = "takes the requests from outside"
	Caller      Reason = "calls a listed workload, directly or through others"
	Kept        Reason = "is listed in keep"
	CalledByJob Reason = "is called by a Job, which must not run on the baseline"
	Needed      Reason = "is needed, and the baseline cannot stand in for it"
	InBaseline  Reason = "is left to the baseline"
	// AllRun is every workload's reason when only is empty.
	AllRun Reason = "runs, as all do"
)

// Runs reports whether the workload is in the preview.
func (r Reason) Runs() bool { return r != InBaseline }

// Reached has the indexes of the workloads to which calls lead from an entry, and those of the entries.
func (s Selection) Reached() map[int]bool {
	callees := map[int][]int{}
	for _, call := range s.Calls {
		callees[call.From] = append(callees[call.From], call.To)
	}
	reached := map[int]bool{}
	var visit func(at int)
	visit = func(at int) {
		if reached[at] {
			return
		}
		reached[at] = true
		for _, callee := range callees[at] {
			visit(callee)
		}
	}
	for at, workload := range s.Workloads {
		if workload.IsEntry {
			visit(at)
		}
	}
	return reached
}

// SelectAll describes a preview that leaves nothing to a baseline. Destination is the namespace of the resources that name none.
func SelectAll(ctx context.Context, objects []manifest.Object, move output.Move, destination string) Selection {
	return describe(newGraph(ctx, objects, move, destination), objects, move, func(int) Reason { return AllRun })
}

func newGraph(ctx context.Context, objects []manifest.Object, move output.Move, destination string) *topology.Graph {
	return topology.New(ctx, objects, topology.Options{Destination: destination, BaseName: move.BaseName})
}

func describe(graph *topology.Graph, objects []manifest.Object, move output.Move, reasonOf func(workload int) Reason) Selection {
	var selection Selection
	behindEntries := graph.BehindEntries()
	positions := map[int]int{}
	for _, at := range graph.Workloads() {
		id := manifest.Identify(objects[at])
		positions[at] = len(selection.Workloads)
		selection.Workloads = append(selection.Workloads, Workload{ID: id, Name: move.BaseName(id.Name), Reason: reasonOf(at), IsEntry: behindEntries[at]})
	}
	for from, at := range graph.Workloads() {
		for _, callee := range graph.Callees(at) {
			selection.Calls = append(selection.Calls, Call{From: from, To: positions[callee]})
		}
	}
	return selection
}
