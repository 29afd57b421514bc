package chart

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

const (
	// perEntry is what a file or directory costs besides its content.
	perEntry = 4 * limit.KiB
	deepest  = 64
)

// Loader reads charts from a tree, whose links it follows, so that helm finds none to follow out of it.
type Loader struct {
	Tree   source.Reader
	Limits limit.Limits
	// Edit, if set, may change a file. It gets the file's path in the tree.
	Edit func(name string, data []byte) ([]byte, error)
	used limit.Size
}

// file is a part of a chart. Its name starts below the chart's directory.
type file struct {
	name string
	data []byte
}

// load returns the files that helm would load from dir.
func (l *Loader) load(dir string) ([]file, error) {
	rules, err := l.Tree.ReadFile(path.Join(dir, ".helmignore"))
	if err != nil && !errors.Is(err, source.ErrMissing) {
		return nil, err
	}
	w := walk{Loader: l, top: dir, ignored: parseIgnoreRules(string(textfile.Clean(rules)))}
	err = w.directory(".")
	return w.files, err
}

// spend counts towards all that one render may load.
func (l *Loader) spend(name string, size limit.Size) error {
	l.used += size
	if l.used > l.Limits.RemoteSize {
		return limit.Exceeded("the size of the chart, at "+name+",", l.Limits.RemoteSize, limit.FlagRemoteSize)
	}
	return nil
}

type walk struct {
	*Loader
	top     string
	ignored ignoreRules
	// withGit is true when not even .git is left out.
	withGit bool
	files   []file
}

func (w *walk) directory(dir string) error {
	if strings.Count(dir, "/") > deepest {
		return fmt.Errorf("%s has more than %d levels of directories; remove any link that leads back up", w.top, deepest)
	}
	names, err := w.Tree.ReadDir(path.Join(w.top, dir))
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == ".git" && !w.withGit {
			continue
		}
		if err := w.entry(path.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) entry(name string) error {
	full := path.Join(w.top, name)
	if err := w.spend(full, perEntry); err != nil {
		return err
	}
	entry, err := w.Tree.Resolve(full)
	switch {
	case w.ignored.match(name, entry.Dir):
		return nil
	case err != nil:
		return err
	case entry.Dir:
		return w.directory(name)
	}
	data, err := w.Tree.ReadFile(full)
	if err == nil && w.Edit != nil {
		data, err = w.Edit(full, data)
	}
	if err != nil {
		return err
	}
	w.files = append(w.files, file{name, data})
	return w.spend(full, limit.Size(len(data)))
}
