package source

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A checkout's .git may hold a token, and Argo CD usually leaves it out.
var errGitData = errors.New("is git's own data, which no render may read; name a file of the repository")

// isGitData takes any letter case, as some file systems do.
func isGitData(name string) bool { return strings.EqualFold(name, ".git") }

func isInGitData(name string) bool { return slices.ContainsFunc(strings.Split(name, "/"), isGitData) }

// Hide makes a directory's files and subdirectories missing where reason gives a text for their path.
// That text reads on from the path in an error. Call it before the tree is read.
func (t *Tree) Hide(reason func(name string) string) { t.hiddenFor = reason }

type hiddenError string

func (e hiddenError) Error() string { return string(e) }
func (hiddenError) Unwrap() error   { return ErrMissing }

// refusal says why a path with no links in it cannot be read, or returns nil.
func (t *Tree) refusal(name string) error {
	if isGitData(path.Base(name)) {
		return errGitData
	}
	if t.hiddenFor == nil {
		return nil
	}
	if reason := t.hiddenFor(name); reason != "" {
		return hiddenError(reason)
	}
	return nil
}

// Readable returns the paths below root, which OnDisk gave, that together hold all but what the tree refuses.
// A sandbox can only open whole directories, so one that has something refused in it is opened entry by entry.
func (t *Tree) Readable(root string) ([]string, error) {
	dir, isDirectory := t.store.(directory)
	if !isDirectory {
		return []string{root}, nil
	}
	names, _, err := t.readableBelow(dir.root.FS(), ".")
	for i, name := range names {
		names[i] = filepath.Join(root, name)
	}
	return names, err
}

func (t *Tree) readableBelow(files fs.FS, dir string) (names []string, isWhole bool, err error) {
	entries, err := fs.ReadDir(files, dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	isWhole = true
	for _, entry := range entries {
		// A link is left out: to open one would open its target, wherever that is.
		switch name := path.Join(dir, entry.Name()); {
		case t.refusal(name) != nil:
			isWhole = false
		case entry.IsDir():
			below, whole, err := t.readableBelow(files, name)
			if err != nil {
				return nil, false, err
			}
			names, isWhole = append(names, below...), isWhole && whole
		case entry.Type().IsRegular():
			names = append(names, name)
		}
	}
	if isWhole {
		return []string{dir}, true, nil
	}
	return names, false, nil
}
