package cache

import (
	"context"

	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Flight is a running build. Renders that might use its result follow what it reads, and leave at the first
// difference, so that one pull request's slow build holds up no other.
type Flight struct {
	cache *Cache
	query Query

	// The cache's mutex guards these.
	inputs  []input
	remote  bool
	ended   bool
	changed chan struct{}
}

// Tree returns the tree that the build has to read through.
func (f *Flight) Tree() source.Reader {
	return recorder{f.query.Tree, func(in input) { f.update(func() { f.inputs = append(f.inputs, in) }) }}
}

// UsedPinnedRemote notes that the build fetched a commit, which other Applications may have no right to.
func (f *Flight) UsedPinnedRemote() { f.update(func() { f.remote = true }) }

// Abandon ends the flight with nothing kept. It does nothing to a flight that has ended.
func (f *Flight) Abandon() { f.Land(nil) }

// Land keeps the build, unless the flight was abandoned.
func (f *Flight) Land(build *Build) {
	f.update(func() {
		f.ended = true
		remove(f.cache.flights, f.query.Key, f)
		if build == nil {
			return
		}
		kept := &entry{key: f.query.Key, inputs: f.inputs, build: build}
		if f.remote {
			kept.origin = f.query.Origin
		}
		f.cache.add(kept)
	})
}

func (f *Flight) update(change func()) {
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
