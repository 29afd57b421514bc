package workspace

import (
	"context"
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
		read = w.productionApplication
	}
	app, err := read(ctx, against, namespace)
	if err != nil {
		return nil, Usagef("--against: %w", err)
	}
	rendered := w.Render(ctx, app)
	if err := Failure([]Preview{rendered}); err != nil {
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
		from.Native, err = argosource.Read(manifest.Object{"path": from.Path}, argosource.Context{Tree: from.Tree, Env: from.Env})
	}
	return appset.Application{Destination: namespace, Sources: []appset.Source{from}}, err
}

func (w *Workspace) productionApplication(ctx context.Context, file, namespace string) (appset.Application, error) {
	data, err := os.ReadFile(file)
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
	apps, err := set.Evaluate(w.argoContext(ctx, w.Pull))
	if err != nil {
		return appset.Application{}, err
	}
	return apps[0], apps[0].Err
}
