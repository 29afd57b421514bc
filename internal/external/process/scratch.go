package process

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

const scratchPrefix = "kustomize-preview-work-"

// Scratch is this process's private directory. A lock on it shows that its owner is alive.
type Scratch struct {
	Path string
	lock *os.File
}

// NewScratch makes the directory, and removes those that killed processes left: a pod's tmp outlives its containers.
func NewScratch() (*Scratch, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	var path string
	if err == nil {
		path, err = os.MkdirTemp(parent, scratchPrefix)
	}
	if err != nil {
		return nil, fmt.Errorf("the temporary directory must be writable (set TMPDIR): %w", err)
	}
	scratch := &Scratch{Path: path}
	if scratch.lock, err = lock(path); err == nil {
		// Only a directory that has been locked gets this mark, so none is removed between its making and its locking.
		err = os.WriteFile(filepath.Join(path, "locked"), nil, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(path))
	}
	marks, _ := filepath.Glob(filepath.Join(parent, scratchPrefix+"*", "locked"))
	for _, mark := range marks {
		if held, err := lock(filepath.Dir(mark)); err == nil {
			_ = (&Scratch{filepath.Dir(mark), held}).Close()
		}
	}
	return scratch, nil
}

func lock(path string) (*os.File, error) {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

// Close removes the directory.
func (s *Scratch) Close() error { return errors.Join(source.RemoveAll(s.Path), s.lock.Close()) }
