package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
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
	var steps []plan.Step
	compare := newLocal(cmd, environ).withAppset(cmd).withPullRequest(cmd, 1).action(func(cmd *cobra.Command, run *localRun) error {
		after := run.preview(cmd.Context(), run.checkout, run.pull)
		if after.Err != nil {
			return after.Err
		}
		before, err := run.previewAt(cmd.Context(), base)
		if err != nil {
			return fmt.Errorf("--base %s: %w", base, err)
		}
		steps = plan.New(plan.Side{Objects: before.Objects, Destination: before.Application.Destination},
			plan.Side{Objects: after.Objects, Destination: after.Application.Destination})
		text := plan.Text(steps, run.paint)
		if format.value == "markdown" {
			text = plan.Markdown(steps)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text)
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := compare(cmd, args); err != nil {
			return exitError{statusDiffFailed, err}
		}
		if len(steps) > 0 {
			return exitError{status: statusDiffers}
		}
		return nil
	}
	return cmd
}

// previewAt renders from a revision, with that revision's ApplicationSet if it has the file.
func (r *localRun) previewAt(ctx context.Context, revision string) (result preview, err error) {
	spare, err := os.MkdirTemp("", name+"-base-")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, source.RemoveAll(spare)) }()
	from := r.checkout
	from.root, err = r.git.Export(ctx, revision, spare)
	if err != nil {
		return result, err
	}
	from.tree, err = source.OpenDirectory(from.root, r.Limits)
	if err != nil {
		return result, err
	}
	defer from.tree.Close()
	if file, err := r.checkout.relative(r.appset); from.set != nil && err == nil {
		if data, err := from.tree.ReadFile(file); err == nil {
			from.set, err = r.parseSet(data)
			if err != nil {
				return result, err
			}
		}
	}
	app, err := r.evaluate(ctx, from, r.pull)
	if err != nil {
		return result, err
	}
	// A directory that is new had no resources.
	app.Sources = slices.DeleteFunc(app.Sources, func(next appset.Source) bool {
		_, err := from.tree.Resolve(next.Path)
		return errors.Is(err, source.ErrMissing)
	})
	result = r.render(ctx, from, app)
	return result, result.Err
}
