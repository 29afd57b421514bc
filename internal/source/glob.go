package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns the paths that match pattern, as written from dir. Its syntax is that of path.Match.
func Glob(tree Reader, dir, pattern string) ([]string, error) {
	matches, err := fs.Glob(globFS{tree, dir}, path.Join(".", pattern))
	if err != nil {
		return nil, invalidPattern(pattern)
	}
	return matches, nil
}

// GlobFiles is Glob for files, from the top, with {a,b} and **. A pattern with ** follows no links, which could loop.
func GlobFiles(tree Reader, pattern string) ([]string, error) {
	options := []doublestar.GlobOption{doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow())
	}
	matches, err := doublestar.Glob(globFS{tree, "."}, pattern, options...)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fmt.Errorf("%w; correct it", invalidPattern(pattern))
	}
	return matches, err
}

func invalidPattern(pattern string) error { return fmt.Errorf("%q is not a valid pattern", pattern) }

var errFound = errors.New("a path matches")

// HasMatch reports whether any path matches pattern, as written from dir. With deep set, it may have {a,b} and **.
// It runs in the server, so it streams each directory's names, where Glob would hold them all.
func (t *Tree) HasMatch(ctx context.Context, dir, pattern string, deep bool) (bool, error) {
	matches, isValid := path.Match, doublestar.ValidatePattern(pattern)
	if deep {
		matches = doublestar.Match
	}
	if !isValid {
		return false, invalidPattern(pattern)
	}
	top, rest := doublestar.SplitPattern(path.Join(".", pattern))
	anyDepth := deep && strings.Contains(rest, "**")
	var search func(below string, levels int) error
	search = func(below string, levels int) error {
		entry, err := t.Resolve(path.Join(dir, top, below))
		if err != nil || !entry.Dir || levels == 0 && !anyDepth {
			return nil //nolint:nilerr // As in filepath.Glob, what cannot be listed has no names.
		}
		return t.store.list(entry.Path, func(name string) error {
			if matched, _ := matches(rest, path.Join(below, name)); matched {
				return errFound
			}
			if ctx.Err() != nil || anyDepth && isLink(t, path.Join(entry.Path, name)) {
				return context.Cause(ctx)
			}
			return search(path.Join(below, name), levels-1)
		})
	}
	err := search(".", strings.Count(rest, "/")+1)
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

// isLink takes a name whose directory has no links in it.
func isLink(tree Reader, name string) bool {
	entry, err := tree.Resolve(name)
	return err != nil || entry.Path != name
}

// globFS shows a glob the names in a tree, from dir. Unlike in most file systems, a name may start with "..".
type globFS struct {
	tree Reader
	dir  string
}

func (globFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (g globFS) Stat(name string) (fs.FileInfo, error) {
	entry, err := g.tree.Resolve(path.Join(g.dir, name))
	if errors.Is(err, ErrMissing) {
		err = fs.ErrNotExist
	}
	return globInfo{name: path.Base(name), entry: entry}, err
}

func (g globFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	parent, err := g.tree.Resolve(path.Join(g.dir, dir))
	if err != nil || !parent.Dir {
		return nil, fs.ErrNotExist
	}
	names, err := g.tree.ReadDir(parent.Path)
	var entries []fs.DirEntry
	for _, name := range names {
		if !isGitData(name) {
			entries = append(entries, globEntry{g.tree, path.Join(parent.Path, name)})
		}
	}
	return entries, err
}

// globEntry is looked up only when a glob asks for more than its name, since each look-up binds a cached build.
type globEntry struct {
	tree Reader
	path string
}

func (e globEntry) Name() string { return path.Base(e.path) }

func (e globEntry) IsDir() bool { return e.Type().IsDir() }

func (e globEntry) Info() (fs.FileInfo, error) { return globFS{e.tree, "."}.Stat(e.path) }

func (e globEntry) Type() fs.FileMode {
	if isLink(e.tree, e.path) {
		return fs.ModeSymlink
	}
	info, _ := e.Info() // It was found just now.
	return info.Mode()
}

type globInfo struct {
	name  string
	entry Entry
}

func (i globInfo) Name() string     { return i.name }
func (i globInfo) IsDir() bool      { return i.entry.Dir }
func (globInfo) Size() int64        { return 0 }
func (globInfo) ModTime() time.Time { return time.Time{} }
func (globInfo) Sys() any           { return nil }

func (i globInfo) Mode() fs.FileMode {
	if i.entry.Dir {
		return fs.ModeDir
	}
	return 0
}
