package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// otherCheckout is what one --repo names.
type otherCheckout struct {
	tree *source.Tree
	git  gitrepo.Repository
}

// openOthers opens the checkouts of --repo.
func (w *Workspace) openOthers(ctx context.Context) error {
	w.others = map[string]otherCheckout{}
	for _, entry := range w.Repos {
		address, dir, found := strings.Cut(entry, "=")
		if !found || gitrepo.Name(address) == "" || dir == "" {
			return errors.New("--repo takes URL=DIR, as in --repo https://github.com/acme/manifests.git=../manifests")
		}
		if _, twice := gitrepo.Find(w.others, address); twice {
			return fmt.Errorf("--repo names %s twice; give one directory for it", remote.Redact(address))
		}
		other, err := w.openOther(dir)
		if err != nil {
			return fmt.Errorf("--repo %s: %w", remote.Redact(address), err)
		}
		w.others[address] = other
		if err := w.hideUnpublished(ctx, other.tree, other.git); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workspace) openOther(dir string) (otherCheckout, error) {
	// A shell leaves a ~ alone after an equals sign.
	if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
		dir = w.Environ["HOME"] + "/" + rest
	}
	root, err := realPath(dir)
	if err != nil {
		return otherCheckout{}, err
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return otherCheckout{}, fmt.Errorf("%s is a file; give the top directory of a checkout", dir)
	}
	if err := w.refuseKeyIn(root); err != nil {
		return otherCheckout{}, err
	}
	tree, err := source.OpenDirectory(root, w.engine.Limits())
	return otherCheckout{tree, gitrepo.Open(root, w.Environ.List())}, err
}

func (w *Workspace) hideUnpublished(ctx context.Context, tree *source.Tree, git gitrepo.Repository) error {
	if !w.AsPushed {
		return nil
	}
	unpublished, err := git.Unpublished(ctx, w.Tracked)
	tree.Hide(unpublished.Reason)
	return err
}

// Repositories returns all the checkouts.
func (w *Workspace) Repositories(ctx context.Context) appset.Repositories {
	checkoutOf := func(tree *source.Tree, git gitrepo.Repository) appset.Checkout {
		return appset.Checkout{Tree: tree, Commit: func(revision string) string { return git.Commit(ctx, revision) }}
	}
	all := appset.Repositories{Working: checkoutOf(w.Tree, w.Git), Remotes: w.Git.Remotes(ctx), Others: map[string]appset.Checkout{}}
	for repository, other := range w.others {
		all.Others[repository] = checkoutOf(other.tree, other.git)
	}
	return all
}

// pullCheckout returns the checkout that the pull request's defaults come from, if there is one.
func (w *Workspace) pullCheckout(ctx context.Context) (git gitrepo.Repository, found bool) {
	for _, repository := range w.Set.PullRepositories() {
		if other, given := gitrepo.Find(w.others, repository); given {
			return other.git, true
		}
	}
	return w.Git, !w.Set.ReadsOnlyElsewhere(w.Git.Remotes(ctx))
}
