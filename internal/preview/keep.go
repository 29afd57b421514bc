package preview

import (
	"path"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// KeepAnnotation does for one resource what the keep parameter does, when it is "true".
const KeepAnnotation = "kustomize-preview/keep"

// keepList is the keep parameter. Each pattern has to be tried on each name, which Cost counts.
type keepList struct {
	names    map[string]bool
	patterns []string
	// answers spares the later steps that work.
	answers map[[2]string]bool
}

func isPattern(glob string) bool { return strings.ContainsAny(glob, `*?[\`) }

func newKeepList(globs []string) keepList {
	list := keepList{names: map[string]bool{}, answers: map[[2]string]bool{}}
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

func (d *draft) keepsName(kind, name string) bool {
	if len(d.Keep) == 0 {
		return false
	}
	key := [2]string{kind, name}
	kept, known := d.kept.answers[key]
	if !known {
		forms := slices.Compact([]string{name, manifest.WithoutHash(name), d.built.Move.BaseName(name)})
		kept = slices.ContainsFunc(forms, func(form string) bool { return d.isListed(kind + "/" + form) })
		d.kept.answers[key] = kept
	}
	return kept
}

func (d *draft) isListed(subject string) bool {
	if d.kept.names[subject] {
		return true
	}
	for pattern := range until(d, d.kept.patterns) {
		if matched, _ := path.Match(pattern, subject); matched {
			return true
		}
	}
	return false
}
