package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/parallel"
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
	local.reportsTypos = true
	cmd.RunE = local.action(c.run)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, run *localRun) error {
	projects, err := c.readProject(run.checkout.set)
	if err != nil {
		return err
	}
	production, input, err := c.renderBoth(cmd.Context(), run)
	if err != nil {
		return err
	}
	if production != nil && len(check.Namespaces(production.Objects, production.Application.Destination)) == 0 {
		cmd.PrintErrf("%s: note: %s sets no namespace; give production's with --against-namespace to compare resources and selectors too\n", name, c.against)
	}
	if err := cmp.Or(cmd.Context().Err(), wrongCallIn(input.Previews)); err != nil {
		return err
	}
	input.Production, input.Others = production, slices.Concat(projects, input.Others)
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

// renderBoth renders production beside the previews. The error is production's.
func (c *checkCommand) renderBoth(ctx context.Context, run *localRun) (production *check.Preview, input check.Input, err error) {
	previewsCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	var running sync.WaitGroup
	running.Go(func() { input = run.madeUpPreviews(previewsCtx, run.checkout) })
	production, err = run.production(ctx, c.against, c.againstNamespace)
	if err != nil {
		cancel()
	}
	running.Wait()
	return production, input, err
}

func (c *checkCommand) readProject(set *appset.Set) ([]manifest.Object, error) {
	if c.project == "" {
		return nil, nil
	}
	data, err := os.ReadFile(c.project)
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

// madeUpPreviews renders what check looks at. A failure is a finding, so it stays in its preview.
func (r *localRun) madeUpPreviews(ctx context.Context, from checkout) check.Input {
	input := check.Input{Set: from.set, Others: from.set.Others}
	if from.set.IsApplication() {
		input.Previews = r.previewsOf(ctx, from, r.pull)
		input.Previews[0].Label = "the Application"
		return input
	}
	pulls := check.PullRequests(r.pull)
	// The first goes ahead, so that the others find its builds in the cache.
	input.Previews = r.previewsOf(ctx, from, pulls[0])
	later := r.previewsOfEach(ctx, from, append(pulls[1:], check.NextPush(r.pull)))
	input.Pushed = later[len(later)-1]
	input.Previews = append(input.Previews, slices.Concat(later[:len(later)-1]...)...)
	if len(input.Previews) == 0 {
		err := fmt.Errorf("%w; its generators' selectors, or what they find, leave none", errNoApplication)
		input.Previews = []check.Preview{{Label: pulls[0].String(), Pull: pulls[0], Err: err}}
	}
	return input
}

func (r *localRun) previewsOf(ctx context.Context, from checkout, pull appset.PullRequest) []check.Preview {
	apps, err := r.evaluate(ctx, from, pull)
	if err != nil {
		return []check.Preview{{Label: pull.String(), Pull: pull, Err: err}}
	}
	var previews []check.Preview
	for i, next := range r.renderEach(ctx, from, apps) {
		next.Pull, next.Label = pull, label(pull, apps[i], apps)
		previews = append(previews, next.Preview)
	}
	return previews
}

func (r *localRun) previewsOfEach(ctx context.Context, from checkout, pulls []appset.PullRequest) [][]check.Preview {
	return parallel.Map(pulls, func(pull appset.PullRequest) []check.Preview { return r.previewsOf(ctx, from, pull) })
}

// label tells an Application from the others of its pull request.
func label(pull appset.PullRequest, app appset.Application, all []appset.Application) string {
	text := pull.String()
	if slices.ContainsFunc(all, func(other appset.Application) bool { return other.Pulls != app.Pulls }) && app.Pulls != "" {
		text = gitrepo.Name(app.Pulls) + text
	}
	if slices.ContainsFunc(all, func(other appset.Application) bool { return other.Pulls == app.Pulls && other.Key != app.Key }) {
		text = manifest.Shorten(app.Name, 100) + " of " + text
	}
	return text
}

// wrongCallIn returns the fault in the command line that kept a preview from rendering, or nil. That is no finding.
func wrongCallIn(previews []check.Preview) error {
	for _, next := range previews {
		if _, missing := errors.AsType[*appset.MissingCheckoutError](next.Err); missing {
			return exitError{statusWrongCall, next.Err}
		}
		if wrong, is := errors.AsType[exitError](next.Err); is {
			return wrong
		}
	}
	return nil
}
