// Package cli holds the commands. It is the only reader of flags and of the environment.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/sandbox"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

const name = workspace.PluginName

// The exit statuses.
const (
	statusFailed    = 1
	statusWrongCall = 2
)

// exitError ends a command with a status. With no cause, the command has already said all there is.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }

func (e exitError) Unwrap() error { return e.cause }

func wrongCall(format string, args ...any) error {
	return exitError{statusWrongCall, fmt.Errorf(format, args...)}
}

// action adapts a command's work. Any error that does not pass through here is cobra's, about the call.
func action(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, has := errors.AsType[exitError](err); err == nil || has {
			return err
		}
		if _, isUsage := errors.AsType[workspace.UsageError](err); isUsage {
			return exitError{statusWrongCall, err}
		}
		return exitError{statusFailed, err}
	}
}

// Main runs the process's command line and returns its exit status.
func Main(version string) int {
	environ := application.ParseEnv(os.Environ())
	if role := environ[process.RoleVariable]; role != "" {
		return report(playRole(role))
	}
	if os.Getpid() == 1 {
		status, err := process.ActAsInit()
		return max(status, report(err))
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	cmd, err := newRoot(environ, version).ExecuteContextC(ctx)
	exit, ours := errors.AsType[exitError](err)
	switch {
	case err == nil:
		return 0
	case !ours:
		report(fmt.Errorf("%w\nSee '%s --help'.", err, cmd.CommandPath())) //nolint:staticcheck,revive // It is printed as two lines.
		return statusWrongCall
	}
	report(exit.cause)
	return exit.status
}

func report(err error) int {
	if err == nil {
		return 0
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", name, terminal.Printable(err.Error()))
	return statusFailed
}

func playRole(role string) error {
	switch role {
	case process.RoleWorker:
		return worker.Serve(os.Args[1:])
	case process.RoleShim:
		return worker.Shim(os.Args)
	case process.RoleLauncher:
		return sandbox.Launch()
	}
	return fmt.Errorf("%s is for internal use; unset it", process.RoleVariable)
}

func newRoot(environ application.Env, version string) *cobra.Command {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	root := &cobra.Command{
		Use:   name,
		Short: "Render a kustomization for one pull request, as an Argo CD plugin or locally",
		Example: `  kustomize-preview render overlays/preview --env PR_NUMBER=42
  kustomize-preview init overlays/production > previews.yaml
  kustomize-preview check --appset previews.yaml`,
		Version: cmp.Or(version, "(devel)"), SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(newRender(environ), newVars(environ), newCheck(environ), newDiff(environ), newSummary(environ), newInit(environ))
	root.AddCommand(newServe(environ), newProbe(environ), newFn(environ), &cobra.Command{
		Use: "version", Short: "Print our version, and those of the kustomize and the Helm inside", Args: cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s %s\nkustomize %s\nhelm %s\n", name, root.Version, build.Release, chart.HelmVersion)
			return err
		}),
	})
	return root
}
