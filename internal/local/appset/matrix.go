package appset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// matrix pairs each row of its first generator with each that the second gives for that row.
func (run generation) matrix(g generator) ([]row, error) {
	firsts, err := run.rows(g.children[0], row{})
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, first := range firsts {
		seconds, err := run.rows(g.children[1], first)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			const perParameter = 100
			parameters, err := run.pair(first.parameters, second.parameters)
			if err := cmp.Or(err, run.Runner.spend(perParameter*(1+len(parameters)))); err != nil {
				return nil, fmt.Errorf("%s: %w", g.path(), err)
			}
			rows = append(rows, row{
				parameters: parameters,
				key:        slices.Concat(first.key, second.key),
				isPreview:  first.isPreview || second.isPreview,
				pulls:      cmp.Or(first.pulls, second.pulls),
			})
		}
	}
	return rows, nil
}

// pair joins two rows. With Go templates the first wins; without, they have to agree, and all becomes text.
func (run generation) pair(first, second map[string]any) (map[string]any, error) {
	if run.style.goTemplate {
		return overlay(second, first), nil
	}
	joined := map[string]any{}
	for key, value := range first {
		joined[key] = fmt.Sprint(value)
	}
	for _, key := range slices.Sorted(maps.Keys(second)) {
		text := fmt.Sprint(second[key])
		if other, taken := joined[key]; taken && other != text {
			return nil, fmt.Errorf("duplicate key %s: the first generator gives %q and the second %q; rename one, or give a git generator a pathParamPrefix", key, other, text)
		}
		joined[key] = text
	}
	return joined, nil
}

// interpolate fills a matrix's second generator, and all that is nested in it, from a row of the first.
func interpolate(g generator, r renderer, fromPull bool) (generator, error) {
	spec := maps.Clone(g.spec)
	delete(spec, "generators")
	delete(spec, "values")
	filled, specErr := r.value(spec, g.path())
	selector, selectorErr := r.value(g.selector, slices.Concat(g.entry, []string{"selector"}))
	values, valuesErr := interpolateValues(g, r)
	if err := cmp.Or(specErr, selectorErr, valuesErr); err != nil {
		return generator{}, err
	}
	result := generator{kind: g.kind, entry: g.entry, spec: manifest.Map(filled), selector: manifest.Map(selector)}
	result.spec["values"] = values
	result.pathsVary = g.pathsVary || fromPull && slices.ContainsFunc(manifest.Texts(g.spec, "directories.*.path files.*.path"), hasTag)
	for _, child := range g.children {
		filledChild, err := interpolate(child, r, fromPull)
		if err != nil {
			return generator{}, err
		}
		result.children = append(result.children, filledChild)
	}
	return result, nil
}

// interpolateValues leaves a value that reads an unknown parameter as it is, for the generator's own to fill.
func interpolateValues(g generator, r renderer) (map[string]any, error) {
	r.options = []string{"missingkey=error"}
	values := maps.Clone(manifest.Map(g.spec, "values"))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		filled, err := r.value(values[key], g.path("values", key))
		if _, isMissing := errors.AsType[*missingKeyError](err); isMissing {
			continue
		}
		if err != nil {
			return nil, err
		}
		values[key] = filled
	}
	return values, nil
}
