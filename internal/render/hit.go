package render

// A hit is finished in the server where that is sure to be quick and small, so that it waits for no worker.
// Nothing can end the server's own work from outside, so any other hit goes to a worker.
// To send them all there would save preview.Cost, and put a closed preview past 1.25 of the limit in make bench.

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

// What the server does itself.
const (
	largestParameters = 64 * limit.KiB
	largestYAML       = 8 * limit.KiB
	parametersEffort  = 256 * limit.KiB
	valuesEffort      = 2 * limit.MiB
	largestBuild      = 2 * limit.MiB
	mostGrowth        = 512 * limit.KiB
	mostPreviewCost   = 32 * limit.MiB
)

// errForWorker says that a hit is more than the server does itself.
var errForWorker = errors.New("too much for the server")

func (r *rendering) scope(effort limit.Size) placeholder.Scope {
	scope := fill.NewScope(r.job.Application.Variables, r.job.Limits)
	scope.Effort = placeholder.NewEffort(int(effort))
	return scope
}

func (r *rendering) readSettings() error {
	given := r.job.Application.Parameters
	if r.parametersSize > largestParameters || limit.Size(len(given.Services)+len(given.Setup)) > largestYAML {
		return placeholder.ErrEffort
	}
	scope := r.scope(parametersEffort)
	reader := &application.Reader{Origins: r.job.Application.Origins, Expand: func(name, source string) (string, error) {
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
	err := r.checkValues(ctx, build)
	if err == nil {
		err = r.finishHere(ctx, build, size)
	}
	if refusal, refused := errors.AsType[*cache.Refusal](err); errors.Is(err, errForWorker) || refused && refusal.Reason == cache.TooLarge {
		r.reply.Release()
		err = r.finishInWorker(ctx, build)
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

func (r *rendering) finishHere(ctx context.Context, build *cache.Build, size limit.Size) error {
	if size > largestBuild {
		return errForWorker
	}
	if err := r.reply.Grow(ctx, 2*size); err != nil {
		return err
	}
	work := r.budgets.work.Claim()
	defer work.Release()
	if err := work.Grow(ctx, valuesEffort+2*(size+mostGrowth)); err != nil {
		return err
	}
	start := time.Now()
	defer func() { r.result.Stages.Preview += time.Since(start) }()
	built, err := build.Fill(r.scope(valuesEffort), min(r.job.Limits.ReplySize, size+mostGrowth))
	if err != nil {
		return err
	}
	cost := preview.Cost(built, r.preview)
	if cost > mostPreviewCost {
		return errForWorker
	}
	work.Release()
	if err := work.Grow(ctx, cost); err != nil {
		return err
	}
	settings := r.preview
	settings.IsPriced = true
	finished, err := preview.Run(ctx, built, settings, r.schemas)
	if errors.Is(err, preview.ErrOverCost) {
		return errForWorker
	}
	if err != nil {
		return err
	}
	if err := r.job.Limits.CheckReply(finished.Manifests); err != nil {
		return err
	}
	// To wait here would hold up the hits that wait for work.
	if !r.reply.TryResize(limit.ReplyMemory(finished.Manifests)) {
		return errForWorker
	}
	r.result.Manifests = finished.Manifests
	if r.mode.Explain {
		r.result.Result = finished
	}
	return nil
}

// finishInWorker tries one build at most. Trying each of many could take longer than to build afresh.
func (r *rendering) finishInWorker(ctx context.Context, build *cache.Build) error {
	if r.workerRefused {
		return &cache.Refusal{Reason: cache.TooLarge}
	}
	task := worker.Task{Job: r.job, Cached: build, Settings: r.preview, Mode: r.mode}
	_, err := r.perform(ctx, task, worker.Host{Tree: r.tree}, &r.result.Stages.Preview)
	_, r.workerRefused = errors.AsType[*cache.Refusal](err)
	return err
}
