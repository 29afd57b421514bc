package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
)

const (
	variablePrefix = "KUSTOMIZE_PREVIEW_"
	rootOnly       = "LoadRestrictionsRootOnly"
	unrestricted   = "LoadRestrictionsNone"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func newChoice(allowed ...string) *choice { return &choice{allowed[0], allowed} }

func (c *choice) String() string { return c.value }
func (*choice) Type() string     { return "string" }

func (c *choice) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return errors.New("choose one of " + strings.Join(c.allowed, ", "))
	}
	c.value = text
	return nil
}

// operatorFlags are flags that can also be given as KUSTOMIZE_PREVIEW_ variables.
type operatorFlags struct {
	*pflag.FlagSet
	environ application.Env
}

func newOperatorFlags(environ application.Env) operatorFlags {
	return operatorFlags{pflag.NewFlagSet("operator", pflag.ContinueOnError), environ}
}

// attach adds the flags to a command. A local command lists them apart, after its own.
func (f operatorFlags) attach(cmd *cobra.Command) {
	usage := "\nOperator settings (each is also a variable: --max-files is " + variablePrefix + "MAX_FILES):\n" + f.FlagUsages()
	f.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	cmd.Flags().AddFlagSet(f.FlagSet)
	cmd.SetUsageTemplate(cmd.UsageTemplate() + usage)
	cmd.PreRunE = func(*cobra.Command, []string) error { return f.readVariables() }
}

func (f operatorFlags) all() []*pflag.Flag {
	var flags []*pflag.Flag
	f.VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })
	return flags
}

// readVariables sets the flags that the command line left out.
func (f operatorFlags) readVariables() error {
	for _, flag := range f.all() {
		variable := variablePrefix + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		text := strings.TrimSpace(f.environ[variable])
		if text == "" || flag.Changed {
			continue
		}
		if err := flag.Value.Set(text); err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
	}
	return nil
}

// settings gathers what `serve` and every local command share.
type settings struct {
	render.Settings
	flags       operatorFlags
	allowRemote []string
	restrictor  *choice
}

func newSettings(environ application.Env) *settings {
	s := &settings{flags: newOperatorFlags(environ), restrictor: newChoice(rootOnly, unrestricted)}
	s.Environ = environ
	s.Exec = external.Sandboxed
	s.Limits = limit.Defaults()
	s.CacheSize = 64 * limit.MiB
	f := s.flags
	limits := &s.Limits
	f.Var(&s.Exec, "exec", "how functions run: sandboxed, trusted (as plain kustomize) or off")
	f.StringSliceVar(&s.ExecEnv, "exec-env", nil, "more variables of this process that sandboxed functions see")
	f.StringSliceVar(&s.ExecRead, "exec-read", nil, "more paths that sandboxed functions may read")
	f.StringSliceVar(&s.allowRemote, "allow-remote", remote.DefaultAllowed(), "hosts and URL prefixes for remote bases, files and charts; self is the repository's host")
	f.StringVar(&s.KeyFile, random.Flag, "", "the `FILE` with the key from which previews' passwords are derived: 32 bytes or more")
	f.BoolVar(&s.Build.EnableHelm, "enable-helm", false, "allow helmCharts")
	f.Var(s.restrictor, "load-restrictor", unrestricted+" lets a kustomization read any file in the repository")
	f.IntVar(&s.LandlockABI, "landlock-abi", 0, "use no more of Landlock than this version, to see how an older kernel behaves")
	f.IntVar(&s.Workers, "workers", 0, "builds at once (default: by the container's CPUs and memory)")
	f.Var(&s.CacheSize, "cache-size", "memory for cached builds; 0 caches none")
	f.DurationVar(&limits.Timeout, limit.FlagTimeout, limits.Timeout, "time for a whole render")
	f.Var(&limits.UnpackedSize, limit.FlagUnpackedSize, "size of a repository, unpacked")
	f.IntVar(&limits.Files, limit.FlagFiles, limits.Files, "files in a repository")
	f.Var(&limits.FileSize, limit.FlagFileSize, "size of one file that a build reads")
	f.Var(&limits.ReplySize, limit.FlagReplySize, "size of the manifests, and of a program's output")
	f.Var(&limits.RemoteSize, limit.FlagRemoteSize, "size of one render's remote bases, files and charts")
	f.Var(&limits.Memory, limit.FlagMemory, "memory of one build with its programs")
	f.IntVar(&limits.Processes, limit.FlagProcesses, limits.Processes, "processes of one build")
	f.IntVar(&limits.Nesting, limit.FlagNesting, limits.Nesting, "levels of nested placeholders")
	f.IntVar(&limits.AliasNodes, limit.FlagAliasNodes, limits.AliasNodes, "YAML nodes that the aliases in one file expand to")
	f.Var(&limits.Disk, limit.FlagDisk, "temporary disk space of all renders together")
	return s
}

// start returns an engine, for a server or for a local command.
func (s *settings) start(serving bool) (*render.Engine, error) {
	var err error
	s.Remote, err = remote.NewPolicy(s.allowRemote)
	if err != nil {
		return nil, wrongCall("--allow-remote: %w", err)
	}
	s.flags.VisitAll(func(flag *pflag.Flag) {
		text := flag.Value.String()
		isLimit := strings.HasPrefix(flag.Name, "max-") || flag.Name == limit.FlagTimeout
		if isLimit && (text == "0" || text == "0s") || strings.HasPrefix(text, "-") {
			err = wrongCall("--%s must be more than 0", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	s.Build.Unrestricted = s.restrictor.value == unrestricted
	container := process.ContainerMemory(os.DirFS("/sys/fs/cgroup"))
	if !serving {
		s.Workers, s.Limits.Memory = fitCommand(container, runtime.GOMAXPROCS(0), s.Settings)
		return render.New(s.Settings)
	}
	s.Workers, s.Limits.Memory = fitContainer(container, runtime.GOMAXPROCS(0), s.Settings)
	s.ServerMemory = serverMemory(container)
	if s.Environ["GOMEMLIMIT"] == "" {
		// Without it, garbage could grow as large again as what the budgets allow.
		debug.SetMemoryLimit(int64(s.ServerMemory + cacheMemory(s.Settings)))
	}
	return render.New(s.Settings)
}
