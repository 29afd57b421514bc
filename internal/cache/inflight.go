package cache

import (
	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// InFlightBuild is a running build. Renders that might use its result follow what it reads, and leave at the first
// difference, so that one pull request's slow build holds up no other. Telling a nil InFlightBuild anything does nothing.
type InFlightBuild struct {
	id    number
	cache *Cache
	query Query
	// advice is fixed when the build in flight starts.
	advice advice

	// The cache's mutex guards these.
	inputs     []input
	readings   []reading.Reading
	inputBytes int
	reason     Reason
	remote     bool
	ended      bool
	changed    chan struct{}
}

// Tree returns the tree that the build has to read through.
func (f *InFlightBuild) Tree() source.Streamer { return recorder{f.query.Tree, f.record} }

func (f *InFlightBuild) record(in input) {
	f.update(func() {
		f.inputs = append(f.inputs, in)
		f.count(inputSize + len(in.name))
	})
}

// count needs the mutex.
func (f *InFlightBuild) count(size int) {
	f.inputBytes += size
	if f.inputBytes > mostInputBytes {
		f.end()
		f.reason = TooLarge
	}
}

// Reason says why the cache did not serve this render. It is final once the build in flight has ended.
func (f *InFlightBuild) Reason() Reason {
	f.cache.mutex.Lock()
	defer f.cache.mutex.Unlock()
	return f.reason
}

// Abandon ends the build with nothing cached. It does nothing to one that has ended.
func (f *InFlightBuild) Abandon(reason Reason) {
	f.update(func() {
		f.end()
		f.reason = reason
		f.leaveNote(reason)
	})
}

// Complete caches the build, unless it was abandoned.
func (f *InFlightBuild) Complete(build *Build) {
	f.update(func() {
		f.end()
		cached := &entry{key: f.query.Key, inputs: f.inputs, readings: f.readings, build: build, size: build.Size() + len(f.query.Key) + f.inputBytes}
		cached.streak = f.advice.streak
		if f.remote {
			cached.origin = new(f.query.Origin)
		}
		if !f.cache.add(cached) {
			f.reason = TooLarge
		}
	})
}

func (f *InFlightBuild) end() {
	f.ended = true
	remove(f.cache.inFlight, f.query.Key, f)
}

func (f *InFlightBuild) update(change func()) {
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

// progress returns the inputs after the first few, and a channel that is closed at the next change.
func (f *InFlightBuild) progress(after int) (inputs []input, ended bool, changed <-chan struct{}) {
	f.cache.mutex.Lock()
	defer f.cache.mutex.Unlock()
	return f.inputs[after:], f.ended, f.changed
}
