package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kustomize-preview/kustomize-preview/internal/external/process"
)

// Pool bounds the tasks that run at once.
type Pool struct {
	scratch *process.Scratch
	size    int
	warm    bool
	turns   turns

	// idle has the worker that was used last on top.
	mutex    sync.Mutex
	idle     []*Worker
	restarts atomic.Int64
}

// NewPool returns a pool of that size, whose first worker starts while the caller prepares its task. A warm pool keeps
// one ready, with kustomize's schema loaded.
func NewPool(scratch *process.Scratch, size int, warm bool) *Pool {
	p := &Pool{scratch: scratch, size: size, warm: warm, turns: turns{free: size}}
	p.replenish()
	return p
}

// Waiting returns the number of requests in the queue.
func (p *Pool) Waiting() int64 { return int64(p.turns.waiting()) }

// Restarts returns the number of workers that have been given up.
func (p *Pool) Restarts() int64 { return p.restarts.Load() }

// Acquire waits for a turn: in order of arrival within a group, and group by group. The caller releases the worker.
func (p *Pool) Acquire(ctx context.Context, group string) (*Worker, error) {
	if err := p.turns.take(ctx, group); err != nil {
		return nil, err
	}
	return p.worker()
}

// TryAcquire returns a worker if one is free right now, and otherwise nil.
func (p *Pool) TryAcquire() *Worker {
	if !p.turns.tryTake() {
		return nil
	}
	w, _ := p.worker() // Acquire reports why none starts.
	return w
}

// worker needs a turn, and gives it back if it fails.
func (p *Pool) worker() (*Worker, error) {
	for w := p.pop(); w != nil; w = p.pop() {
		if w.alive() && isFurnished(w.Dir) {
			return w, nil
		}
		p.discard(w)
	}
	w, err := p.start(false)
	if err != nil {
		p.turns.give()
	}
	return w, err
}

// Release returns a worker, and replaces it when there is any doubt about it.
func (p *Pool) Release(w *Worker) {
	if w.unfit {
		p.discard(w)
		if p.warm {
			p.replenish()
		}
	} else {
		p.push(w)
	}
	p.turns.give()
}

// start also sees to it that a worker which dies while idle leaves nothing behind.
func (p *Pool) start(warm bool) (*Worker, error) {
	w, err := start(p.scratch, warm)
	if err != nil {
		return nil, err
	}
	go func() {
		<-w.exited
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if at := slices.Index(p.idle, w); at >= 0 {
			p.idle = slices.Delete(p.idle, at, at+1)
			p.discard(w)
		}
	}()
	return w, nil
}

func (p *Pool) discard(w *Worker) {
	p.restarts.Add(1)
	w.kill()
	_ = w.cleanUp() // What is left goes with the scratch directory.
}

func (p *Pool) replenish() {
	// If this fails, Acquire tries again and reports it.
	if w, err := p.start(p.warm); err == nil {
		p.push(w)
	}
}

func (p *Pool) push(w *Worker) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if w.alive() {
		p.idle = append(p.idle, w)
	} else {
		p.discard(w)
	}
}

func (p *Pool) pop() *Worker {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w
}

// Shrink ends all idle workers but one.
func (p *Pool) Shrink() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for len(p.idle) > 1 {
		p.idle[0].kill()
		_ = p.idle[0].cleanUp() // What is left goes with the scratch directory.
		p.idle = p.idle[1:]
	}
}

// Close waits for running builds and ends all workers.
func (p *Pool) Close() error {
	for range p.size {
		<-p.turns.join("")
	}
	var errs []error
	for w := p.pop(); w != nil; w = p.pop() {
		w.kill()
		errs = append(errs, w.cleanUp())
	}
	return errors.Join(errs...)
}
