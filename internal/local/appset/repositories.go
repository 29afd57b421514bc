package appset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Checkout stands for a repository at every revision.
type Checkout struct {
	Tree *source.Tree
	// Commit returns the commit that a revision names there, or "".
	Commit func(revision string) string
}

// Repositories are the checkouts that a command has.
type Repositories struct {
	// Working is the working tree, and Remotes are its URLs.
	Working Checkout
	Remotes []string
	// Others are those of --repo, by their URL.
	Others map[string]Checkout
}

// MissingCheckoutError is for a repository that no checkout stands for.
type MissingCheckoutError struct{ URL string }

func (e *MissingCheckoutError) Error() string {
	shown := remote.Redact(e.URL)
	return fmt.Sprintf("%s is another repository than this checkout; clone it, and give --repo %s=DIR", shown, shown)
}

func (r Repositories) isRemote(address string) bool {
	return slices.ContainsFunc(r.Remotes, func(remote string) bool { return gitrepo.Same(remote, address) })
}

// IsInGit is false for a source that comes from a chart repository or a registry.
func IsInGit(raw map[string]any) bool {
	return !isChart(raw) && !strings.HasPrefix(manifest.Text(raw, "repoURL"), "oci://")
}

// guess returns the URL that the working tree stands for although no remote says so, as in a fork.
func (r Repositories) guess(sources []map[string]any) (address string, found bool) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(raw map[string]any) bool { return !IsInGit(raw) })
	if len(sources) == 0 || slices.ContainsFunc(sources, func(raw map[string]any) bool { return r.isRemote(manifest.Text(raw, "repoURL")) }) {
		return "", false
	}
	first := max(0, slices.IndexFunc(sources, func(raw map[string]any) bool { return !isOnlyRef(raw) }))
	return manifest.Text(sources[first], "repoURL"), true
}

// find returns the checkout for a repository, given all sources of the Application.
func (r Repositories) find(address string, sources []map[string]any) (checkout Checkout, guessed bool, err error) {
	if other, given := gitrepo.Find(r.Others, address); given {
		return other, false, nil
	}
	if r.isRemote(address) {
		return r.Working, false, nil
	}
	// A git generator is read before the template is filled, so a templated URL may be its own.
	if guess, found := r.guess(sources); found && (gitrepo.Same(guess, address) || strings.Contains(guess, "{{")) {
		return r.Working, true, nil
	}
	return Checkout{}, false, &MissingCheckoutError{address}
}

// opener serves the git generators of a set whose template has those sources.
func (r Repositories) opener(sources []map[string]any) func(string) (source.Reader, error) {
	return func(address string) (source.Reader, error) {
		checkout, _, err := r.find(address, sources)
		if err != nil {
			return nil, err
		}
		return checkout.Tree, nil
	}
}

// Guess returns the URL that the working tree stands for although its remotes name other repositories, or "".
func (s *Set) Guess(given Repositories) string {
	address, _ := given.guess(s.writtenSources())
	if _, named := gitrepo.Find(given.Others, address); named || len(given.Remotes) == 0 || strings.Contains(address, "{{") {
		return ""
	}
	return address
}

// IsElsewhere reports whether the repository at address is known not to be the one that the pull requests are from.
func (g Generated) IsElsewhere(address string) bool {
	parsed, _ := gitrepo.Parse(address)
	return g.Pulls != "" && len(parsed.Segments) > 1 && !gitrepo.Same(address, g.Pulls)
}

// ReadsOnlyElsewhere reports whether the checkout with those remotes has the set's manifests, and none of its pull requests.
func (s *Set) ReadsOnlyElsewhere(remotes []string) bool {
	pulls, local := s.PullRepositories(), Repositories{Remotes: remotes}
	isPulls := Repositories{Remotes: pulls}.isRemote
	hasManifests := slices.ContainsFunc(s.writtenSources(), func(raw map[string]any) bool {
		address := manifest.Text(raw, "repoURL")
		return local.isRemote(address) && len(pulls) > 0 && Generated{Pulls: pulls[0]}.IsElsewhere(address)
	})
	return hasManifests && !slices.ContainsFunc(remotes, isPulls)
}
