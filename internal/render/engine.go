// Package render is the one pipeline behind every command and the server.
package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

const restTime = 5 * time.Second

// ErrTimeout marks a render that ran out of time.
var ErrTimeout = errors.New("not finished")

// Settings are the operator's choices.
type Settings struct {
	external.Settings
	Build   build.Options
	Workers int
	// DrawnKey, if set, stands in for that of KeyFile.
	DrawnKey random.Key
	// CacheSize is the memory for cached builds. With 0, each render is built afresh.
	CacheSize limit.Size
	// ServerMemory is what a process that serves many renders may hold for them. It is 0 for a local command.
	ServerMemory limit.Size
}

func (s Settings) serves() bool { return s.ServerMemory > 0 }

// Engine renders applications. It is safe for concurrent use.
type Engine struct {
	settings Settings
	shared   external.Shared
	scratch  *process.Scratch
	budgets  budgets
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
	_, err = os.Stat(build.RecipeScript)
	settings.Build.RecipeScript = err == nil
	transport := remote.Transport{Environ: settings.Environ}
	pool := worker.NewPool(scratch, settings.Workers, settings.serves())
	budgets := newBudgets(settings)
	kept := store.New(scratch.Path, store.Room{Disk: settings.Limits.Disk / 16, Memory: settings.CacheSize, Lender: budgets.buildDisk})
	return &Engine{
		settings: settings,
		shared:   external.Shared{Settings: settings.Settings, Scratch: scratch.Path, Disk: budgets.buildDisk, Transport: transport, Store: kept, FetchesOnce: !settings.serves(), TrySandbox: settings.SandboxTrial(scratch.Path)},
		scratch:  scratch,
		budgets:  budgets,
		pool:     pool,
		schemas:  schema.Builtin(),
		rest:     time.AfterFunc(restTime, func() { pool.Shrink(); debug.FreeOSMemory() }),
		cache:    cache.NewCache(settings.CacheSize),
	}, nil
}

// Close ends the workers and removes all files.
func (e *Engine) Close() error {
	e.rest.Stop()
	e.shared.Store.Close()
	return errors.Join(e.pool.Close(), e.scratch.Close())
}

// Limits returns the bounds on a render.
func (e *Engine) Limits() limit.Limits { return e.settings.Limits }

// Workers returns how many builds may run at once.
func (e *Engine) Workers() int { return e.settings.Workers }

// Check returns why no build could run now, or nil. It mends what it can.
func (e *Engine) Check() error { return e.scratch.Check() }

// TrySandbox returns why programs cannot be confined here, or nil. Only the first call tries it.
func (e *Engine) TrySandbox() error { return e.shared.TrySandbox() }

// Spool reads a gzipped tar of a repository.
func (e *Engine) Spool(ctx context.Context, stream io.Reader) (*source.Tree, error) {
	if err := e.scratch.Restore(); err != nil {
		return nil, err
	}
	return source.ReadArchive(ctx, stream, e.settings.Limits, e.budgets.uploads)
}

// Bound limits ctx to --timeout.
func (e *Engine) Bound(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := e.settings.Limits.Timeout
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w within %v; make it quicker, or have the operator raise --%s", ErrTimeout, timeout, limit.FlagTimeout))
}

// Status is the engine's load.
type Status struct {
	// Waiting counts the requests that wait for a worker, and Held those that wait for a budget.
	Waiting, Held, Restarts, CacheBytes, CacheDiskBytes int64
}

// Status returns the engine's load.
func (e *Engine) Status() Status {
	return Status{e.pool.Waiting(), int64(e.budgets.waiting()), e.pool.Restarts(), int64(e.cache.Size()), int64(e.shared.Store.Size())}
}

// Stages holds the time that each step of a render took.
type Stages struct {
	Lookup, Queue, Build, Preview time.Duration
}
