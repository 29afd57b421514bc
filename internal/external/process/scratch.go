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
	path, err := makeScratchDir()
	if err != nil {
		return nil, fmt.Errorf("the temporary directory must be writable (set TMPDIR): %w", err)
	}
	held, err := lock(path)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(path))
	}
	scratch := &Scratch{Path: path, lock: held}
	// Only a directory that has been locked gets this mark, so none is removed between its making and its locking.
	if err := os.WriteFile(filepath.Join(path, "locked"), nil, 0o600); err != nil {
		return nil, errors.Join(err, scratch.Close())
	}
	removeAbandoned(filepath.Dir(path))
	return scratch, nil
}

// makeScratchDir returns an absolute path with no link in it.
func makeScratchDir() (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	parent, err = filepath.EvalSymlinks(parent)
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, scratchPrefix)
}

func removeAbandoned(parent string) {
	marks, _ := filepath.Glob(filepath.Join(parent, scratchPrefix+"*", "locked"))
	for _, mark := range marks {
		dir := filepath.Dir(mark)
		if held, err := lock(dir); err == nil {
			abandoned := Scratch{Path: dir, lock: held}
			_ = abandoned.Close()
		}
	}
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
