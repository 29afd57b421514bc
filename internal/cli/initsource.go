package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

const longestReleaseName = 53

// sourceFlags say how production renders a chart or a directory of manifests.
type sourceFlags struct {
	valueFiles, values []string
	releaseName        string
	recurse            bool
}

func (s *sourceFlags) attach(f *pflag.FlagSet) {
	f.StringArrayVarP(&s.valueFiles, "values", "f", nil, "for a chart: a `FILE` of production's values; later ones win")
	f.StringArrayVar(&s.values, "set", nil, "for a chart: a value that production gets from CI, as `NAME=VALUE`; it is printed, so give no secret")
	f.StringVar(&s.releaseName, "release-name", "", "for a chart: the `NAME` of production's release (default: the directory's name)")
	f.BoolVar(&s.recurse, "recurse", false, "for plain manifests: read the subdirectories too")
}

func (c *initCommand) readSource(ctx context.Context, run *localRun) error {
	if c.applicationFile == "" {
		c.readDirectory(run)
	} else if err := c.readApplication(ctx, run); err != nil {
		return wrongCall("%w", err)
	}
	if c.source.recurse && c.Source.Type() != application.SourceDirectory {
		return wrongCall("--recurse is for plain manifests, and %s has a kustomization or a chart; leave it out", c.Path)
	}
	if c.source.recurse {
		c.Source.Options.DirectoryRecurse = "true"
	}
	if c.Source.IsChart() {
		return c.readChartFlags(run.Workspace)
	}
	if len(c.source.valueFiles)+len(c.source.values) > 0 || c.source.releaseName != "" {
		return wrongCall("--values, --set and --release-name are for a chart, and %s is none; give the directory that has Chart.yaml and no kustomization", c.Path)
	}
	return nil
}

// readDirectory tells an overlay, a chart and a directory of manifests apart, in the order that Argo CD does.
func (c *initCommand) readDirectory(run *localRun) {
	c.Path = run.Path
	_, noChart := run.Tree.Resolve(path.Join(c.Path, "Chart.yaml"))
	switch {
	case workspace.HasKustomization(appset.Source{Tree: run.Tree, Path: c.Path}):
	case noChart == nil:
		c.Source.Options.SourceType = application.SourceHelm
	default:
		c.Source.Options.SourceType = application.SourceDirectory
	}
}

func (c *initCommand) readApplication(ctx context.Context, run *localRun) error {
	app, err := run.ProductionApplication(ctx, c.applicationFile, c.Namespace)
	if err != nil {
		return err
	}
	if err := c.ReadApplication(run.Workspace, app); err != nil {
		return fmt.Errorf("%s: %w", c.applicationFile, err)
	}
	run.Path = c.Path
	return nil
}

func (c *initCommand) readChartFlags(in *workspace.Workspace) error {
	given, options := c.source.releaseName, &c.Source.Options
	if given != "" && (len(given) > longestReleaseName || manifest.Subdomain.Problem(given) != "") {
		return wrongCall("--release-name %q is not valid: write at most %d lower-case letters, digits, hyphens and dots", given, longestReleaseName)
	}
	// check --against DIR takes the directory's name too.
	options.HelmReleaseName = cmp.Or(given, options.HelmReleaseName, placeholder.Slug(filepath.Base(filepath.Join(in.Top, c.Path)), longestReleaseName))
	for _, file := range c.source.valueFiles {
		fromChart, err := valueFile(in, file)
		if err != nil {
			return wrongCall("--values: %w", err)
		}
		options.HelmValueFiles = append(options.HelmValueFiles, scaffold.Escape(fromChart))
	}
	for _, entry := range c.source.values {
		name, value, found := strings.Cut(entry, "=")
		if !found || name == "" {
			return wrongCall("--set takes NAME=VALUE, as in --set image.tag=v1")
		}
		c.Source.SetValue(name, value)
	}
	c.Notes = append(c.Notes, scaffold.NeedsHelm)
	if c.applicationFile != "" {
		return nil
	}
	if given == "" {
		c.Notes = append(c.Notes, "Production's release was taken to be "+options.HelmReleaseName+". If it has another name, give --release-name NAME.")
	}
	if len(options.HelmValueFiles) == 0 {
		c.Notes = append(c.Notes, "Production was taken to have the chart's own values. If it has others, give --values FILE.")
	}
	if given != "" || len(options.HelmValueFiles)+len(options.HelmParameters) > 0 {
		c.Notes = append(c.Notes, "For check --against, give the file of production's Application: the chart's directory does not tell its release and values.")
	}
	return nil
}

// valueFile returns a file's path from the chart. It is given as helm takes it, or else as an Application does.
func valueFile(in *workspace.Workspace, given string) (string, error) {
	file := given
	inChart := filepath.Join(in.Top, in.Path, given)
	if !exists(given) && exists(inChart) {
		file = inChart
	}
	inside, err := in.Relative(file)
	if err != nil {
		return "", err
	}
	if entry, err := in.Tree.Resolve(inside); err == nil && entry.Dir {
		return "", fmt.Errorf("%s is a directory; give a file of values", given)
	}
	return filepath.Rel(in.Path, inside)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
