package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/envfile"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

// local holds the flags of the commands that work in a checkout.
type local struct {
	*settings
	root, appset, app, controlPlane        string
	env, envFiles, params, repos, clusters []string
	pull                                   appset.PullRequest
	// reportsTypos is true for check, which makes findings of them.
	reportsTypos bool
	// rendersOnce is true for a command that no cached build would serve.
	rendersOnce bool
	// asPushed is true for a command that speaks of what Argo CD will render, so that it reads no file that git ignores.
	// With tracked, it reads none that git does not track.
	asPushed, tracked bool
}

func newLocal(cmd *cobra.Command, environ application.Env) *local {
	l := &local{settings: newSettings(environ)}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringArrayVarP(&l.env, "env", "e", nil, "set a variable as `NAME=VALUE`; NAME gets the prefix ARGOCD_ENV_ unless it starts with ARGOCD_APP_")
	f.StringArrayVar(&l.envFiles, "env-file", nil, "read NAME=VALUE lines from `FILE`")
	f.StringVar(&l.root, "root", "", "the repository's top `DIR`; nothing outside it is read (default: the git checkout)")
	l.flags.attach(cmd)
	return l
}

// withAppset adds the flags for parameters and for an ApplicationSet.
func (l *local) withAppset(cmd *cobra.Command) *local {
	f := cmd.Flags()
	f.StringArrayVarP(&l.params, "param", "p", nil, "set a parameter as `NAME=VALUE`; repeat it for an array, and write NAME=KEY=VALUE for a map")
	f.StringVar(&l.appset, "appset", "", "take the directory, variables and parameters from the ApplicationSet or Application in `FILE`; - is standard input")
	f.StringArrayVar(&l.repos, "repo", nil, "a checkout of another repository that it reads, as `URL=DIR`")
	f.StringArrayVar(&l.clusters, "cluster", nil, appset.ClusterHelp)
	f.StringVar(&l.controlPlane, "argocd-namespace", "", "Argo CD's namespace, if the ApplicationSet is in another")
	f.StringArrayVar(&l.pull.Labels, "label", nil, "a label of the pull request (default: those that the generator requires)")
	f.StringVar(&l.pull.TargetBranch, "target-branch", "", "the branch that the pull request is to be merged into (default: origin's, else main)")
	f.StringVar(&l.pull.Author, "author", "author", "the pull request's author")
	return l
}

// withPushedFiles is for a command whose output is about Argo CD's render, and may be posted for others to read.
func (l *local) withPushedFiles(cmd *cobra.Command) *local {
	l.asPushed = true
	cmd.Flags().BoolVar(&l.tracked, "tracked", false, "read only the files that git tracks; give it in CI, where other steps may leave credentials (default: all that git does not ignore)")
	return l
}

// withPullRequest adds the flags that describe one pull request.
func (l *local) withPullRequest(cmd *cobra.Command, number int) *local {
	f := cmd.Flags()
	f.IntVar(&l.pull.Number, "pr", number, "the pull request's number, with --appset")
	f.StringVar(&l.app, "app", "", "take only the Application with this `NAME`, where a pull request makes several")
	f.StringVar(&l.pull.Branch, "branch", "", "its branch (default: the current one)")
	f.StringVar(&l.pull.SHA, "sha", "", "its commit (default: HEAD)")
	f.StringVar(&l.pull.Title, "title", "", "its title (default: the last commit's subject)")
	return l
}

// localRun is one call of a local command.
type localRun struct {
	*local
	engine *render.Engine
	// turns has room for as many renders as there are workers.
	turns    chan struct{}
	checkout checkout
	git      gitrepo.Repository
	// others are the checkouts of --repo, by their URL.
	others map[string]otherCheckout
	// overrides are the variables from flags, and origins says which flag set each.
	overrides application.Env
	origins   map[string]string
	paint     terminal.Painter
}

func (l *local) action(do func(*cobra.Command, *localRun) error) func(*cobra.Command, []string) error {
	return action(func(cmd *cobra.Command, args []string) (err error) {
		run := &localRun{local: l, overrides: application.Env{}, origins: map[string]string{}, paint: terminal.Plain}
		if isTerminal(cmd.OutOrStdout()) && l.Environ["NO_COLOR"] == "" && l.Environ["TERM"] != "dumb" {
			run.paint = terminal.Coloured
		}
		if err := run.readFlags(cmd, args); err != nil {
			return exitError{statusWrongCall, err}
		}
		if l.rendersOnce {
			l.CacheSize = 0
		}
		run.engine, err = l.start(false)
		if err != nil {
			return err
		}
		run.turns = make(chan struct{}, l.Workers)
		defer func() { err = errors.Join(err, run.engine.Close()) }()
		defer run.closeOthers()
		if err := run.openOthers(cmd.Context()); err != nil {
			return exitError{statusWrongCall, err}
		}
		if err := run.open(cmd, args); err != nil {
			return err
		}
		defer run.checkout.tree.Close()
		return do(cmd, run)
	})
}

func (r *localRun) readFlags(cmd *cobra.Command, args []string) error {
	for _, flag := range []string{"pr", "branch", "sha", "title", "label", "target-branch", "author"} {
		if cmd.Flags().Changed(flag) && r.appset == "" {
			return fmt.Errorf("--%s needs --appset FILE; without one, set variables with --env NAME=VALUE", flag)
		}
	}
	for _, flag := range []string{"app", "repo", "cluster"} {
		if cmd.Flags().Changed(flag) && r.appset == "" {
			return fmt.Errorf("--%s needs --appset FILE", flag)
		}
	}
	if err := appset.ValidateClusters(r.clusters); err != nil {
		return err
	}
	if r.appset != "" && len(args) > 0 {
		return errors.New("give either a directory or --appset, which names its own")
	}
	for _, file := range r.envFiles {
		variables, err := envfile.Read(file)
		if err != nil {
			return fmt.Errorf("--env-file: %w", err)
		}
		for _, variable := range variables {
			r.override(variable.Name, variable.Value, fmt.Sprintf("%s:%d", file, variable.Line))
		}
	}
	for _, entry := range r.env {
		name, value, found := strings.Cut(entry, "=")
		if !found || name == "" {
			return errors.New("--env takes NAME=VALUE, as in --env PR_NUMBER=42")
		}
		r.override(name, value, "--env")
	}
	_, err := application.AddParameters("", r.params)
	return err
}

func (r *localRun) override(name, value, origin string) {
	name = application.FullName(name)
	r.overrides[name] = value
	r.origins[name] = origin
}

// open finds the repository, and in it the directory or the ApplicationSet.
func (r *localRun) open(cmd *cobra.Command, args []string) (err error) {
	dir := "."
	if len(args) > 0 {
		dir = args[0]
	}
	r.checkout, err = openCheckout(dir, r.root, r.appset, r.Settings)
	if err != nil {
		return exitError{statusWrongCall, err}
	}
	r.git = gitrepo.Open(r.checkout.root, r.Environ.List())
	if err := r.hideUnpublished(cmd.Context(), r.checkout.tree, r.git); err != nil {
		return err
	}
	if r.appset == "" {
		return nil
	}
	data, err := r.readSet(cmd)
	if err != nil {
		return wrongCall("--appset: %w", err)
	}
	r.checkout.set, err = r.parseSet(data)
	if err != nil {
		return err
	}
	if cmd.Flags().Lookup("pr") != nil && r.pull.Number <= 0 && !r.checkout.set.IsApplication() {
		return wrongCall("an ApplicationSet needs a pull request; give its number, as in --pr 42")
	}
	if guess := remote.Redact(r.checkout.set.Guess(r.repositories(cmd.Context(), r.checkout))); guess != "" {
		cmd.PrintErrf("%s: note: no remote names %s, so this checkout is taken for it; if it is another, give --repo %[2]s=DIR\n", name, terminal.Printable(guess))
	}
	r.completePullRequest(cmd)
	if strings.Trim(r.pull.SHA, "0123456789abcdef") != "" {
		return wrongCall("--sha %q is neither a revision of this checkout nor a commit's hash", r.pull.SHA)
	}
	if reason := r.checkout.set.Ignores(r.pull); reason != "" && r.pull.Number > 0 {
		cmd.PrintErrf("%s: note: the generator would make no preview for this pull request: %s\n", name, reason)
	}
	return nil
}

// standardInput is the name of --appset's file that stands for it.
const standardInput = "-"

func (r *localRun) readSet(cmd *cobra.Command) ([]byte, error) {
	if r.appset == standardInput {
		return io.ReadAll(cmd.InOrStdin())
	}
	return os.ReadFile(r.appset)
}

func (r *localRun) completePullRequest(cmd *cobra.Command) {
	ctx, pull := cmd.Context(), &r.pull
	if git, found := r.pullCheckout(ctx); found {
		pull.Branch = cmp.Or(pull.Branch, git.Branch(ctx))
		pull.SHA = cmp.Or(git.Commit(ctx, cmp.Or(pull.SHA, "HEAD")), pull.SHA)
		pull.Title = cmp.Or(pull.Title, git.Subject(ctx))
		pull.TargetBranch = cmp.Or(pull.TargetBranch, git.DefaultBranch(ctx))
	} else if pull.SHA == "" && pull.Number > 0 {
		cmd.PrintErrf("%s: note: the pull requests are another repository's, so the commit is made up; give it with --sha\n", name)
	}
	pull.Branch = cmp.Or(pull.Branch, r.Environ["GITHUB_HEAD_REF"], r.Environ["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"], "preview")
	pull.SHA = cmp.Or(pull.SHA, strings.Repeat("0", 40))
	pull.Title = cmp.Or(pull.Title, "Preview")
	pull.TargetBranch = cmp.Or(pull.TargetBranch, "main")
	if pull.Labels == nil {
		pull.Labels = r.checkout.set.RequiredLabels()
	}
}

func (r *localRun) parseSet(data []byte) (*appset.Set, error) {
	file := r.appset
	if file == standardInput {
		file = "standard input"
	}
	set, err := appset.Parse(file, data)
	if err != nil || r.reportsTypos {
		return set, err
	}
	return set, set.Typo()
}
