package render

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

// Request is one render.
type Request struct {
	Tree *source.Tree
	// Path is the application's directory in the tree.
	Path string
	// Env is what Argo CD gives a plugin. The process's own ARGOCD_ENV_* are its defaults.
	Env application.Env
	// Native, if set, renders the path as Argo CD does without a plugin. Only the local commands set it.
	Native *application.Native
	// EnableHelm stands in for --enable-helm. Only the local commands set it.
	EnableHelm bool
	// Without lists parameters to leave unset. Only the local commands set it.
	Without []string
	// IsEarlier is true for the revision that a local command compares with.
	IsEarlier bool
	// StoppedAt is that of the build. Only the local commands set it.
	StoppedAt time.Time
	// Ticket gets the memory for the result. A local command needs none.
	Ticket *Ticket
}

// Result is a whole render. After a failure it has no manifests. For a server it has nothing but manifests.
type Result struct {
	preview.Result
	// Uses lists where variables are mentioned.
	Uses []fill.Use
	// MayVary is true when a function ran or a chart used chance, so that another render may differ.
	MayVary bool
	// Miss says why the cache did not serve the render. It is "" for a hit.
	Miss   cache.Reason
	Stages Stages
}

// rendering is one call of Render or Discover.
type rendering struct {
	*Engine
	tree    *source.Tree
	env     application.Env
	reply   *limit.Claim
	without []string
	// fileMemory is held for what a parameters file gave, and parametersSize counts that with the Application's own.
	fileMemory     *limit.Claim
	parametersSize limit.Size
	job            build.Job
	preview        preview.Settings
	// mode is what a local command asks of the preview.
	mode   preview.Mode
	result Result
	// asker asks what cached builds have read outside the repository.
	asker *external.Session
	// usingSettings has the name and the text of each setting with a placeholder. A build's uses include theirs.
	usingSettings []string
	// spare is a worker that was taken before it was needed.
	spare *worker.Worker
	// workerRefused is true once a worker has found that a cached build does not fit.
	workerRefused bool
}

func (e *Engine) newRendering(request Request) *rendering {
	r := &rendering{Engine: e, tree: request.Tree, result: Result{Miss: cache.Failed}}
	r.env = e.settings.Environ.Only(placeholder.EnvPrefix).With(request.Env)
	r.job = build.Job{Path: path.Clean(request.Path), Options: e.settings.Build, Limits: e.settings.Limits}
	r.job.Native, r.job.StoppedAt = request.Native, request.StoppedAt
	r.mode = preview.Mode{Explain: !e.settings.serves(), IsEarlier: request.IsEarlier}
	r.job.Options.EnableHelm = r.job.Options.EnableHelm || request.EnableHelm
	if request.Ticket == nil {
		request.Ticket = e.NewTicket()
	}
	r.reply, r.without, r.fileMemory = request.Ticket.reply, request.Without, e.budgets.parameterFiles.Claim()
	return r
}

// Render takes a build from the cache or from a worker, and makes the preview of it.
func (e *Engine) Render(ctx context.Context, request Request) (Result, error) {
	ctx, cancel := e.Bound(ctx)
	defer cancel()
	defer e.rest.Reset(restTime)
	r := e.newRendering(request)
	defer r.releaseSpare()
	defer r.fileMemory.Release()
	err := r.render(ctx)
	return r.result, err
}

func (r *rendering) render(ctx context.Context) error {
	if r.job.Native != nil {
		return r.renderNative(ctx)
	}
	if err := r.readApplication(ctx); err != nil {
		return err
	}
	if r.settings.CacheSize == 0 {
		r.result.Miss = cache.Off
		return r.build(ctx, nil)
	}
	if err := r.readSettings(); err != nil {
		// A worker has room for more, and gives the whole error for a wrong value.
		if _, tooLarge := errors.AsType[*limit.Error](err); tooLarge || errors.Is(err, placeholder.ErrEffort) {
			r.result.Miss = cache.TooLarge
		}
		return r.build(ctx, nil)
	}
	inFlight, err := r.lookUp(ctx)
	if inFlight == nil {
		return err
	}
	defer func() {
		inFlight.Abandon(cache.Failed)
		r.result.Miss = inFlight.Reason()
	}()
	return r.build(ctx, inFlight)
}

// renderNative gives the build only what Argo CD gives its own tools.
func (r *rendering) renderNative(ctx context.Context) (err error) {
	native := r.job.Native
	r.env = r.env.Only(placeholder.AppPrefix, application.VarKubeVersion, application.VarKubeAPIs)
	delete(r.env, application.VarParameters)
	if native.Helm.Repo != "" {
		// "self" in --allow-remote is the host of a git repository. A chart's must not allow itself.
		delete(r.env, application.VarRepoURL)
	}
	r.job.Application, err = application.New(r.env)
	if err != nil {
		return err
	}
	r.job.Application.Parameters = native.Parameters()
	r.job.Options.EnableHelm = true
	r.result.Miss = cache.Off
	return r.build(ctx, nil)
}

// lookUp finishes the render from the cache, or else returns the build in flight to build through.
func (r *rendering) lookUp(ctx context.Context) (*cache.InFlightBuild, error) {
	start := time.Now()
	stages := &r.result.Stages
	defer func() { stages.Lookup = time.Since(start) - stages.Queue - stages.Preview }()
	app := r.job.Application
	origin := cache.Origin{Repository: r.env[application.VarRepoURL], Project: r.env[application.VarProject], HasCredentials: remote.HasCredentials(r.env)}
	return r.cache.Get(ctx, cache.Query{
		Key: r.key(), Origin: origin, Tree: r.tree, Variables: app.Variables, Memory: r.budgets.uploads.Memory,
		Use:             func(build *cache.Build, size limit.Size) error { return r.use(ctx, build, size) },
		Fits:            func(build *cache.Build) error { return r.checkValues(ctx, build) },
		Ask:             func(question reading.Question) (string, error) { return r.ask(ctx, question) },
		TakeSpareWorker: r.takeSpare,
	})
}

// key holds all that a build depends on besides what it reads and the values of its placeholders.
// The cluster's version is not in it: only a build with a chart sees that, and records it.
func (r *rendering) key() string {
	app := r.job.Application
	names := slices.Sorted(maps.Keys(app.Variables))
	target := worker.TargetOf(r.preview)
	text, _ := json.Marshal([]any{r.job.Path, app.Parameters.ForKustomize(), target.Namespace != "", target.Detaches, target.HasHosts, names, r.usingSettings}) // Strings always encode.
	digest := sha256.Sum256(text)
	return string(digest[:])
}

// build has a worker run kustomize and make the preview. With a build in flight, the build is for the cache too.
func (r *rendering) build(ctx context.Context, inFlight *cache.InFlightBuild) error {
	task := worker.Task{Job: r.job, Mode: r.mode}
	host := worker.Host{Tree: r.tree, InFlightBuild: inFlight}
	if inFlight != nil {
		host.Tree = inFlight.Tree()
		task.Job.Tokenize = true
		task.CacheRoom = r.settings.CacheSize
	}
	outcome, err := r.perform(ctx, task, host, &r.result.Stages.Build)
	switch {
	case outcome.Build != nil:
		inFlight.Complete(outcome.Build)
	case outcome.Built:
		inFlight.Abandon(cache.TooLarge)
	}
	return err
}
