// Package build turns a directory into resources: an overlay, a chart or plain manifests, whose placeholders are filled
// as the files are read. The package preview takes it from there.
//
// It belongs in a worker process: kustomize keeps global state, and some inputs make it exit.
package build

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Release is the release of kustomize that has the library version in go.mod.
const Release = "v5.8.2"

// Host is the build's only way to the repository, the network and other programs.
type Host interface {
	source.Reader
	chart.Memory
	Fetch(remote.Request) (remote.Response, error)
	Clone(remote.Base) error
	Run(external.Call) ([]byte, error)
	// DependOn says that the result depends on variables which no placeholder names.
	DependOn(variables ...string)
	// Uncacheable says that the result depends on more than the files and placeholders that were read.
	Uncacheable(cache.Reason)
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
	// Native is set for a source with no plugin. Its options are in the Application's parameters.
	Native  *application.Native
	Options Options
	Limits  limit.Limits
	// Tokenize asks for a build that other values can be filled into.
	Tokenize bool
	// NoTokens is the reason why an earlier build of these files could have none. It saves the try.
	NoTokens cache.Reason
	// StoppedAt, if set, is the time for a chart, whose random functions are then seeded too. Two such builds can be compared.
	StoppedAt time.Time
}

// Target is what a build has to know of the preview that will be made of it.
type Target struct {
	// Namespace is the destination when ownNamespace is on, and otherwise "".
	Namespace          string
	Detaches, HasHosts bool
}

// ReadTarget reads the parameters that act after the build. The reader records their placeholders, and keeps any fault.
type ReadTarget func(*application.Reader) Target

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
	tainted bool
}

// NewBuilder returns a builder that owns this process: it takes over the default HTTP transport.
func NewBuilder(dir string, host Host) *Builder {
	builder := &Builder{dir: dir, host: host, schemas: schema.Builtin()}
	http.DefaultTransport = loaderTransport{builder}
	return builder
}

// Warm loads the schema that kustomize would otherwise load during the first patch.
func (*Builder) Warm() { openapi.Schema() }

// Schemas returns the types of Kubernetes' own fields.
func (b *Builder) Schemas() *schema.Table { return b.schemas }

// Tainted reports whether kustomize's global state can no longer be trusted, so that the process has to end.
func (b *Builder) Tainted() bool { return b.tainted }

var errNeedsFreshSchema = errors.New("a custom openapi schema needs kustomize's state reset")

// Run builds a job.
func (b *Builder) Run(job Job, readTarget ReadTarget) (Result, error) {
	noTokens := cache.Off
	if job.Tokenize {
		noTokens = job.NoTokens
	}
	freshSchema := false
	for {
		next := attempt{builder: b, job: job, readTarget: readTarget, recording: cache.NewRecording(noTokens), freshSchema: freshSchema}
		result, err := next.build()
		switch {
		case errors.Is(err, errNeedsFreshSchema):
			freshSchema, b.tainted = true, true
		case err != nil && next.recording.HasTokens():
			// Whatever went wrong, the build with real values is the judge, and its message shows no tokens.
			noTokens = cache.FailsWithTokens
			if refusal, refused := errors.AsType[*cache.Refusal](err); refused {
				noTokens = refusal.Reason
			}
		default:
			return result, err
		}
	}
}

func (b *Builder) attach(s *session) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.current = s
}
