package worker

import (
	"context"
	"io"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Host answers a task's calls in the server.
type Host struct {
	Tree    source.Streamer
	Session *external.Session
	// InFlightBuild is told what the build does. It is nil for a build that is not for the cache.
	InFlightBuild *cache.InFlightBuild
	// Reply gets the memory for the outcome before the server reads it.
	Reply *limit.Claim
}

// answer writes the data of the answer, and returns the rest of it. Input is what follows the call.
func (h Host) answer(ctx context.Context, question call, input io.Reader, data io.Writer) reply {
	var answer reply
	var err error
	switch question.Verb {
	case verbResolve:
		answer.Entry, err = h.Tree.Resolve(question.Name)
	case verbReadFile:
		err = h.Tree.CopyFile(data, question.Name)
	case verbReadDir:
		err = h.Tree.CopyNames(data, question.Name)
	case verbFetch:
		answer.Response = &remote.Response{}
		*answer.Response, err = h.Session.Download(ctx, *question.Request, data)
	case verbClone:
		err = h.Session.Clone(ctx, *question.Base)
	case verbRun:
		h.InFlightBuild.RanProgram()
		err = h.Session.Run(ctx, *question.Program, input, data)
	case verbDependOn:
		h.Session.DependOn(ctx, question.Variables)
	case verbRecall:
		answer.Found, err = h.Session.Recall(ctx, *question.Key, data)
	case verbKeep:
		h.Session.Keep(*question.Key, input, question.Follows)
	case verbUncacheable:
		h.InFlightBuild.Abandon(question.Reason)
	}
	answer.Failure = newFailure(err)
	return answer
}

// converse answers the worker until it says that it is done.
func (h Host) converse(ctx context.Context, worker channel) (call, error) {
	if h.InFlightBuild != nil {
		h.Session.ReportTo(h.InFlightBuild.Read)
	}
	data := &parts{encoder: worker.Encoder}
	for {
		var question call
		if err := worker.Decode(&question); err != nil || question.Verb == verbDone {
			return question, err
		}
		input := io.LimitReader(worker.in, question.Follows)
		answer := h.answer(ctx, question, input, data)
		if _, err := io.Copy(io.Discard, input); err != nil {
			return call{}, err
		}
		if err := data.end(answer); err != nil {
			return call{}, err
		}
	}
}
