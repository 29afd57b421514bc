package build

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const longestReleaseName = 53

func (r *release) addName() error {
	s := r.session
	// An Application outside Argo CD's own namespace is called NAMESPACE_NAME.
	name := s.job.Application.Variables[application.VarName]
	name = name[strings.IndexByte(name, '_')+1:]
	name = cmp.Or(s.source.helm.ReleaseName, name)
	if name == "" || len(name) > longestReleaseName || manifest.Subdomain.Problem(name) != "" {
		field := "the parameter helmReleaseName"
		if s.job.Native != nil {
			field = "the source's helm.releaseName"
		}
		return fmt.Errorf("%q is no name for a Helm release; set %s to at most %d lower-case letters, digits, hyphens and dots",
			manifest.Shorten(name, 100), field, longestReleaseName)
	}
	r.Name = name
	return nil
}

func (r *release) addOptions() error {
	s := r.session
	helm := s.source.helm
	r.Namespace = cmp.Or(s.target.Namespace, helm.Namespace, s.job.Application.Variables[application.VarNamespace])
	r.APIVersions, r.IncludeCRDs, r.SkipTests, r.SkipSchemaValidation = s.charts.apiVersions, !helm.SkipCRDs, helm.SkipTests, helm.SkipSchemaValidation
	if text := s.charts.kubeVersion; text != "" {
		// This drops a vendor's suffix, which a chart's kubeVersion would take for a pre-release.
		parsed, err := version.ParseGeneric(text)
		if err != nil {
			return fmt.Errorf("%q is no version of Kubernetes; set kubeVersion to one such as 1.34.0", manifest.Shorten(text, 100))
		}
		r.KubeVersion = parsed.String()
	}
	return nil
}

func (r *release) addValues() error {
	helm := r.session.source.helm
	var entries []string
	for _, file := range helm.ValueFiles {
		if !file.Loaded {
			entries = append(entries, file.Path)
		}
	}
	found, err := r.finder.ValueFiles(entries)
	if err != nil {
		return err
	}
	for _, file := range helm.ValueFiles {
		if file.Loaded {
			err = r.addValueFile(file.Path, file.Content)
		} else {
			err = r.addOwnValueFiles(found[0])
			found = found[1:]
		}
		if err != nil {
			return err
		}
	}
	r.given = append(r.given, helm.Values)
	r.session.noteInput([]byte(r.session.job.Application.Parameters.HelmValues))
	r.Values.Files = append(r.Values.Files, []byte(helm.Values))
	return nil
}

func (r *release) addOwnValueFiles(names []string) error {
	for _, name := range names {
		data, err := r.load(name)
		if err != nil {
			return fmt.Errorf("a value file: %w", err)
		}
		if err := r.addValueFile(remote.Redact(name), data); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) addValueFile(name string, data []byte) error {
	r.session.noteInput(data)
	data, err := r.session.filler.Settings(name, data)
	if err != nil {
		return err
	}
	if err := chart.CheckValues(data); err != nil {
		return fmt.Errorf("the value file %s: %s; make it a YAML mapping", name, r.session.messages.shorten(err.Error()))
	}
	r.given = append(r.given, string(data))
	r.Values.Files = append(r.Values.Files, data)
	return nil
}

func (r *release) addParameters() error {
	helm := r.session.source.helm
	for _, parameter := range helm.Parameters {
		list := &r.Values.Set
		if parameter.ForceString {
			list = &r.Values.SetString
		}
		*list = append(*list, parameter.Name+"="+parameter.Value)
	}
	for _, parameter := range helm.FileParameters {
		if err := r.addFileParameter(parameter); err != nil {
			return fmt.Errorf("the file parameter %s: %w", parameter.Name, err)
		}
	}
	return nil
}

func (r *release) addFileParameter(parameter application.HelmFileParameter) error {
	if strings.ContainsAny(parameter.Name, "=,") {
		return errors.New("its name may hold no = and no comma; list each parameter on its own")
	}
	data := parameter.File.Content
	if !parameter.File.Loaded {
		name, err := r.finder.File(parameter.File.Path)
		if err != nil {
			return err
		}
		data, err = r.load(name)
		if err != nil {
			return err
		}
	}
	r.Values.SetFile = append(r.Values.SetFile, [2]string{parameter.Name, string(data)})
	return nil
}

// load reads what the finder has found.
func (r *release) load(name string) ([]byte, error) {
	switch {
	case remoteFile.MatchString(name):
		return r.session.workspace.download(name)
	case chart.IsURL(name):
		return nil, fmt.Errorf("%s is not fetched; use a path, or an https or http URL", remote.Redact(name))
	}
	return r.finder.Tree.ReadFile(name)
}
