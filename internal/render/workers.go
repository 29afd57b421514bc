package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/settemplate"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

// perform has a worker do a task, and takes the outcome as the render's result. It adds the time to stage.
func (r *rendering) perform(ctx context.Context, task worker.Task, host worker.Host, stage *time.Duration) (outcome worker.Outcome, err error) {
	err = r.withWorker(ctx, func(w *worker.Worker, session *external.Session) (err error) {
		start := time.Now()
		host.Session, host.Reply = session, r.reply
		outcome, err = w.Perform(ctx, task, host)
		*stage += time.Since(start)
		r.result.MayVary = outcome.MayVary
		return err
	})
	r.result.Uses = outcome.Uses
	if err == nil {
		r.result.Result = outcome.Preview
	}
	return outcome, err
}

func (r *rendering) withWorker(ctx context.Context, use func(*worker.Worker, *external.Session) error) (err error) {
	w, err := r.acquire(ctx)
	if err != nil {
		return err
	}
	defer r.pool.Release(w)
	session := r.shared.NewSession(r.tree, r.env.With(r.job.Application.Variables), w.Dir)
	defer func() { err = errors.Join(err, session.Close()) }()
	return use(w, session)
}

func (r *rendering) acquire(ctx context.Context) (*worker.Worker, error) {
	if w := r.spare; w != nil {
		r.spare = nil
		return w, nil
	}
	start := time.Now()
	// The previews of one ApplicationSet share a repository and a path.
	w, err := r.pool.Acquire(ctx, r.env[application.VarRepoURL]+" "+r.job.Path)
	r.result.Stages.Queue += time.Since(start)
	if errors.Is(err, ErrTimeout) {
		return nil, fmt.Errorf("waiting for one of the %d --workers: %w", r.settings.Workers, err)
	}
	return w, err
}

func (r *rendering) takeSpare() bool {
	r.spare = r.pool.TryAcquire()
	return r.spare != nil
}

func (r *rendering) releaseSpare() {
	if r.spare != nil {
		r.pool.Release(r.spare)
	}
}

// FillTemplate runs a text of an ApplicationSet in a worker, under a build's limits.
func (e *Engine) FillTemplate(ctx context.Context, tree *source.Tree, text settemplate.Text) (string, error) {
	r := e.newRendering(Request{Tree: tree})
	outcome, err := r.perform(ctx, worker.Task{Job: r.job, Template: &text}, worker.Host{}, new(time.Duration))
	return strings.Join(outcome.Preview.Manifests, ""), err
}

// Discover runs plugin.yaml's discovery command in the application's directory, and reports whether it printed anything.
func (e *Engine) Discover(ctx context.Context, request Request, command []string) (bool, error) {
	dir, err := request.Tree.Resolve(request.Path)
	if err != nil {
		return false, err
	}
	var out opening
	err = e.newRendering(request).withWorker(ctx, func(w *worker.Worker, session *external.Session) error {
		ctx, stop := w.Watch(ctx, session)
		defer stop(nil)
		return session.Run(ctx, external.Call{Kind: external.Discovery, Path: command[0], Args: command[1:], Dir: dir.Path}, nil, &out)
	})
	// Argo CD takes a lone line end for nothing.
	return out != "" && out != "\n", err
}

// opening keeps the first two bytes that are written to it.
type opening string

func (o *opening) Write(data []byte) (int, error) {
	*o += opening(data[:min(len(data), 2-len(*o))])
	return len(data), nil
}
