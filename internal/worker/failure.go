package worker

import (
	"errors"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// failure is an error that has crossed between processes, with the causes that callers test for.
type failure struct {
	Message                     string
	Missing, Outside, NoProgram bool
	Limit                       *limit.Error
	Variables                   *fill.MissingError
	Names                       *preview.InvalidNamesError
	Refusal                     *cache.Refusal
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
	f.Names, _ = errors.AsType[*preview.InvalidNamesError](err)
	f.Refusal, _ = errors.AsType[*cache.Refusal](err)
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
	case f.Names != nil:
		return f.Names
	case f.Refusal != nil:
		return f.Refusal
	}
	return nil
}

func (f *failure) asError() error {
	if f == nil {
		return nil
	}
	return f
}
