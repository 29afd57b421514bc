package appset

import (
	"errors"
	"fmt"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/argosource"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Context is what Argo CD would know besides the file.
type Context struct {
	PullRequest  PullRequest
	Repositories Repositories
	// Clusters are the values of --cluster.
	Clusters []string
	// ControlPlane is Argo CD's namespace, or "" if it is the file's own.
	ControlPlane string
	// Kubernetes holds KUBE_VERSION and KUBE_API_VERSIONS.
	Kubernetes application.Env
	// AllowsMissingPaths is for an earlier revision, which lacks a directory that is new. Such a source cannot be rendered.
	AllowsMissingPaths bool
	Runner             Runner
}

// Application is an evaluated template.
type Application struct {
	Generated
	Name, Destination string
	Sources           []Source
	// NotChecked names the sources that only Argo CD can render.
	NotChecked []string
	// Err says why its sources cannot be read. The set's other Applications may still be sound.
	Err error
}

// Evaluate returns the Applications for a pull request.
func (s *Set) Evaluate(given Context) ([]Application, error) {
	generated, err := s.Generate(Inputs{PullRequest: given.PullRequest, Clusters: given.Clusters, Runner: given.Runner, Open: given.Repositories.opener(s.writtenSources())})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.File, err)
	}
	var apps []Application
	for _, next := range generated {
		app := Application{Generated: next, Name: manifest.Text(next.Object, "metadata", "name")}
		app.Destination = manifest.Text(next.Object, "spec", "destination", "namespace")
		if err := app.readSources(given); err != nil {
			app.Err = fmt.Errorf("%s: %w", s.File, err)
		}
		apps = append(apps, app)
	}
	return apps, nil
}

// writtenSources returns the sources as the file has them, with any tags unfilled.
func (s *Set) writtenSources() []map[string]any {
	if s.IsApplication() {
		return sourcesOf(manifest.Map(s.object, "spec"))
	}
	return sourcesOf(manifest.Map(s.object, "spec", "template", "spec"))
}

// WrittenSources returns the Application's sources as it has them.
func (g Generated) WrittenSources() []map[string]any {
	return sourcesOf(manifest.Map(g.Object, "spec"))
}

// sourcesOf returns an Application's sources. As in Argo CD, a hydrator's wins over a list, and a list over a single one.
func sourcesOf(spec map[string]any) []map[string]any {
	if dry := manifest.Maps(spec, "sourceHydrator.drySource"); len(dry) > 0 {
		return dry
	}
	if sources := manifest.Maps(spec, "sources.*"); len(sources) > 0 {
		return sources
	}
	return manifest.Maps(spec, "source")
}

func (app *Application) readSources(given Context) error {
	spec := manifest.Map(app.Object, "spec")
	instance := app.Name
	if namespace := manifest.Text(app.Object, "metadata", "namespace"); given.ControlPlane != "" && namespace != "" && namespace != given.ControlPlane {
		instance = namespace + "_" + app.Name
	}
	reader := sourceReader{
		given: given, all: sourcesOf(spec), pulls: app.Pulls, hasList: spec["sourceHydrator"] == nil && len(manifest.List(spec, "sources")) > 0,
		identity: application.Env{application.VarName: instance, application.VarNamespace: app.Destination, application.VarProject: manifest.Text(spec, "project")},
	}
	for i, raw := range reader.all {
		if isOnlyRef(raw) {
			continue
		}
		next, err := reader.read(raw)
		if skipped, is := errors.AsType[*argosource.NotCheckedError](err); is {
			app.NotChecked = append(app.NotChecked, skipped.What)
			continue
		}
		if err != nil {
			return fmt.Errorf("source %d: %w", i+1, err)
		}
		app.Sources = append(app.Sources, next)
	}
	if len(app.Sources)+len(app.NotChecked) == 0 {
		return errors.New("it has no source to render; add spec.source with a repoURL and a path")
	}
	return nil
}

func isOnlyRef(raw map[string]any) bool {
	return manifest.Text(raw, "ref") != "" && manifest.Text(raw, "path") == "" && !isChart(raw)
}

func isChart(raw map[string]any) bool { return manifest.Text(raw, "chart") != "" }
