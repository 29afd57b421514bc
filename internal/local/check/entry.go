package check

import (
	"fmt"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

const namespaceName = "kubernetes.io/metadata.name"

func hasEntry(s *side) bool {
	return slices.ContainsFunc(s.Objects, func(object manifest.Object) bool {
		isRoute := manifest.KindFor(object).Role == manifest.Route
		return isRoute && !manifest.IsOnlyInMesh(object) || manifest.IsOpenService(object)
	})
}

// noEntry is silent about what never had an entry, such as a queue's worker.
func noEntry(c *checker, s *side) []problem {
	isContent := func(object manifest.Object) bool {
		id := manifest.Identify(object)
		return !id.Is("", "Namespace") && id.Name != preview.FenceName
	}
	if len(s.cuts) > 0 && !slices.ContainsFunc(s.Objects, isContent) {
		return []problem{{
			subject: c.set.Subject(), near: "plugin", message: "the parameters dropped every resource, so a preview is an empty namespace", effect: stops,
			remedy: "Set the source's path to the overlay that has the application's workloads.",
		}}
	}
	wasClosed := func(cut preview.Cut) bool {
		return cut.Change == preview.BecameClusterIP || manifest.Identify(cut.Object).Kind == "TargetGroupBinding"
	}
	if !s.isWhole() || s.family.hasEntry() || !hasEntry(c.production) && !slices.ContainsFunc(s.cuts, wasClosed) {
		return nil
	}
	return []problem{{
		subject: c.set.Subject(), near: "plugin", message: "a preview has no route, LoadBalancer or NodePort left, so only kubectl port-forward reaches it",
		remedy: "Add an Ingress or a route with the parameter components, or list the Service in the parameter keep.",
	}}
}

// closedEntries finds the pods behind a route that the preview's own policies keep the ingress controller from.
func closedEntries(c *checker, s *side) (problems []problem) {
	for _, route := range s.Objects {
		if manifest.KindFor(route).Role != manifest.Route || manifest.IsOnlyInMesh(route) || s.hasOwnGateway(route) {
			continue
		}
		for _, workload := range s.workloadsBehind(route) {
			policy := s.closingPolicy(workload)
			if policy == nil {
				continue
			}
			path, rule := "/spec/ingress/-", `{"from": [{"namespaceSelector": {"matchLabels": {"`+namespaceName+`": "ingress-nginx"}}}]}`
			if manifest.Get(policy, "spec", "ingress") == nil {
				path, rule = "/spec/ingress", "["+rule+"]"
			}
			patch := fmt.Sprintf(`{target: {kind: NetworkPolicy, name: %s}, patch: '[{"op": "add", "path": %q, "value": %s}]'}`,
				infer.Quote(s.move.BaseName(manifest.Identify(policy).Name)), path, rule)
			problems = append(problems, problem{
				subject: subjectOf(policy), near: "plugin", effect: mayStop,
				message: fmt.Sprintf("%s admits no pod of another namespace to %s, so the ingress controller cannot serve %s", subjectOf(policy), subjectOf(workload), subjectOf(route)),
				remedy:  c.remedy(s, "Admit the controller's namespace, here ingress-nginx, by adding to the parameters:", listFix("patches", patch)),
			})
		}
	}
	return problems
}

// hasOwnGateway is true where the proxy may run in the preview's namespace.
func (s *side) hasOwnGateway(route manifest.Object) bool {
	return slices.ContainsFunc(manifest.References(route), func(parent manifest.Reference) bool {
		return parent.Kind == "Gateway" && s.provides("Gateway", parent.Name, s.namespaceOf(route, parent))
	})
}

func (s *side) workloadsBehind(route manifest.Object) (workloads []manifest.Object) {
	for _, backend := range manifest.References(route) {
		for _, service := range s.providers.Of("Service", backend.Name) {
			selector := manifest.Selector(service)
			for _, workload := range s.workloads[s.live(service).Namespace] {
				if backend.Backend && selector != nil && manifest.KindFor(workload).Role != manifest.Task && selectsPodsOf(selector, workload) {
					workloads = append(workloads, workload)
				}
			}
		}
	}
	return workloads
}

// closingPolicy returns one of the policies that limit who calls a workload, if none of them can admit another namespace.
func (s *side) closingPolicy(workload manifest.Object) (closing manifest.Object) {
	namespace := s.live(workload).Namespace
	admitsOthers := func(rule any) bool {
		peers := manifest.List(rule, "from")
		return len(peers) == 0 || slices.ContainsFunc(peers, func(peer any) bool {
			namespaces := manifest.Map(peer, "namespaceSelector")
			return manifest.Get(peer, "ipBlock") != nil || namespaces != nil && manifest.Text(namespaces, "matchLabels", namespaceName) != namespace
		})
	}
	for _, policy := range s.Objects {
		switch id := s.live(policy); {
		case id.Kind == "CiliumNetworkPolicy", id.Is("projectcalico.org", "NetworkPolicy"):
			// These add to the others, and are not read.
			return nil
		case !id.Is("networking.k8s.io", "NetworkPolicy") || id.Namespace != namespace || !manifest.Limits(policy, "Ingress"):
		case !selectsPodsOf(manifest.Map(policy, "spec", "podSelector"), workload):
		case slices.ContainsFunc(manifest.List(policy, "spec", "ingress"), admitsOthers):
			return nil
		case closing == nil:
			closing = policy
		}
	}
	return closing
}

// lostAdmission finds the routes that a Gateway elsewhere may admit by a label of production's Namespace.
func lostAdmission(c *checker, s *side) (problems []problem) {
	for _, route := range s.Objects {
		isElsewhere := func(parent manifest.Reference) bool {
			return parent.Kind == "Gateway" && s.namespaceOf(route, parent) != s.live(route).Namespace
		}
		if manifest.Identify(route).Group() != "gateway.networking.k8s.io" || !slices.ContainsFunc(manifest.References(route), isElsewhere) {
			continue
		}
		for _, result := range s.Results {
			if lost := result.LostLabels; len(lost.Labels) > 0 {
				problems = append(problems, problem{
					subject: "Namespace/" + lost.Namespace, near: "plugin", effect: mayStop,
					message: fmt.Sprintf("a preview's Namespace lacks %s of Namespace/%s, by which the Gateway of %s may admit routes", Listed(lost.Labels), lost.Namespace, subjectOf(route)),
					remedy: c.remedy(s, "Have the Gateway admit the label "+preview.PreviewLabel+", and accept this. Or keep production's labels and annotations, by adding to the parameters:",
						listFix("keep", "Namespace/"+lost.Namespace)),
				})
			}
		}
	}
	return problems
}
