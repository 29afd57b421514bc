package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/argosource"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Production renders what --against names: a directory, or the file of an Application.
func (w *Workspace) Production(ctx context.Context, against, namespace string) (*Preview, error) {
	if against == "" {
		return nil, nil
	}
	read := w.productionDirectory
	if info, err := os.Stat(against); err == nil && !info.IsDir() {
		read = w.ProductionApplication
	}
	app, err := read(ctx, against, namespace)
	if err != nil {
		return nil, Usagef("--against: %w", err)
	}
	rendered := w.Render(ctx, app)
	err = Failure([]Preview{rendered})
	if err == nil && len(rendered.Objects) == 0 {
		err = errors.New("it has no resources, so nothing could be found; give the directory that production is made from")
	}
	if err != nil && app.Object == nil && app.Sources[0].Native != nil && app.Sources[0].Native.Type == application.SourceHelm {
		err = fmt.Errorf("%w\nA chart's directory does not tell production's values; give the file of production's Application", err)
	}
	if err != nil {
		return nil, fmt.Errorf("--against %s: %w", against, err)
	}
	rendered.Label = "production"
	return &rendered, nil
}

func (w *Workspace) productionDirectory(_ context.Context, dir, namespace string) (app appset.Application, err error) {
	from := appset.Source{Tree: w.Tree, Env: w.Environ.Only("KUBE_").With(w.Overrides).With(application.Env{application.VarNamespace: namespace})}
	from.Path, err = w.Relative(dir)
	if err != nil {
		return app, err
	}
	if !HasKustomization(from) {
		from.Env = application.Env{application.VarName: path.Base(path.Join(w.Top, from.Path))}.With(from.Env)
		spec := manifest.Object{"path": from.Path}
		if _, noChart := w.Tree.Resolve(path.Join(from.Path, "Chart.yaml")); noChart != nil {
			// Whether Argo CD reads the subdirectories is not known, and to miss a clash is worse than to report one more.
			spec["directory"] = map[string]any{"recurse": true}
		}
		from.Native, err = argosource.Read(spec, argosource.Context{Tree: from.Tree, Env: from.Env})
	}
	return appset.Application{Destination: namespace, Sources: []appset.Source{from}}, err
}

// ProductionApplication reads the file of one.
func (w *Workspace) ProductionApplication(ctx context.Context, file, namespace string) (appset.Application, error) {
	data, err := w.ReadFile(file)
	if err != nil {
		return appset.Application{}, err
	}
	set, err := appset.Parse(file, data)
	switch {
	case err != nil:
		return appset.Application{}, err
	case !set.IsApplication():
		return appset.Application{}, fmt.Errorf("%s has an ApplicationSet; give production's own Application, which kubectl get application NAME -o yaml prints", file)
	case namespace != "":
		return appset.Application{}, fmt.Errorf("%s names its own destination; leave out --against-namespace", file)
	}
	apps, err := w.evaluate(ctx, set, w.Pull)
	if err != nil {
		return appset.Application{}, err
	}
	return apps[0], apps[0].Err
}
