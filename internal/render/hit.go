package render

import (
	"context"
	"errors"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

// The server itself only reads the parameters and checks that the values fit a cached build, within these bounds.
const (
	largestParameters = 64 * limit.KiB
	parametersEffort  = 256 * limit.KiB
	valuesEffort      = 2 * limit.MiB
)

// A server keeps one more worker for the previews of small cached builds, so that those wait for no build.
// A preview that passes one of these bounds there starts again in an ordinary worker.
const (
	largestQuickBuild = 2 * limit.MiB
	quickMemory       = 96 * limit.MiB
	quickTime         = 2 * time.Second
)

var errNotQuick = errors.New("too much for the worker of small previews")

func (r *rendering) scope(effort limit.Size) placeholder.Scope {
	scope := fill.NewScope(r.job.Application.Variables, r.job.Limits)
	scope.Effort = placeholder.NewEffort(int(effort))
	return scope
}

func (r *rendering) readSettings() error {
	if limit.Size(len(r.env[application.VarParameters])) > largestParameters {
		return placeholder.ErrEffort
	}
	scope := r.scope(parametersEffort)
	reader := &application.Reader{Expand: func(name, source string) (string, error) {
		if r.mode.Explain && len(scope.Mentions(source)) > 0 {
			r.usingSettings = append(r.usingSettings, name, source)
		}
		value, err := scope.Expand(source)
		return value.Text, err
	}}
	r.preview = preview.ReadSettings(r.job.Application, reader)
	r.preview.Mode = r.mode
	return reader.Err
}

// use finishes the render from a cached build of that size, or returns a *cache.Refusal.
func (r *rendering) use(ctx context.Context, build *cache.Build, size limit.Size) error {
	task := worker.Task{Job: r.job, Cached: build, Settings: r.preview, Mode: r.mode}
	err := r.checkValues(ctx, build)
	if err == nil {
		err = r.finishQuickly(ctx, task, size)
	}
	if refusal, refused := errors.AsType[*cache.Refusal](err); errors.Is(err, errNotQuick) || refused && refusal.Reason == cache.TooLarge {
		r.reply.Release()
		err = r.finishInWorker(ctx, task)
	}
	if _, refused := errors.AsType[*cache.Refusal](err); refused {
		r.reply.Release()
	} else {
		r.result.Miss = ""
		r.result.Uses = build.Uses
	}
	return err
}

func (r *rendering) checkValues(ctx context.Context, build *cache.Build) error {
	work := r.budgets.work.Claim()
	defer work.Release()
	if err := work.Grow(ctx, valuesEffort); err != nil {
		return err
	}
	return build.Fits(r.scope(valuesEffort))
}

func (r *rendering) finishQuickly(ctx context.Context, task worker.Task, size limit.Size) (err error) {
	if r.quickPool == nil || size > largestQuickBuild {
		return errNotQuick
	}
	w := r.quickPool.TryAcquire()
	if w == nil && !r.workerRefused && (r.spare != nil || r.takeSpare()) {
		// An ordinary worker is free, so there is no need to wait.
		return errNotQuick
	}
	if w == nil {
		if w, err = r.waitFor(ctx, r.quickPool); err != nil {
			return err
		}
	}
	defer r.quickPool.Release(w)
	ctx, cancel := context.WithTimeoutCause(ctx, quickTime, errNotQuick)
	defer cancel()
	shared := r.shared
	shared.Limits.Memory = min(shared.Limits.Memory, quickMemory)
	shared.Limits.ReplySize = min(shared.Limits.ReplySize, 2*largestQuickBuild)
	task.Job.Limits = shared.Limits
	// With no workspace, the session holds nothing that would have to be closed. The reply is claimed afterwards,
	// and without waiting, since to wait for memory here would hold up all other small previews.
	host := worker.Host{Tree: r.tree, Session: shared.NewSession(r.tree, nil, ""), Reply: (*limit.Budget)(nil).Claim()}
	_, err = r.performIn(ctx, w, task, host, &r.result.Stages.Preview)
	_, isOverLimit := errors.AsType[*limit.Error](err)
	if isOverLimit || errors.Is(err, worker.ErrCrashed) || err == nil && !r.reply.TryResize(limit.ReplyMemory(r.result.Manifests)) {
		r.result.Manifests = nil
		return errNotQuick
	}
	return err
}

// finishInWorker tries one build at most. Trying each of many could take longer than to build afresh.
func (r *rendering) finishInWorker(ctx context.Context, task worker.Task) error {
	if r.workerRefused {
		return &cache.Refusal{Reason: cache.TooLarge}
	}
	_, err := r.perform(ctx, task, worker.Host{Tree: r.tree}, &r.result.Stages.Preview)
	_, r.workerRefused = errors.AsType[*cache.Refusal](err)
	return err
}
