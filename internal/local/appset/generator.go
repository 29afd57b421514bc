package appset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const (
	offlineKinds = "pullRequest list git clusters matrix merge"
	onlineKinds  = "scmProvider clusterDecisionResource plugin oci"
	// deepestGenerator is the level of a nested matrix's generators. Argo CD reads no matrix or merge there.
	deepestGenerator = 2
)

// generator is one of a set's generators, with those that it combines.
type generator struct {
	kind string
	// entry leads to the list item that holds the generator and its selector.
	entry          manifest.Path
	spec, selector map[string]any
	children       []generator
	// pathsVary is true for a git generator whose paths a pull request has filled, so that no Key can be made of them.
	pathsVary bool
}

// path leads to the generator, or to a field in it.
func (g generator) path(keys ...string) manifest.Path {
	return slices.Concat(g.entry, []string{g.kind}, keys)
}

func (g generator) combines() bool { return g.kind == "matrix" || g.kind == "merge" }

// pullRequests returns the pullRequest generators in g, which may be g itself.
func (g generator) pullRequests() []generator {
	if g.kind == "pullRequest" {
		return []generator{g}
	}
	return pullRequestsIn(g.children)
}

func (g generator) makesPreviews() bool { return len(g.pullRequests()) > 0 }

func pullRequestsIn(generators []generator) []generator {
	var found []generator
	for _, g := range generators {
		found = append(found, g.pullRequests()...)
	}
	return found
}

// readGenerators returns those in the generators field of parent. One list item may hold several, or none.
func readGenerators(parent map[string]any, path manifest.Path) []generator {
	var found []generator
	for i, item := range manifest.List(parent, "generators") {
		entry := slices.Concat(path, []string{"generators", manifest.Index(i)})
		for kind := range strings.FieldsSeq(offlineKinds + " " + onlineKinds) {
			g := generator{kind: kind, entry: entry, spec: manifest.Map(item, kind), selector: manifest.Map(item, "selector")}
			if g.spec == nil {
				continue
			}
			if g.combines() {
				g.children = readGenerators(g.spec, g.path())
			}
			found = append(found, g)
		}
	}
	return found
}

// previewGenerators returns the top-level generators that have a pullRequest generator in them.
func previewGenerators(spec map[string]any) ([]generator, error) {
	var found []generator
	for _, g := range readGenerators(spec, manifest.Path{"spec"}) {
		if !g.makesPreviews() && manifest.Map(g.spec, "generators") == nil {
			continue
		}
		if err := g.validate(0); err != nil {
			return nil, err
		}
		found = append(found, g)
	}
	written := manifest.List(spec, "generators")
	switch {
	case len(found) > 0:
		return found, nil
	case manifest.Map(spec, "generators") != nil:
		return nil, errors.New("spec.generators is a mapping, and has to be a list; put a - before each generator's name")
	case len(written) == 0:
		return nil, errors.New("it has no spec.generators; add a pullRequest generator")
	}
	kinds := strings.Join(slices.Sorted(maps.Keys(manifest.Map(written[0]))), "/")
	return nil, fmt.Errorf("its %s generator cannot be evaluated offline without a pullRequest generator; add one, or give one of its Applications", kinds)
}

// validate refuses what no pull request could be evaluated with.
func (g generator) validate(level int) error {
	if slices.Contains(strings.Fields(onlineKinds), g.kind) {
		return fmt.Errorf("%s: the %s generator cannot be evaluated offline; give a copy with a list generator in its place, whose elements have the same parameters", g.entry, g.kind)
	}
	if !g.combines() {
		return nil
	}
	if err := g.validateShape(level); err != nil {
		return err
	}
	for _, child := range g.children {
		if err := child.validate(level + 1); err != nil {
			return err
		}
	}
	return nil
}

func (g generator) validateShape(level int) error {
	count := len(manifest.List(g.spec, "generators"))
	if manifest.Map(g.spec, "generators") != nil {
		return fmt.Errorf("%s is a mapping, and has to be a list; put a - before each generator", g.path("generators"))
	}
	for i := range count {
		entry := g.path("generators", manifest.Index(i))
		held := slices.DeleteFunc(slices.Clone(g.children), func(child generator) bool { return !slices.Equal(child.entry, entry) })
		if len(held) != 1 {
			return fmt.Errorf("%s has %d generators; give each its own list item, as in - clusters: {}", entry, len(held))
		}
	}
	switch {
	case level >= deepestGenerator:
		return fmt.Errorf("%s is nested twice, which Argo CD does not read; nest a matrix or a merge only once", g.path())
	case g.kind == "matrix" && count != 2:
		return fmt.Errorf("%s needs exactly two generators, and has %d; to combine three, make one of the two a matrix", g.path(), count)
	case g.kind == "merge" && count < 2:
		return fmt.Errorf("%s needs two generators or more, and has %d; add one, or use that generator without the merge", g.path(), count)
	case g.kind == "merge" && len(manifest.List(g.spec, "mergeKeys")) == 0:
		return fmt.Errorf("%s has no mergeKeys; list the parameters that its generators share", g.path())
	}
	return nil
}
