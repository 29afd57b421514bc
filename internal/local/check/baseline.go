package check

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// baselineIsProduction holds with no workload listed too, since any pull request may list one.
func baselineIsProduction(c *checker, s *side) []problem {
	// Previews may be made of the baseline's own overlay, and then detachFrom names it. Only --against can tell.
	production := Namespaces(c.production.Objects, c.production.Application.Destination)
	if len(production) == 0 {
		production = c.productionNamespaces
	}
	var problems []problem
	for _, result := range s.Results {
		if baseline := result.Settings.Baseline; slices.Contains(production, baseline) {
			remedy := "Set the parameter baseline to the namespace of another running copy, such as staging."
			if !c.hasProduction {
				remedy += " If " + baseline + " is not production, say what is with --against."
			}
			problems = append(problems, problem{
				subject: "Namespace/" + baseline, near: "baseline",
				message: fmt.Sprintf("the baseline is production's Namespace/%s, so a preview that lists workloads in only calls production's Services and writes to its data", baseline),
				remedy:  remedy,
			})
		}
	}
	return problems
}

// isSentToBaseline is true for an address that the parameter only has written.
func (s *side) isSentToBaseline(owner manifest.Object, namespace string) bool {
	return slices.ContainsFunc(s.Results, func(result preview.Result) bool {
		return result.Settings.Baseline == namespace && slices.ContainsFunc(result.Cuts, func(cut preview.Cut) bool {
			isSent := cut.Change == preview.PointsAtBaseline || cut.Change == preview.NamesBaselinePods
			return isSent && manifest.Identify(cut.Object) == manifest.Identify(owner)
		})
	})
}

// awaitedJobs finds the workloads that would never start, since they wait for a Job that is left to the baseline.
func awaitedJobs(_ *checker, s *side) []problem {
	var problems []problem
	for _, cut := range s.cuts {
		job := manifest.Identify(cut.Object)
		if cut.Change != preview.DroppedForBaseline || !job.Is("batch", "Job") {
			continue
		}
		var waiters []string
		for _, object := range s.Objects {
			if manifest.Runs(object) && preview.WaitsForJob(object, job.Name) {
				waiters = append(waiters, subjectOf(object))
			}
		}
		if len(waiters) > 0 {
			problems = append(problems, problem{
				subject: subjectOfID(job), near: "only", effect: stops,
				message: fmt.Sprintf("nothing provides %s, which is awaited by %s; the parameter only dropped it", subjectOfID(job), Listed(waiters)),
				remedy:  "If it may run against the baseline's data, list it in the parameter keep. Otherwise remove the wait with the parameter patches.",
			})
		}
	}
	return problems
}

// namesOfItsOwn finds the aliases whose target differs between previews. One baseline cannot have all those names.
func namesOfItsOwn(c *checker, s *side) []problem {
	var problems []problem
	for _, cut := range s.cuts {
		if cut.Change != preview.PointsAtBaseline {
			continue
		}
		target := manifest.Text(cut.Object, "spec", "externalName")
		if slices.ContainsFunc(c.rendered, func(other *side) bool {
			return slices.Equal(other.settings.Only, s.settings.Only) && !other.hasAliasOf(target)
		}) {
			problems = append(problems, problem{
				subject: subjectOf(cut.Object), near: "baseline",
				message: fmt.Sprintf("%s leads to %s, a name that differs between previews, so the baseline has no such Service", subjectOf(cut.Object), target),
				remedy:  "Give Services the names that they have in the baseline. For a chart, set the parameter helmReleaseName to the baseline's release.",
			})
		}
	}
	return problems
}

func (s *side) hasAliasOf(target string) bool {
	return slices.ContainsFunc(s.cuts, func(cut preview.Cut) bool {
		return cut.Change == preview.PointsAtBaseline && manifest.Text(cut.Object, "spec", "externalName") == target
	})
}

// unreached names the listed workloads to which no chain of calls leads from an entry. Their callers may have the address
// compiled in, and then call the baseline's version.
func (s *side) unreached() (names []string) {
	for _, result := range s.Results {
		reached := result.Selection.Reached()
		for at, workload := range result.Selection.Workloads {
			role := manifest.KindOf(workload.ID).Role
			takesRequests := role != manifest.Task && role != manifest.Schedule && role != manifest.Trigger
			// With no entry at all, no-entry says it.
			if workload.Reason == preview.Listed && takesRequests && len(reached) > 0 && !reached[at] {
				names = append(names, subjectOfID(workload.ID))
			}
		}
	}
	return names
}

// blockedCalls finds the calls into the baseline that the preview's own NetworkPolicies stop.
func blockedCalls(_ *checker, s *side) []problem {
	workloads := map[manifest.ID]manifest.Object{}
	for _, cut := range s.cuts {
		workloads[manifest.Identify(cut.Object)] = cut.Object
	}
	for _, object := range s.Objects {
		workloads[manifest.Identify(object)] = object
	}
	var problems []problem
	for _, result := range s.Results {
		for _, call := range result.Selection.Calls {
			from, to := result.Selection.Workloads[call.From], result.Selection.Workloads[call.To]
			caller, callee := workloads[from.ID], workloads[to.ID]
			if !from.Reason.Runs() || to.Reason.Runs() || s.mayLeave(caller, callee, result.Settings.Baseline) {
				continue
			}
			problems = append(problems, problem{
				subject: subjectOf(caller), near: "baseline",
				message: fmt.Sprintf("the preview's NetworkPolicies do not let %s call %s in the baseline %s", subjectOf(caller), subjectOf(callee), result.Settings.Baseline),
				remedy:  "Add a NetworkPolicy that allows egress to that namespace, with the parameter components.",
			})
		}
	}
	return problems
}

// mayLeave is false when policies limit a workload's egress, and none of their rules can lead to the callee in the baseline.
func (s *side) mayLeave(caller, callee manifest.Object, baseline string) bool {
	isLimited := false
	for _, policy := range s.Objects {
		id := s.live(policy)
		selector := manifest.Map(policy, "spec", "podSelector")
		if !id.Is("networking.k8s.io", "NetworkPolicy") || id.Namespace != s.live(caller).Namespace || !manifest.Limits(policy, "Egress") || !selectsPodsOf(selector, caller) {
			continue
		}
		isLimited = true
		if slices.ContainsFunc(manifest.List(policy, "spec", "egress"), func(rule any) bool { return mayLeadTo(rule, callee, baseline) }) {
			return true
		}
	}
	return !isLimited
}

func mayLeadTo(rule any, callee manifest.Object, baseline string) bool {
	const dnsPort = "53"
	ports := manifest.List(rule, "ports")
	if len(ports) > 0 && !slices.ContainsFunc(ports, func(port any) bool { return fmt.Sprint(manifest.Get(port, "port")) != dnsPort }) {
		return false
	}
	peers := manifest.List(rule, "to")
	return len(peers) == 0 || slices.ContainsFunc(peers, func(peer any) bool {
		if block := manifest.Map(peer, "ipBlock"); block != nil {
			return mayHoldPods(block)
		}
		// Of the baseline's labels, only its name is known.
		namespaces := manifest.Map(peer, "namespaceSelector")
		name := manifest.Text(namespaces, "matchLabels", namespaceName)
		return namespaces != nil && (name == "" || name == baseline) && selectsPodsOf(manifest.Map(peer, "podSelector"), callee)
	})
}

// mayHoldPods is true for a block that has a part of the ranges which clusters give their pods, and does not except it.
func mayHoldPods(block map[string]any) bool {
	cidr, err := netip.ParsePrefix(manifest.Text(block, "cidr"))
	return err == nil && slices.ContainsFunc([]string{"10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"}, func(text string) bool {
		shared := netip.MustParsePrefix(text)
		if !shared.Overlaps(cidr) {
			return false
		}
		if cidr.Bits() > shared.Bits() {
			shared = cidr
		}
		return !slices.ContainsFunc(manifest.Texts(block, "except.*"), func(text string) bool {
			except, err := netip.ParsePrefix(text)
			return err == nil && except.Bits() <= shared.Bits() && except.Overlaps(shared)
		})
	})
}
