package build

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/plain"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// sourceType is how a session gets its objects. All that follows is the same for each type.
type sourceType struct {
	name      string
	helm      application.Helm
	directory application.Directory
	// unescaped holds the values that went into helm.Parameters, as a chart sees them.
	unescaped []string
	// escapedVariables are the variables in those values. Two that fill to the same text may be escaped differently.
	escapedVariables []string
}

// isWrapped is true when the kustomization is our own, around a chart's or a directory's objects.
func (t sourceType) isWrapped() bool { return t.name != application.SourceKustomize }

// readSourceType comes before the other parameters, because a chart takes no tokens.
func (s *session) readSourceType() error {
	if native := s.job.Native; native != nil {
		s.source = sourceType{name: native.Type, helm: native.Helm, directory: native.Directory}
		return nil
	}
	given, r := s.job.Application.Parameters, s.reader(fill.Field{})
	s.source.name = cmp.Or(r.Text("sourceType", given.SourceType), application.SourceKustomize)
	switch s.source.name {
	case application.SourceKustomize:
	case application.SourceDirectory:
		s.source.directory.Recurse = r.On("directoryRecurse", given.DirectoryRecurse)
	case application.SourceHelm:
		s.recording.Stop(cache.Chart)
		s.readHelmParameters(r)
	default:
		r.Refuse("sourceType", s.source.name, "is none of kustomize, helm and directory")
	}
	return cmp.Or(r.Err, s.filler.Missing(), refuseOtherTypes(s.job.Application, s.source.name))
}

// refuseOtherTypes finds a parameter that would have no effect.
func refuseOtherTypes(app application.Application, chosen string) error {
	given := app.Parameters
	for _, parameter := range []struct {
		name, needs string
		isSet       bool
	}{
		{"helmValues", application.SourceHelm, given.HelmValues != ""},
		{"helmValueFiles", application.SourceHelm, len(given.HelmValueFiles) > 0},
		{"helmParameters", application.SourceHelm, len(given.HelmParameters) > 0},
		{"helmReleaseName", application.SourceHelm, given.HelmReleaseName != ""},
		{"directoryRecurse", application.SourceDirectory, given.DirectoryRecurse != "" && given.DirectoryRecurse != "false"},
	} {
		if parameter.isSet && parameter.needs != chosen {
			return fmt.Errorf("%s has no effect on a %s source; remove it, or add {name: sourceType, string: %s}", app.Origins.Of(parameter.name), chosen, parameter.needs)
		}
	}
	return nil
}

// objects returns what the source gives, with the parameters of a kustomization applied.
func (s *session) objects() ([]manifest.Object, error) {
	if err := s.findRoot(); err != nil {
		return nil, err
	}
	var objects []manifest.Object
	var err error
	switch s.source.name {
	case application.SourceHelm:
		objects, err = s.renderChart()
	case application.SourceDirectory:
		objects, err = s.readDirectory()
	default:
		return s.buildKustomization()
	}
	if err := s.fail(err); err != nil {
		return nil, err
	}
	if s.job.Native != nil {
		// There are no parameters to apply, and kustomize would refuse some of what Argo CD takes.
		return objects, nil
	}
	return s.kustomizeAround(objects)
}

func (s *session) findRoot() error {
	if s.source.helm.Repo != "" {
		return s.pullChart()
	}
	found := s.workspace.resolve(filepath.Join(s.workspace.repo, s.job.Path))
	if found.err != nil {
		return found.err
	}
	if !found.dir {
		return fmt.Errorf("%q is a file; give its directory", s.job.Path)
	}
	s.root.dir = found.path
	return nil
}

func (s *session) buildKustomization() ([]manifest.Object, error) {
	if !s.workspace.hasKustomization(s.root.dir) {
		return nil, s.noKustomization()
	}
	objects, err := s.kustomize()
	if err != nil || s.job.Native == nil {
		return objects, err
	}
	return plain.Flatten(objects)
}

func (s *session) noKustomization() error {
	problem := fmt.Sprintf("there is no kustomization.yaml in %q; give the directory that has one, or ", s.job.Path)
	switch {
	case s.job.Native != nil:
		return errors.New(problem + "remove kustomize from the source")
	case s.workspace.resolve(filepath.Join(s.root.dir, "Chart.yaml")).err == nil:
		return errors.New(problem + "set the parameter sourceType to helm, since this is a chart")
	}
	return errors.New(problem + "set the parameter sourceType to directory for plain manifests")
}
