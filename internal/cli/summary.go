package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/summary"
)

type summaryCommand struct {
	// checkCommand has the flags that both commands take.
	checkCommand
	base string
}

func newSummary(environ application.Env) *cobra.Command {
	c := &summaryCommand{checkCommand: checkCommand{format: newChoice("text", "json", "markdown")}}
	cmd := &cobra.Command{
		Use:   "summary --appset FILE --pr N",
		Short: "Describe one pull request's preview, for its reviewers",
		Long: `Print a preview's URLs, images and size, what was cut from it, which workloads run and why, and what it still needs.
If the preview does not render, the summary says why and the exit status is 1. Findings do not change the status; check does that.`,
		Example: `  kustomize-preview summary --appset previews.yaml --pr 42 --against overlays/production
  kustomize-preview summary --appset previews.yaml --pr 42 --base "$(git merge-base origin/main HEAD)" -o markdown`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 || !cmd.Flags().Changed("appset") {
				return fmt.Errorf("summary takes an ApplicationSet, as in: %s summary --appset previews.yaml --pr 42", name)
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.VarP(c.format, "output", "o", "text, json, or markdown for a pull request's comment")
	f.StringVar(&c.base, "base", "", "add the plan from `REV` to the working tree, and the workloads that it changes")
	f.StringVar(&c.against, "against", "", "compare the preview with production: the `DIR` of its overlay, chart or manifests, or the file of its Application")
	f.StringVar(&c.againstNamespace, "against-namespace", "", "production's destination namespace, if its overlay sets none")
	f.StringVar(&c.project, "project", "", "the `FILE` with the AppProject, if the ApplicationSet's does not have it")
	cmd.RunE = newLocal(cmd, environ).withPushedFiles(cmd).withAppset(cmd).withPullRequest(cmd, 0).action(c.run)
	return cmd
}

func (c *summaryCommand) run(cmd *cobra.Command, run *localRun) error {
	ctx := cmd.Context()
	// CI says with --label "" that there is none.
	run.Pull.Labels = slices.DeleteFunc(run.Pull.Labels, func(label string) bool { return label == "" })
	projects, err := c.readProject(run)
	if err != nil {
		return err
	}
	input, err := summary.Gather(ctx, run.Workspace, summary.Request{Against: c.against, AgainstNamespace: c.againstNamespace, Base: c.base, Projects: projects})
	if err != nil {
		return err
	}
	result := summary.New(ctx, input)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var text string
	switch c.format.value {
	case "json":
		text = result.JSON()
	case "markdown":
		text = result.Markdown()
	default:
		text = result.Text(run.paint)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	if err != nil || !result.Renders {
		return exitError{statusFailed, err}
	}
	return nil
}
