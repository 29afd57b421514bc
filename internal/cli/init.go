package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

type initCommand struct {
	scaffold.Previews
	provider     *choice
	repoURL, api string
	pullsFrom    string
	// applicationFile is the argument, if that is a file.
	applicationFile, parametersFile string
	source                          sourceFlags
	from                            fromFlags
}

func newInit(environ application.Env) *cobra.Command {
	c := &initCommand{Previews: scaffold.Previews{Variables: map[string]string{}}, provider: &choice{allowed: scaffold.Providers()}}
	cmd := &cobra.Command{
		Use:   "init [DIR | FILE]",
		Short: "Print an ApplicationSet and an AppProject that preview an overlay, a chart or plain manifests",
		Long: `Read production's overlay, chart or manifests in DIR, or its Application in FILE, and print an ApplicationSet and a narrow AppProject.
Its previews get their own servers, Secrets and schema. No file is changed.
Standard error says what previews get and go without, what needs a decision, and whether they start.
Variables that the overlay needs, beyond the pull request's own, are taken from --env.
With --from, print an ApplicationSet that you have, moved onto the plugin.`,
		Example: `  kustomize-preview init overlays/production > previews.yaml
  kustomize-preview init overlays/production --domain preview.example.com --tls-secret preview-wildcard
  kustomize-preview init argocd/shop.yaml --set image.tag=v1 --parameters-file preview.yaml
  kustomize-preview init deploy --repo-url https://git.example.com/acme/shop.git --provider gitlab --argocd-version 2.14
  kustomize-preview init charts/shop --values charts/shop/production.yaml --release-name shop --against-namespace shop
  kustomize-preview init apps/web --pull-requests-from https://github.com/acme/web.git
  kustomize-preview init overlays/production --baseline staging --notifications
  kustomize-preview init --from appset.yaml > previews.yaml`,
		Args: cobra.MaximumNArgs(1),
	}
	f := cmd.Flags()
	f.StringVar(&c.Domain, "domain", "", "put every host one label below `DOMAIN`, so that one wildcard covers all (default: beside production's)")
	f.StringVar(&c.TLSSecret, "tls-secret", "", "the Secret with that wildcard's certificate, which routes then use")
	f.StringArrayVar(&c.BuiltImages, "image", nil, "an image that CI builds, as `NAME[=TAG]` (default: those named after the repository, or that it builds)")
	f.StringVar(&c.Namespace, "against-namespace", "", "production's namespace, if the overlay sets none")
	f.StringVar(&c.Baseline, "baseline", "", "run only what labels such as preview/cart name, and use the copy in `NAMESPACE` for the rest")
	f.BoolVar(&c.Notifications, "notifications", false, "also print the trigger and template with which Argo CD comments on GitHub once a preview is healthy")
	f.StringVar(&c.Name, "name", "", "the start of each preview's name and namespace (default: the repository's name)")
	f.StringVar(&c.repoURL, "repo-url", "", "the repository's URL (default: the git remote)")
	f.StringVar(&c.pullsFrom, "pull-requests-from", "", "the `URL` of the repository with the code, if this one has only the manifests")
	f.Var(c.provider, "provider", "what hosts the pull requests: "+strings.Join(c.provider.allowed, ", ")+" (default: by its URL)")
	f.StringVar(&c.api, "api", "", "the `URL` of the provider's API (default: by the repository's URL)")
	f.StringVar(&c.ControlPlane, "argocd-namespace", scaffold.DefaultControlPlane, "Argo CD's namespace")
	f.Var(&c.Version, "argocd-version", "print only what this version of Argo CD accepts (default: the newest)")
	f.StringVar(&c.parametersFile, "parameters-file", "", "write the parameters to the new `FILE` in the repository, where a pull request can change them")
	c.source.attach(f)
	c.from.attach(f)
	cmd.RunE = c.action(newLocal(cmd, environ).withPushedFiles(cmd))
	return cmd
}

func (c *initCommand) readNames() error {
	// A wildcard's spelling is taken too. Any other odd text stays, to be refused.
	c.Domain = cmp.Or(strings.Trim(strings.TrimPrefix(strings.ToLower(c.Domain), "*."), "."), c.Domain)
	if strings.Contains(c.Domain, "*") {
		return wrongCall("--domain %q is not valid: write a domain, such as preview.example.com", c.Domain)
	}
	c.ControlPlane = cmp.Or(c.ControlPlane, scaffold.DefaultControlPlane)
	for _, flag := range []manifest.Name{
		{Path: manifest.Path{"--domain"}, Form: manifest.HostName, Text: c.Domain},
		{Path: manifest.Path{"--tls-secret"}, Form: manifest.Subdomain, Text: c.TLSSecret},
		{Path: manifest.Path{"--against-namespace"}, Form: manifest.DNSLabel, Text: c.Namespace},
		{Path: manifest.Path{"--baseline"}, Form: manifest.DNSLabel, Text: c.Baseline},
		{Path: manifest.Path{"--argocd-namespace"}, Form: manifest.DNSLabel, Text: c.ControlPlane},
	} {
		if problem := flag.Form.Problem(flag.Text); flag.Text != "" && problem != "" {
			return wrongCall("%s %q is not valid: %s", flag.Path, flag.Text, problem)
		}
	}
	return nil
}

func (c *initCommand) readFlags(ctx context.Context, run *localRun) error {
	const nameLength = 40
	if err := scaffold.CheckImages(c.BuiltImages); err != nil {
		return wrongCall("--image %w", err)
	}
	usualName, err := c.readRepositories(ctx, run)
	if err != nil {
		return exitError{statusWrongCall, err}
	}
	if err := c.Version.Supports(c.Repository.Provider); err != nil {
		return exitError{statusWrongCall, err}
	}
	c.Name = placeholder.Slug(cmp.Or(c.Name, usualName), nameLength)
	if err := cmp.Or(c.CheckBaseline(), c.CheckNotifications()); err != nil {
		return exitError{statusWrongCall, err}
	}
	if err := c.readParametersFile(run); err != nil {
		return wrongCall("--parameters-file: %w", err)
	}
	return c.readSource(ctx, run)
}

func (c *initCommand) readParametersFile(run *localRun) error {
	if c.parametersFile == "" {
		return nil
	}
	if _, err := os.Lstat(c.parametersFile); err == nil {
		return fmt.Errorf("%s exists, and init overwrites nothing; remove it, or give another path", c.parametersFile)
	}
	dir, err := run.Relative(filepath.Dir(c.parametersFile))
	c.ParametersFile = path.Join(dir, filepath.Base(c.parametersFile))
	c.Notes = append(c.Notes, "Commit "+c.parametersFile+". A pull request whose branch lacks it gets no preview until it is rebased.")
	return err
}

func writeNew(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, text)
	return errors.Join(err, file.Close())
}

// readRepositories returns the name that the previews get without --name.
func (c *initCommand) readRepositories(ctx context.Context, run *localRun) (name string, err error) {
	address := cmp.Or(append([]string{c.repoURL}, run.Git.Remotes(ctx)...)...)
	if c.pullsFrom == "" {
		c.Repository, err = scaffold.NewRepository(address, c.provider.value, c.api)
		return c.Repository.Name, err
	}
	c.Repository, err = scaffold.NewCodeRepository(c.pullsFrom, c.provider.value, c.api)
	if err != nil {
		return "", err
	}
	return c.ReadManifestsFrom(address, defaultBranch(ctx, run.Git))
}

// defaultBranch falls back on HEAD, which to Argo CD is the default branch whatever its name.
func defaultBranch(ctx context.Context, git gitrepo.Repository) string {
	if known := git.DefaultBranch(ctx); known != "" {
		return known
	}
	if current := git.Branch(ctx); current == "main" || current == "master" {
		return current
	}
	return "HEAD"
}

func (c *initCommand) run(cmd *cobra.Command, run *localRun) error {
	ctx := cmd.Context()
	if err := c.readFlags(ctx, run); err != nil {
		return err
	}
	text, advice, err := c.Write(ctx, run.Workspace)
	if err == nil && c.parametersFile != "" {
		err = writeNew(c.parametersFile, c.FileText())
	}
	return printAdvised(cmd, text, advice, err)
}

func printAdvised(cmd *cobra.Command, text, advice string, err error) error {
	if err != nil {
		return err
	}
	cmd.PrintErr(terminal.Printable(advice))
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	return err
}
