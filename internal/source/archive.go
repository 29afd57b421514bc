package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

const blockSize = 4096

// archive is a tar stream's contents in one unlinked file, with an index.
type archive struct {
	index
	file         *os.File
	disk, memory *limit.Claim
	// contents is the size of all its files.
	contents limit.Size
}

func (a *archive) Close() error {
	defer a.disk.Release()
	defer a.memory.Release()
	return a.file.Close()
}

func (a *archive) open(_ string, found node) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(a.file, found.offset, found.size)), nil
}

func (a *archive) sizeOnDisk() limit.Size { return a.contents + limit.Size(len(a.places))*blockSize }

// onDisk is safe from links because the index lets nothing stand below one.
func (a *archive) onDisk(ctx context.Context, spare string) (string, error) {
	if err := os.Mkdir(spare, 0o700); err != nil {
		return "", err
	}
	err := a.each(a.places, func(name string, found node) error {
		target := filepath.Join(spare, name)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case isInGitData(name):
			return nil
		case found.mode.IsDir():
			return os.Mkdir(target, 0o700)
		case found.mode.IsRegular():
			return a.write(target, found)
		}
		return os.Symlink(found.target, target)
	})
	if err != nil {
		return "", fmt.Errorf("unpacking the repository: %w", err)
	}
	return spare, nil
}

func (a *archive) write(target string, found node) error {
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, found.mode|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.NewSectionReader(a.file, found.offset, found.size))
	return errors.Join(err, file.Close())
}
