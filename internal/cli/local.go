package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/envfile"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

// local holds the flags of the commands that work in a checkout.
type local struct {
	*settings
	options       workspace.Options
	env, envFiles []string
	// rendersOnce is true for a command that no cached build would serve.
	rendersOnce bool
	// mayServeArgoCD is true for the command that argocd-cmp-server runs.
	mayServeArgoCD bool
}

func newLocal(cmd *cobra.Command, environ application.Env) *local {
	l := &local{settings: newSettings(environ)}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringArrayVarP(&l.env, "env", "e", nil, "set a variable as `NAME=VALUE`; NAME gets the prefix ARGOCD_ENV_ unless it starts with ARGOCD_APP_")
	f.StringArrayVar(&l.envFiles, "env-file", nil, "read NAME=VALUE lines from `FILE`")
	f.StringVar(&l.options.Root, "root", "", "the repository's top `DIR`; nothing outside it is read (default: the git checkout)")
	l.flags.attach(cmd)
	return l
}

// withAppset adds the flags for parameters and for an ApplicationSet.
func (l *local) withAppset(cmd *cobra.Command) *local {
	f := cmd.Flags()
	f.StringArrayVarP(&l.options.Params, "param", "p", nil, "set a parameter as `NAME=VALUE`; repeat it for an array, and write NAME=KEY=VALUE for a map")
	f.StringVar(&l.options.SetFile, "appset", "", "take the directory, variables and parameters from the ApplicationSet or Application in `FILE`; - is standard input")
	f.StringArrayVar(&l.options.Repos, "repo", nil, "a checkout of another repository that it reads, as `URL=DIR`")
	f.StringArrayVar(&l.options.Clusters, "cluster", nil, appset.ClusterHelp)
	f.StringVar(&l.options.ControlPlane, "argocd-namespace", "", "Argo CD's namespace, if the ApplicationSet is in another")
	f.StringArrayVar(&l.options.Pull.Labels, "label", nil, "a label of the pull request (default: those that the generator requires)")
	f.StringVar(&l.options.Pull.TargetBranch, "target-branch", "", "the branch that the pull request is to be merged into (default: origin's, else main)")
	f.StringVar(&l.options.Pull.Author, "author", "author", "the pull request's author")
	return l
}

// withPushedFiles is for a command whose output is about Argo CD's render, and may be posted for others to read.
func (l *local) withPushedFiles(cmd *cobra.Command) *local {
	l.options.AsPushed = true
	cmd.Flags().BoolVar(&l.options.Tracked, "tracked", false, "read only the files that git tracks; give it in CI, where other steps may leave credentials (default: all that git does not ignore)")
	return l
}

// withPullRequest adds the flags that describe one pull request.
func (l *local) withPullRequest(cmd *cobra.Command, number int) *local {
	f := cmd.Flags()
	f.IntVar(&l.options.Pull.Number, "pr", number, "the pull request's number, with --appset")
	f.StringVar(&l.options.App, "app", "", "take only the Application with this `NAME`, where a pull request makes several")
	f.StringVar(&l.options.Pull.Branch, "branch", "", "its branch (default: the current one)")
	f.StringVar(&l.options.Pull.SHA, "sha", "", "its commit (default: HEAD)")
	f.StringVar(&l.options.Pull.Title, "title", "", "its title (default: the last commit's subject)")
	return l
}

// localRun is one call of a local command.
type localRun struct {
	*workspace.Workspace
	// origins says which flag set each of the overrides.
	origins map[string]string
	paint   terminal.Painter
}

func (l *local) action(do func(*cobra.Command, *localRun) error) func(*cobra.Command, []string) error {
	return action(func(cmd *cobra.Command, args []string) (err error) {
		run := &localRun{origins: map[string]string{}, paint: terminal.Plain}
		if isTerminal(cmd.OutOrStdout()) && l.Environ["NO_COLOR"] == "" && l.Environ["TERM"] != "dumb" {
			run.paint = terminal.Coloured
		}
		if err := l.readFlags(cmd, args, run.origins); err != nil {
			return exitError{statusWrongCall, err}
		}
		if l.rendersOnce {
			l.CacheSize = 0
		}
		// A password that changed with each render would lock a live preview out of its database.
		// The other commands' output gets published, and a chart may put a random value anywhere.
		if !l.mayServeArgoCD || l.KeyFile == "" && l.options.SetFile != "" {
			l.DrawnKey = random.DrawKey()
		}
		l.options.KeyFile = l.KeyFile
		engine, err := l.start(false)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, engine.Close()) }()
		run.Workspace, err = workspace.Open(cmd.Context(), engine, l.options)
		defer run.Close()
		if err == nil && run.SetFile != "" {
			err = run.loadSet(cmd)
		}
		if err != nil {
			return err
		}
		return do(cmd, run)
	})
}

func (l *local) readFlags(cmd *cobra.Command, args []string, origins map[string]string) error {
	o := &l.options
	o.Dir, o.Environ, o.Overrides = cmp.Or(args...), l.Environ, application.Env{}
	override := func(name, value, origin string) {
		name = application.FullName(name)
		o.Overrides[name], origins[name] = value, origin
	}
	for _, flag := range []string{"pr", "branch", "sha", "title", "label", "target-branch", "author"} {
		if cmd.Flags().Changed(flag) && o.SetFile == "" {
			return fmt.Errorf("--%s needs --appset FILE; without one, set variables with --env NAME=VALUE", flag)
		}
	}
	for _, flag := range []string{"app", "repo", "cluster"} {
		if cmd.Flags().Changed(flag) && o.SetFile == "" {
			return fmt.Errorf("--%s needs --appset FILE", flag)
		}
	}
	if err := appset.ValidateClusters(o.Clusters); err != nil {
		return err
	}
	if o.SetFile != "" && len(args) > 0 {
		return errors.New("give either a directory or --appset, which names its own")
	}
	for _, file := range l.envFiles {
		variables, err := envfile.Read(file)
		if err != nil {
			return fmt.Errorf("--env-file: %w", err)
		}
		for _, variable := range variables {
			override(variable.Name, variable.Value, fmt.Sprintf("%s:%d", file, variable.Line))
		}
	}
	for _, entry := range l.env {
		name, value, found := strings.Cut(entry, "=")
		if !found || name == "" {
			return errors.New("--env takes NAME=VALUE, as in --env PR_NUMBER=42")
		}
		override(name, value, "--env")
	}
	_, err := application.AddParameters("", o.Params)
	return err
}

func (r *localRun) loadSet(cmd *cobra.Command) error {
	data, err := r.readFile(cmd, r.SetFile)
	if err != nil {
		return wrongCall("--appset: %w", err)
	}
	if err := r.LoadSet(data); err != nil {
		return err
	}
	if cmd.Flags().Lookup("pr") != nil && r.Pull.Number <= 0 && !r.Set.IsApplication() {
		return wrongCall("an ApplicationSet needs a pull request; give its number, as in --pr 42")
	}
	if guess := remote.Redact(r.Set.Guess(r.Repositories(cmd.Context()))); guess != "" {
		note(cmd, "no remote names %s, so this checkout is taken for it; if it is another, give --repo %[1]s=DIR", guess)
	}
	hasCommit := r.Pull.SHA != ""
	if hasCheckout := r.CompletePull(cmd.Context()); !hasCheckout && !hasCommit && r.Pull.Number > 0 {
		note(cmd, "the pull requests are another repository's, so the commit is made up; give it with --sha")
	}
	if strings.Trim(r.Pull.SHA, "0123456789abcdef") != "" {
		return wrongCall("--sha %q is neither a revision of this checkout nor a commit's hash", r.Pull.SHA)
	}
	if reason := r.Set.Ignores(r.Pull); reason != "" && r.Pull.Number > 0 {
		note(cmd, "the generator would make no preview for this pull request: %s", reason)
	}
	return nil
}

func (r *localRun) readFile(cmd *cobra.Command, file string) ([]byte, error) {
	if file == workspace.StandardInput {
		return io.ReadAll(cmd.InOrStdin())
	}
	return r.ReadFile(file)
}

func note(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrf("%s: note: %s\n", name, terminal.Printable(fmt.Sprintf(format, args...)))
}

// renderChosen renders the pull request's Applications, and tells of the sources that are missing from them.
func (r *localRun) renderChosen(cmd *cobra.Command) (apps []appset.Application, previews []workspace.Preview, err error) {
	apps, err = r.Chosen(cmd.Context())
	if err != nil {
		return nil, nil, err
	}
	previews = r.RenderAll(cmd.Context(), apps)
	if err := workspace.Failure(previews); err != nil {
		return apps, previews, err
	}
	for _, what := range slices.Compact(slices.Sorted(slices.Values(workspace.LeftOut(previews)))) {
		note(cmd, "not checked, and left out, since only Argo CD can render it: %s", what)
	}
	return apps, previews, nil
}
