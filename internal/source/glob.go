package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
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

// GlobFiles is Glob for files, from the top, with {a,b} and **. From a ** on it follows no links, which could loop.
func GlobFiles(tree Reader, pattern string) (files []string, err error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%w; correct it", invalidPattern(pattern))
	}
	strict := doublestar.WithFailOnIOErrors()
	above, below, isDeep := strings.Cut("./"+pattern+"/", "/**/")
	if !isDeep {
		return doublestar.Glob(globFS{tree, "."}, pattern, strict, doublestar.WithFilesOnly())
	}
	dirs, err := doublestar.Glob(globFS{tree, "."}, path.Clean(above), strict)
	for _, dir := range dirs {
		found, err := doublestar.Glob(globFS{tree, dir}, path.Join("**", below), strict, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil {
			return nil, err
		}
		for _, name := range found {
			files = append(files, path.Join(dir, name))
		}
	}
	return files, err
}

func invalidPattern(pattern string) error { return fmt.Errorf("%q is not a valid pattern", pattern) }

var (
	errFound = errors.New("a path matches")
	choices  = regexp.MustCompile(`^(.*)\{([^{}]*/[^{}]*)\}(.*)$`)
)

// HasMatch reports whether any path matches pattern, as written from dir. With deep set, it may have {a,b} and **.
// It runs in the server, so it streams each directory's names, where Glob would hold them all.
func (t *Tree) HasMatch(ctx context.Context, dir, pattern string, deep bool) (bool, error) {
	if !deep {
		pattern = strings.NewReplacer("{", `\{`, "}", `\}`, "**", "*").Replace(pattern)
	}
	if !doublestar.ValidatePattern(pattern) {
		return false, invalidPattern(pattern)
	}
	// A choice may have a / in it, so choices are written out before the pattern is split.
	if choice := choices.FindStringSubmatch(pattern); choice != nil && deep {
		for option := range strings.SplitSeq(choice[2], ",") {
			if found, err := t.HasMatch(ctx, dir, choice[1]+option+choice[3], deep); found || err != nil {
				return found, err
			}
		}
		return false, nil
	}
	err := t.findMatch(ctx, dir, strings.Split(path.Join(".", pattern), "/"))
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

func (t *Tree) findMatch(ctx context.Context, name string, segments []string) error {
	entry, err := t.Resolve(name)
	switch {
	case err == nil && len(segments) == 0:
		return errFound
	case err != nil || !entry.Dir:
		return nil //nolint:nilerr // As in filepath.Glob, what cannot be listed has no names.
	case !strings.ContainsAny(segments[0], `*?[{\`):
		return t.findMatch(ctx, path.Join(name, segments[0]), segments[1:])
	case segments[0] == "**":
		if err := t.findMatch(ctx, name, segments[1:]); err != nil {
			return err
		}
	}
	return t.store.list(entry.Path, func(child string) error {
		switch full := path.Join(entry.Path, child); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case segments[0] == "**" && !isLink(t, full):
			return t.findMatch(ctx, full, segments)
		case segments[0] != "**" && doublestar.MatchUnvalidated(segments[0], child):
			return t.findMatch(ctx, full, segments[1:])
		}
		return nil
	})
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
	if errors.Is(err, ErrMissing) || err == nil && !parent.Dir {
		return nil, fs.ErrNotExist
	}
	if err != nil {
		return nil, err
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
