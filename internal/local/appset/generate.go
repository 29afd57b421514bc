package appset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Inputs are what the generators would ask for.
type Inputs struct {
	PullRequest PullRequest
	// Open returns the files of a repository, for a git generator. They stand for every revision.
	Open func(repoURL string) (source.Reader, error)
	// Clusters are the values of --cluster. With none, a clusters generator gets one that is made up.
	Clusters []string
	Runner   Runner
}

// Generated is one Application that a set makes for a pull request.
type Generated struct {
	Object manifest.Object
	// Key is the same for every pull request, and differs between the Applications of one.
	Key string
	// Pulls is the repository whose pull request it is, as a path or a URL, or "" if the generator does not say.
	Pulls string
}

// Generate returns the Applications for a pull request, or the file's plain Application.
// A selector, or a generator that finds nothing, may leave none. Labels and filters remove none: see Ignores.
func (s *Set) Generate(given Inputs) ([]Generated, error) {
	if s.IsApplication() {
		return []Generated{{Object: s.object}}, nil
	}
	style, err := s.newRenderer(&given.Runner)
	if err != nil {
		return nil, err
	}
	clusters, err := parseClusters(given.Clusters)
	if err != nil {
		return nil, err
	}
	run := generation{Inputs: given, set: s, style: style, clusters: clusters, inventor: newInventor(s.object["spec"])}
	for {
		generated, err := run.applications()
		// A template can reach a cluster's label in ways that its text does not show, as inside a with.
		missing, isMissing := errors.AsType[*missingKeyError](err)
		if !isMissing || !run.inventor.learn(missing.key) {
			return generated, err
		}
	}
}

// generation is one call of Generate.
type generation struct {
	Inputs
	set *Set
	// style is a renderer that has no parameters yet.
	style    renderer
	clusters []cluster
	inventor *inventor
}

// row is the parameters of one Application.
type row struct {
	parameters map[string]any
	// key says which element, path or cluster each generator gave.
	key []string
	// isPreview is true once a pullRequest generator has had a part in the row, and pulls is its repository.
	isPreview bool
	pulls     string
}

// explain adds to an error which of several rows it is about.
func (r row) explain(err error) error {
	if len(r.key) == 0 {
		return err
	}
	return fmt.Errorf("for %s: %w", strings.Join(r.key, " and "), err)
}

func (run generation) applications() ([]Generated, error) {
	var generated []Generated
	for i, g := range run.set.generators {
		rows, err := run.rows(g, row{})
		if err != nil {
			return nil, err
		}
		template := fillGaps(manifest.Map(g.spec, "template"), manifest.Map(run.set.object, "spec", "template"))
		for _, r := range rows {
			// A merge keeps the rows of its first generator that no pull request matches.
			if !r.isPreview {
				continue
			}
			object, err := run.set.application(template, run.style.with(r.parameters))
			if err != nil {
				return nil, r.explain(err)
			}
			key := slices.Concat([]string{manifest.Index(i)}, r.key)
			generated = append(generated, Generated{Object: object, Key: strings.Join(key, " "), Pulls: r.pulls})
		}
	}
	return generated, nil
}

// rows runs a generator and its selector. outer is the row of a matrix's first generator, if g is the second.
func (run generation) rows(g generator, outer row) ([]row, error) {
	// Argo CD reads this selector before it fills the generator, so a tag in it stays as it is.
	wanted, err := readSelector(g.selector, slices.Concat(g.entry, []string{"selector"}))
	if err != nil {
		return nil, err
	}
	if len(outer.parameters) > 0 {
		g, err = interpolate(g, run.style.with(outer.parameters), outer.isPreview)
		if err != nil {
			return nil, outer.explain(err)
		}
	}
	rows, err := run.unselected(g)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(rows, func(r row) bool { return !manifest.Selects(wanted, flatten(r.parameters)) }), nil
}

func (run generation) unselected(g generator) ([]row, error) {
	switch g.kind {
	case "pullRequest":
		return run.pullRequest(g)
	case "list":
		return run.list(g)
	case "git":
		return run.git(g)
	case "clusters":
		return run.clusterRows(g)
	case "matrix":
		return run.matrix(g)
	case "merge":
		return run.merge(g)
	}
	return nil, fmt.Errorf("%s cannot be evaluated offline", g.path())
}
