package chart

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Finder resolves the paths of a Helm source as Argo CD does.
type Finder struct {
	Tree source.Reader
	// Dir is where a relative path starts. An absolute one starts at the tree's root.
	Dir           string
	IgnoreMissing bool
}

// IsURL reports whether an entry has a scheme.
func IsURL(entry string) bool {
	parsed, err := url.Parse(entry)
	return err == nil && parsed.Scheme != ""
}

func isGlob(entry string) bool { return !IsURL(entry) && strings.ContainsAny(entry, "*?[") }

func (f Finder) join(entry string) string {
	if path.IsAbs(entry) {
		return path.Join(".", strings.TrimLeft(entry, "/"))
	}
	return path.Join(f.Dir, entry)
}

// File returns the URL, or the path in the tree, of the one file that an entry names.
func (f Finder) File(entry string) (string, error) {
	if IsURL(entry) {
		return entry, nil
	}
	found, err := f.Tree.Resolve(f.join(entry))
	switch {
	case errors.Is(err, source.ErrMissing):
		return "", fmt.Errorf("%w; add it, or correct the path", err)
	case err == nil && found.Dir:
		return "", fmt.Errorf("%s is a directory; name a file there", found.Path)
	}
	return found.Path, err
}

// ValueFiles returns the files of each entry. A file counts once: where it is first named, or else first matched.
func (f Finder) ValueFiles(entries []string) ([][]string, error) {
	files := make([][]string, len(entries))
	taken := map[string]bool{}
	for _, globs := range []bool{false, true} {
		for i, entry := range entries {
			if isGlob(entry) != globs {
				continue
			}
			found, err := f.find(entry)
			if err != nil && (!f.IgnoreMissing || !errors.Is(err, source.ErrMissing)) {
				return nil, fmt.Errorf("the value file %w", err)
			}
			for _, name := range found {
				if !taken[name] {
					files[i] = append(files[i], name)
				}
				taken[name] = true
			}
		}
	}
	return files, nil
}

func (f Finder) find(entry string) ([]string, error) {
	if !isGlob(entry) {
		name, err := f.File(entry)
		if err != nil {
			return nil, err
		}
		return []string{name}, nil
	}
	pattern := f.join(entry)
	names, err := source.GlobFiles(f.Tree, pattern)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, name := range names {
		found, err := f.Tree.Resolve(name)
		switch {
		case err == nil && !found.Dir:
			files = append(files, found.Path)
		case err != nil && !errors.Is(err, source.ErrMissing):
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s %w; add one that matches, or correct the pattern", pattern, source.ErrMissing)
	}
	return files, nil
}
