package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/server"
	"github.com/kustomize-preview/kustomize-preview/internal/server/metrics"
	"github.com/kustomize-preview/kustomize-preview/plugin"
)

// Argo CD's own defaults.
const (
	defaultConfigDir = "/home/argocd/cmp-server/config"
	defaultSocketDir = "/home/argocd/cmp-server/plugins"
)

// identity finds plugin.yaml and the socket that follows from it.
type identity struct {
	environ   application.Env
	configDir string
}

func newIdentity(flags operatorFlags) *identity {
	i := &identity{environ: flags.environ}
	flags.StringVar(&i.configDir, "config-dir-path", "", "directory of plugin.yaml (default: "+defaultConfigDir+" if it has one, else the built-in copy)")
	return i
}

func (i *identity) load() (config plugin.Config, socket string, err error) {
	if _, err := os.Stat(filepath.Join(defaultConfigDir, plugin.FileName)); err == nil {
		i.configDir = cmp.Or(i.configDir, defaultConfigDir)
	}
	config, err = plugin.Load(i.configDir)
	return config, filepath.Join(cmp.Or(i.environ["ARGOCD_PLUGINSOCKFILEPATH"], defaultSocketDir), config.SocketName()), err
}

type serveCommand struct {
	*settings
	identity         *identity
	metricsAddress   string
	provideGitCreds  bool
	level, logFormat *choice
}

func newServe(environ application.Env) *cobra.Command {
	s := &serveCommand{settings: newSettings(environ), level: newChoice("info", "debug", "warn", "error"), logFormat: newChoice("json", "text")}
	s.identity = newIdentity(s.flags)
	s.flags.StringVar(&s.metricsAddress, "metrics-address", "", "serve Prometheus metrics here, as in :8089 (default: off)")
	s.flags.BoolVar(&s.provideGitCreds, "provide-git-creds", false, "ask Argo CD for git credentials, whatever plugin.yaml says")
	s.flags.Var(s.level, "log-level", "debug, info, warn or error")
	s.flags.Var(s.logFormat, "log-format", "json or text")
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run as a sidecar of argocd-repo-server",
		Long:  "Serve Argo CD's plugin protocol on a socket in ARGOCD_PLUGINSOCKFILEPATH (default " + defaultSocketDir + ").",
		Example: `  kustomize-preview serve
  kustomize-preview serve --enable-helm --allow-remote self,charts.example.com --metrics-address :8089`,
		Args: cobra.NoArgs, RunE: action(s.run),
	}
	s.flags.attach(cmd)
	return cmd
}

func (s *serveCommand) logger(cmd *cobra.Command) (*zap.Logger, error) {
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.ISO8601TimeEncoder
	encoder := zapcore.NewJSONEncoder(encoding)
	if s.logFormat.value == "text" {
		encoder = zapcore.NewConsoleEncoder(encoding)
	}
	level, err := zapcore.ParseLevel(s.level.value)
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(cmd.ErrOrStderr())), level)), err
}

func (s *serveCommand) run(cmd *cobra.Command, _ []string) (err error) {
	config, socket, err := s.identity.load()
	if err != nil {
		return err
	}
	config.Spec.ProvideGitCreds = config.Spec.ProvideGitCreds || s.provideGitCreds
	log, err := s.logger(cmd)
	if err != nil {
		return err
	}
	engine, err := s.start(true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	log.Info("starting", zap.String("version", cmd.Root().Version), zap.Stringer("exec", s.Exec),
		zap.Int("workers", s.Workers), zap.Stringer("maxMemory", s.Limits.Memory))
	if err := engine.TrySandbox(); err != nil && s.Exec == external.Sandboxed {
		log.Warn("functions will be refused", zap.Error(err))
	}
	sidecar := &server.Server{Config: config, Engine: engine, Log: log, Metrics: metrics.New(engine)}
	if s.metricsAddress != "" {
		endpoint, err := sidecar.Metrics.Listen(s.metricsAddress)
		if err != nil {
			return err
		}
		defer endpoint.Close()
		log.Info("serving metrics", zap.String("address", endpoint.Addr))
	}
	// The heap is mostly so small that one cached render would be collected several times over. The collector counts
	// this block as in use and waits longer; nothing writes to it, so it takes no memory itself.
	ballast := make([]byte, 12*limit.MiB)
	defer runtime.KeepAlive(ballast)
	return sidecar.Serve(cmd.Context(), socket)
}

func newProbe(environ application.Env) *cobra.Command {
	const patience = 5 * time.Second
	flags := newOperatorFlags(environ)
	identity := newIdentity(flags)
	cmd := &cobra.Command{
		Use: "probe", Short: "Check that the sidecar answers on its socket", Example: "  kustomize-preview probe", Args: cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			_, socket, err := identity.load()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), patience)
			defer cancel()
			return server.Probe(ctx, socket)
		}),
	}
	flags.attach(cmd)
	return cmd
}
