package check

import (
	"fmt"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func overlappingSelectors(_ *checker, a, b *side) []problem {
	return reachedPods(a, b, ownNamespaceRemedy+orLabelRemedy)
}

func takenPods(c *checker, s *side) []problem {
	// One more label on the preview's pods would not keep production's selector away.
	if problems := reachedPods(c.production, s, ownNamespaceRemedy+"."); len(problems) > 0 {
		return problems
	}
	return reachedPods(s, c.production, ownNamespaceRemedy+orLabelRemedy)
}

// reachedPods finds the selectors of one render that reach pods of the other.
func reachedPods(from, to *side, remedy string) []problem {
	var problems []problem
	for _, object := range from.Objects {
		id, selector := from.live(object), manifest.Selector(object)
		// A resource that both have is reported as that.
		if selector == nil || to.byID[id] != nil {
			continue
		}
		others := to.workloads[id.Namespace]
		at := slices.IndexFunc(others, func(other manifest.Object) bool { return selectsPodsOf(selector, other) })
		if at >= 0 {
			problems = append(problems, problem{
				subject: subjectOf(object), near: "plugin", remedy: remedy,
				message: fmt.Sprintf("the selector of %s of %s also reaches the pods of %s of %s", subjectOf(object), from.Label, subjectOf(others[at]), to.Label),
			})
		}
	}
	return problems
}

func selectsPodsOf(selector map[string]any, object manifest.Object) bool {
	return slices.ContainsFunc(manifest.Pods(object), func(pod manifest.Field) bool {
		labels := manifest.Map(pod.Value, "metadata", "labels")
		return labels != nil && manifest.Selects(manifest.Requirements(selector), labels)
	})
}
