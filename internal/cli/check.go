package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func newCheck(environ application.Env) *cobra.Command {
	format := newChoice("text", "json", "github")
	var against, againstNamespace string
	cmd := &cobra.Command{
		Use:   "check --appset FILE",
		Short: "Find what previews would share, break or leave behind",
		Long: `Render an ApplicationSet for several made-up pull requests and compare the previews.
Collisions and failed renders exit with status 1; the rest are warnings.`,
		Example: `  kustomize-preview check --appset previews.yaml
  kustomize-preview check --appset previews.yaml --against overlays/production -o github`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 || !cmd.Flags().Changed("appset") {
				return fmt.Errorf("check takes an ApplicationSet, as in: %s check --appset previews.yaml", name)
			}
			return nil
		},
	}
	cmd.Flags().VarP(format, "output", "o", "text, json, or github for annotations")
	cmd.Flags().StringVar(&against, "against", "", "also compare each preview with production's overlay in `DIR`")
	cmd.Flags().StringVar(&againstNamespace, "against-namespace", "", "production's destination namespace, if its overlay sets none")
	cmd.RunE = newLocal(cmd, environ).withAppset(cmd).action(func(cmd *cobra.Command, run *localRun) error {
		production, err := run.production(cmd.Context(), against, againstNamespace)
		if err != nil {
			return err
		}
		if production != nil && againstNamespace == "" && !slices.ContainsFunc(production.Objects, hasNamespace) {
			cmd.PrintErrf("%s: note: %s sets no namespace; give production's with --against-namespace to compare resources and selectors too\n", name, against)
		}
		previews := run.madeUpPreviews(cmd.Context(), run.checkout)
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		findings := check.Run(run.checkout.set, previews, production)
		text := check.Text(findings, len(previews), run.paint)
		switch format.value {
		case "json":
			text = check.JSON(findings, len(previews))
		case "github":
			text = check.GitHub(findings, len(previews))
		}
		if _, err := io.WriteString(cmd.OutOrStdout(), text); err != nil || check.Errors(findings) > 0 {
			return exitError{statusFailed, err}
		}
		return nil
	})
	return cmd
}

func hasNamespace(object manifest.Object) bool { return manifest.Identify(object).Namespace != "" }

func (r *localRun) madeUpPreviews(ctx context.Context, from checkout) []check.Preview {
	if from.set.IsApplication() {
		only, _ := r.preview(ctx, from, r.pull) // A failure is a finding.
		only.Label = "the Application"
		return []check.Preview{only.Preview}
	}
	var previews []check.Preview
	for _, pull := range check.PullRequests(r.pull) {
		next, _ := r.preview(ctx, from, pull) // A failure is a finding.
		previews = append(previews, next.Preview)
	}
	return previews
}

func (r *localRun) production(ctx context.Context, dir, namespace string) (*check.Preview, error) {
	if dir == "" {
		return nil, nil
	}
	path, err := r.checkout.relative(dir)
	if err != nil {
		return nil, wrongCall("--against: %w", err)
	}
	env := r.Environ.Only("KUBE_").With(r.overrides).With(application.Env{application.VarNamespace: namespace})
	rendered := r.render(ctx, r.checkout, appset.Application{Destination: namespace, Sources: []appset.Source{{Path: path, Env: env}}})
	if rendered.Err != nil {
		return nil, fmt.Errorf("--against %s: %w", dir, rendered.Err)
	}
	rendered.Label = "production"
	return &rendered.Preview, nil
}
