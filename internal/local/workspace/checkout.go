package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// The stock argocd-cmp-server unpacks each request into a directory of its own below _cmp_server.
var argoWorkDirectory = regexp.MustCompile(`^.*?/_cmp_server/[^/]+`)

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist; check the path", path)
	}
	return resolved, err
}

// Relative returns a real path as the checkout knows it.
func (w *Workspace) Relative(path string) (string, error) {
	resolved, err := realPath(path)
	if err != nil {
		return "", err
	}
	inside, err := filepath.Rel(w.Top, resolved)
	if err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s is outside the repository %s; check --root", path, w.Top)
	}
	return inside, nil
}

func (w *Workspace) openCheckout() error {
	dir := cmp.Or(w.Dir, ".")
	start, err := realPath(dir)
	if err != nil {
		return err
	}
	if info, err := os.Stat(start); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; give the directory of a kustomization, or use --appset for an ApplicationSet", dir)
	}
	w.Top = cmp.Or(w.Root, argoWorkDirectory.FindString(start), gitrepo.Top(start))
	if w.Top == "" && w.SetFile != "" {
		if file, err := realPath(w.SetFile); err == nil {
			w.Top = gitrepo.Top(file)
		}
	}
	if w.Top == "" {
		w.Top, w.guessed = guessRoot(start, w.Environ)
	}
	w.Top, err = realPath(w.Top)
	if err != nil {
		return err
	}
	if w.SetFile == "" {
		w.Path, err = w.Relative(dir)
		if err != nil {
			return err
		}
	}
	w.Tree, err = source.OpenDirectory(w.Top, w.engine.Limits())
	return err
}

// guessRoot is for files that are in no checkout.
func guessRoot(dir string, environ application.Env) (root string, guessed bool) {
	if root, found := strings.CutSuffix(dir, "/"+filepath.Clean(environ[application.VarSourcePath])); found && root != "" {
		return root, false
	}
	if current, err := realPath("."); err == nil && strings.HasPrefix(dir, current+"/") {
		return current, true
	}
	return dir, true
}

// refuseKeyIn takes the top of a checkout.
func (w *Workspace) refuseKeyIn(top string) error {
	key, err := realPath(w.KeyFile)
	if w.KeyFile == "" || err != nil || !strings.HasPrefix(key, strings.TrimSuffix(top, "/")+"/") {
		return nil //nolint:nilerr // A render that needs the key says that it is missing.
	}
	return fmt.Errorf("--%s %s is inside the repository %s, where a pull request's files could read it; move it out", random.Flag, w.KeyFile, top)
}

// ReadFile reads one that a flag names. Where that is in the checkout, a pull request may have made it a link.
func (w *Workspace) ReadFile(name string) ([]byte, error) {
	isInside := func(path string) bool { return strings.HasPrefix(path, strings.TrimSuffix(w.Top, "/")+"/") }
	written, _ := filepath.Abs(name) // With no working directory, the read fails too.
	if target, err := realPath(name); err == nil && (!isInside(target) || strings.Contains(target[len(w.Top):], "/.git/")) {
		for dir := filepath.Dir(written); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if resolved, _ := realPath(dir); resolved == w.Top {
				return nil, fmt.Errorf("%s leads out of the repository; give the file itself", name)
			}
		}
	}
	return os.ReadFile(name)
}
