package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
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
	var changes plan.Plan
	compare := newLocal(cmd, environ).withPushedFiles(cmd).withAppset(cmd).withPullRequest(cmd, 1).action(func(cmd *cobra.Command, run *localRun) (err error) {
		changes, err = run.plan(cmd, base)
		if err != nil {
			return err
		}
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

// plan compares the working tree with a revision.
func (r *localRun) plan(cmd *cobra.Command, revision string) (changes plan.Plan, err error) {
	ctx := cmd.Context()
	apps, err := r.chosen(ctx, r.checkout)
	if err != nil {
		return changes, err
	}
	after := r.renderAll(ctx, r.checkout, apps)
	if err := failure(after); err != nil {
		return changes, err
	}
	noteLeftOut(cmd, after)
	err = r.atRevision(ctx, revision, func(base checkout) error {
		oldApps, err := r.existing(ctx, base)
		if err != nil {
			return err
		}
		changes, err = r.compare(ctx, rendering{base, oldApps, r.renderAll(ctx, base, oldApps)}, rendering{r.checkout, apps, after})
		return err
	})
	if err != nil {
		return changes, fmt.Errorf("--base %s: %w", revision, err)
	}
	return changes, nil
}

// rendering is one side of a plan, with what it takes to render it again.
type rendering struct {
	from     checkout
	apps     []appset.Application
	previews []preview
}

// compare returns the plan from one side to the other, without what differs at each render.
func (r *localRun) compare(ctx context.Context, before, after rendering) (changes plan.Plan, err error) {
	changes.Steps = steps(before.previews, after.previews)
	var objects []manifest.Object
	for _, next := range slices.Concat(before.previews, after.previews) {
		objects = append(objects, next.Objects...)
	}
	changes.Hide(ctx, plan.SecretValues(objects))
	if err := firstError(before.previews); err != nil || len(changes.Steps) == 0 || !mayBeRandom(after.previews) {
		return changes, err
	}
	// A chart may read the clock, which has to have moved.
	time.Sleep(time.Second)
	beforeAgain, afterAgain := r.renderAll(ctx, before.from, before.apps), r.renderAll(ctx, after.from, after.apps)
	noise := slices.Concat(steps(before.previews, beforeAgain), steps(after.previews, afterAgain))
	changes.Steps, changes.Random = plan.WithoutRandom(changes.Steps, noise)
	return changes, firstError(slices.Concat(beforeAgain, afterAgain))
}

// mayBeRandom is true when helm or a function has run.
func mayBeRandom(previews []preview) bool {
	return slices.ContainsFunc(previews, func(next preview) bool { return next.ranProgram })
}

// steps matches Applications by name. One that only one side has is added or destroyed whole.
func steps(before, after []preview) []plan.Step {
	side := func(p preview) plan.Side {
		return plan.Side{Objects: p.Objects, Destination: p.Application.Destination}
	}
	// A change of the template's name is a change of resources, as far as they differ.
	if len(before) == 1 && len(after) == 1 {
		return plan.New(side(before[0]), side(after[0]))
	}
	left := slices.Clone(before)
	var all []plan.Step
	for _, next := range after {
		var old preview
		if at := slices.IndexFunc(left, func(p preview) bool { return p.Application.Name == next.Application.Name }); at >= 0 {
			old = left[at]
			left = slices.Delete(left, at, at+1)
		}
		all = append(all, plan.New(side(old), side(next))...)
	}
	for _, gone := range left {
		all = append(all, plan.New(side(gone), plan.Side{})...)
	}
	return all
}

// atRevision calls use with a revision's files, and with that revision's ApplicationSet if it has the file.
func (r *localRun) atRevision(ctx context.Context, revision string, use func(checkout) error) (err error) {
	spare, err := os.MkdirTemp("", name+"-base-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.RemoveAll(spare)) }()
	from := r.checkout
	from.isEarlier = true
	from.root, err = r.git.Export(ctx, revision, spare)
	if err != nil {
		return err
	}
	from.tree, err = source.OpenDirectory(from.root, r.Limits)
	if err != nil {
		return err
	}
	defer from.tree.Close()
	if file, err := r.checkout.relative(r.appset); from.set != nil && r.appset != standardInput && err == nil {
		if data, err := from.tree.ReadFile(file); err == nil {
			from.set, err = r.parseSet(data)
			if err != nil {
				return err
			}
		}
	}
	return use(from)
}

// existing returns what a revision has of the chosen Applications. An Application or a directory that is new had no resources.
func (r *localRun) existing(ctx context.Context, base checkout) ([]appset.Application, error) {
	apps, err := r.chosen(ctx, base)
	if errors.Is(err, errNoApplication) {
		return nil, nil
	}
	for i := range apps {
		apps[i].Sources = slices.DeleteFunc(apps[i].Sources, func(next appset.Source) bool {
			_, err := next.Tree.Resolve(next.Path)
			return errors.Is(err, source.ErrMissing)
		})
	}
	return apps, err
}
