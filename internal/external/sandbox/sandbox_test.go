package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/external/sandbox"
)

func TestSystemPathsFollowTheSearchPath(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := root + "/home"
	if err := os.Mkdir(home, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("home", root+"/link"); err != nil {
		t.Fatal(err)
	}
	always := len(sandbox.SystemPaths(""))
	for searchPath, want := range map[string]string{
		"@/tools:relative::.": "@/tools",
		"@/venv/bin":          "@/venv/bin @/venv/lib @/venv/lib64 @/venv/libexec @/venv/pyvenv.cfg",
		"@/home/.pyenv/shims": "@/home/.pyenv/shims @/home/.pyenv",
		"@/home/shims":        "@/home/shims",
		"@/home:@:@/link:/":   "",
	} {
		added := sandbox.SystemPaths(strings.ReplaceAll(searchPath, "@", root), home)[always:]
		if got := strings.ReplaceAll(strings.Join(added, " "), root, "@"); got != want {
			t.Errorf("%s added %q, want %q", searchPath, got, want)
		}
	}
}

func TestExplainStart(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{
		syscall.ENOENT: "the interpreter on its #! line", syscall.ENOEXEC: "needs a #! line", syscall.EACCES: "--exec-read", syscall.E2BIG: "argument list too long",
	} {
		if got := sandbox.ExplainStart(&os.PathError{Err: errno}); !strings.Contains(got.Error(), want) {
			t.Errorf("%v became %v", errno, got)
		}
	}
}
