package workspace

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
)

// Evaluate returns the Applications for a pull request, with the flags' variables and parameters on top.
func (w *Workspace) Evaluate(ctx context.Context, pull appset.PullRequest) ([]appset.Application, error) {
	apps := []appset.Application{{Sources: []appset.Source{{Tree: w.Tree, Path: w.Path, Env: w.Environ}}}}
	if w.Set != nil {
		var err error
		apps, err = w.Set.Evaluate(w.argoContext(ctx, pull))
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

// argoContext returns what Argo CD would know, from the checkouts and the flags.
func (w *Workspace) argoContext(ctx context.Context, pull appset.PullRequest) appset.Context {
	return appset.Context{
		PullRequest: pull, Repositories: w.Repositories(ctx), Clusters: w.Clusters,
		ControlPlane: w.ControlPlane, Kubernetes: w.Environ.With(w.Overrides).Only("KUBE_"), AllowsMissingPaths: w.isEarlier,
	}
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
