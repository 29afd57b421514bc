package render

import (
	"context"
	"errors"

	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

// askMemory is for one connection and its buffers. The answer is streamed.
const askMemory = 256 * limit.KiB

// ask repeats what a cached build asked outside its repository. It fails only when ctx ends: any other failure makes
// the answer differ, and the build that follows reports it.
func (r *rendering) ask(ctx context.Context, question reading.Question) (string, error) {
	answer, err := r.askHere(ctx, question)
	if errors.Is(err, remote.ErrNeedsGit) {
		// Git runs under the limits of a worker, as it does for a build.
		err = r.withWorker(ctx, func(w *worker.Worker, session *external.Session) (err error) {
			watched, stop := w.Watch(ctx, session)
			defer stop(nil)
			answer, err = session.Ask(watched, question)
			return err
		})
	}
	if ctx.Err() == nil {
		return answer, nil
	}
	if errors.Is(err, context.Cause(ctx)) {
		return "", err
	}
	return "", context.Cause(ctx)
}

func (r *rendering) askHere(ctx context.Context, question reading.Question) (string, error) {
	if r.asker == nil {
		// With no workspace, it holds nothing that would have to be closed.
		r.asker = r.shared.NewSession(r.tree, r.env.With(r.job.Application.Variables), "")
	}
	memory := r.budgets.asking.Claim()
	defer memory.Release()
	if question.Kind.IsRemote() {
		if err := memory.Grow(ctx, askMemory); err != nil {
			return "", err
		}
	}
	answer, err := r.asker.Ask(ctx, question)
	if ctx.Err() != nil {
		return "", r.asker.Explain(context.Cause(ctx))
	}
	return answer, err
}
