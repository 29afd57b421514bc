package check

import (
	"fmt"
	"slices"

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
		remedy := "Give previews their own, with the parameter hosts or components. Or, if they may use this one, add to the parameter allow: - " + AllowItem(found.Allow)
		if slices.Contains(c.productionNamespaces, found.Namespace) {
			remedy = "It is production's. Add that Service to the overlay, or point at another with the parameter hosts."
		}
		problems = append(problems, problem{
			subject: found.Host, aspect: found.Allow, near: cut.Parameter, remedy: remedy,
			message: fmt.Sprintf("%s %s (%s of %s)", found.Host, what, found.Setting, listed(holders[found.Allow])),
		})
	}
	return problems
}

// AllowItem writes an entry of allow as an item of a YAML list.
func AllowItem(entry string) string {
	if entry[0] == '[' {
		return fmt.Sprintf("%q", entry)
	}
	return entry
}

// droppedKinds is for the resources of which we cannot tell whether a preview needs them.
func droppedKinds(_ *checker, s *side) []problem {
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
			remedy:  "Closing a pull request deletes it. If that touches only the preview, allow its kind in the AppProject, and add to the parameter keep: - " + s.keepEntry(cut.Object),
		})
	}
	return problems
}

// keepEntry returns what the parameter keep lists a resource as.
func (s *side) keepEntry(object manifest.Object) string {
	return manifest.Text(object, "kind") + "/" + s.move.BaseName(manifest.NameOrStem(object))
}
