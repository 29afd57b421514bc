// Package workspace turns a checkout and an ApplicationSet into previews, for every local command.
package workspace

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Options say which files to render, and what to put on top of them.
type Options struct {
	// Dir is the directory to render, unless there is a SetFile. Root is the repository's top, or "" to find it.
	Dir, Root string
	// SetFile is the name of an ApplicationSet or an Application, whose text LoadSet takes. It may be StandardInput.
	SetFile string
	// AllowsTypos is for a command that reports the set's unknown fields itself.
	AllowsTypos bool
	// These are the flags --repo, --cluster, --param, --argocd-namespace and --app.
	Repos, Clusters, Params []string
	ControlPlane, App       string
	// Environ is the process's environment, and Overrides are the variables from flags.
	Environ, Overrides application.Env
	// AsPushed hides the files that git ignores, as Argo CD will not have them. Tracked also hides all that git does not track.
	AsPushed, Tracked bool
	// KeyFile is that of the operator's key, or "".
	KeyFile string
	// Pull is the pull request of Chosen, and the pattern for made-up ones.
	Pull appset.PullRequest
}

// StandardInput is the file name that stands for it.
const StandardInput = "-"

// Workspace is a repository's files, and what to render from them: an ApplicationSet, or else a directory.
type Workspace struct {
	Options
	// Top is the repository's real path, and Path the directory's place in it.
	Top, Path string
	Tree      *source.Tree
	Git       gitrepo.Repository
	Set       *appset.Set

	engine *render.Engine
	// turns has room for as many renders as there are workers.
	turns chan struct{}
	// others are the checkouts of --repo, by their URL.
	others map[string]otherCheckout
	// guessed is true when nothing told where the repository starts.
	guessed bool
	// isEarlier is true for the files of a revision, in place of the working tree.
	isEarlier bool
	// stoppedAt is set where renders are to be compared.
	stoppedAt time.Time
}

// UsageError is a fault in the command line, and not in the files.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Open finds the repository. The caller closes the workspace, also after an error.
func Open(ctx context.Context, engine *render.Engine, options Options) (*Workspace, error) {
	w := &Workspace{Options: options, engine: engine, turns: make(chan struct{}, engine.Workers())}
	if err := w.openOthers(ctx); err != nil {
		return w, UsageError{err}
	}
	if err := w.openCheckout(); err != nil {
		return w, UsageError{err}
	}
	if err := w.refuseKeyIn(w.Top); err != nil {
		return w, UsageError{err}
	}
	w.Git = gitrepo.Open(w.Top, w.Environ.List())
	return w, w.hideUnpublished(ctx, w.Tree, w.Git)
}

// Close lets go of the checkouts. They were only read, so that cannot fail in a way that matters.
func (w *Workspace) Close() {
	if w.Tree != nil {
		_ = w.Tree.Close()
	}
	for _, other := range w.others {
		_ = other.tree.Close()
	}
}

// LoadSet takes the text of SetFile.
func (w *Workspace) LoadSet(data []byte) (err error) {
	w.Set, err = appset.Parse(ShownName(w.SetFile), data)
	if err != nil || w.AllowsTypos {
		return err
	}
	return w.Set.Typo()
}

// ShownName returns a file's name for a message.
func ShownName(file string) string {
	if file == StandardInput {
		return "standard input"
	}
	return file
}

// WithSet returns the same files with a set that init has written, and the labels that its generator requires.
func (w *Workspace) WithSet(set *appset.Set) *Workspace {
	other := *w
	other.Set = set
	other.Pull = appset.PullRequest{TargetBranch: "main", Author: "author", Labels: set.RequiredLabels()}
	return &other
}

// CompletePull fills in what the flags leave open, from the checkout that has the pull request. It reports whether there is one.
func (w *Workspace) CompletePull(ctx context.Context) (hasCheckout bool) {
	pull := &w.Pull
	git, hasCheckout := w.pullCheckout(ctx)
	if hasCheckout {
		pull.Branch = cmp.Or(pull.Branch, git.Branch(ctx))
		pull.SHA = cmp.Or(git.Commit(ctx, cmp.Or(pull.SHA, "HEAD")), pull.SHA)
		pull.Title = cmp.Or(pull.Title, git.Subject(ctx))
		pull.TargetBranch = cmp.Or(pull.TargetBranch, git.DefaultBranch(ctx))
	}
	pull.Branch = cmp.Or(pull.Branch, w.Environ["GITHUB_HEAD_REF"], w.Environ["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"], "preview")
	pull.SHA = cmp.Or(pull.SHA, strings.Repeat("0", 40))
	pull.Title = cmp.Or(pull.Title, "Preview")
	pull.TargetBranch = cmp.Or(pull.TargetBranch, "main")
	if pull.Labels == nil {
		pull.Labels = w.Set.RequiredLabels()
	}
	return hasCheckout
}
