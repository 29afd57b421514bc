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
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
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
	// Manifests holds each resource as JSON.
	Manifests []string
	// Uses lists where variables are mentioned. A kept build does not know.
	Uses   []fill.Use
	Kept   bool
	Stages Stages
}

func (e *Engine) environment(request Request) application.Env {
	return e.settings.Environ.Only(placeholder.EnvPrefix).With(request.Env)
}

// Render renders an application.
func (e *Engine) Render(ctx context.Context, request Request) (Result, error) {
	ctx, cancel := e.Bound(ctx)
	defer cancel()
	defer e.rest.Reset(restTime)
	env := e.environment(request)
	app, err := application.New(env)
	if err != nil {
		return Result{}, err
	}
	job := kustomize.Job{Path: path.Clean(request.Path), Application: app, Options: e.settings.Build, Limits: e.settings.Limits, Tokenize: e.settings.CacheSize > 0}
	scope := fill.NewScope(app.Variables, job.Limits)
	host := worker.Host{Tree: request.Tree, Unrepeatable: func() {}, Pinned: func() {}}

	var result Result
	var flight *cache.Flight
	if job.Tokenize {
		start := time.Now()
		result.Manifests, flight, err = e.cache.Get(ctx, cache.Query{Key: key(job), Origin: app.Origin(), Tree: request.Tree, Scope: scope})
		if result.Stages.Lookup, result.Kept = time.Since(start), err == nil && flight == nil; flight == nil {
			return result, err
		}
		defer flight.Abandon()
		host = worker.Host{Tree: flight.Tree(), Unrepeatable: flight.Abandon, Pinned: flight.UsedPinnedRemote}
	}

	var built kustomize.Result
	err = e.withWorker(ctx, request.Tree, env.With(app.Variables), &result.Stages, func(w *worker.Worker, session *external.Session) (err error) {
		host.Session = session
		built, err = w.Build(ctx, job, host)
		return err
	})
	if result.Uses = built.Uses; err != nil {
		return result, err
	}
	if flight != nil {
		flight.Land(built.Build)
	}
	if !built.Build.HasTokens() {
		result.Manifests = built.Build.Manifests()
		return result, nil
	}
	result.Manifests, err = built.Build.Fill(scope, job.Limits.ReplySize)
	return result, err
}

// key holds all that a build depends on besides what it reads and the values of its placeholders.
// The cluster's version is not in it: only charts see that, and they are never kept.
func key(job kustomize.Job) string {
	parameters := job.Application.Parameters
	parameters.Variables = nil
	text, _ := json.Marshal([]any{job.Path, parameters, slices.Sorted(maps.Keys(job.Application.Variables))}) // Strings always encode.
	digest := sha256.Sum256(text)
	return string(digest[:])
}

func (e *Engine) withWorker(ctx context.Context, tree *source.Tree, env application.Env, stages *Stages, use func(*worker.Worker, *external.Session) error) error {
	start := time.Now()
	w, err := e.pool.Acquire(ctx)
	if stages.Queue = time.Since(start); errors.Is(err, ErrTimeout) {
		return fmt.Errorf("waiting for one of the %d --workers: %w", e.settings.Workers, err)
	} else if err != nil {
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
