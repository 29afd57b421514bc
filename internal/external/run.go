package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/sandbox"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Linux refuses to start a program that has a variable of 128 KiB.
const longestVariable = 127 << 10

// A program seldom knows that a sandbox is why it failed.
const sandboxHint = "(it ran in a sandbox with no network; the operator can show it a variable with --exec-env, or a file with --exec-read)"

// Kind is a kind of program.
type Kind string

// The programs that a render runs, named as errors name them.
const (
	Function  Kind = "function"
	Plugin    Kind = "legacy plugin"
	Discovery Kind = "discovery command"
)

// Call asks for a program to be run.
type Call struct {
	Kind Kind
	// Path is the program as the user wrote it. For a legacy plugin it is GROUP/VERSION/kind/Kind.
	Path      string
	Args, Env []string
	// Dir is relative to the repository, or absolute in a remote base.
	Dir string
	// Stdin stays in the worker. The server reads it as a stream.
	Stdin []byte
	// Config is a legacy plugin's configuration.
	Config []byte
}

func (c Call) String() string { return string(c.Kind) + " " + c.Path }

// Run runs a program to its end.
func (s *Session) Run(ctx context.Context, call Call, stdin io.Reader, stdout io.Writer) error {
	done := s.doing(ctx, call.String())
	defer done()
	if err := s.run(ctx, call, stdin, stdout); err != nil {
		return fmt.Errorf("%s: %w", call, err)
	}
	return nil
}

func (s *Session) run(ctx context.Context, call Call, stdin io.Reader, stdout io.Writer) error {
	held, err := s.confinement(call)
	if err != nil {
		return err
	}
	private, err := s.PrivateDir()
	if err != nil {
		return err
	}
	home, err := process.NewHome(private)
	if err != nil {
		return err
	}
	s.home.Store(home)
	defer func() { _ = source.RemoveWithin(ctx, home.Path) }() // Close removes what is left.

	program, dir, err := s.prepare(ctx, call, home.Path, held != unconfined)
	if err != nil {
		return err
	}
	cmd := exec.Command(program.Path, program.Args...)
	cmd.Env = program.Env
	if held == sandboxed {
		cmd, err = sandbox.Command(program)
		if err != nil {
			return err
		}
	}
	cmd.Dir = dir
	err = s.Supervisor.Stream(ctx, cmd, stdin, stdout)
	if _, notStarted := errors.AsType[*os.PathError](err); notStarted {
		err = sandbox.ExplainStart(err)
	}
	if exit, failed := errors.AsType[*process.ExitError](err); failed {
		checkout := cmp.Or(s.checkout, private)
		exit.Stderr = strings.NewReplacer(home.Path, "$TMPDIR", checkout+"/", "", checkout, ".").Replace(exit.Stderr)
		if held == sandboxed {
			err = fmt.Errorf("%w\n%s", err, sandboxHint)
		}
	}
	return err
}

// prepare returns the program for a call, and its working directory. Home is its private directory.
func (s *Session) prepare(ctx context.Context, call Call, home string, confined bool) (program sandbox.Program, dir string, err error) {
	program = sandbox.Program{Args: call.Args, Write: home, MaxABI: s.LandlockABI}
	env := application.Env{"PATH": s.Environ["PATH"], "HOME": home, "TMPDIR": home}
	if confined {
		env = env.With(s.visibleEnv())
	} else {
		env = s.Environ.With(s.request)
	}
	dir, err = s.workingDir(ctx, call)
	if err != nil {
		return program, "", err
	}
	if call.Kind == Plugin {
		err = s.preparePlugin(call, dir, &program, env)
	} else {
		program.Path, err = s.find(call, dir)
	}
	if err != nil {
		return program, "", err
	}
	program.Env = env.With(application.ParseEnv(call.Env)).List()
	system := sandbox.SystemPaths(s.Environ["PATH"], s.Scratch, s.sidecarHome())
	program.Read = slices.Concat(program.Read, system, s.ExecRead)
	s.allowReading(&program, program.Path)
	if confined {
		err = s.refuseReadableKey(program.Read)
	}
	program.Read = slices.Concat(program.Read, s.readable, []string{s.workspace})
	program.List = s.checkout
	return program, dir, err
}

// refuseReadableKey is needed since a sandbox cannot leave one file out of a directory.
func (s *Session) refuseReadableKey(readable []string) error {
	if s.KeyFile == "" {
		return nil
	}
	key := realPath(s.KeyFile)
	for _, path := range readable {
		if holds(realPath(path), key) {
			return fmt.Errorf("it could read the operator's key, since --%s is in %s; the operator has to move the key, or narrow --exec-read", random.Flag, path)
		}
	}
	return nil
}

// realPath is absolute, and has no links as far as the file exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	path, _ = filepath.Abs(path) // It fails only with no working directory, and "" then holds every key.
	return path
}

func (s *Session) workingDir(ctx context.Context, call Call) (string, error) {
	checkout, err := s.checkoutDir(ctx)
	if filepath.IsAbs(call.Dir) {
		return call.Dir, err
	}
	return filepath.Join(checkout, call.Dir), err
}

// preparePlugin gives a legacy plugin what kustomize would.
func (s *Session) preparePlugin(call Call, dir string, program *sandbox.Program, env application.Env) error {
	pluginHome, err := s.findPluginHome(call.Path, dir)
	if err != nil {
		return err
	}
	config := filepath.Join(program.Write, "config.yaml")
	program.Path = filepath.Join(pluginHome, call.Path)
	program.Args = append([]string{config}, call.Args...)
	s.allowReading(program, pluginHome)
	env["KUSTOMIZE_PLUGIN_HOME"] = pluginHome
	env["KUSTOMIZE_PLUGIN_CONFIG_ROOT"] = dir
	if len(call.Config) < longestVariable {
		env["KUSTOMIZE_PLUGIN_CONFIG_STRING"] = string(call.Config)
	}
	return os.WriteFile(config, call.Config, 0o600)
}

// allowReading opens a path in the image, unless that would show other renders' files or the sidecar's home.
func (s *Session) allowReading(program *sandbox.Program, path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || holds(s.Scratch, resolved) || holds(resolved, s.Scratch) || holds(resolved, s.sidecarHome()) {
		return
	}
	program.Read = append(program.Read, resolved)
}

func holds(dir, inner string) bool {
	return strings.HasPrefix(inner+"/", strings.TrimSuffix(dir, "/")+"/")
}

// sidecarHome returns HOME with its links resolved, as are the paths that it is compared with.
func (s *Session) sidecarHome() string {
	resolved, err := filepath.EvalSymlinks(s.Environ["HOME"])
	if err != nil {
		return s.Environ["HOME"]
	}
	return resolved
}

func (s *Session) visibleEnv() application.Env {
	env := s.request.Only(placeholder.EnvPrefix, placeholder.AppPrefix, "KUBE_")
	for _, name := range s.ExecEnv {
		if value, set := s.Environ[name]; set {
			env[name] = value
		}
	}
	return env
}
