package build

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/build/plain"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// release is one run of helm template for a Helm source. Helm sees only copies, which we have read and filled.
type release struct {
	session *session
	finder  chart.Finder
	chart   chart.Chart
	args    []string
	// files has the content of each file that the arguments name.
	files []string
	// given is all the filled text that the chart can read.
	given []string
}

// pullChart fetches a source's chart, which then is the whole repository to that source.
func (s *session) pullChart() error {
	helm := s.source.helm
	s.root.dir = filepath.Join(s.workspace.temp, "pulled")
	if err := s.workspace.puller().Pull(chart.Reference{Repo: helm.Repo, Name: helm.Chart, Version: helm.Version}, s.root.dir); err != nil {
		return fmt.Errorf("chart %s: %w", helm.Chart, remote.WithoutURL(err))
	}
	return s.workspace.mount(s.root.dir)
}

// puller downloads each address once, since dependencies often share a repository and its large index.
func (w *workspace) puller() chart.Puller {
	downloaded := map[string][]byte{}
	download := func(address, digest string) ([]byte, error) {
		if downloaded[address] != nil {
			return downloaded[address], nil
		}
		response, err := w.fetch(remote.Request{URL: address, Kind: reading.File, Digest: digest})
		downloaded[address] = response.Body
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
	workspace := r.session.workspace
	target := filepath.Join(workspace.temp, "chart")
	loader := chart.Loader{Tree: r.finder.Tree, Limits: workspace.limits, Edit: r.fillDefaults}
	r.chart, err = loader.Assemble(r.finder.Dir, workspace.puller())
	r.args = append(r.args, target)
	// Helm may reach nothing itself, and not every system has a sandbox to stop it.
	if r.chart.OutsideSchema || r.session.source.helm.SkipSchemaValidation {
		r.args = append(r.args, "--skip-schema-validation")
	}
	return err
}

// fillDefaults fills the values.yaml of a chart and its subcharts, which helm reads itself.
func (r *release) fillDefaults(name string, data []byte) ([]byte, error) {
	s := r.session
	s.noteInput(data)
	if path.Base(name) != "values.yaml" || !s.filler.HasPlaceholder(string(data)) {
		return data, nil
	}
	data, err := s.filler.Defaults(name, data)
	r.given = append(r.given, string(data))
	return data, err
}

func (r *release) template() ([]manifest.Object, error) {
	s := r.session
	if s.filler.Missing() != nil {
		return nil, fill.ErrUnset
	}
	call := external.Call{Kind: external.Helm, Path: cmp.Or(s.source.helm.Chart, s.job.Path), Args: append([]string{"template"}, r.args...)}
	out, err := helmRun{session: s, call: call, chart: r.chart, files: r.files}.output()
	if err != nil {
		return nil, err
	}
	out, err = s.filler.Output(call.String(), out, strings.Join(append(r.given, r.args...), "\n"))
	if err != nil {
		return nil, err
	}
	objects, err := plain.Decode(out)
	if err == nil {
		err = s.checkNamed(objects)
	}
	if err != nil {
		return nil, fmt.Errorf("the output of %s: %s; helm template shows that output", call, s.messages.shorten(err.Error()))
	}
	return objects, nil
}
