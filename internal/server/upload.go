package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
	"github.com/kustomize-preview/kustomize-preview/internal/server/pluginpb"
)

type uploadStream interface {
	Recv() (*pluginpb.Upload, error)
}

// chunks reads a stream's file parts as one body.
type chunks struct {
	stream  uploadStream
	pending []byte
	digest  hash.Hash
	err     error
}

func (c *chunks) Read(buffer []byte) (int, error) {
	for len(c.pending) == 0 && c.err == nil {
		message, err := c.stream.Recv()
		if err != nil {
			c.err = err
			break
		}
		if message.GetFile() == nil {
			return 0, errors.New("the stream has a second metadata message")
		}
		c.pending = message.GetFile().GetChunk()
		c.digest.Write(c.pending)
	}
	if len(c.pending) == 0 {
		return 0, c.err
	}
	count := copy(buffer, c.pending)
	c.pending = c.pending[count:]
	return count, nil
}

// drain reads to the end. Argo CD does not fetch a reply that arrives while it is still sending.
func (c *chunks) drain() {
	for c.err == nil {
		_, _ = io.Copy(io.Discard, c)
	}
}

// receive reads a whole request, or gives up when ctx ends. With spool set, the request has a tree for the caller to close.
func (s *Server) receive(ctx context.Context, stream uploadStream, spool bool) (render.Request, error) {
	type received struct {
		request render.Request
		err     error
	}
	done := make(chan received)
	go func() {
		request, err := s.read(stream, spool)
		select {
		case done <- received{request, err}:
		case <-ctx.Done():
			closeTree(request)
		}
	}()
	select {
	case result := <-done:
		return result.request, result.err
	case <-ctx.Done():
		return render.Request{}, fmt.Errorf("receiving the repository: %w", context.Cause(ctx))
	}
}

func closeTree(request render.Request) {
	if request.Tree != nil {
		_ = request.Tree.Close() // It is an unlinked file that was only read.
	}
}

func (s *Server) read(stream uploadStream, spool bool) (request render.Request, err error) {
	body := &chunks{stream: stream, digest: sha256.New()}
	first, err := stream.Recv()
	if err != nil {
		return request, fmt.Errorf("the stream ended before its metadata: %w", err)
	}
	metadata := first.GetMetadata()
	request.Path = metadata.GetAppRelPath()
	request.Env = application.Env{}
	for _, variable := range metadata.GetEnv() {
		request.Env[string(variable.GetName())] = string(variable.GetValue())
	}
	if metadata != nil && spool {
		request.Tree, err = s.Engine.Spool(body)
	}
	body.drain()
	switch {
	case metadata == nil:
		err = errors.New("the stream does not start with its metadata")
	case !errors.Is(body.err, io.EOF):
		err = fmt.Errorf("receiving the repository: %w", body.err)
	case hex.EncodeToString(body.digest.Sum(nil)) != metadata.GetChecksum():
		err = errors.New("the repository arrived damaged: its checksum is wrong; refresh the Application")
	}
	if err != nil {
		closeTree(request)
		request.Tree = nil
	}
	return request, err
}
