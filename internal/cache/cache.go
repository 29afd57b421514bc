// Package cache holds finished builds, and fills them with another pull request's values.
//
// In a worker, a Recording watches the build and writes a token in place of each value that kustomize only carries. In the
// server, a Cache finds the Build that read the same files, and Fill swaps the tokens. admission.go has all the rules.
package cache

import (
	"container/list"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Cache holds builds in memory, and drops those used least recently.
type Cache struct {
	capacity, maxReply limit.Size

	mutex   sync.Mutex
	size    int
	recent  list.List
	entries map[string][]*entry
	flights map[string][]*Flight
}

type entry struct {
	key    string
	origin string
	inputs []input
	build  *Build
	size   int
	place  *list.Element
}

// Query describes a render.
type Query struct {
	// Key holds what a build depends on besides files and values.
	Key string
	// Origin must match too where a build fetched a remote base, since it decides what may be fetched.
	Origin string
	Tree   source.Reader
	Scope  placeholder.Scope
}

// NewCache returns a cache of that capacity, which gives no result larger than maxReply.
func NewCache(capacity, maxReply limit.Size) *Cache {
	return &Cache{capacity: capacity, maxReply: maxReply, entries: map[string][]*entry{}, flights: map[string][]*Flight{}}
}

// Size returns the bytes that the cache holds.
func (c *Cache) Size() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.size
}

// Bounded returns a scope in which the server itself may evaluate placeholders.
func Bounded(scope placeholder.Scope) placeholder.Scope {
	scope.MaxSize = min(scope.MaxSize, largestValue)
	return scope
}

// lookup is one call of Get.
type lookup struct {
	query Query
	tree  *replay
	tried map[any]bool
	// reason is the best explanation so far. Once valuesMatter, only a running build with equal values is worth a wait.
	reason       Reason
	valuesMatter bool
}

// Get returns a cached build with the query's values, and waits for a running build that reads the same files.
// On a miss it returns a Flight instead: the caller builds through it, and then lands or abandons it.
func (c *Cache) Get(ctx context.Context, query Query) (preview.Built, *Flight, error) {
	query.Scope = Bounded(query.Scope)
	l := &lookup{query: query, tree: newReplay(query.Tree), tried: map[any]bool{}, reason: FirstBuild}
	for ctx.Err() == nil {
		entries, running, own := c.candidates(l)
		if own != nil {
			return preview.Built{}, own, nil
		}
		for _, cached := range slices.Backward(entries) {
			if ctx.Err() != nil {
				break
			}
			if built, fits := c.try(l, cached); fits {
				return built, nil, nil
			}
		}
		if running != nil {
			l.tried[running] = true
			l.valuesMatter = running.follow(ctx, l.tree) || l.valuesMatter
		}
	}
	return preview.Built{}, nil, context.Cause(ctx)
}

// candidates returns the entries that are still to try, or else a flight to follow, or else a new flight.
func (c *Cache) candidates(l *lookup) (entries []*entry, running, own *Flight) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := l.query.Key
	entries = slices.DeleteFunc(slices.Clone(c.entries[key]), func(cached *entry) bool { return l.tried[cached] })
	if len(entries) > 0 {
		return entries, nil, nil
	}
	for _, flight := range c.flights[key] {
		if !l.tried[flight] && (!l.valuesMatter || maps.Equal(flight.query.Scope.Variables, l.query.Scope.Variables)) {
			return nil, flight, nil
		}
	}
	own = &Flight{cache: c, query: l.query, reason: l.reason, changed: make(chan struct{})}
	c.flights[key] = append(c.flights[key], own)
	return nil, nil, own
}

func (c *Cache) try(l *lookup, cached *entry) (built preview.Built, fits bool) {
	l.tried[cached] = true
	switch {
	case cached.origin != "" && cached.origin != l.query.Origin:
		l.explain(OtherProject)
		return built, false
	case !l.tree.agrees(cached.inputs):
		l.explain(FilesChanged)
		return built, false
	}
	built, err := cached.build.Fill(l.query.Scope, min(c.maxReply, limit.Size(cached.size)+mostGrowth))
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		l.explain(refusal.Reason)
		l.valuesMatter = true
		return built, false
	}
	c.touch(cached)
	return built, true
}

// explain prefers the newest build of the same files, which says most.
func (l *lookup) explain(reason Reason) {
	if l.reason == FirstBuild || l.reason == FilesChanged || l.reason == OtherProject {
		l.reason = reason
	}
}

func (c *Cache) touch(cached *entry) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recent.MoveToFront(cached.place)
}

// add needs the mutex. It reports whether the entry fits.
func (c *Cache) add(cached *entry) bool {
	cached.size = cached.build.Size() + len(cached.key)
	for _, in := range cached.inputs {
		cached.size += len(in.name) + 64
	}
	if limit.Size(cached.size) > c.capacity {
		return false
	}
	cached.place = c.recent.PushFront(cached)
	c.entries[cached.key] = append(c.entries[cached.key], cached)
	c.size += cached.size
	for limit.Size(c.size) > c.capacity {
		oldest, _ := c.recent.Remove(c.recent.Back()).(*entry)
		c.size -= oldest.size
		remove(c.entries, oldest.key, oldest)
	}
	return true
}

func remove[T comparable](groups map[string][]T, key string, item T) {
	groups[key] = slices.DeleteFunc(groups[key], func(other T) bool { return other == item })
	if len(groups[key]) == 0 {
		delete(groups, key)
	}
}
