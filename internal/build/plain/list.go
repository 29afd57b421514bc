// Package plain finds and reads manifests as Argo CD does where no tool builds them: in a directory, or in what helm printed.
package plain

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/gobwas/glob"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// SkipMarker has Argo CD leave out a file that holds it anywhere.
const SkipMarker = "+argocd:skip-file-rendering"

// IsSkipped reports whether a file's text has the marker.
func IsSkipped(text []byte) bool { return bytes.Contains(text, []byte(SkipMarker)) }

// IsJsonnet reports whether Argo CD would evaluate a file, and not just read it.
func IsJsonnet(name string) bool { return path.Ext(name) == ".jsonnet" }

// List returns the paths of the files that may hold manifests, in Argo CD's order. Dir has no links in it.
func List(tree source.Reader, dir string, options application.Directory) ([]string, error) {
	l := lister{tree: tree, top: dir, options: options, included: matcher(options.Include), excluded: matcher(options.Exclude)}
	err := l.list(".")
	return l.found, err
}

// matcher is as lenient as Argo CD: a * crosses directories, and a pattern that is not valid matches nothing.
func matcher(pattern string) func(string) bool {
	compiled, err := glob.Compile(pattern)
	if err != nil {
		return func(string) bool { return false }
	}
	return compiled.Match
}

type lister struct {
	tree               source.Reader
	top                string
	options            application.Directory
	included, excluded func(string) bool
	found              []string
}

func (l *lister) list(dir string) error {
	names, err := l.tree.ReadDir(path.Join(l.top, dir))
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == ".git" {
			continue
		}
		if err := l.visit(path.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) visit(name string) error {
	wanted := l.wants(name)
	if !wanted && !l.options.Recurse {
		return nil
	}
	full := path.Join(l.top, name)
	entry, err := l.tree.Resolve(full)
	isLink := entry.Path != full
	switch {
	case err != nil && wanted && !errors.Is(err, source.ErrMissing):
		return fmt.Errorf("the manifest %w", err)
	case err != nil:
		// Argo CD passes over a link that leads nowhere.
	case entry.Dir && l.options.Recurse && !isLink:
		return l.list(name)
	case !entry.Dir && wanted:
		l.found = append(l.found, full)
	}
	return nil
}

func (l *lister) wants(name string) bool {
	switch {
	case !l.options.AnyExtension && !slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name)):
		return false
	case l.options.Exclude != "" && l.excluded(name):
		return false
	}
	return l.options.Include == "" || l.included(name)
}
