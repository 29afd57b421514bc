package build

import (
	"fmt"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// batchSize is where kustomize's time for each resource is about the least.
const batchSize = 50

// inBatches joins whole groups.
func inBatches(groups [][]manifest.Object) (batches [][]manifest.Object) {
	for _, group := range groups {
		if last := len(batches) - 1; last >= 0 && len(batches[last]) < batchSize {
			batches[last] = append(batches[last], group...)
		} else {
			batches = append(batches, slices.Clone(group))
		}
	}
	return batches
}

// linkedGroups puts an object with each other whose name it has anywhere, so no reference leads out of a group.
func linkedGroups(objects []manifest.Object) (groups [][]manifest.Object) {
	leaders := make([]int, len(objects))
	leaderOf := func(at int) int {
		for leaders[at] != at {
			leaders[at] = leaders[leaders[at]]
			at = leaders[at]
		}
		return at
	}
	named := map[string]int{}
	for at, object := range objects {
		leaders[at] = at
		// Kustomize follows no reference to one, and many labels have its name.
		if id := manifest.Identify(object); id.Kind != "Namespace" {
			named[id.Name] = at
		}
	}
	for at, object := range objects {
		manifest.Each(object, func(path manifest.Path, value any) {
			if other, isName := named[fmt.Sprint(value)]; isName && !path.Is("metadata.namespace") {
				leaders[leaderOf(at)] = leaderOf(other)
			}
		})
	}
	places := map[int]int{}
	for at, object := range objects {
		if _, isKnown := places[leaderOf(at)]; !isKnown {
			places[leaderOf(at)], groups = len(groups), append(groups, nil)
		}
		groups[places[leaderOf(at)]] = append(groups[places[leaderOf(at)]], object)
	}
	return groups
}
