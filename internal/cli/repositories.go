package cli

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

// openOthers opens the checkouts of --repo. The caller calls closeOthers, also after a failure.
func (r *localRun) openOthers(ctx context.Context) error {
	r.others = map[string]otherCheckout{}
	for _, entry := range r.repos {
		address, dir, found := strings.Cut(entry, "=")
		if !found || gitrepo.Name(address) == "" || dir == "" {
			return errors.New("--repo takes URL=DIR, as in --repo https://github.com/acme/manifests.git=../manifests")
		}
		if _, twice := gitrepo.Find(r.others, address); twice {
			return fmt.Errorf("--repo names %s twice; give one directory for it", remote.Redact(address))
		}
		other, err := r.openOther(dir)
		if err != nil {
			return fmt.Errorf("--repo %s: %w", remote.Redact(address), err)
		}
		r.others[address] = other
		if err := r.hideUnpublished(ctx, other.tree, other.git); err != nil {
			return err
		}
	}
	return nil
}

func (r *localRun) openOther(dir string) (otherCheckout, error) {
	// A shell leaves a ~ alone after an equals sign.
	if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
		dir = r.Environ["HOME"] + "/" + rest
	}
	root, err := realPath(dir)
	if err != nil {
		return otherCheckout{}, err
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return otherCheckout{}, fmt.Errorf("%s is a file; give the top directory of a checkout", dir)
	}
	tree, err := source.OpenDirectory(root, r.Limits)
	return otherCheckout{tree, gitrepo.Open(root, r.Environ.List())}, err
}

func (r *localRun) hideUnpublished(ctx context.Context, tree *source.Tree, git gitrepo.Repository) error {
	if !r.asPushed {
		return nil
	}
	unpublished, err := git.Unpublished(ctx, r.tracked)
	tree.Hide(unpublished.Reason)
	return err
}

func (r *localRun) closeOthers() {
	for _, other := range r.others {
		_ = other.tree.Close() // It was only read.
	}
}

// repositories returns the checkouts, with from as the working tree.
func (r *localRun) repositories(ctx context.Context, from checkout) appset.Repositories {
	checkoutOf := func(tree *source.Tree, git gitrepo.Repository) appset.Checkout {
		return appset.Checkout{Tree: tree, Commit: func(revision string) string { return git.Commit(ctx, revision) }}
	}
	all := appset.Repositories{Working: checkoutOf(from.tree, r.git), Remotes: r.git.Remotes(ctx), Others: map[string]appset.Checkout{}}
	for repository, other := range r.others {
		all.Others[repository] = checkoutOf(other.tree, other.git)
	}
	return all
}

// pullCheckout returns the checkout that the pull request's defaults come from, if there is one.
func (r *localRun) pullCheckout(ctx context.Context) (git gitrepo.Repository, found bool) {
	for _, repository := range r.checkout.set.PullRepositories() {
		if other, given := gitrepo.Find(r.others, repository); given {
			return other.git, true
		}
	}
	return r.git, !r.checkout.set.ReadsOnlyElsewhere(r.git.Remotes(ctx))
}
