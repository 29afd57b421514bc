package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
)

// As with kubectl diff, 1 means differences, so any failure is 2.
const (
	statusDiffers    = 1
	statusDiffFailed = 2
)

func newDiff(environ application.Env) *cobra.Command {
	format := newChoice("text", "markdown")
	var base string
	cmd := &cobra.Command{
		Use:   "diff --base REV [DIR]",
		Short: "Show what the working tree changes in a preview",
		Long: `Render a preview from the revision REV and from the working tree, with the same values, and print the difference as a plan.
To leave out what the target branch has gained meanwhile, give --base "$(git merge-base origin/main HEAD)".
The exit status is 0 for no differences, 1 for differences and 2 for a failure.`,
		Example: `  kustomize-preview diff --base origin/main overlays/preview --env PR_NUMBER=42
  kustomize-preview diff --base origin/main --appset previews.yaml -o markdown`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&base, "base", "", "the `REV` to compare with, such as origin/main")
	cobra.CheckErr(cmd.MarkFlagRequired("base"))
	cmd.Flags().VarP(format, "output", "o", "text, or markdown for a pull request's comment")
	var changes plan.Plan
	compare := newLocal(cmd, environ).withPushedFiles(cmd).withAppset(cmd).withPullRequest(cmd, 1).action(func(cmd *cobra.Command, run *localRun) error {
		apps, after, err := run.renderChosen(cmd)
		if err != nil {
			return err
		}
		compared, err := run.Compare(cmd.Context(), base, apps, after)
		if err != nil {
			return fmt.Errorf("--base %s: %w", base, err)
		}
		changes = compared.Plan
		text := changes.Text(run.paint)
		if format.value == "markdown" {
			text = changes.Markdown()
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text)
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := compare(cmd, args); err != nil {
			return exitError{statusDiffFailed, err}
		}
		if len(changes.Steps) > 0 {
			return exitError{status: statusDiffers}
		}
		return nil
	}
	return cmd
}
