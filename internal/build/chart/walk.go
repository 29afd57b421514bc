package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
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
	used   limit.Size
}

// file is a part of a chart. Its name starts below the chart's directory.
type file struct {
	name string
	data []byte
	// origin is its path for messages, and isPacked true for a file from an archive.
	origin   string
	isPacked bool
}

// load returns the files that helm would load from dir.
func (l *Loader) load(dir string) ([]file, error) {
	rules, err := l.Tree.ReadFile(path.Join(dir, ignore.HelmIgnore))
	if err != nil && !errors.Is(err, source.ErrMissing) {
		return nil, err
	}
	ignored, err := ignore.Parse(bytes.NewReader(rules))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; correct it", path.Join(dir, ignore.HelmIgnore), err)
	}
	ignored.AddDefaults()
	w := walk{Loader: l, top: dir, ignored: ignored}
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
	ignored *ignore.Rules
	files   []file
}

// entryInfo is as much as the rules ask of a file.
type entryInfo struct {
	fs.FileInfo
	isDir bool
}

func (e entryInfo) IsDir() bool { return e.isDir }

func (w *walk) directory(dir string) error {
	if strings.Count(dir, "/") > deepest {
		return fmt.Errorf("%s has more than %d levels of directories; remove any link that leads back up", w.top, deepest)
	}
	names, err := w.Tree.ReadDir(path.Join(w.top, dir))
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == ".git" {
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
	case w.ignored.Ignore(name, entryInfo{isDir: entry.Dir}):
		return nil
	case err != nil:
		return err
	case entry.Dir:
		return w.directory(name)
	}
	data, err := w.Tree.ReadFile(full)
	if err != nil {
		return err
	}
	if err := w.spend(full, limit.Size(len(data))); err != nil {
		return err
	}
	files, err := w.opened(file{name: name, data: bytes.TrimPrefix(data, []byte("\uFEFF")), origin: full})
	w.files = append(w.files, files...)
	return err
}

var packedSubchart = regexp.MustCompile(`^(charts/[^_./][^/]*/)*charts/[^_./][^/]*\.tgz$`)

// opened returns the files of a subchart's archive as those of a directory, so that their values can be filled. Any other file stays.
func (l *Loader) opened(f file) ([]file, error) {
	if !packedSubchart.MatchString(f.name) {
		return []file{f}, nil
	}
	room := archive.NewBudgetedReader(int64(l.Limits.RemoteSize-l.used), archive.MaxChartTarEntryCount)
	packed, err := archive.LoadArchiveFilesWithBudget(bytes.NewReader(f.data), room)
	if err != nil || strings.Count(f.name, "/") > deepest {
		return nil, fmt.Errorf("%s is no chart's archive within --%s: %w", f.origin, limit.FlagRemoteSize, cmp.Or(err, errors.New("it is nested too deep")))
	}
	var files []file
	for _, next := range packed {
		inner := file{name: f.name + ".d/" + next.Name, data: next.Data, origin: f.origin + "/" + next.Name, isPacked: true}
		if err := l.spend(inner.origin, perEntry+limit.Size(len(next.Data))); err != nil {
			return nil, err
		}
		more, err := l.opened(inner)
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}
