package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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

func isSamePull(a, b *side) bool {
	return a.Pull.Number == b.Pull.Number && a.Pull.SHA == b.Pull.SHA && a.Application.Pulls == b.Application.Pulls
}

// marks returns all by which one of its previews could clash with another Application's.
func (c *checker) marks() map[string]bool {
	marks := map[string]bool{}
	mark := func(parts ...any) { marks[fmt.Sprintln(parts...)] = true }
	for _, s := range c.rendered {
		mark("name", s.Application.Name)
		in := destinationOf(s)
		for id, object := range s.byID {
			mark(in, id)
			mark(in, "namespace", id.Namespace)
			labels := manifest.Find(manifest.Selector(object), "matchLabels.*")
			for _, pod := range manifest.Pods(object) {
				labels = append(labels, manifest.Find(pod.Value, "metadata.labels.*")...)
			}
			for _, label := range labels {
				mark(in, id.Namespace, label.Path.Last(), label.Value)
			}
		}
		for _, r := range s.routes {
			mark(in, strings.ToLower(r.host), r.scope, r.path, r.header)
		}
		for _, next := range s.claims() {
			mark(in, next.key)
		}
		for _, e := range slices.Concat(s.endpoints()...) {
			mark(in, e.server(), e.Database)
		}
	}
	return marks
}

// rivals returns, for each checker, the earlier ones to compare it with. To compare each with each would take too long
// for a large matrix, and a few that have the same mark show a clash as well as all do.
func rivals(checkers []*checker) [][]*checker {
	const enough = 4
	all, holders := make([][]*checker, len(checkers)), map[string][]int{}
	for i, c := range checkers {
		if len(checkers) == 1 {
			break
		}
		earlier := map[int]bool{}
		for mark := range c.marks() {
			for _, at := range holders[mark] {
				earlier[at] = true
			}
			if len(holders[mark]) < enough {
				holders[mark] = append(holders[mark], i)
			}
		}
		for _, at := range slices.Sorted(maps.Keys(earlier)) {
			all[i] = append(all[i], checkers[at])
		}
	}
	return all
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
	firstIn := map[[3]string]*checker{}
	for _, c := range checkers {
		for _, next := range c.findings {
			key := [3]string{next.Code, next.Subject}
			if next.Code == renderFailed {
				key[2] = next.Message
			}
			if firstIn[key] = cmp.Or(firstIn[key], c); firstIn[key] == c {
				merged = append(merged, next)
			}
		}
	}
	return merged
}
