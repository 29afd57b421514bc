package worker

import (
	"context"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Host answers a build's calls in the server.
type Host struct {
	Tree    source.Reader
	Session *external.Session
	// Flight is told what the build does. It is nil for a build that is not for the cache.
	Flight *cache.Flight
}

func (h Host) answer(ctx context.Context, question call) reply {
	var answer reply
	var err error
	switch question.Verb {
	case verbResolve:
		answer.Entry, err = h.Tree.Resolve(question.Name)
	case verbReadFile:
		answer.Data, err = h.Tree.ReadFile(question.Name)
	case verbReadDir:
		answer.Names, err = h.Tree.ReadDir(question.Name)
	case verbFetch:
		h.Flight.Fetched()
		answer.Response = &remote.Response{}
		*answer.Response, err = h.Session.Fetch(ctx, *question.Request)
	case verbClone:
		h.Flight.Cloned(question.Base.Pinned())
		err = h.Session.Clone(ctx, *question.Base)
	case verbRun:
		h.Flight.RanProgram()
		answer.Data, err = h.Session.Run(ctx, *question.Program)
	case verbUncacheable:
		h.Flight.Abandon(question.Reason)
	}
	answer.Failure = newFailure(err)
	return answer
}
