// Package worker does a render's heavy work in copies of our own binary, which can be killed and replaced.
//
// The server sends a Task. The worker then sends calls, each answered by one or more replies, and last a call with
// verbDone. Whatever can be large goes in parts, or is announced first, so that the server never holds it unasked.
package worker

import (
	"bufio"
	"encoding/gob"
	"io"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

const (
	partSize = 64 << 10
	// Linux allows a program half of this for its arguments and variables.
	largestCall = 4 * limit.MiB
)

type verb int

const (
	verbDone verb = iota
	verbResolve
	verbReadFile
	verbReadDir
	verbFetch
	verbClone
	verbRun
	verbDependOn
	verbRecall
	verbKeep
	verbUncacheable
)

type call struct {
	Verb      verb
	Name      string
	Request   *remote.Request
	Base      *remote.Base
	Program   *external.Call
	Reason    cache.Reason
	Key       *store.Key
	Variables []string
	// Follows counts the plain bytes after the call: a program's input, what is to be kept, or the encoded outcome.
	Follows int64

	// Memory is what the server needs to take the outcome and its manifests.
	Memory  limit.Size
	Tainted bool
}

// size returns about how many bytes the call takes.
func (c call) size() limit.Size {
	texts := append([]string{c.Name}, c.Variables...)
	size := 0
	if c.Request != nil {
		texts = append(texts, c.Request.URL, c.Request.Accept, c.Request.Digest)
	}
	if c.Base != nil {
		texts = append(texts, c.Base.URL, c.Base.Ref, c.Base.Dir)
	}
	if c.Program != nil {
		texts = append(append(append(texts, c.Program.Path, c.Program.Dir), c.Program.Args...), c.Program.Env...)
		size += len(c.Program.Config)
	}
	const perText = 16
	for _, text := range texts {
		size += perText + len(text)
	}
	return limit.Size(size)
}

type reply struct {
	Data []byte
	// More is true when Data is only a part, and another reply follows.
	More     bool
	Found    bool
	Entry    source.Entry
	Response *remote.Response
	Failure  *failure
}

// pipe is the way to another process.
type pipe struct {
	in  *bufio.Reader
	out io.Writer
}

func newPipe(in io.Reader, out io.Writer) pipe { return pipe{bufio.NewReaderSize(in, partSize), out} }

// channel carries messages, between which plain bytes may go over its pipe. Gob keeps a buffer as large as the
// largest message so far, so each task has a channel of its own.
type channel struct {
	pipe
	*gob.Encoder
	*gob.Decoder
}

func (p pipe) open() channel { return channel{p, gob.NewEncoder(p.out), gob.NewDecoder(p.in)} }

// parts sends what is written to it as replies. The last part stays pending, to go with the reply that ends the answer.
type parts struct {
	encoder *gob.Encoder
	pending []byte
}

func (p *parts) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if len(p.pending) == partSize {
			if err := p.encoder.Encode(reply{Data: p.pending, More: true}); err != nil {
				return 0, err
			}
			p.pending = p.pending[:0]
		}
		count := min(len(rest), partSize-len(p.pending))
		p.pending = append(p.pending, rest[:count]...)
		rest = rest[count:]
	}
	return len(data), nil
}

func (p *parts) end(last reply) error {
	last.Data = p.pending
	p.pending = p.pending[:0]
	return p.encoder.Encode(last)
}
