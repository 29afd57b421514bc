package source

import (
	"fmt"
	"path"
	"strings"
)

// Glob returns the paths that match pattern, as written from dir. With deep set, ** matches any number of directories.
func Glob(tree Reader, dir, pattern string, deep bool) ([]string, error) {
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, fmt.Errorf("%q is not a valid pattern", pattern)
	}
	matches := []string{"."}
	for segment := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, match := range matches {
			if deep && segment == "**" {
				next = append(next, directoriesBelow(tree, dir, match)...)
			} else {
				next = append(next, matchSegment(tree, dir, match, segment)...)
			}
		}
		matches = next
	}
	return matches, nil
}

func matchSegment(tree Reader, dir, parent, segment string) []string {
	if !strings.ContainsAny(segment, `*?[\`) {
		if _, err := tree.Resolve(path.Join(dir, parent, segment)); err != nil {
			return nil
		}
		return []string{path.Join(parent, segment)}
	}
	// As in filepath.Glob, what cannot be listed has no matches.
	names, _ := tree.ReadDir(path.Join(dir, parent))
	var matches []string
	for _, name := range names {
		if matched, _ := path.Match(segment, name); matched {
			matches = append(matches, path.Join(parent, name))
		}
	}
	return matches
}

// directoriesBelow follows no links, which could loop.
func directoriesBelow(tree Reader, dir, parent string) []string {
	found := []string{parent}
	top, err := tree.Resolve(path.Join(dir, parent))
	if err != nil || !top.Dir {
		return found
	}
	names, _ := tree.ReadDir(top.Path)
	for _, name := range names {
		child := path.Join(top.Path, name)
		entry, err := tree.Resolve(child)
		if err == nil && entry.Dir && entry.Path == child {
			found = append(found, directoriesBelow(tree, dir, path.Join(parent, name))...)
		}
	}
	return found
}
