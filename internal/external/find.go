package external

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// ErrNoProgram is the error for a function's path that names nothing.
var ErrNoProgram = errors.New("there is no such file")

// find returns the file that a call names.
func (s *Session) find(call Call, dir string) (string, error) {
	file := call.Path
	switch {
	case !strings.Contains(file, "/"):
		found, err := exec.LookPath(file)
		if err != nil {
			return "", fmt.Errorf("%w on PATH; write ./%s for one in the repository, or add it to the image", ErrNoProgram, file)
		}
		return found, nil
	case !filepath.IsAbs(file):
		file = dir + "/" + file
	}
	return file, checkExecutable(file, call.Path)
}

func checkExecutable(file, shown string) error {
	info, err := os.Stat(file)
	switch {
	case err != nil && path.IsAbs(shown):
		return fmt.Errorf("%w in the image; add it there, or keep it in the repository", ErrNoProgram)
	case err != nil:
		return fmt.Errorf("%w; the path is relative to the kustomization that lists the function", ErrNoProgram)
	case !info.Mode().IsRegular():
		return errors.New("it is not a file")
	case info.Mode()&0o111 == 0:
		return fmt.Errorf("it is not executable; run git update-index --chmod=+x (or chmod +x) on %s and commit that", path.Base(shown))
	}
	return nil
}

// findPluginHome looks for a legacy plugin where kustomize does, and returns the directory that it is installed in.
func (s *Session) findPluginHome(name, dir string) (string, error) {
	home := s.Environ["HOME"]
	for _, root := range []string{
		s.Environ["KUSTOMIZE_PLUGIN_HOME"],
		filepath.Join(cmp.Or(s.Environ["XDG_CONFIG_HOME"], filepath.Join(home, ".config")), "kustomize", "plugin"),
		filepath.Join(home, "kustomize", "plugin"),
	} {
		if root == "" || !filepath.IsLocal(name) {
			continue
		}
		if !filepath.IsAbs(root) {
			root = filepath.Join(dir, root)
		}
		file := filepath.Join(root, name)
		if _, err := os.Stat(file); err == nil {
			return root, checkExecutable(file, name)
		}
	}
	return "", errors.New("it is not installed under KUSTOMIZE_PLUGIN_HOME; for a function, add the annotation config.kubernetes.io/function, " +
		"and for one of kustomize's own, write apiVersion: builtin")
}
