// Package chart fetches, loads and renders Helm charts as helm template does, with no cluster and no file outside the chart.
package chart

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
)

// HelmVersion is that of the library in go.mod, which does not know its own.
const HelmVersion = "v4.3.3"

// Release is what helm template takes besides the chart.
type Release struct {
	// NameTemplate, if set, gives the name.
	Name, NameTemplate, Namespace string
	KubeVersion                   string
	APIVersions                   []string
	Values                        Values

	IncludeCRDs, SkipTests, SkipHooks, SkipSchemaValidation bool
}

// Output is what helm template prints.
type Output struct {
	Text []byte
	// OutsideSchemas are those that refer to a URL or a file. They were not applied.
	OutsideSchemas []string
}

// Render runs the templates. What chance gives them is noted in it.
func (c Chart) Render(r Release, chance *Chance) (out Output, err error) {
	// Helm's warnings quote values.
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)

	loaded, err := c.load()
	if err != nil {
		return out, err
	}
	if r.NameTemplate != "" {
		if r.Name, err = chance.name(r.NameTemplate); err != nil {
			return out, err
		}
	}
	values, err := r.prepare(loaded, &out)
	if err != nil {
		return out, err
	}
	chance.mark(loaded)
	// The worker is killed when the render ends.
	files, err := engine.Engine{CustomTemplateFuncs: chance.functions()}.RenderWithContext(context.Background(), loaded, values)
	if err != nil {
		return out, err
	}
	out.Text, err = r.print(loaded, files)
	return out, err
}

func (c Chart) load() (*helm.Chart, error) {
	loaded, err := loader.LoadFiles(c.buffered())
	if err != nil {
		settings := map[string]string{}
		for _, f := range c.files {
			if base := path.Base(f.name); base == metadataFile || base == chartutil.ValuesfileName {
				settings[f.name] = string(f.data)
			}
		}
		return nil, orOddSpace(err, settings)
	}
	if kind := loaded.Metadata.Type; kind != "" && kind != "application" {
		return nil, fmt.Errorf("it is a %s chart, which has no resources of its own; give a chart that uses it", kind)
	}
	for _, wanted := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(sub *helm.Chart) bool { return sub.Name() == wanted.Name }) {
			return nil, fmt.Errorf("its dependency %s is missing in charts/; run helm dependency build, and commit the result", wanted.Name)
		}
	}
	// The loader has them in the order of a map.
	for _, next := range withSubcharts(loaded) {
		next.SetDependencies(slices.SortedStableFunc(slices.Values(next.Dependencies()), func(a, b *helm.Chart) int {
			return cmp.Or(strings.Compare(a.Name(), b.Name()), strings.Compare(a.Metadata.Version, b.Metadata.Version))
		})...)
	}
	return loaded, nil
}

func withSubcharts(c *helm.Chart) []*helm.Chart {
	all := []*helm.Chart{c}
	for _, sub := range c.Dependencies() {
		all = append(all, withSubcharts(sub)...)
	}
	return all
}

// prepare leaves only the subcharts that are enabled, and returns what the templates see.
func (r Release) prepare(loaded *helm.Chart, out *Output) (common.Values, error) {
	if err := chartutil.ValidateReleaseName(r.Name); err != nil {
		return nil, fmt.Errorf("the release name %q: %w", r.Name, err)
	}
	given, err := r.Values.merged()
	if err != nil {
		return nil, err
	}
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, capabilities.KubeVersion.String()) {
		return nil, fmt.Errorf("it requires kubeVersion %s, and Kubernetes is %s; set kubeVersion to your cluster's", wanted, capabilities.KubeVersion.Version)
	}
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return nil, err
	}
	if !r.SkipSchemaValidation {
		out.OutsideSchemas = dropOutsideSchemas(loaded)
	}
	options := common.ReleaseOptions{Name: r.Name, Namespace: cmp.Or(r.Namespace, "default"), Revision: 1, IsInstall: true}
	return util.ToRenderValuesWithSchemaValidation(loaded, given, options, capabilities, r.SkipSchemaValidation)
}

func (r Release) capabilities() (*common.Capabilities, error) {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.HelmVersion.Version = HelmVersion
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.APIVersions)
	if r.KubeVersion == "" {
		return capabilities, nil
	}
	parsed, err := common.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("%.100q is no version of Kubernetes; set kubeVersion to one such as 1.34.0", r.KubeVersion)
	}
	capabilities.KubeVersion = *parsed
	return capabilities, nil
}

// print has helm's order: CRDs, resources by their kind, and hooks.
func (r Release) print(loaded *helm.Chart, files map[string]string) ([]byte, error) {
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	hooks, manifests, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		printed := map[string]string{}
		for name, text := range files {
			printed["the output of "+name] = text
		}
		return nil, orOddSpace(err, printed)
	}
	var out bytes.Buffer
	write := func(source, text string) { fmt.Fprintf(&out, "---\n# Source: %s\n%s\n", source, text) }
	for _, crd := range loaded.CRDObjects() {
		if r.IncludeCRDs {
			write(crd.Filename, string(crd.File.Data))
		}
	}
	for _, next := range manifests {
		write(next.Name, next.Content)
	}
	out.Truncate(len(bytes.TrimRight(out.Bytes(), " \t\r\n")))
	out.WriteByte('\n')
	for _, hook := range hooks {
		if !r.SkipHooks && (!r.SkipTests || !slices.Contains(hook.Events, release.HookTest)) {
			write(hook.Path, hook.Manifest)
		}
	}
	return out.Bytes(), nil
}
