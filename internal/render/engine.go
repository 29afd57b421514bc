// Package render is the one pipeline behind every command and the server.
package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize/worker"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

const restTime = 5 * time.Second

// ErrTimeout marks a render that ran out of time.
var ErrTimeout = errors.New("not finished")

// Settings are the operator's choices.
type Settings struct {
	external.Settings
	Build   kustomize.Options
	Workers int
	// CacheSize is the memory for cached builds. With 0, each render is built afresh.
	CacheSize limit.Size
	// Warm keeps a worker ready, for a process that serves many renders.
	Warm bool
}

// Engine renders applications. It is safe for concurrent use.
type Engine struct {
	settings Settings
	shared   external.Shared
	scratch  *process.Scratch
	pool     *worker.Pool
	cache    *cache.Cache
	schemas  *schema.Table
	// rest gives memory back once no render has ended for restTime.
	rest *time.Timer
}

// New starts an engine. The caller closes it.
func New(settings Settings) (*Engine, error) {
	scratch, err := process.NewScratch()
	if err != nil {
		return nil, err
	}
	_, err = os.Stat(kustomize.RecipeScript)
	settings.Build.RecipeScript = err == nil
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	pool := worker.NewPool(scratch.Path, settings.Workers, settings.Warm)
	return &Engine{
		settings: settings,
		shared:   external.Shared{Settings: settings.Settings, Scratch: scratch.Path, Disk: limit.NewDisk(settings.Limits.Disk), Transport: transport},
		scratch:  scratch,
		pool:     pool,
		schemas:  schema.Builtin(),
		rest:     time.AfterFunc(restTime, func() { pool.Shrink(); debug.FreeOSMemory() }),
		cache:    cache.NewCache(settings.CacheSize, settings.Limits.ReplySize),
	}, nil
}

// Close ends the workers and removes all files.
func (e *Engine) Close() error {
	e.rest.Stop()
	return errors.Join(e.pool.Close(), e.scratch.Close())
}

// Limits returns the bounds on a render.
func (e *Engine) Limits() limit.Limits { return e.settings.Limits }

// Spool reads a gzipped tar of a repository.
func (e *Engine) Spool(stream io.Reader) (*source.Tree, error) {
	return source.ReadArchive(stream, e.settings.Limits, e.shared.Disk)
}

// Bound limits ctx to --timeout.
func (e *Engine) Bound(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := e.settings.Limits.Timeout
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w within %v; make it quicker, or have the operator raise --%s", ErrTimeout, timeout, limit.FlagTimeout))
}

// Status is the engine's load.
type Status struct {
	Waiting, Restarts, CacheBytes int64
}

// Status returns the engine's load.
func (e *Engine) Status() Status {
	return Status{e.pool.Waiting(), e.pool.Restarts(), int64(e.cache.Size())}
}

// Stages holds the time that each step of a render took.
type Stages struct {
	Lookup, Queue, Build, Preview time.Duration
}
