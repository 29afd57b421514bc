package build

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/text/standin"
)

// workspace maps the absolute paths that kustomize uses to the repository, remote bases and pulled charts.
type workspace struct {
	host   Host
	limits limit.Limits
	// dir is the worker's. Kustomize believes the repository to be at repo, and clones into temp.
	dir, repo, temp string
	aliases         aliases

	resolved map[string]resolution
	// mounts are the remote bases and pulled charts, by their directory on disk.
	mounts map[string]*source.Tree
	bases  map[string]remote.Base
}

type resolution struct {
	path string
	dir  bool
	err  error
}

func newWorkspace(dir string, host Host, limits limit.Limits) *workspace {
	return &workspace{
		host: host, limits: limits, dir: dir, repo: filepath.Join(dir, "repo"), temp: filepath.Join(dir, "tmp"), aliases: aliases{standin.New()},
		resolved: map[string]resolution{}, mounts: map[string]*source.Tree{}, bases: map[string]remote.Base{},
	}
}

// close empties the worker's directory for the next run.
func (w *workspace) close() error {
	var errs []error
	for _, tree := range w.mounts {
		errs = append(errs, tree.Close())
	}
	return errors.Join(append(errs, source.RemoveAll(w.repo), source.RemoveAll(w.temp), os.Mkdir(w.temp, 0o700))...)
}

func (w *workspace) shim(name string) string { return filepath.Join(w.dir, "bin", name) }

// below returns path relative to dir, and whether it is in dir at all.
func below(dir, path string) (string, bool) {
	if path == dir {
		return ".", true
	}
	return strings.CutPrefix(path, dir+"/")
}

// locate returns the tree that holds path, that tree's directory, and the path within it.
func (w *workspace) locate(path string) (tree source.Reader, top, name string) {
	tree, top = w.host, w.repo
	for dir, mounted := range w.mounts {
		if _, inside := below(dir, path); inside && (top == w.repo || len(dir) > len(top)) {
			tree, top = mounted, dir
		}
	}
	name, _ = filepath.Rel(top, path) // Both are absolute.
	return tree, top, name
}

// resolve follows the links in an absolute path.
func (w *workspace) resolve(path string) resolution {
	path = filepath.Clean(path)
	found, known := w.resolved[path]
	if !known {
		tree, top, name := w.locate(path)
		entry, err := tree.Resolve(name)
		found = resolution{filepath.Join(top, entry.Path), entry.Dir, err}
		w.resolved[path] = found
	}
	return found
}

// load returns a local or remote file as it was written.
func (w *workspace) load(location string) ([]byte, error) {
	if remoteFile.MatchString(location) {
		return w.download(location)
	}
	tree, _, name := w.locate(location)
	return tree.ReadFile(name)
}

func (w *workspace) mount(dir string) error {
	tree, err := source.OpenDirectory(dir, w.limits)
	if err != nil {
		return err
	}
	w.mounts[dir] = tree
	clear(w.resolved)
	return nil
}

// display rewrites the paths in text as the user knows them.
func (w *workspace) display(text string) string { return remote.Redact(w.withoutOwnPaths(text)) }

// withoutOwnPaths changes only random names of ours, which no Secret holds.
func (w *workspace) withoutOwnPaths(text string) string {
	text = w.aliases.strip(text)
	for dir, base := range w.bases {
		text = strings.ReplaceAll(text, dir, base.URL+"/")
	}
	return strings.NewReplacer(w.repo+"/", "", w.repo, ".", w.temp+"/", "", w.dir, "..").Replace(text)
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

func (w *workspace) hasKustomization(dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		return !errors.Is(w.resolve(filepath.Join(dir, name)).err, source.ErrMissing)
	})
}
