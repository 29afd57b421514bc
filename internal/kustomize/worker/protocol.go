// Package worker hosts builds in copies of our own binary, which can be killed and replaced.
package worker

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// The server sends a kustomize.Job. The worker then sends calls, each answered by a reply, and last a call with verbDone.
type verb int

const (
	verbDone verb = iota
	verbResolve
	verbReadFile
	verbReadDir
	verbFetch
	verbClone
	verbRun
	verbUncacheable
)

type call struct {
	Verb    verb
	Name    string
	Request *remote.Request
	Base    *remote.Base
	Program *external.Call
	Reason  cache.Reason

	Result  *kustomize.Result
	Failure *failure
	Tainted bool
}

type reply struct {
	Entry    source.Entry
	Data     []byte
	Names    []string
	Response *remote.Response
	Failure  *failure
}

// failure is an error that has crossed between processes, with the causes that callers test for.
type failure struct {
	Message                     string
	Missing, Outside, NoProgram bool
	Limit                       *limit.Error
	Variables                   *fill.MissingError
}

func newFailure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{
		Message:   err.Error(),
		Missing:   errors.Is(err, source.ErrMissing),
		Outside:   errors.Is(err, source.ErrOutside),
		NoProgram: errors.Is(err, external.ErrNoProgram),
	}
	f.Limit, _ = errors.AsType[*limit.Error](err)
	f.Variables, _ = errors.AsType[*fill.MissingError](err)
	return f
}

func (f *failure) Error() string { return f.Message }

func (f *failure) Unwrap() error {
	switch {
	case f.Missing:
		return source.ErrMissing
	case f.Outside:
		return source.ErrOutside
	case f.NoProgram:
		return external.ErrNoProgram
	case f.Limit != nil:
		return f.Limit
	case f.Variables != nil:
		return f.Variables
	}
	return nil
}

func (f *failure) asError() error {
	if f == nil {
		return nil
	}
	return f
}

type channel struct {
	*gob.Encoder
	*gob.Decoder
}

func newChannel(in io.Reader, out io.Writer) channel {
	return channel{gob.NewEncoder(out), gob.NewDecoder(bufio.NewReaderSize(in, 64<<10))}
}
