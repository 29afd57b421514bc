package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/sandbox"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Linux refuses to start a program that has a variable of 128 KiB.
const longestVariable = 127 << 10

// Kind is a kind of program.
type Kind string

// The programs that a render runs, named as errors name them.
const (
	Function  Kind = "function"
	Plugin    Kind = "legacy plugin"
	Helm      Kind = "chart"
	Discovery Kind = "discovery command"
)

// Call asks for a program to be run.
type Call struct {
	Kind Kind
	// Path is the program as the user wrote it. For a legacy plugin it is GROUP/VERSION/kind/Kind, for Helm the chart's name.
	Path      string
	Args, Env []string
	// Dir is relative to the repository, or absolute in a remote base.
	Dir   string
	Stdin []byte
	// Config is a legacy plugin's configuration.
	Config []byte
}

func (c Call) String() string { return string(c.Kind) + " " + c.Path }

// Run runs a program to its end and returns what it printed.
func (s *Session) Run(ctx context.Context, call Call) ([]byte, error) {
	defer s.doing(ctx, call.String())()
	out, err := s.run(ctx, call)
	if err != nil {
		return out, fmt.Errorf("%s: %w", call, err)
	}
	return out, nil
}

// confined decides whether a program gets the sandbox. Only a repository's own code is refused for want of one.
func (s *Session) confined(kind Kind) (bool, error) {
	unavailable, fromRepository := sandbox.Check(), kind == Function || kind == Plugin
	switch {
	case fromRepository && s.Exec == Off:
		return false, errors.New("functions are turned off here by --exec=off; remove it from the kustomization, or ask the operator")
	case kind == Helm:
		return unavailable == nil, nil
	case s.Exec == Trusted:
		return false, nil
	case unavailable != nil:
		return false, fmt.Errorf("%w; if everyone who can open a pull request is trusted, use --exec=trusted", unavailable)
	}
	return true, nil
}

func (s *Session) run(ctx context.Context, call Call) ([]byte, error) {
	confined, err := s.confined(call.Kind)
	if err != nil {
		return nil, err
	}
	private, err := s.privateDir()
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp(private, "home-")
	if err != nil {
		return nil, err
	}
	s.writable.Store(&home)
	defer func() { _ = source.RemoveAll(home) }() // Close reports what is left.

	program, dir, err := s.prepare(call, home, confined)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program.Path, program.Args...)
	cmd.Env = program.Env
	if confined {
		if cmd, err = sandbox.Command(program); err != nil {
			return nil, err
		}
	}
	cmd.Dir = dir
	out, err := s.Supervisor.Run(ctx, cmd, call.Stdin)
	if _, notStarted := errors.AsType[*os.PathError](err); notStarted {
		err = sandbox.ExplainStart(err)
	}
	if exit, failed := errors.AsType[*process.ExitError](err); failed {
		checkout := cmp.Or(s.checkout, private)
		exit.Stderr = strings.NewReplacer(home, "$TMPDIR", checkout+"/", "", checkout, ".").Replace(exit.Stderr)
	}
	return out, err
}

func (s *Session) prepare(call Call, home string, confined bool) (program sandbox.Program, dir string, err error) {
	program = sandbox.Program{Args: call.Args, Write: home, MaxFileSize: uint64(s.Limits.UnpackedSize), MaxABI: s.LandlockABI}
	env := application.Env{"PATH": s.Environ["PATH"], "HOME": home, "TMPDIR": home}
	if dir = call.Dir; call.Kind == Helm {
		dir = home
		if program.Path, err = exec.LookPath("helm"); err != nil {
			return program, "", errors.New("helm is not installed; use the image's tools target, or put helm on PATH")
		}
	} else {
		if env = env.With(s.visibleEnv()); !confined {
			env = s.Environ.With(s.request)
		}
		checkout, err := s.checkoutDir()
		if err != nil {
			return program, "", err
		}
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(checkout, dir)
		}
		if program.Path, err = s.find(call, dir); err != nil {
			return program, "", err
		}
	}
	if call.Kind == Plugin {
		config := filepath.Join(home, "config.yaml")
		program.Args = append([]string{config}, call.Args...)
		if err := os.WriteFile(config, call.Config, 0o600); err != nil {
			return program, "", err
		}
		env["KUSTOMIZE_PLUGIN_CONFIG_ROOT"] = dir
		if len(call.Config) < longestVariable {
			env["KUSTOMIZE_PLUGIN_CONFIG_STRING"] = string(call.Config)
		}
	}
	program.Env = env.With(application.ParseEnv(call.Env)).List()
	program.Read = append(sandbox.SystemPaths(s.Environ["PATH"], s.Scratch, s.Environ["HOME"]), s.ExecRead...)
	program.Read = append(program.Read, s.workspace, s.checkout)
	// A program from the image may lie anywhere but among other renders' files.
	if resolved, err := filepath.EvalSymlinks(program.Path); err == nil && !strings.HasPrefix(resolved, s.Scratch+"/") {
		program.Read = append(program.Read, resolved)
	}
	return program, dir, nil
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
