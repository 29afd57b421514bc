// Package source gives a read-only view of a repository, from a tar stream or a directory.
// No path and no link leads out of it, or into .git.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// ErrOutside is the error for a path or link that leaves the tree.
var ErrOutside = errors.New("is outside the repository; copy it in, or use a remote base")

// ErrMissing is the error for a path that names nothing.
var ErrMissing = errors.New("does not exist")

// Entry is a file or directory, with every link on the way resolved.
type Entry struct {
	// Path is relative to the root, which is ".".
	Path string
	Dir  bool
}

// Reader is what a build needs of a tree. Paths are relative to the root and use slashes.
type Reader interface {
	Resolve(name string) (Entry, error)
	ReadFile(name string) ([]byte, error)
	// ReadDir returns sorted names.
	ReadDir(name string) ([]string, error)
}

// Streamer answers a Reader's questions in little memory, however large the answers are.
type Streamer interface {
	Resolve(name string) (Entry, error)
	CopyFile(out io.Writer, name string) error
	// CopyNames writes the names in a directory in no certain order, each followed by a slash.
	CopyNames(out io.Writer, name string) error
}

// Tree is a repository's files.
type Tree struct {
	store       store
	maxFileSize limit.Size
	// hiddenFor is what Hide was given, or nil.
	hiddenFor func(name string) string
}

// store holds files by paths that have no links in them.
type store interface {
	io.Closer
	lstat(name string) (node, error)
	open(name string, found node) (io.ReadCloser, error)
	list(dir string, visit func(name string) error) error
	sizeOnDisk() limit.Size
	onDisk(ctx context.Context, spare string) (string, error)
}

type node struct {
	mode   fs.FileMode
	size   int64
	offset int64
	target string
}

const maxLinks = 40

// Close releases the tree's files.
func (t *Tree) Close() error { return t.store.Close() }

// OnDisk returns a real directory that holds the tree. An archive is unpacked into spare, which must not exist yet.
func (t *Tree) OnDisk(ctx context.Context, spare string) (string, error) {
	return t.store.onDisk(ctx, spare)
}

// SizeOnDisk returns the space that OnDisk takes.
func (t *Tree) SizeOnDisk() limit.Size { return t.store.sizeOnDisk() }

// Resolve follows name to a file or directory.
func (t *Tree) Resolve(name string) (Entry, error) {
	resolved, found, err := t.resolve(name)
	return Entry{Path: resolved, Dir: found.mode.IsDir()}, err
}

func (t *Tree) resolve(name string) (string, node, error) {
	fail := func(err error) (string, node, error) { return "", node{}, fmt.Errorf("%s %w", name, err) }
	if path.IsAbs(name) {
		return fail(ErrOutside)
	}
	directory := node{mode: fs.ModeDir}
	current, found := ".", directory
	links := 0
	pending := strings.Split(name, "/")
	for len(pending) > 0 {
		segment := pending[0]
		pending = pending[1:]
		switch {
		case !found.mode.IsDir():
			return fail(ErrMissing)
		case segment == ".." && current == ".":
			return fail(ErrOutside)
		case segment == "" || segment == "." || segment == "..":
			current = path.Join(current, segment)
			continue
		}
		next := path.Join(current, segment)
		err := t.refusal(next)
		if err == nil {
			found, err = t.store.lstat(next)
		}
		if err != nil {
			return fail(err)
		}
		if found.mode&fs.ModeSymlink == 0 {
			current = next
			continue
		}
		if path.IsAbs(found.target) {
			return fail(ErrOutside)
		}
		links++
		if links > maxLinks {
			return fail(errors.New("is a loop of symbolic links; point it at a file"))
		}
		pending = append(strings.Split(found.target, "/"), pending...)
		found = directory
	}
	return current, found, nil
}

func (t *Tree) open(name string) (io.ReadCloser, int64, error) {
	resolved, found, err := t.resolve(name)
	switch {
	case err != nil:
		return nil, 0, err
	case !found.mode.IsRegular():
		return nil, 0, fmt.Errorf("%s is not a regular file", name)
	case limit.Size(found.size) > t.maxFileSize:
		return nil, 0, limit.Exceeded("the size of "+name, t.maxFileSize, limit.FlagFileSize)
	}
	file, err := t.store.open(resolved, found)
	return file, found.size, err
}

// ReadFile returns a file's content.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	file, size, err := t.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return data, nil
}

// CopyFile writes a file's content.
func (t *Tree) CopyFile(out io.Writer, name string) error {
	file, size, err := t.open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.CopyN(out, file, size); err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

func (t *Tree) eachName(dir string, visit func(name string) error) error {
	resolved, found, err := t.resolve(dir)
	if err != nil {
		return err
	}
	if !found.mode.IsDir() {
		return fmt.Errorf("%s is not a directory", dir)
	}
	return t.store.list(resolved, func(name string) error {
		if t.refusal(path.Join(resolved, name)) != nil {
			return nil
		}
		return visit(name)
	})
}

// ReadDir returns the sorted names in a directory.
func (t *Tree) ReadDir(dir string) ([]string, error) {
	var names []string
	err := t.eachName(dir, func(name string) error {
		names = append(names, name)
		return nil
	})
	slices.Sort(names)
	return names, err
}

// CopyNames writes the names in a directory, each followed by a slash.
func (t *Tree) CopyNames(out io.Writer, dir string) error {
	return t.eachName(dir, func(name string) error {
		_, err := io.WriteString(out, name+"/")
		return err
	})
}
