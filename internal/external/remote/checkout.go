package remote

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
)

const bufferSize = 64 << 10

// cloneThroughStore fetches a base only if the store lacks the commit that its server names now.
func (c *Client) cloneThroughStore(ctx context.Context, base Base) error {
	// After a failure, the fetch says best what is wrong.
	wanted, _ := c.findTarget(ctx, base)
	key := store.KeyOf(wanted.answer())
	if wanted.commit != "" {
		item, done := c.Store.Get(ctx, key)
		defer done()
		if item != nil {
			if question, found := c.lookBehindRedirect(ctx, base, wanted, item.Note); found.hasFilesOf(wanted) {
				c.report(question, found.answer())
				return unpackCheckout(ctx, item.Reader(), base.Dir)
			}
		}
	}
	address, commit, err := c.checkOut(ctx, base)
	if err != nil {
		return err
	}
	question, found := c.lookBehindRedirect(ctx, base, wanted, address)
	switch {
	case found.commit != commit:
		// The ref has moved since the server was asked, or only a fetch can resolve it.
		found = target{}
	case found.hasFilesOf(wanted):
		c.keepCheckout(ctx, key, address, base.Dir)
	}
	c.report(question, found.answer())
	return nil
}

// lookBehindRedirect returns what to ask about a base that was fetched from an address, and where that leads this
// render. Finding the target of a public commit asks no server, and so misses a redirect.
func (c *Client) lookBehindRedirect(ctx context.Context, base Base, first target, address string) (reading.Question, target) {
	switch {
	case address == first.address:
		return base.question(), first
	case !base.Pinned():
		return base.question(), target{}
	}
	base.URL = address
	found, _ := c.findTarget(ctx, base) // After a failure, it leads nowhere.
	return base.question(), found
}

// keepCheckout runs before the build has seen the directory. It keeps .git too, in which the submodules are listed.
// The note is the address that had the files.
func (c *Client) keepCheckout(ctx context.Context, key store.Key, address, dir string) {
	draft := c.Store.Draft()
	defer draft.Discard()
	out := bufio.NewWriterSize(whileUseful{ctx, draft}, bufferSize)
	archive := tar.NewWriter(out)
	if errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), out.Flush()) == nil {
		draft.Keep(key, address)
	}
}

// whileUseful fails once the render has ended or the draft is lost.
type whileUseful struct {
	ctx   context.Context
	draft *store.Draft
}

func (w whileUseful) Write(data []byte) (int, error) {
	if w.ctx.Err() != nil || w.draft.Lost() {
		return 0, io.ErrClosedPipe
	}
	return w.draft.Write(data)
}

// unpackCheckout is safe from links: the archive is our own, of a real directory, so nothing in it stands below one.
func unpackCheckout(ctx context.Context, kept io.Reader, dir string) error {
	archive := tar.NewReader(bufio.NewReaderSize(kept, bufferSize))
	buffer := make([]byte, bufferSize)
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackEntry(header, archive, filepath.Join(dir, header.Name), buffer)
		}
		if err != nil {
			return fmt.Errorf("unpacking a cached base: %w", err)
		}
	}
	return context.Cause(ctx)
}

func unpackEntry(header *tar.Header, content io.Reader, path string, buffer []byte) error {
	mode := fs.FileMode(header.Mode).Perm()
	switch header.Typeflag {
	case tar.TypeDir:
		return os.Mkdir(path, mode)
	case tar.TypeSymlink:
		return os.Symlink(header.Linkname, path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	// Hiding the file's ReadFrom has it use the buffer.
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, buffer)
	return errors.Join(err, file.Close())
}
