// Package kustomize runs kustomize over a repository whose files are filled as they are read.
// It belongs in a worker process: kustomize keeps global state, and some inputs make it exit.
package kustomize

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Host is the build's only way to the repository, the network and other programs.
type Host interface {
	source.Reader
	Fetch(remote.Request) (remote.Response, error)
	Clone(remote.Base) error
	Run(external.Call) ([]byte, error)
	// Unrepeatable says that the result depends on more than the files and placeholders that were read.
	Unrepeatable()
}

// Options are the operator's settings for kustomize.
type Options struct {
	EnableHelm bool
	// Unrestricted lets a kustomization read files outside its own directory.
	Unrestricted bool
	// RecipeScript is true when the image has the envsubst recipe's script, which then runs as any function does.
	RecipeScript bool
}

// Job is one build.
type Job struct {
	// Path is the application's directory in the repository.
	Path        string
	Application application.Application
	Options     Options
	Limits      limit.Limits
	// Tokenize asks for a build that other values can be filled into.
	Tokenize bool
}

// Result is a finished build. Uses is set after a failure too.
type Result struct {
	Build *cache.Build
	Uses  []fill.Use
}

// Builder runs one job at a time.
type Builder struct {
	// dir holds bin, with the shims; repo, where kustomize believes the repository to be; and tmp.
	dir     string
	host    Host
	schemas *schema.Table

	// mutex orders kustomize's own calls and those that arrive through a shim.
	mutex   sync.Mutex
	current *session
	spoiled bool
}

// NewBuilder returns a builder that owns this process: it takes over the default HTTP transport.
func NewBuilder(dir string, host Host) *Builder {
	builder := &Builder{dir: dir, host: host, schemas: schema.Builtin()}
	http.DefaultTransport = loaderTransport{builder}
	return builder
}

// Warm loads the schema that kustomize would otherwise load during the first patch.
func (*Builder) Warm() { openapi.Schema() }

// Spoiled reports whether kustomize's global state can no longer be trusted.
func (b *Builder) Spoiled() bool { return b.spoiled }

var errNeedsFreshSchema = errors.New("a custom openapi schema needs kustomize's state reset")

// Run builds a job.
func (b *Builder) Run(job Job) (Result, error) {
	for freshSchema := false; ; {
		s := newSession(b, job, freshSchema)
		built, err := s.run()
		switch {
		case errors.Is(err, errNeedsFreshSchema):
			freshSchema, b.spoiled = true, true
		case err != nil && s.filler.HasTokens():
			// Whatever went wrong, the build with real values is the judge, and its message shows no tokens.
			job.Tokenize = false
		default:
			return Result{Build: built, Uses: s.filler.Uses()}, err
		}
	}
}

func (s *session) run() (built *cache.Build, err error) {
	defer func() { err = errors.Join(err, s.close()) }()
	if s.freshSchema {
		openapi.ResetOpenAPI()
	}
	if err := s.readParameters(); err != nil {
		return nil, err
	}
	objects, err := s.kustomize()
	if errors.Is(err, errNeedsFreshSchema) {
		return nil, err
	}
	s.filler.DependsOn(objects)
	// An unset variable is the likely cause of any failure that is not plainly something else.
	_, unexplained := errors.AsType[kustomizeError](err)
	if unset := s.filler.Unset(unexplained || errors.Is(err, errUnset)); unset != nil && (err == nil || unexplained || errors.Is(err, errUnset)) {
		return nil, unset
	}
	if err != nil {
		return nil, err
	}
	return s.finish(objects)
}

func (s *session) kustomize() (objects []manifest.Object, err error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	if s.job.Options.Unrestricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	// Plugins are on, but every configuration that kustomize sees is one of its own or a stub that calls back here.
	options.PluginConfig = types.EnabledPluginConfig(types.BploUseStaticallyLinked)
	options.PluginConfig.FnpLoadingOptions.EnableExec = true
	options.PluginConfig.HelmConfig = types.HelmConfig{Enabled: true, Command: s.shim(ShimHelm), KubeVersion: s.kubeVersion, ApiVersions: s.apiVersions}
	start, err := s.startDirectory()
	if err != nil {
		return nil, err
	}

	s.builder.attach(s)
	defer func() {
		s.builder.attach(nil)
		if cause := recover(); cause != nil {
			s.builder.spoiled, err = true, s.explain(fmt.Errorf("kustomize could not handle this input; check its names, labels and annotations: %v", cause))
		}
		if s.failure != nil {
			err = s.failure
		}
	}()
	resources, err := krusty.MakeKustomizer(options).Run(fileSystem{session: s}, start)
	if err != nil {
		return nil, s.explain(err)
	}
	size := 0
	for _, resource := range resources.Resources() {
		text, err := resource.MarshalJSON()
		if err != nil {
			return nil, s.explain(fmt.Errorf("%s/%s cannot be written as JSON; quote any key that is a number, and list no key twice: %w", resource.GetKind(), resource.GetName(), err))
		}
		if size += len(text); limit.Size(size) > s.job.Limits.ReplySize {
			return nil, s.replyTooLarge()
		}
		object, err := manifest.Decode(string(text))
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func (b *Builder) attach(s *session) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.current = s
}

func (s *session) shim(name string) string { return filepath.Join(s.builder.dir, "bin", name) }

// close empties the worker's directory for the next build.
func (s *session) close() error {
	var errs []error
	for _, tree := range s.mounts {
		errs = append(errs, tree.Close())
	}
	return errors.Join(append(errs, source.RemoveAll(s.root), source.RemoveAll(s.temp), os.Mkdir(s.temp, 0o700))...)
}
