package preview

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
	"github.com/kustomize-preview/kustomize-preview/internal/text/search"
)

const clusterDomain = "svc.cluster.local"

// A pod may put its own namespace into an address, as in db-0.db.$(NAMESPACE).svc.
var namespaceByVariable = regexp.MustCompile(`^\.\$(\(\w+\)|\{\w+\}|\w+)(\.svc(\.cluster\.local)?\b)?`)

// movedServices has the namespace and the name of each Service that now leads to the baseline.
type movedServices map[[2]string]bool

// pointAtBaseline turns each Service that has no workload left into an alias of the baseline's.
func (s selector) pointAtBaseline() movedServices {
	moved := movedServices{}
	inBaseline := s.baselineNamer()
	for at, object := range s.objects {
		if workloads := s.graph.Selected(at); len(workloads) == 0 || slices.ContainsFunc(workloads, s.stays) {
			continue
		}
		name := manifest.Identify(object).Name
		becomeAlias(object, address.Service{Name: inBaseline(name), Namespace: s.Baseline, Domain: clusterDomain}.String())
		s.cuts = append(s.cuts, Cut{Parameter: only, Object: object, Change: PointsAtBaseline})
		moved[[2]string{s.graph.Namespace(at), name}] = true
	}
	return moved
}

// becomeAlias keeps only the ports. An ExternalName needs none, but Ingress controllers and meshes look for them.
func becomeAlias(service manifest.Object, target string) {
	spec := map[string]any{"type": "ExternalName", "externalName": target}
	if ports := manifest.List(service, "spec", "ports"); len(ports) > 0 {
		spec["ports"] = ports
	}
	service["spec"] = spec
}

// baselineNamer returns the function that gives a resource's name in the baseline.
func (d *draft) baselineNamer() func(name string) string {
	move := d.built.Move
	// The overlay of an environment has a prefix that its copies have too. One that is written for previews has its own.
	isEnvironment := len(d.DetachFrom) > 0 || move.From == d.Baseline
	shared := func(affix string) string {
		if !isEnvironment || slices.ContainsFunc(d.built.Filled, func(filled fill.Text) bool { return filled.Text == affix }) {
			return ""
		}
		return affix
	}
	prefix, suffix := shared(move.OverlayPrefix), shared(move.OverlaySuffix)
	return func(name string) string {
		return prefix + strings.TrimSuffix(strings.TrimPrefix(name, move.Prefix), move.Suffix) + suffix
	}
}

// movePodAddresses rewrites names such as db-0.db. An ExternalName answers for its own name, and for none below it.
func (d *draft) movePodAddresses(moved movedServices) {
	if len(moved) == 0 {
		return
	}
	var endings []string
	for service := range moved {
		endings = append(endings, "."+service[1])
	}
	words := search.NewAnyCase(endings)
	mover := podMover{draft: d, moved: moved, inBaseline: d.baselineNamer()}
	for object := range d.each() {
		d.applyTo(object, only, func(object manifest.Object) Change { return mover.move(object, words) })
	}
}

type podMover struct {
	*draft
	moved      movedServices
	inBaseline func(string) string
}

func (m podMover) move(object manifest.Object, words *search.Words) Change {
	namespace := cmp.Or(manifest.Identify(object).Namespace, m.Destination)
	domains, changed := manifest.KindFor(object).Domains, false
	manifest.RewriteContentAt(object, func(spot *manifest.Spot, text string) string {
		if !words.AnyIn(text) || spot.Path.IsUnder("metadata.name metadata.labels") || spot.Path.Is(domains) || !manifest.MayHoldAddress(spot.Path) {
			return text
		}
		field := address.FieldName(spot.Above(2))
		moved := hostname.ReplaceEachWithRest(m.ctx, text, func(found hostname.Match) (string, int) { return m.newAddress(found, namespace, field) })
		changed = changed || moved != text
		return moved
	})
	return when(changed, NamesBaselinePods)
}

// newAddress returns what to put in the place of a name, and of how much of the text after it.
func (m podMover) newAddress(found hostname.Match, namespace, field string) (replacement string, rest int) {
	for service := range address.Readings(found.Name, namespace) {
		if !m.moved[[2]string{service.Namespace, service.Name}] {
			continue
		}
		mention := address.Read(found)
		isPod := service.Pod != "" && service.Pod != "*" && service.IsCalled(mention, field) || service.IsCountedPod(mention)
		if !isPod || !service.HasUsualDomain() {
			break
		}
		if service.Domain == "" {
			rest = len(namespaceByVariable.FindString(found.After))
		}
		return address.Service{Pod: m.podInBaseline(service.Pod), Name: m.inBaseline(service.Name), Namespace: m.Baseline, Domain: clusterDomain}.String(), rest
	}
	return found.Name, 0
}

// podInBaseline renames a StatefulSet's pod. Any other host, such as the port in an SRV name, keeps its name.
func (m podMover) podInBaseline(pod string) string {
	set, isNumbered := address.StatefulSetOf(pod)
	if !isNumbered {
		return pod
	}
	return m.inBaseline(set) + pod[len(set):]
}
