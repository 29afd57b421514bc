package check

import (
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// One pull request may make several Applications, as with a matrix. A checker follows one of them through all
// pull requests, and this file relates the checkers to each other.

// splitByApplication returns an input for each Application of the set.
func splitByApplication(in Input) []Input {
	var all []Input
	indexOf := map[string]int{}
	for _, next := range in.Previews {
		key := next.Application.Key
		if _, known := indexOf[key]; !known {
			indexOf[key] = len(all)
			all = append(all, Input{Set: in.Set, Again: in.Again, Production: in.Production, Others: in.Others, IsForInit: in.IsForInit})
		}
		own := &all[indexOf[key]]
		own.Previews = append(own.Previews, next)
	}
	for _, next := range in.Pushed {
		if at, known := indexOf[next.Application.Key]; known && all[at].Previews[0].Pull.Number == next.Pull.Number {
			all[at].Pushed = []workspace.Preview{next}
		}
	}
	return all
}

// introduce tells each side of the other Applications that its pull request makes in the same cluster.
func introduce(checkers []*checker) {
	var sides []*side
	for _, c := range checkers {
		sides = append(sides, c.all...)
		if c.pushed != nil {
			sides = append(sides, c.pushed)
		}
	}
	for _, s := range sides {
		for _, other := range sides {
			if other != s && isSamePull(s, other) && destinationOf(s) == destinationOf(other) {
				s.siblings = append(s.siblings, other)
			}
		}
	}
}

func isSamePull(a, b *side) bool {
	return a.Pull.Number == b.Pull.Number && a.Pull.SHA == b.Pull.SHA && a.Application.Pulls == b.Application.Pulls
}

// family returns the side and its siblings.
func (s *side) family() []*side { return append([]*side{s}, s.siblings...) }

// familyObjects returns all that the pull request puts into the side's cluster.
func (s *side) familyObjects() []manifest.Object {
	var objects []manifest.Object
	for _, member := range s.family() {
		objects = append(objects, member.Objects...)
	}
	return objects
}

// compareWith adds what this Application shares with another: within one pull request, and between two.
func (c *checker) compareWith(other *checker) {
	for _, r := range rules() {
		if r.between == nil {
			continue
		}
		var within, across [][]problem
		for _, a := range c.rendered {
			for _, b := range other.rendered {
				switch {
				case !r.acrossClusters && destinationOf(a) != destinationOf(b):
				case a.Pull.Number != b.Pull.Number:
					across = append(across, r.between(c, a, b), r.between(c, b, a))
				case !r.allowedWithinPull || !isSamePull(a, b):
					within = append(within, r.between(c, a, b))
				}
			}
		}
		c.report(r, within)
		c.report(r, across)
	}
}

// mergeFindings returns the findings of all checkers. One cause, such as the template, is reported for the first that shows it.
func mergeFindings(checkers []*checker) []Finding {
	var merged []Finding
	for _, c := range checkers {
		earlier := slices.Clone(merged)
		for _, next := range c.findings {
			isRepeat := func(f Finding) bool {
				return f.Code == next.Code && f.Subject == next.Subject && (f.Code != renderFailed || f.Message == next.Message)
			}
			if !slices.ContainsFunc(earlier, isRepeat) {
				merged = append(merged, next)
			}
		}
	}
	return merged
}
