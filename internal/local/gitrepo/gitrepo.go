// Package gitrepo asks the user's own checkout for the local commands' defaults.
package gitrepo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Top returns the checkout that holds dir, or "".
func Top(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Repository is a directory in a checkout.
type Repository struct {
	Dir string
	Env []string
	// answers has what git has said, by the question. Without it, git is asked each time.
	answers *sync.Map
}

// Open returns a Repository that asks git each question once, so it is for a checkout that does not change meanwhile.
func Open(dir string, env []string) Repository {
	return Repository{Dir: dir, Env: env, answers: &sync.Map{}}
}

func (r Repository) git(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	return strings.TrimSpace(out), err
}

func (r Repository) output(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	var stderr bytes.Buffer
	cmd.Dir = r.Dir
	cmd.Env = r.Env
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return string(out), nil
}

// ask returns "" where git has no answer, as in a new repository or outside one.
func (r Repository) ask(ctx context.Context, args ...string) string {
	ask := sync.OnceValue(func() string {
		answer, _ := r.git(ctx, args...)
		return answer
	})
	if r.answers == nil {
		return ask()
	}
	first, _ := r.answers.LoadOrStore(strings.Join(args, "\x00"), ask)
	return first.(func() string)() //nolint:forcetypeassert // Only this function stores any.
}

// Commit returns the commit that a revision names, or "".
func (r Repository) Commit(ctx context.Context, revision string) string {
	return r.ask(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
}

// Branch returns the current branch, or "".
func (r Repository) Branch(ctx context.Context) string {
	return r.ask(ctx, "symbolic-ref", "--short", "--quiet", "HEAD")
}

// DefaultBranch returns origin's default branch, or "".
func (r Repository) DefaultBranch(ctx context.Context) string {
	return strings.TrimPrefix(r.ask(ctx, "symbolic-ref", "--short", "--quiet", "refs/remotes/origin/HEAD"), "origin/")
}

// Subject returns the first line of the last commit's message, or "".
func (r Repository) Subject(ctx context.Context) string {
	return r.ask(ctx, "log", "-1", "--no-show-signature", "--format=%s")
}

// Remotes returns the remotes' URLs, origin's first.
func (r Repository) Remotes(ctx context.Context) []string {
	var addresses []string
	for line := range strings.Lines(r.ask(ctx, "config", "--get-regexp", `^remote\..*\.url$`)) {
		key, address, _ := strings.Cut(strings.TrimSpace(line), " ")
		if key == "remote.origin.url" {
			addresses = append([]string{address}, addresses...)
		} else {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Export writes a revision's files below the empty directory spare, and returns the place that matches Dir.
// Unlike git archive, it leaves out no file for its attributes.
func (r Repository) Export(ctx context.Context, revision, spare string) (string, error) {
	commit := r.Commit(ctx, revision)
	if commit == "" && Top(r.Dir) == "" {
		return "", fmt.Errorf("%s is not in a git checkout, so it has no revisions; run this in one", r.Dir)
	}
	if commit == "" {
		return "", fmt.Errorf("%q is no commit in this checkout; fetch it first (a shallow clone may lack it)", revision)
	}
	files := filepath.Join(spare, "files")
	top := Repository{Dir: r.ask(ctx, "rev-parse", "--show-toplevel"), Env: r.Env}
	if err := top.export(ctx, commit, files, filepath.Join(spare, "index")); err != nil {
		return "", err
	}
	dir := filepath.Join(files, r.ask(ctx, "rev-parse", "--show-prefix"))
	return dir, os.MkdirAll(dir, 0o700)
}

// export uses an index of its own, which leaves the user's alone.
func (r Repository) export(ctx context.Context, commit, files, index string) error {
	exporter := Repository{Dir: r.Dir, Env: append(slices.Clone(r.Env), "GIT_INDEX_FILE="+index)}
	if _, err := exporter.git(ctx, "read-tree", "--no-sparse-checkout", commit); err != nil {
		return err
	}
	if _, err := exporter.git(ctx, "checkout-index", "--all", "--prefix="+files+"/"); err != nil {
		return err
	}
	entries, err := exporter.output(ctx, "ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(entries, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); err == nil && len(fields) > 1 && fields[0] == "160000" {
			err = r.exportSubmodule(ctx, path, fields[1], filepath.Join(files, path), index+"-sub")
		}
	}
	return err
}

// exportSubmodule leaves one empty that has never been fetched, as it is in the working tree.
func (r Repository) exportSubmodule(ctx context.Context, path, commit, files, index string) error {
	sub := Repository{Dir: filepath.Join(r.Dir, path), Env: r.Env}
	if !exists(filepath.Join(sub.Dir, ".git")) {
		// Git keeps one that the working tree has since lost.
		kept := r.ask(ctx, "rev-parse", "--path-format=absolute", "--git-path", "modules/"+path)
		if !exists(filepath.Join(kept, "HEAD")) {
			return nil
		}
		sub = Repository{Dir: files, Env: append(slices.Clone(r.Env), "GIT_DIR="+kept, "GIT_WORK_TREE="+files)}
	}
	if sub.Commit(ctx, commit) == "" {
		return fmt.Errorf("the submodule %s lacks its commit %s; fetch it there first", path, commit)
	}
	return sub.export(ctx, commit, files, index)
}
