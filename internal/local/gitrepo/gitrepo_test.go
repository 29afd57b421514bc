package gitrepo_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
)

func TestACloneURLHasNoCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:token@git.test/a/b.git": "https://git.test/a/b.git",
		"git@git.test:a/b.git":              "git@git.test:a/b.git",
		"git.test:a/b":                      "git@git.test:a/b",
		"ssh://me@git.test:2222/a":          "ssh://me@git.test:2222/a",
		"../local":                          "",
		"file:///local":                     "",
	} {
		if got, _ := gitrepo.Parse(address); got.Clone != want {
			t.Errorf("%s gave %q, want %q", address, got.Clone, want)
		}
	}
}

func TestGroupsThatEndAlikeAreTwoRepositories(t *testing.T) {
	for _, pair := range [][2]string{
		{"https://git.test/gitops/backend/api", "https://git.test/product/backend/api"},
		{"https://git.test/gitops/backend/api", "https://git.test/backend/api"},
		{"https://gitlab.com/acme/v3/api", "https://gitlab.com/acme/api"},
		{"git@git.test:gitops/backend/api", "https://git.test/backend/api"},
		{"https://gitlab.com/gitops/backend/api", "git@gitlab.com:backend/api"},
	} {
		if gitrepo.Same(pair[0], pair[1]) || gitrepo.Same(pair[1], pair[0]) {
			t.Errorf("%s pass for one", pair)
		}
	}
}

func TestSame(t *testing.T) {
	for address, want := range map[string]bool{
		"git@git.test:acme/shop.git": true, "https://me@GIT.test/Acme/shop.git/": true, "ssh://git@git.test:22/acme/shop": true,
		"https://git.test/acme/shop2": false, "https://git.test/other/shop": false, "": false,
		"https://mirror.test/github/acme/shop": true, "git@ssh.dev.azure.com:v3/org/acme/shop": true,
		"git@git.test:/acme/shop.git": true, "file:///srv/git/acme/shop.git": true, "/srv/git/acme/shop": true,
		"git@work-alias:acme/shop.git": true, "https://git.test/scm/acme/shop.git": true, "https://dev.azure.com/org/acme/_git/shop": true,
	} {
		if gitrepo.Same(address, "https://git.test/acme/shop") != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

// checkout returns the directory app of a repository with two commits and a staged change.
func checkout(t *testing.T) gitrepo.Repository {
	cmd := exec.Command("sh", "-ec", `
		git init -q -b feature; git config user.name test; git config user.email test@example.test
		mkdir app; echo old >app/file; echo 'file export-ignore' >.gitattributes
		git add -A; git commit -qm First
		echo new >app/file; git commit -qam Second -m Body
		echo staged >app/file; git add -A
		git remote add fork https://git.test/fork; git remote add origin https://git.test/origin
		git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk`)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return gitrepo.Repository{Dir: filepath.Join(cmd.Dir, "app"), Env: cmd.Env}
}

func TestQuestions(t *testing.T) {
	repository, ctx := checkout(t), t.Context()
	got := []string{repository.Branch(ctx), repository.DefaultBranch(ctx), repository.Subject(ctx), repository.Commit(ctx, "--all")}
	if !slices.Equal(got, []string{"feature", "trunk", "Second", ""}) {
		t.Errorf("got %q", got)
	}
	if got := repository.Remotes(ctx); !slices.Equal(got, []string{"https://git.test/origin", "https://git.test/fork"}) {
		t.Errorf("the remotes are %v", got)
	}
	if got := gitrepo.Top(repository.Dir); got != filepath.Dir(repository.Dir) {
		t.Errorf("the top is %s", got)
	}
}

func TestExportLeavesTheCheckoutAlone(t *testing.T) {
	repository := checkout(t)
	dir, err := repository.Export(t.Context(), "HEAD~", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(filepath.Join(dir, "file")); string(got) != "old\n" {
		t.Errorf("the export has %q, %v", got, err)
	}
	show := exec.Command("git", "show", ":app/file")
	show.Dir, show.Env = repository.Dir, repository.Env
	if got, err := show.Output(); string(got) != "staged\n" {
		t.Errorf("the index has %q, %v", got, err)
	}
	_, err = repository.Export(t.Context(), "missing", t.TempDir())
	if err == nil || !strings.HasPrefix(err.Error(), `"missing" is no commit in this checkout`) {
		t.Errorf("a missing revision gave %v", err)
	}
}
