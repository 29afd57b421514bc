package build

import (
	"errors"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// fileSystem is what kustomize reads through. A build calls only the methods below.
type fileSystem struct {
	filesys.FileSystem
	files *files
}

// CleanedAbs resolves a path, and splits it if it is a file.
func (f fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	s := f.files.session
	s.builder.mutex.Lock()
	defer s.builder.mutex.Unlock()
	if s.failure != nil {
		return "", "", s.failure
	}
	path = filepath.Clean(path)
	if _, isVirtual := f.files.virtual[filepath.Join(path, wrapperFile)]; isVirtual {
		return filesys.ConfirmedDir(path), "", nil
	}
	if _, isVirtual := f.files.virtual[path]; isVirtual {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	plain, alias := s.workspace.aliases.split(path)
	found := s.workspace.resolve(plain)
	switch {
	case errors.Is(found.err, source.ErrOutside):
		return "", "", s.fail(found.err)
	case found.err != nil:
		return "", "", found.err
	case found.dir:
		return filesys.ConfirmedDir(found.path), "", nil
	}
	// A kustomization that is a link keeps its own name, by which ReadFile knows it.
	if _, inside := below(filepath.Dir(path), found.path); inside && isKustomization(path) {
		found.path = path
	}
	return filesys.ConfirmedDir(filepath.Dir(found.path)), filepath.Base(found.path) + alias, nil
}

// ReadFile returns a file's content with the values in.
func (f fileSystem) ReadFile(path string) ([]byte, error) {
	builder := f.files.session.builder
	builder.mutex.Lock()
	defer builder.mutex.Unlock()
	return f.files.read(filepath.Clean(path))
}

// RemoveAll is how kustomize drops a remote base. The workspace does that when it is closed.
func (fileSystem) RemoveAll(string) error { return nil }
