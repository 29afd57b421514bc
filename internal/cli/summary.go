package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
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
	run.pull.Labels = slices.DeleteFunc(run.pull.Labels, func(label string) bool { return label == "" })
	input, err := c.gather(ctx, run)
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

// gather renders all that a summary speaks of. A preview that fails is a part of the summary, and no error.
func (c *summaryCommand) gather(ctx context.Context, run *localRun) (in summary.Input, err error) {
	set := run.checkout.set
	in = summary.Input{Set: set, Pull: run.pull}
	projects, err := c.readProject(set)
	if err != nil {
		return in, err
	}
	apps, err := run.chosen(ctx, run.checkout)
	if errors.Is(err, errNoApplication) && run.app == "" {
		return in, nil
	}
	own := []preview{{Preview: check.Preview{Err: err}}}
	if err == nil {
		own = run.renderAll(ctx, run.checkout, apps)
	}
	in.Previews = run.labelled(own, apps)
	if err := wrongCallIn(in.Previews); err != nil {
		return in, err
	}
	checked := check.Input{Set: set, Previews: in.Previews, Others: slices.Concat(projects, set.Others)}
	if firstError(own) != nil {
		// Production and the base would most likely fail for the same reason.
		in.Report = check.RunForOne(checked, nil)
		return in, nil
	}
	if err := failure(own); err != nil {
		return in, err
	}
	in.Production, err = run.production(ctx, c.against, c.againstNamespace)
	if err != nil {
		return in, err
	}
	if in.Production == nil {
		in.Uncut = run.uncut(ctx, apps)
	}
	checked.Production = in.Production
	in.Report = run.checkOwn(ctx, checked)
	if c.base != "" {
		in.Base, err = run.since(ctx, c.base, rendering{run.checkout, apps, own})
	}
	return in, err
}

// labelled returns the pull request's own previews as check takes them.
func (r *localRun) labelled(own []preview, apps []appset.Application) []check.Preview {
	previews := forCheck(own)
	for i := range previews {
		previews[i].Pull, previews[i].Label = r.pull, label(r.pull, previews[i].Application, apps)
		if r.checkout.set.IsApplication() {
			previews[i].Label = "the Application"
		}
	}
	return previews
}

func forCheck(previews []preview) []check.Preview {
	var all []check.Preview
	for _, next := range previews {
		all = append(all, next.Preview)
	}
	return all
}

// checkOwn checks the pull request's previews beside made-up ones.
func (r *localRun) checkOwn(ctx context.Context, in check.Input) check.Report {
	var neighbours []check.Preview
	if !in.Set.IsApplication() {
		rendered := r.previewsOfEach(ctx, r.checkout, append([]appset.PullRequest{check.After(r.pull)}, check.Neighbours(r.pull)...))
		in.Pushed, neighbours = rendered[0], slices.Concat(rendered[1:]...)
	}
	return check.RunForOne(in, neighbours)
}

// uncut renders Applications without the parameters that make them smaller. It returns nil if they have none, or need them.
func (r *localRun) uncut(ctx context.Context, apps []appset.Application) []check.Preview {
	apps, differs := withoutParameters(apps, "detachFrom", "allow", "shrink", "maxRequests", "tlsSecret", "only", "baseline")
	if !differs {
		return nil
	}
	previews := r.renderAll(ctx, r.checkout, apps)
	if firstError(previews) != nil {
		return nil
	}
	return forCheck(previews)
}

// since compares the working tree with a revision. It leaves the parameter only out of both: that would hide the changes
// to each workload that has no label yet, and the revision may lack one that it lists.
func (r *localRun) since(ctx context.Context, revision string, after rendering) (*summary.Base, error) {
	if whole, differs := withoutParameters(after.apps, "only"); differs {
		after.apps, after.previews = whole, r.renderAll(ctx, after.from, whole)
	}
	base := &summary.Base{Revision: revision, After: forCheck(after.previews)}
	err := r.atRevision(ctx, revision, func(earlier checkout) error {
		oldApps, err := r.existing(ctx, earlier)
		if err := cmp.Or(err, firstError(after.previews)); err != nil {
			return err
		}
		oldApps, _ = withoutParameters(oldApps, "only")
		before := rendering{earlier, oldApps, r.renderAll(ctx, earlier, oldApps)}
		base.Before = forCheck(before.previews)
		base.Plan, err = r.compare(ctx, before, after)
		return err
	})
	if err != nil && r.git.Commit(ctx, revision) == "" {
		return nil, wrongCall("--base %s: %w", revision, err)
	}
	// A pull request that repairs its base still gets a summary.
	base.Err = err
	return base, nil
}

// withoutParameters returns copies of Applications that lack the named parameters, and reports whether any had one.
func withoutParameters(apps []appset.Application, names ...string) (copies []appset.Application, differs bool) {
	isNamed := func(entry map[string]any) bool { return slices.Contains(names, fmt.Sprint(entry["name"])) }
	for _, app := range apps {
		app.Sources = slices.Clone(app.Sources)
		for i, next := range app.Sources {
			var entries []map[string]any
			_ = json.Unmarshal([]byte(next.Env[application.VarParameters]), &entries) // The render reports any fault.
			if !slices.ContainsFunc(entries, isNamed) {
				continue
			}
			left, _ := json.Marshal(slices.DeleteFunc(entries, isNamed)) // Decoded JSON always encodes.
			app.Sources[i].Env = next.Env.With(application.Env{application.VarParameters: string(left)})
			differs = true
		}
		copies = append(copies, app)
	}
	return copies, differs
}
