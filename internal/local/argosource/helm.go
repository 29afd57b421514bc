package argosource

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
)

func (r reader) readHelm(native *application.Native) (err error) {
	given := cmp.Or(r.spec.Helm, &helmSpec{})
	native.Options = application.Parameters{KubeVersion: given.KubeVersion, APIVersions: given.APIVersions}
	helm := &native.Helm
	*helm = application.Helm{
		ReleaseName:             given.ReleaseName,
		Namespace:               given.Namespace,
		IgnoreMissingValueFiles: given.IgnoreMissingValueFiles,
		SkipCRDs:                given.SkipCrds,
		SkipTests:               given.SkipTests,
		SkipSchemaValidation:    given.SkipSchemaValidation,
	}
	helm.Repo, helm.Chart = r.spec.remoteChart()
	if helm.Repo != "" {
		helm.Version = r.spec.TargetRevision
	}
	for _, parameter := range given.Parameters {
		value := r.expand(parameter.Value)
		if !chart.IsList(value) {
			value = chart.EscapeCommas(value)
		}
		helm.Parameters = append(helm.Parameters, application.HelmParameter{Name: parameter.Name, Value: value, ForceString: parameter.ForceString})
	}
	for _, parameter := range given.FileParameters {
		file, err := r.file(parameter.Path)
		if err != nil {
			return fmt.Errorf("the file parameter %s: %w", parameter.Name, err)
		}
		helm.FileParameters = append(helm.FileParameters, application.HelmFileParameter{Name: parameter.Name, File: file})
	}
	helm.Values, err = given.values()
	if err != nil {
		return err
	}
	helm.ValueFiles, err = r.valueFiles(given.ValueFiles, given.IgnoreMissingValueFiles)
	return err
}

// remoteChart returns the repository and the name of a chart that is not in git.
func (s spec) remoteChart() (repo, name string) {
	address := strings.TrimSuffix(s.RepoURL, "/")
	isArtifact := strings.HasPrefix(address, ociScheme)
	switch {
	case isArtifact && (s.Chart == "" || s.Chart == path.Base(address)):
		repo, name = path.Split(address)
		return strings.TrimSuffix(repo, "/"), name
	case s.Chart == "":
		return "", ""
	case !strings.Contains(address, "://"):
		// That is how Argo CD writes a registry.
		return ociScheme + address, s.Chart
	}
	return address, s.Chart
}

// values returns valuesObject, which replaces values and is not merged with them.
func (h *helmSpec) values() (string, error) {
	if h.ValuesObject != nil {
		text, err := yaml.Marshal(h.ValuesObject)
		return string(text), err
	}
	if chart.CheckValues([]byte(h.Values)) != nil {
		return "", errors.New("the source's helm.values is no YAML mapping; check its indentation and quotes")
	}
	return h.Values, nil
}
