package cli

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

func newInit(environ application.Env) *cobra.Command {
	const nameLength = 40
	previews := &scaffold.Previews{Variables: map[string]string{}}
	provider := &choice{allowed: scaffold.Providers()}
	var repoURL string
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Print an ApplicationSet and an AppProject that preview an overlay",
		Long: `Read the overlay in DIR and the git remote, and print an ApplicationSet and a narrow AppProject. No file is changed.
Variables that the overlay needs, beyond the pull request's own, are taken from --env.`,
		Example: `  kustomize-preview init overlays/production > previews.yaml
  kustomize-preview init deploy --repo-url https://git.example.com/acme/shop.git --provider gitlab`,
		Args: cobra.MaximumNArgs(1),
	}
	f := cmd.Flags()
	f.StringVar(&previews.Name, "name", "", "the start of each preview's name and namespace (default: the repository's name)")
	f.StringVar(&repoURL, "repo-url", "", "the repository's URL (default: the git remote)")
	f.Var(provider, "provider", "what hosts it: "+strings.Join(provider.allowed, ", ")+" (default: by its URL)")
	f.StringVar(&previews.ControlPlane, "argocd-namespace", "argocd", "Argo CD's namespace")
	cmd.RunE = newLocal(cmd, environ).action(func(cmd *cobra.Command, run *localRun) (err error) {
		address := cmp.Or(append([]string{repoURL}, run.git.Remotes(cmd.Context())...)...)
		if previews.Repository, err = scaffold.NewRepository(address, provider.value); err != nil {
			return exitError{statusWrongCall, err}
		}
		previews.Name, previews.Path = placeholder.Slug(cmp.Or(previews.Name, previews.Repository.Name), nameLength), run.checkout.dir
		if err := run.learn(cmd.Context(), previews); err != nil {
			return err
		}
		text, err := previews.YAML()
		if err != nil {
			return err
		}
		written := run.checkout
		if written.set, err = appset.Parse("the ApplicationSet", []byte(text)); err != nil {
			return err
		}
		run.pull = appset.PullRequest{TargetBranch: "main", Author: "author"}
		rendered := run.madeUpPreviews(cmd.Context(), written)
		if findings := check.Run(written.set, rendered, nil); len(findings) > 0 {
			cmd.PrintErr("This needs your hand before it is applied:\n", check.Text(findings, len(rendered), terminal.Plain))
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text)
		return err
	})
	return cmd
}

// learn renders the overlay for two pull requests, and sets the variables that it turns out to use.
func (r *localRun) learn(ctx context.Context, previews *scaffold.Previews) error {
	for name, value := range r.overrides.Only(placeholder.EnvPrefix) {
		previews.Variables[strings.TrimPrefix(name, placeholder.EnvPrefix)] = scaffold.Literal(value)
	}
	var renders [][]manifest.Object
	for len(renders) < 2 {
		// Digits are a valid number, branch, title and commit alike.
		sample := []string{"1111111", "2222222"}[len(renders)]
		env := application.Env{}
		for _, name := range []string{
			application.VarName, application.VarNamespace, application.VarProject, application.VarRevision, application.VarRevisionShort,
			application.VarRevisionShort8, application.VarTargetRevision, application.VarRepoURL, application.VarSourcePath,
		} {
			env[name] = "a" + sample
		}
		for _, name := range append(slices.Collect(maps.Keys(previews.Variables)), scaffold.NumberVariable) {
			env[placeholder.EnvPrefix+name] = sample
		}
		rendered := r.render(ctx, r.checkout, appset.Application{Sources: []appset.Source{{Path: r.checkout.dir, Env: env.With(r.overrides)}}})
		known := len(previews.Variables)
		for _, use := range rendered.Uses {
			name := strings.TrimPrefix(use.Variable, placeholder.EnvPrefix)
			if use.Variable == fill.AnyVariable {
				name = scaffold.NumberVariable
			}
			if guess := scaffold.Guess(name); guess != "" && previews.Variables[name] == "" && !strings.HasPrefix(name, placeholder.AppPrefix) {
				previews.Variables[name] = guess
			}
		}
		switch {
		case len(previews.Variables) > known:
			renders = nil
		case rendered.Err != nil:
			return rendered.Err
		default:
			renders = append(renders, rendered.Objects)
		}
	}
	var own types.Kustomization
	for _, file := range konfig.RecognizedKustomizationFileNames() {
		if data, err := r.checkout.tree.ReadFile(path.Join(r.checkout.dir, file)); err == nil {
			_ = own.Unmarshal(data) // With placeholders it may not parse, and then tells nothing of renamed images.
		}
	}
	previews.Learn(renders[0], renders[1], own.Images)
	return nil
}
