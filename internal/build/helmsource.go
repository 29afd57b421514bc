package build

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/build/plain"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// release is the render of a Helm source.
type release struct {
	chart.Release
	session *session
	finder  chart.Finder
	chart   chart.Chart
	// given is all the filled text that the chart can read.
	given []string
}

// pullChart fetches a source's chart, which then is the whole repository to that source.
func (s *session) pullChart() error {
	helm := s.source.helm
	s.root.dir = filepath.Join(s.workspace.temp, "pulled")
	if err := s.workspace.puller().Pull(chart.Reference{Repo: helm.Repo, Name: helm.Chart, Version: helm.Version, IsSource: true}, s.root.dir); err != nil {
		return fmt.Errorf("chart %s: %w", helm.Chart, remote.WithoutURL(err))
	}
	return s.workspace.mount(s.root.dir)
}

// puller downloads each address once, since dependencies often share a repository and its large index.
func (w *workspace) puller() chart.Puller {
	downloaded := map[string][]byte{}
	download := func(request remote.Request) ([]byte, error) {
		if downloaded[request.URL] != nil {
			return downloaded[request.URL], nil
		}
		response, err := w.fetch(request)
		downloaded[request.URL] = response.Body
		return response.Body, err
	}
	return chart.Puller{Registry: &http.Client{Transport: registryTransport{w.host}}, Download: download, Memory: w.host, Limits: w.limits}
}

// renderChart returns the manifests of a Helm source.
func (s *session) renderChart() ([]manifest.Object, error) {
	if !s.job.Options.EnableHelm {
		return nil, errors.New("sourceType helm needs Helm, which is off; have the operator set --enable-helm")
	}
	if s.filler.Missing() != nil {
		return nil, fill.ErrUnset
	}
	if err := s.charts.dependOnHelm(s.variablesForHelm()...); err != nil {
		return nil, err
	}
	tree, _, dir := s.workspace.locate(s.root.dir)
	r := &release{session: s, given: s.source.unescaped}
	r.finder = chart.Finder{Tree: tree, Dir: dir, IgnoreMissing: s.source.helm.IgnoreMissingValueFiles}
	for _, step := range []func() error{r.addName, r.addChart, r.addOptions, r.addValues, r.addParameters} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r.template()
}

// variablesForHelm lists those whose values reach helm in a way that filling does not record.
func (s *session) variablesForHelm() []string {
	helm, variables := s.source.helm, s.source.escapedVariables
	if helm.ReleaseName == "" {
		variables = append(variables, application.VarName)
	}
	if s.target.Namespace == "" && helm.Namespace == "" {
		variables = append(variables, application.VarNamespace)
	}
	return variables
}

func (r *release) addChart() (err error) {
	s := r.session
	loader := chart.Loader{Tree: r.finder.Tree, Limits: s.job.Limits}
	if r.chart, err = loader.Assemble(r.finder.Dir, s.workspace.puller()); err != nil {
		return err
	}
	defaults, err := s.charts.fillDefaults(r.chart)
	r.given = append(r.given, defaults...)
	return err
}

func (r *release) template() ([]manifest.Object, error) {
	s := r.session
	if s.filler.Missing() != nil {
		return nil, fill.ErrUnset
	}
	name := cmp.Or(s.source.helm.Chart, s.job.Path)
	out, err := s.charts.render(name, "", r.chart, r.Release)
	if err != nil {
		return nil, err
	}
	given := slices.Concat(r.given, r.Values.Set, r.Values.SetString, r.APIVersions, []string{r.Name, r.Namespace})
	out, err = s.filler.ChartOutput("chart "+name, out, strings.Join(given, "\n"))
	if err != nil {
		return nil, err
	}
	objects, err := plain.Decode(out)
	if err == nil {
		err = s.checkNamed(objects)
	}
	if err != nil {
		return nil, fmt.Errorf("the output of chart %s: %s; helm template shows that output", name, s.messages.shorten(err.Error()))
	}
	return objects, nil
}
