package render

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize/worker"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Request is one render.
type Request struct {
	Tree *source.Tree
	// Path is the application's directory in the tree.
	Path string
	// Env is what Argo CD gives a plugin. The process's own ARGOCD_ENV_* are its defaults.
	Env application.Env
}

// Result is a whole render. After a failure it has no manifests.
type Result struct {
	preview.Result
	// Uses lists where variables are mentioned. A cached build does not know.
	Uses []fill.Use
	// Miss says why the cache did not serve the render. It is "" for a hit.
	Miss   cache.Reason
	Stages Stages
}

func (e *Engine) environment(request Request) application.Env {
	return e.settings.Environ.Only(placeholder.EnvPrefix).With(request.Env)
}

// rendering is one call of Render.
type rendering struct {
	*Engine
	tree    *source.Tree
	env     application.Env
	job     kustomize.Job
	preview preview.Settings
	result  Result
}

// Render takes a build from the cache or from a worker, and makes the preview of it.
func (e *Engine) Render(ctx context.Context, request Request) (Result, error) {
	ctx, cancel := e.Bound(ctx)
	defer cancel()
	defer e.rest.Reset(restTime)
	r := &rendering{Engine: e, tree: request.Tree, env: e.environment(request), result: Result{Miss: cache.Failed}}
	app, err := application.New(r.env)
	if err != nil {
		return r.result, err
	}
	r.job = kustomize.Job{Path: path.Clean(request.Path), Application: app, Options: e.settings.Build, Limits: e.settings.Limits}
	built, err := r.build(ctx)
	if err != nil {
		return r.result, err
	}

	start := time.Now()
	finished, err := preview.Run(ctx, built, r.preview, e.schemas)
	r.result.Stages.Preview = time.Since(start)
	if err != nil {
		return r.result, err
	}
	if replySize(finished.Manifests) > r.job.Limits.ReplySize {
		return r.result, r.job.Limits.ReplyTooLarge()
	}
	r.result.Result = finished
	return r.result, nil
}

// replySize returns the most that the manifests can take in a gRPC message.
func replySize(manifests []string) limit.Size {
	const framing = 6
	size := 0
	for _, text := range manifests {
		size += len(text) + framing
	}
	return limit.Size(size)
}

func (r *rendering) scope() placeholder.Scope {
	return fill.NewScope(r.job.Application.Variables, r.job.Limits)
}

func (r *rendering) build(ctx context.Context) (preview.Built, error) {
	if r.settings.CacheSize == 0 {
		r.result.Miss = cache.Off
		return r.buildInWorker(ctx, nil)
	}
	if err := r.readSettings(); err != nil {
		// A worker has room for a larger value, and gives the whole error for a wrong one.
		if _, tooLarge := errors.AsType[*limit.Error](err); tooLarge {
			r.result.Miss = cache.TooLarge
		}
		return r.buildInWorker(ctx, nil)
	}
	start := time.Now()
	built, flight, err := r.cache.Get(ctx, cache.Query{Key: r.key(), Origin: r.job.Application.Origin(), Tree: r.tree, Scope: r.scope()})
	r.result.Stages.Lookup = time.Since(start)
	if err != nil {
		return built, err
	}
	if flight == nil {
		r.result.Miss = ""
		return built, nil
	}
	defer func() {
		flight.Abandon(cache.Failed)
		r.result.Miss = flight.Reason()
	}()
	return r.buildInWorker(ctx, flight)
}

func (r *rendering) readSettings() error {
	scope := cache.Bounded(r.scope())
	reader := &application.Reader{Expand: func(_, source string) (string, error) {
		value, err := scope.Expand(source)
		return value.Text, err
	}}
	r.preview = preview.ReadSettings(r.job.Application, reader)
	return reader.Err
}

// key holds all that a build depends on besides what it reads and the values of its placeholders.
// The cluster's version is not in it: only charts see that, and they are never cached.
func (r *rendering) key() string {
	app := r.job.Application
	names := slices.Sorted(maps.Keys(app.Variables))
	text, _ := json.Marshal([]any{r.job.Path, app.Parameters.ForKustomize(), r.preview.ForBuild(), names}) // Strings always encode.
	digest := sha256.Sum256(text)
	return string(digest[:])
}

// buildInWorker runs kustomize. With a flight, the build is for the cache too.
func (r *rendering) buildInWorker(ctx context.Context, flight *cache.Flight) (preview.Built, error) {
	host := worker.Host{Tree: r.tree, Flight: flight}
	if flight != nil {
		host.Tree = flight.Tree()
		r.job.Tokenize = true
	}
	var built kustomize.Result
	err := r.withWorker(ctx, r.tree, r.env.With(r.job.Application.Variables), &r.result.Stages, func(w *worker.Worker, session *external.Session) (err error) {
		host.Session = session
		built, err = w.Build(ctx, r.job, host)
		return err
	})
	r.result.Uses = built.Uses
	if err != nil {
		return preview.Built{}, err
	}
	r.preview = built.Settings
	flight.Land(built.Build)
	return built.Build.Fill(r.scope(), r.job.Limits.ReplySize)
}

func (e *Engine) withWorker(ctx context.Context, tree *source.Tree, env application.Env, stages *Stages, use func(*worker.Worker, *external.Session) error) error {
	start := time.Now()
	w, err := e.pool.Acquire(ctx)
	stages.Queue = time.Since(start)
	if errors.Is(err, ErrTimeout) {
		return fmt.Errorf("waiting for one of the %d --workers: %w", e.settings.Workers, err)
	}
	if err != nil {
		return err
	}
	defer e.pool.Release(w)
	session := e.shared.NewSession(tree, env, w.Dir)
	err = errors.Join(use(w, session), session.Close())
	stages.Build = time.Since(start) - stages.Queue
	return err
}

// Discover runs plugin.yaml's discovery command in the application's directory, and returns what it printed.
func (e *Engine) Discover(ctx context.Context, request Request, command []string) (out []byte, err error) {
	dir, err := request.Tree.Resolve(request.Path)
	if err != nil {
		return nil, err
	}
	err = e.withWorker(ctx, request.Tree, e.environment(request), &Stages{}, func(w *worker.Worker, session *external.Session) (err error) {
		ctx, stop := w.Watch(ctx, session)
		defer stop(nil)
		out, err = session.Run(ctx, external.Call{Kind: external.Discovery, Path: command[0], Args: command[1:], Dir: dir.Path})
		return err
	})
	return out, err
}
