package preview

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// KeepAnnotation does for one resource what the keep parameter does, when it is "true".
const KeepAnnotation = "kustomize-preview/keep"

// globList is the parameter keep or provided. Each pattern has to be tried on each name, which Cost counts.
type globList struct {
	names    map[string]bool
	patterns []string
	// answers spares the later steps that work.
	answers map[[2]string]bool
}

func isPattern(glob string) bool { return strings.ContainsAny(glob, `*?[\`) }

func newGlobList(globs []string) globList {
	list := globList{names: map[string]bool{}, answers: map[[2]string]bool{}}
	for _, glob := range globs {
		if isPattern(glob) {
			list.patterns = append(list.patterns, glob)
		} else {
			list.names[glob] = true
		}
	}
	return list
}

func (d *draft) keeps(object manifest.Object) bool {
	if manifest.Annotation(object, KeepAnnotation) == "true" {
		return true
	}
	return d.keepsName(manifest.Text(object, "kind"), manifest.NameOrStem(object))
}

func (d *draft) keepsName(kind, name string) bool { return d.kept.has(d.ctx, d.built.Move, kind, name) }

// formsOf returns what a parameter may call a resource: its name, also without its hash, prefix and suffix.
func formsOf(move output.Move, name string) []string {
	return slices.Compact([]string{name, manifest.WithoutHash(name), move.BaseName(name)})
}

func (l globList) has(ctx context.Context, move output.Move, kind, name string) bool {
	if len(l.names)+len(l.patterns) == 0 {
		return false
	}
	key := [2]string{kind, name}
	isListed, known := l.answers[key]
	if !known {
		isListed = slices.ContainsFunc(formsOf(move, name), func(form string) bool { return l.matches(ctx, kind+"/"+form) })
		l.answers[key] = isListed
	}
	return isListed
}

func (l globList) matches(ctx context.Context, subject string) bool {
	return l.names[subject] || slices.ContainsFunc(l.patterns, func(pattern string) bool {
		if ctx.Err() != nil {
			return true
		}
		matched, _ := path.Match(pattern, subject) // readGlobs has refused a wrong one.
		return matched
	})
}

// IsProvided reports whether the parameter provided lists a resource.
func (r Result) IsProvided(kind, name string) bool {
	return newGlobList(r.Settings.Provided).has(context.Background(), r.Move, kind, name)
}
