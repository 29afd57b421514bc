package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

type checkCommand struct {
	format                             *choice
	against, againstNamespace, project string
	strict                             bool
}

func newCheck(environ application.Env) *cobra.Command {
	c := &checkCommand{format: newChoice("text", "json", "github")}
	cmd := &cobra.Command{
		Use:   "check --appset FILE",
		Short: "Find what previews would take from production, share, lack or leave behind",
		Long: `Render an ApplicationSet for several made-up pull requests, and compare the previews with each other and with production.
An error exits with status 1. A warning does so only with --strict.`,
		Example: `  kustomize-preview check --appset previews.yaml --against overlays/production
  kustomize-preview check --appset previews.yaml --against overlays/production --strict -o github`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 || !cmd.Flags().Changed("appset") {
				return fmt.Errorf("check takes an ApplicationSet, as in: %s check --appset previews.yaml", name)
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.VarP(c.format, "output", "o", "text, json, or github for annotations")
	f.StringVar(&c.against, "against", "", "also compare each preview with production: the `DIR` of its overlay, chart or manifests, or the file of its Application")
	f.StringVar(&c.againstNamespace, "against-namespace", "", "production's destination namespace, if its overlay sets none")
	f.StringVar(&c.project, "project", "", "the `FILE` with the AppProject, if the ApplicationSet's does not have it")
	f.BoolVar(&c.strict, "strict", false, "fail on warnings too")
	local := newLocal(cmd, environ).withPushedFiles(cmd).withAppset(cmd)
	local.options.AllowsTypos = true
	cmd.RunE = local.action(c.run)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, run *localRun) error {
	projects, err := c.readProject(run)
	if err != nil {
		return err
	}
	input, err := check.Gather(cmd.Context(), run.Workspace, c.against, c.againstNamespace)
	if err != nil {
		return err
	}
	if production := input.Production; production != nil && len(check.Namespaces(production.Objects, production.Application.Destination)) == 0 {
		note(cmd, "%s sets no namespace; give production's with --against-namespace to compare resources and selectors too", c.against)
	}
	if err := workspace.UsageErrorIn(input.Previews); err != nil {
		return err
	}
	input.Others = slices.Concat(projects, input.Others)
	report := check.Run(input)
	text := report.Text(run.paint)
	switch c.format.value {
	case "json":
		text = report.JSON()
	case "github":
		text = report.GitHub()
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	if err != nil || report.Errors() > 0 || c.strict && len(report.Findings) > 0 {
		return exitError{statusFailed, err}
	}
	return nil
}

func (c *checkCommand) readProject(run *localRun) ([]manifest.Object, error) {
	set := run.Set
	if c.project == "" {
		return nil, nil
	}
	data, err := run.ReadFile(c.project)
	if err != nil {
		return nil, wrongCall("--project: %w", err)
	}
	objects, err := appset.ReadDocuments(c.project, data)
	if err != nil {
		return nil, err
	}
	isIt := func(object manifest.Object) bool {
		id := manifest.Identify(object)
		return id.Kind == "AppProject" && (id.Name == set.Project() || set.HasTemplatedProject())
	}
	if !slices.ContainsFunc(objects, isIt) {
		return nil, wrongCall("--project: %s has no AppProject named %q, which is the one that %s uses", c.project, set.Project(), set.File)
	}
	return objects, nil
}
