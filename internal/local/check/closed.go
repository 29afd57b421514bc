package check

import (
	"fmt"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// cutAddresses has one problem for each entry of allow that would open something.
func cutAddresses(c *checker, s *side) []problem {
	var first []preview.Cut
	holders := map[string][]string{}
	for _, cut := range s.cuts {
		entry := cut.Address.Allow
		if entry == "" || !manifest.Runs(cut.Object) {
			continue
		}
		if holders[entry] == nil {
			first = append(first, cut)
		}
		if holder := subjectOf(cut.Object); !slices.Contains(holders[entry], holder) {
			holders[entry] = append(holders[entry], holder)
		}
	}
	var problems []problem
	for _, cut := range first {
		found := cut.Address
		what := "is cut, so it leads nowhere"
		if cut.Change == preview.BlockedAddress {
			what = "is blocked by the preview's NetworkPolicy"
		}
		problems = append(problems, problem{
			subject: found.Host, aspect: found.Allow, near: cut.Parameter, remedy: c.cutRemedy(s, found), effect: effectOfCut(found),
			message: fmt.Sprintf("%s %s (%s of %s)", found.Host, what, found.Setting, Listed(holders[found.Allow])),
		})
	}
	return problems
}

// effectOfCut takes it that an application can start without its mail and its files.
func effectOfCut(found preview.Address) effect {
	if found.IsDatabase || infer.NamesServer(found.Setting) {
		return stops
	}
	return mayStop
}

// cutRemedy does not offer allow for production's data, which would be another finding.
func (c *checker) cutRemedy(s *side, found preview.Address) string {
	isTheirs := func(endpoints []namedEndpoint) bool {
		return slices.ContainsFunc(endpoints, func(e namedEndpoint) bool { return e.Host == found.Host && e.IsData })
	}
	switch {
	case slices.Contains(c.productionNamespaces, found.Namespace):
		return c.serviceRemedy(found.Host, "It is production's. Add that Service to the overlay, or point at another with the parameter hosts.")
	case slices.ContainsFunc(c.production.endpoints(), isTheirs):
		return c.serviceRemedy(found.Host, "Give previews their own: add a service of its type to the parameter services, with replaces: ["+found.Host+"]. "+
			"For a type that it lacks, use components and hosts.") +
			"\nProduction uses this one, so " + found.Allow + " in the parameter allow would open its data."
	}
	if _, hasFix := c.rendered[0].serviceFix(found.Host); hasFix {
		return c.serviceRemedy(found.Host, "") + "\nOr, if all previews may share this one, add " + found.Allow + " to the parameter allow, and accept " + sharedData + "."
	}
	return c.remedy(s, "Give previews their own, with the parameter hosts or components. Or, if they may use this one, add to the parameters:",
		listFix("allow", infer.Quote(found.Allow)))
}

// droppedKinds is for the resources of which we cannot tell whether a preview needs them.
func droppedKinds(c *checker, s *side) []problem {
	var problems []problem
	for _, cut := range s.cuts {
		id := manifest.Identify(cut.Object)
		why, isOpen := map[preview.Change]string{
			preview.DroppedUnknown:     "the kind " + id.Kind + "." + id.Group() + " is not known, and may manage something of production's",
			preview.DroppedEndpoints:   "its addresses may be production's",
			preview.DroppedDeployer:    "what it deploys would keep its ties to production",
			preview.DroppedForeignPart: "it is made in a server that the preview does not have",
		}[cut.Change]
		if !isOpen {
			continue
		}
		problems = append(problems, problem{
			subject: subjectOf(cut.Object), near: cut.Parameter,
			message: fmt.Sprintf("the parameter %s dropped %s: %s", cut.Parameter, subjectOf(cut.Object), why),
			remedy:  c.remedy(s, "Closing a pull request deletes it. If that touches only the preview, add to the parameters:", s.keepFix(cut.Object)),
		})
	}
	return problems
}

func (s *side) keepFix(object manifest.Object) fix {
	return listFix("keep", infer.Quote(manifest.Text(object, "kind")+"/"+s.move.BaseName(manifest.NameOrStem(object))), manifest.Identify(object))
}
