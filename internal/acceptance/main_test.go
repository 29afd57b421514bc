// Package acceptance tests the built binary as its users meet it. Tests that need more than Go, git and a shell
// have the build tag tools.
package acceptance

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/cli"
)

const (
	program    = "kustomize-preview"
	repository = "../.."
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == probeArgument {
		os.Exit(actAsProbe(os.Args[2:]))
	}
	// With the product linked in, a change to it outdates cached test results.
	runtime.FuncForPC(reflect.ValueOf(cli.Main).Pointer())
	var build binary
	flag.BoolVar(&build.race, "binary-race", false, "build the binary with -race, and fail if any of its processes reports one")
	flag.StringVar(&build.coverDir, "binary-cover", "", "build the binary with -cover, and collect its counters in this absolute `directory`")
	flag.Parse()
	if err := build.test(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// binary says how the product is built for the tests.
type binary struct {
	race     bool
	coverDir string
}

// test runs the tests with the binary first on PATH.
func (b binary) test(m *testing.M) error {
	dir, err := os.MkdirTemp("", "acceptance-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	bin := filepath.Join(dir, "bin")
	if err := b.build(filepath.Join(bin, program)); err != nil {
		return fmt.Errorf("building the binary: %w", err)
	}
	races := filepath.Join(dir, "races")
	err = errors.Join(
		os.Mkdir(races, 0o700),
		os.Setenv("PATH", bin+":"+os.Getenv("PATH")),
		os.Setenv("GOCOVERDIR", b.coverDir),
		// Each process reports to a file of its own. By default, each shim would also sleep for a second on exit.
		os.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+filepath.Join(races, "process")),
	)
	if err != nil {
		return err
	}
	m.Run() // The test binary exits with its status.
	return reportedRaces(races)
}

func (b binary) build(target string) error {
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", target)
	cmd.Stderr = os.Stderr
	tags := "kustomize_disable_go_plugin_support"
	if b.race || b.coverDir != "" {
		tags += ",instrumented"
	}
	if b.race {
		cmd.Args = append(cmd.Args, "-race")
		cmd.Env = append(os.Environ(), "CGO_ENABLED=1")
	}
	if b.coverDir != "" {
		// Only atomic counters can be written before the process exits.
		cmd.Args = append(cmd.Args, "-cover", "-covermode=atomic")
	}
	cmd.Args = append(cmd.Args, "-tags", tags, repository+"/cmd/"+program)
	return cmd.Run()
}

func reportedRaces(dir string) error {
	reports, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var errs []error
	for _, report := range reports {
		text, err := os.ReadFile(filepath.Join(dir, report.Name()))
		errs = append(errs, fmt.Errorf("FAIL: %s reported a data race:\n%s", report.Name(), text), err)
	}
	return errors.Join(errs...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantAll(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func wantNone(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%s", word, text)
		}
	}
}

// eventually has a bound that only a hang reaches.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// tempDir is short enough for a socket, and has no link in it.
func tempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("/tmp", "kp-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	dir, err = filepath.EvalSymlinks(dir)
	must(t, err)
	return dir
}

// files is a tree by path. A file that starts with #! is executable.
type files map[string]string

func modeOf(content string) os.FileMode {
	if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}

func (f files) writeTo(t testing.TB, dir string) string {
	for name, content := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), modeOf(content)))
	}
	return dir
}

func (f files) write(t testing.TB) string { return f.writeTo(t, tempDir(t)) }

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// function returns a KRM function's configuration.
func function(path string, args ...string) string {
	return fmt.Sprintf(`{apiVersion: example.test/v1, kind: Fn, metadata: {name: fn, annotations: {config.kubernetes.io/function: "exec: {path: %s, args: [%s]}"}}}`,
		path, strings.Join(args, ", "))
}

// generator returns a tree whose only resources are what the script prints.
func generator(script string) files {
	return files{"kustomization.yaml": "generators: [fn.yaml]", "fn.yaml": function("./fn.sh"), "fn.sh": "#!/bin/sh\n" + script + "\n"}
}

// command is a program's call, with nothing of the test's own environment but PATH and the places for reports.
type command struct {
	dir string
	env []string
}

type result struct {
	stdout, stderr string
	status         int
}

func gitEnv() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test",
	}
}

func (c command) prepare(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	var inherited []string
	for _, name := range []string{"PATH", "GORACE", "GOCOVERDIR"} {
		inherited = append(inherited, name+"="+os.Getenv(name))
	}
	cmd.Dir = c.dir
	cmd.Env = slices.Concat(gitEnv(), inherited, c.env)
	return cmd
}

func (c command) run(t testing.TB, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := c.prepare(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (c command) output(t testing.TB, args ...string) string {
	t.Helper()
	return c.run(t, args...).succeeded(t)
}

func (c command) render(t testing.TB, flags ...string) result {
	t.Helper()
	return c.run(t, append([]string{program, "render"}, flags...)...)
}

func (r result) succeeded(t testing.TB) string {
	t.Helper()
	if r.status != 0 {
		t.Fatalf("status %d:\n%s%s", r.status, r.stdout, r.stderr)
	}
	return r.stdout
}

// refused checks that nothing was rendered, and why.
func (r result) refused(t testing.TB, reasons ...string) {
	t.Helper()
	if r.status != 1 || r.stdout != "" {
		t.Fatalf("wanted a refusal, got status %d:\n%s%s", r.status, r.stdout, r.stderr)
	}
	wantAll(t, r.stderr, reasons...)
}

// commit makes dir a repository if it is none, commits all of it and returns the commit.
func commit(t testing.TB, dir string) string {
	return strings.TrimSpace(command{dir: dir}.output(t, "sh", "-ec", "git init -q -b main; git add -A; git commit -q --allow-empty -m Change; git rev-parse HEAD"))
}

// examples returns a checkout that has the shipped examples.
func examples(t testing.TB) string {
	dir := tempDir(t)
	must(t, os.CopyFS(dir+"/examples", os.DirFS(repository+"/examples")))
	commit(t, dir)
	command{dir: dir}.output(t, "git", "remote", "add", "origin", "https://git.example.com/acme/shop.git")
	return dir
}
