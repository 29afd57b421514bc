package remote

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
)

// target is where a base leads a render. Two that are equal have the same files, and the same right to them.
type target struct {
	// address is the repository's, after redirects.
	address, commit string
	// identity is a fingerprint of the credentials, for a base that is named by its commit. A server that shows a ref
	// lets the caller have its commit. One that only lets the caller in may still hide some commits from it.
	identity string
}

func (t target) answer() string {
	if t.commit == "" {
		return ""
	}
	return fingerprint("base", t.address, t.commit, t.identity)
}

// hasFilesOf is true for the same commit under the same credentials, at any address.
func (t target) hasFilesOf(other target) bool {
	return t.commit == other.commit && t.identity == other.identity
}

func (b Base) question() reading.Question {
	if b.Pinned() {
		return reading.Question{Kind: reading.Commit, Name: b.URL, Detail: b.Ref}
	}
	return reading.Question{Kind: reading.Ref, Name: b.URL, Detail: b.Ref}
}

// findTarget asks the server where a base leads now. It fetches no files.
func (c *Client) findTarget(ctx context.Context, base Base) (target, error) {
	if found, known := c.targets[base.question()]; known {
		return found, nil
	}
	var found target
	err := c.follow(ctx, base, func(address string, credentials application.Env) (err error) {
		found, err = c.findTargetAt(ctx, base, address, credentials)
		return err
	})
	if err != nil {
		return target{}, err
	}
	if c.targets == nil {
		c.targets = map[reading.Question]target{}
	}
	c.targets[base.question()] = found
	return found, nil
}

func (c *Client) findTargetAt(ctx context.Context, base Base, address string, credentials application.Env) (target, error) {
	if !base.Pinned() {
		commit, err := c.resolve(ctx, address, base.Ref, credentials)
		if err == nil && commit == "" {
			err = errors.New("there is no such ref")
		}
		return target{address: address, commit: commit}, err
	}
	found := target{address: address, commit: base.Ref, identity: identityOf(credentials)}
	if credentials == nil && !hasLogin(address) {
		// A commit never changes, and this one is kept only if anybody could fetch it.
		return found, nil
	}
	_, err := c.resolve(ctx, address, "HEAD", credentials)
	return found, err
}

// resolve returns the commit that git fetch would take a ref for, or "" if there is none.
func (c *Client) resolve(ctx context.Context, address, ref string, credentials application.Env) (string, error) {
	if isPlainHTTP(address, credentials) {
		commit, err := c.resolveOverHTTP(ctx, address, ref, credentials[headerVariable])
		if !errors.Is(err, ErrNeedsGit) {
			return commit, err
		}
	}
	if c.Disk == nil {
		return "", ErrNeedsGit
	}
	return c.resolveWithGit(ctx, address, ref, credentials)
}

func hasLogin(address string) bool {
	parsed, err := parse(address)
	return err != nil || parsed.User != nil
}

// isPlainHTTP is true when git would add nothing to a request but Argo CD's header.
func isPlainHTTP(address string, credentials application.Env) bool {
	if !strings.HasPrefix(address, "http") || hasLogin(address) || credentials["GIT_SSL_CERT"] != "" {
		return false
	}
	for variable, names := range map[string][]string{"HOME": {".gitconfig", ".config/git/config", ".netrc"}, "XDG_CONFIG_HOME": {"git/config"}} {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(credentials[variable], name)); credentials[variable] != "" && err == nil {
				return false
			}
		}
	}
	return true
}

func (c *Client) resolveWithGit(ctx context.Context, address, ref string, credentials application.Env) (string, error) {
	dir, err := c.Disk.PrivateDir()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(dir, ".git"), 0o700); err != nil {
		return "", err
	}
	const peeled = "^{}"
	listing, err := c.gitAt(ctx, dir, address, credentials, "ls-remote", "--", address, ref, ref+peeled, ref+"/HEAD")
	if err != nil {
		return "", err
	}
	refs := newCandidates(ref)
	// The commit of an annotated tag follows the tag.
	for line := range strings.Lines(listing) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs.note(strings.TrimSuffix(name, peeled), id)
	}
	return refs.best(), nil
}

// candidates are the full names that a ref may stand for, in git's order, with the commits of those that exist.
type candidates struct{ names, commits []string }

func newCandidates(ref string) candidates {
	names := []string{ref, "refs/" + ref, "refs/tags/" + ref, "refs/heads/" + ref, "refs/remotes/" + ref, "refs/remotes/" + ref + "/HEAD"}
	return candidates{names, make([]string, len(names))}
}

func (c candidates) note(name, commit string) {
	if at := slices.Index(c.names, name); at >= 0 {
		c.commits[at] = commit
	}
}

func (c candidates) best() string { return cmp.Or(c.commits...) }
