package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/topology"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

const only = "only"

// selector decides what stays. A resource is known by its index in the draft's objects.
type selector struct {
	*draft
	graph *topology.Graph
	// reasons has the workloads that stay.
	reasons map[int]Reason
}

// keepOnly leaves to the baseline the workloads that the listed ones can do without. It runs before shrink closes any entry.
func (d *draft) keepOnly() error {
	if len(d.Only) == 0 {
		return nil
	}
	s := selector{draft: d, graph: newGraph(d.ctx, d.objects, d.built.Move, d.Destination), reasons: map[int]Reason{}}
	if err := s.refuseOwnBaseline(); err != nil {
		return err
	}
	listed, err := s.findListed()
	if err != nil {
		return err
	}
	s.chooseWorkloads(listed)
	unused := s.findUnused()
	if d.Explain {
		d.selection = describe(s.graph, d.objects, d.built.Move, s.reasonOf)
	}
	moved := s.pointAtBaseline()
	s.drop(unused)
	d.movePodAddresses(moved)
	return nil
}

func (s selector) refuseOwnBaseline() error {
	isBaseline := func(at int) bool { return s.graph.Namespace(at) == s.Baseline }
	if slices.ContainsFunc(s.graph.Workloads(), isBaseline) {
		return fmt.Errorf("%s: %s is the preview's own namespace, so its Services would point at themselves; "+
			"name the namespace of another running copy, and give the preview its own with ownNamespace", s.Origins.Of("baseline"), s.Baseline)
	}
	return nil
}

// namesOf returns what a workload may be listed as.
func (d *draft) namesOf(workload manifest.Object) [2]string {
	name := manifest.Identify(workload).Name
	return [2]string{name, d.built.Move.BaseName(name)}
}

func (s selector) findListed() ([]int, error) {
	isMet := make(map[string]bool, len(s.Only))
	for _, name := range s.Only {
		isMet[name] = false
	}
	meet := func(workload manifest.Object) (isListed bool) {
		for _, name := range s.namesOf(workload) {
			if _, has := isMet[name]; has {
				isMet[name], isListed = true, true
			}
		}
		return isListed
	}
	listed := slices.DeleteFunc(s.graph.Workloads(), func(at int) bool { return !meet(s.objects[at]) })
	// A hook that detachFrom has dropped is no typo.
	for _, cut := range s.cuts {
		if cut.Change.Drops && manifest.RunsPods(cut.Object) {
			meet(cut.Object)
		}
	}
	for _, name := range s.Only {
		if !isMet[name] && !s.IsEarlier {
			return nil, s.unknownWorkload(name)
		}
	}
	return listed, nil
}

func (s selector) unknownWorkload(name string) error {
	const mostShown = 30
	var names []string
	for _, at := range s.graph.Workloads() {
		names = append(names, s.namesOf(s.objects[at])[1])
	}
	slices.Sort(names)
	names = slices.Compact(names)
	remedy := "list one of " + strings.Join(names[:min(len(names), mostShown)], ", ")
	if len(names) > mostShown {
		remedy += fmt.Sprintf(" and %d more", len(names)-mostShown)
	}
	if nearest, likely := suggest.Likely(name, names); likely {
		remedy = "did you mean " + nearest + "? Otherwise " + remedy
	}
	if len(names) == 0 {
		remedy = "it has none at all, so leave the parameter empty"
	}
	return fmt.Errorf("%s: the render has no workload named %q; %s", s.Origins.Of(only, name), manifest.Shorten(name, longestTextShown), remedy)
}

// give sets the reason of each workload that has none yet.
func (s selector) give(reason Reason, workloads []int) {
	for _, at := range workloads {
		if s.reasons[at] == "" {
			s.reasons[at] = reason
		}
	}
}

func (s selector) workloadsIn(found map[int]bool) []int {
	return slices.DeleteFunc(s.graph.Workloads(), func(at int) bool { return !found[at] })
}

func (s selector) stays(workload int) bool { return s.reasons[workload] != "" }

func (s selector) reasonOf(workload int) Reason {
	if !s.stays(workload) {
		return InBaseline
	}
	return s.reasons[workload]
}

func (s selector) chooseWorkloads(listed []int) {
	callers := s.graph.Callers(listed)
	s.give(Listed, listed)
	s.give(BehindEntry, s.workloadsIn(s.graph.BehindEntries()))
	s.give(Caller, s.workloadsIn(callers))
	kept := map[int]bool{}
	for at, object := range s.objects {
		if s.keeps(object) || s.stepOf(object) != nil {
			kept[at] = true
			s.give(Kept, s.graph.Selected(at))
		}
	}
	s.give(Kept, s.workloadsIn(kept))
	s.keepWhatJobsCall()
	// A mesh may pass a Service's requests on to a listed workload. It would not for an ExternalName.
	for at := range s.objects {
		if workloads := s.graph.Selected(at); callers[at] && !slices.ContainsFunc(workloads, s.stays) {
			s.give(Needed, workloads)
		}
	}
}

// keepWhatJobsCall sees to it that no migration or seed runs on the baseline's data, also not through another workload.
func (s selector) keepWhatJobsCall() {
	jobs := slices.DeleteFunc(s.graph.Workloads(), func(at int) bool { return !s.stays(at) || manifest.KindFor(s.objects[at]).Role != manifest.Task })
	if len(jobs) == 0 || len(s.DetachFrom)+len(s.Setup) == 0 {
		return
	}
	secrets := map[string]bool{}
	var databases []int
	for at, object := range s.objects {
		if id := manifest.Identify(object); id.Is("", "Secret") {
			secrets[id.Name] = true
		} else if id.Is("", "Service") && slices.ContainsFunc(manifest.Find(object, "spec.ports.*.port"), isDataPort) {
			databases = append(databases, at)
		}
	}
	// The address may be in a Secret that the render does not have, and then any database may be meant.
	if slices.ContainsFunc(jobs, func(job int) bool { return readsOtherSecret(s.objects[job], secrets) }) {
		jobs = append(jobs, databases...)
	}
	s.give(CalledByJob, s.workloadsIn(s.graph.CalledBy(jobs)))
}

func isDataPort(port manifest.Field) bool { return address.IsDataPort(fmt.Sprint(port.Value)) }

func readsOtherSecret(job manifest.Object, secrets map[string]bool) bool {
	return slices.ContainsFunc(manifest.References(job), func(read manifest.Reference) bool {
		return read.Kind == "Secret" && !read.Pull && !secrets[read.Name]
	})
}

// findUnused returns the resources that only the workloads which go have used. It keeps a workload that is used itself.
func (s selector) findUnused() map[int]bool {
	usedByLeavers := s.graph.UsedBy(slices.DeleteFunc(s.graph.Workloads(), s.stays))
	var stayers []int
	for at, object := range s.objects {
		if s.stays(at) || !usedByLeavers[at] || !manifest.RunsPods(object) && (standsAlone(object) || s.keeps(object)) {
			stayers = append(stayers, at)
		}
	}
	used := s.graph.UsedBy(stayers)
	s.give(Needed, s.workloadsIn(used))
	unused := map[int]bool{}
	for at := range s.objects {
		if !used[at] {
			unused[at] = true
		}
	}
	return unused
}

// standsAlone is true for what is there for its own sake, whoever else uses it.
func standsAlone(object manifest.Object) bool {
	id := manifest.Identify(object)
	role := manifest.KindOf(id).Role
	return role == manifest.Route && !manifest.IsOnlyInMesh(object) || role == manifest.Listener || id.Is("", "Service") || id.Is("", "Namespace") ||
		id.Is("", "ServiceAccount") && id.Name == "default"
}

func (s selector) drop(unused map[int]bool) {
	left := make([]manifest.Object, 0, len(s.objects)-len(unused))
	for at, object := range s.objects {
		switch {
		case !unused[at]:
			left = append(left, object)
		case manifest.RunsPods(object):
			s.cuts = append(s.cuts, Cut{Parameter: only, Object: object, Change: DroppedForBaseline})
		default:
			s.cuts = append(s.cuts, Cut{Parameter: only, Object: object, Change: DroppedUnused})
		}
	}
	s.objects = left
}
