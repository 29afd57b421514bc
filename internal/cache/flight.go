package cache

import (
	"context"

	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Flight is a running build. Renders that might use its result follow what it reads, and leave at the first
// difference, so that one pull request's slow build holds up no other. Telling a nil Flight anything does nothing.
type Flight struct {
	cache *Cache
	query Query

	// The cache's mutex guards these.
	inputs  []input
	reason  Reason
	remote  bool
	ended   bool
	changed chan struct{}
}

// Tree returns the tree that the build has to read through.
func (f *Flight) Tree() source.Reader {
	return recorder{f.query.Tree, func(in input) { f.update(func() { f.inputs = append(f.inputs, in) }) }}
}

// Reason says why the cache did not serve this render. It is final once the flight has ended.
func (f *Flight) Reason() Reason {
	f.cache.mutex.Lock()
	defer f.cache.mutex.Unlock()
	return f.reason
}

// Abandon ends the flight with nothing cached. It does nothing to a flight that has ended.
func (f *Flight) Abandon(reason Reason) {
	f.update(func() {
		f.end()
		f.reason = reason
	})
}

// Land caches the build, unless the flight was abandoned.
func (f *Flight) Land(build *Build) {
	f.update(func() {
		f.end()
		cached := &entry{key: f.query.Key, inputs: f.inputs, build: build}
		if f.remote {
			cached.origin = f.query.Origin
		}
		if !f.cache.add(cached) {
			f.reason = TooLarge
		}
	})
}

func (f *Flight) end() {
	f.ended = true
	remove(f.cache.flights, f.query.Key, f)
}

func (f *Flight) update(change func()) {
	if f == nil {
		return
	}
	f.cache.mutex.Lock()
	defer f.cache.mutex.Unlock()
	if !f.ended {
		change()
		close(f.changed)
		f.changed = make(chan struct{})
	}
}

// follow waits while the flight reads what tree holds too, and reports whether that lasted to its end.
func (f *Flight) follow(ctx context.Context, tree *replay) bool {
	for seen := 0; ; {
		f.cache.mutex.Lock()
		inputs, ended, changed := f.inputs[seen:], f.ended, f.changed
		f.cache.mutex.Unlock()
		if agrees := tree.agrees(inputs); ended || !agrees {
			return agrees
		}
		seen += len(inputs)
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}
