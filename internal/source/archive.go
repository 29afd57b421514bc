package source

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/readahead"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

const (
	blockSize  = 4096
	bufferSize = 64 << 10
	// The index lives in memory, so its names are bounded along with their number.
	nameBytesPerFile = 256
)

// archive is a tar stream's contents in one unlinked file, with an index.
type archive struct {
	spool *os.File
	claim *limit.Claim
	index map[string]node
	size  int64
	names int

	listOnce sync.Once
	children map[string][]string
}

// ReadArchive spools a gzipped tar stream, reading it to its end.
func ReadArchive(stream io.Reader, limits limit.Limits, disk *limit.Disk) (*Tree, error) {
	unzipped, err := gzip.NewReader(stream)
	if err != nil {
		return nil, damaged(err)
	}
	// Inflating takes as long as all the rest, so it gets a core of its own.
	ahead, err := readahead.NewReaderSize(unzipped, 3, bufferSize)
	if err != nil {
		return nil, err
	}
	defer ahead.Close()
	return ReadTar(ahead, limits, disk)
}

// ReadTar spools a tar stream, reading it to its end.
func ReadTar(stream io.Reader, limits limit.Limits, disk *limit.Disk) (*Tree, error) {
	spool, err := os.CreateTemp("", "kustomize-preview-spool-")
	if err != nil {
		return nil, fmt.Errorf("the temporary directory must be writable (set TMPDIR): %w", err)
	}
	a := &archive{spool: spool, claim: disk.Claim(), index: map[string]node{".": {mode: fs.ModeDir}}}
	if err := os.Remove(spool.Name()); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	if err := a.read(stream, limits); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return &Tree{store: a, maxFileSize: limits.FileSize}, nil
}

func damaged(err error) error { return fmt.Errorf("the archive is damaged or cut short: %w", err) }

func (a *archive) read(stream io.Reader, limits limit.Limits) error {
	entries := tar.NewReader(stream)
	// Hiding the file's ReadFrom keeps small files in the buffer.
	out := bufio.NewWriterSize(struct{ io.Writer }{a.spool}, bufferSize)
	for count := 0; ; count++ {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return damaged(err)
		}
		if err := a.add(header, limits); err != nil {
			return err
		}
		if max(count, len(a.index)-1) > limits.Files || a.names/nameBytesPerFile > limits.Files {
			return limit.Exceeded("the number of files in the repository", limits.Files, limit.FlagFiles)
		}
		if _, err := out.ReadFrom(entries); err != nil {
			if _, ours := errors.AsType[*fs.PathError](err); ours {
				return fmt.Errorf("spooling the repository: %w", err)
			}
			return damaged(err)
		}
	}
	// What follows the last entry is padding and gzip's own checksum.
	if _, err := io.CopyN(io.Discard, stream, int64(limit.MiB)); !errors.Is(err, io.EOF) {
		return damaged(errors.Join(err, errors.New("it does not end after its last entry")))
	}
	return out.Flush()
}

func (a *archive) add(header *tar.Header, limits limit.Limits) error {
	name := path.Clean(header.Name)
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the archive's entry %q is outside the repository", header.Name)
	}
	found := node{mode: fs.FileMode(header.Mode) & fs.ModePerm, offset: a.size}
	switch header.Typeflag {
	case tar.TypeReg:
		found.size = header.Size
	case tar.TypeDir:
		found.mode |= fs.ModeDir
	case tar.TypeSymlink:
		found.mode = fs.ModeSymlink
		found.target = strings.Clone(header.Linkname)
	case tar.TypeXGlobalHeader:
		return nil
	default:
		return fmt.Errorf("the archive's entry %q is no file, directory or symbolic link", name)
	}
	if found.size > int64(limits.UnpackedSize)-a.size {
		return limit.Exceeded("the repository's unpacked size", limits.UnpackedSize, limit.FlagUnpackedSize)
	}
	a.size += found.size
	if err := a.claim.Grow(max(0, found.size-blockSize)); err != nil {
		return err
	}
	return a.insert(strings.Clone(name), found)
}

// insert adds an entry, and the directories above it that the stream left out.
func (a *archive) insert(name string, found node) error {
	if len(name) > blockSize {
		return fmt.Errorf("the archive has a path longer than %d bytes; shorten it", blockSize)
	}
	for {
		if before, exists := a.index[name]; exists {
			if before.mode.IsDir() && found.mode.IsDir() {
				return nil
			}
			return fmt.Errorf("the archive has %q twice, or has entries below that file or link", name)
		}
		// Even an empty entry takes a block of the shared budget, which so bounds all requests' indexes together.
		if err := a.claim.Grow(blockSize); err != nil {
			return err
		}
		a.index[name] = found
		a.names += len(name) + len(found.target)
		name = path.Dir(name)
		found = node{mode: fs.ModeDir}
	}
}

func (a *archive) Close() error {
	a.claim.Release()
	return a.spool.Close()
}

func (a *archive) lstat(name string) (node, error) {
	found, exists := a.index[name]
	if !exists {
		return node{}, ErrMissing
	}
	return found, nil
}

func (a *archive) open(name string) (io.ReadCloser, error) {
	found := a.index[name]
	return io.NopCloser(io.NewSectionReader(a.spool, found.offset, found.size)), nil
}

func (a *archive) list(name string) ([]string, error) {
	a.listOnce.Do(func() {
		a.children = map[string][]string{}
		for entry := range a.index {
			if entry != "." {
				parent := path.Dir(entry)
				a.children[parent] = append(a.children[parent], path.Base(entry))
			}
		}
	})
	return slices.Sorted(slices.Values(a.children[name])), nil
}

// onDisk is safe from links because insert lets nothing stand below one.
func (a *archive) onDisk(spare string) (string, error) {
	if err := a.claim.Grow(a.size + int64(len(a.index))*blockSize); err != nil {
		return "", err
	}
	if err := os.Mkdir(spare, 0o700); err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(a.index)) {
		found := a.index[name]
		target := filepath.Join(spare, name)
		var err error
		switch {
		case name == ".":
		case found.mode.IsDir():
			err = os.Mkdir(target, 0o700)
		case found.mode.IsRegular():
			err = a.write(target, found)
		default:
			err = os.Symlink(found.target, target)
		}
		if err != nil {
			return "", fmt.Errorf("unpacking the repository: %w", err)
		}
	}
	return spare, nil
}

func (a *archive) write(target string, found node) error {
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, found.mode|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.NewSectionReader(a.spool, found.offset, found.size))
	return errors.Join(err, file.Close())
}
