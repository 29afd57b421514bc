package workspace

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/settemplate"
)

// Evaluate returns the Applications for a pull request, with the flags' variables and parameters on top.
func (w *Workspace) Evaluate(ctx context.Context, pull appset.PullRequest) ([]appset.Application, error) {
	apps := []appset.Application{{Sources: []appset.Source{{Tree: w.Tree, Path: w.Path, Env: w.Environ}}}}
	if w.Set != nil {
		var err error
		apps, err = w.evaluate(ctx, w.Set, pull)
		if err != nil {
			return nil, err
		}
	}
	for i := range apps {
		if err := w.applyFlags(&apps[i]); err != nil {
			return nil, err
		}
	}
	return apps, nil
}

// evaluate gives a set what Argo CD would know, from the checkouts and the flags. It has the time and the memory of one render.
func (w *Workspace) evaluate(ctx context.Context, set *appset.Set, pull appset.PullRequest) ([]appset.Application, error) {
	repositories, limits, spent := w.Repositories(ctx), w.engine.Limits(), limit.Size(0)
	// As for a render, to wait for a worker must not count against the time.
	w.turns <- struct{}{}
	defer func() { <-w.turns }()
	ctx, cancel := w.engine.Bound(ctx)
	defer cancel()
	runner := appset.Runner{
		Fill: func(text settemplate.Text) (string, error) { return w.engine.FillTemplate(ctx, w.Tree, text) },
		Spend: func(bytes int) error {
			// The text is copied a few times.
			if spent += 4 * limit.Size(bytes); spent > limits.Memory {
				return limit.Exceeded("what its templates give", limits.Memory, limit.FlagMemory)
			}
			return context.Cause(ctx)
		},
	}
	return set.Evaluate(appset.Context{
		PullRequest: pull, Repositories: repositories, Clusters: w.Clusters, Runner: runner,
		ControlPlane: w.ControlPlane, Kubernetes: w.Environ.With(w.Overrides).Only("KUBE_"), AllowsMissingPaths: w.isEarlier,
	})
}

func (w *Workspace) applyFlags(app *appset.Application) (err error) {
	takesParameters := func(next appset.Source) bool { return next.Native == nil }
	if len(w.Params) > 0 && len(app.Sources) > 0 && !slices.ContainsFunc(app.Sources, takesParameters) {
		return Usagef("--param is for the plugin, and %s has no source with one; init --from %[1]s moves it onto the plugin", w.Set.File)
	}
	for i, next := range app.Sources {
		env := next.Env.With(w.Overrides)
		if params := slices.Concat(w.overriddenVariables(next), w.Params); len(params) > 0 && takesParameters(next) {
			env[application.VarParameters], err = application.AddParameters(env[application.VarParameters], params)
			if err != nil {
				return err
			}
		}
		app.Sources[i].Env = env
		app.Destination = env[application.VarNamespace]
	}
	return nil
}

// overriddenVariables returns the --param arguments by which --env wins over an ApplicationSet's variables parameter.
func (w *Workspace) overriddenVariables(from appset.Source) (params []string) {
	request, _ := from.Request() // The render reports any fault.
	for name := range request.Parameters.Variables {
		if value, given := w.Overrides[application.FullName(name)]; given && w.Set != nil {
			params = append(params, "variables="+name+"="+value)
		}
	}
	return params
}

// Chosen returns the pull request's Applications, or the one that --app names.
func (w *Workspace) Chosen(ctx context.Context) ([]appset.Application, error) {
	apps, err := w.Evaluate(ctx, w.Pull)
	switch {
	case err != nil:
		return nil, err
	case len(apps) == 0:
		return nil, fmt.Errorf("%s: %w; describe one that it takes with --branch, --target-branch or --label", w.Set.File, ErrNoApplication)
	case w.App == "":
		return apps, nil
	}
	var names []string
	for _, app := range apps {
		if app.Name == w.App {
			return []appset.Application{app}, nil
		}
		names = append(names, app.Name)
	}
	return nil, Usagef("--app %s: %w of that name; it makes %s", w.App, ErrNoApplication, strings.Join(names, ", "))
}

// ErrNoApplication is for a pull request that the generators leave out.
var ErrNoApplication = errors.New("for this pull request, the ApplicationSet makes no Application")

// WithoutParameters returns copies of Applications that lack the named parameters, and reports whether any had one.
func WithoutParameters(apps []appset.Application, names ...string) (copies []appset.Application, differs bool) {
	for _, app := range apps {
		app.Sources = slices.Clone(app.Sources)
		for i, next := range app.Sources {
			request, _ := next.Request() // The render reports any fault.
			differs = differs || !reflect.DeepEqual(request.Parameters, request.Parameters.Without(names...))
			app.Sources[i].Without = slices.Concat(next.Without, names)
		}
		copies = append(copies, app)
	}
	return copies, differs
}
