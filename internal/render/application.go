package render

import (
	"context"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
)

// readApplication reads the request, and the parameters file that it names.
func (r *rendering) readApplication(ctx context.Context) error {
	app, err := application.New(r.env)
	if err != nil {
		return err
	}
	r.parametersSize = limit.Size(len(r.env[application.VarParameters]))
	file, err := app.ReadFile(r.tree, r.job.Path)
	if file != nil {
		err = r.addFile(ctx, &app, file)
	}
	app.Parameters = app.Parameters.Without(r.without...)
	app.Random = r.randomSource()
	r.job.Application = app
	return err
}

func (r *rendering) addFile(ctx context.Context, app *application.Application, file *application.ParametersFile) error {
	// Aliases can make a file four times as long. These are the bytes that each of its own then takes, kept and while parsed.
	const kept, parsed = 64, 1024
	size := limit.Size(len(file.Data))
	r.parametersSize += size
	if err := r.fileMemory.Grow(ctx, kept*size); err != nil {
		return err
	}
	work := r.budgets.work.Claim()
	defer work.Release()
	if err := work.Grow(ctx, parsed*r.parametersSize); err != nil {
		return err
	}
	return app.AddFile(file)
}

// randomSource reads the key for each render, since its Secret may be made or changed while the sidecar runs.
func (r *rendering) randomSource() random.Source {
	key := r.settings.DrawnKey
	if key == nil {
		var err error
		if key, err = random.ReadKey(r.settings.KeyFile); err != nil {
			return random.Source{Problem: err.Error()}
		}
	}
	return key.For(r.env[application.VarName], r.env[application.VarNamespace])
}
