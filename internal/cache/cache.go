package cache

import (
	"container/list"
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// No limit watches the server while it fills a kept build, so larger values are left to a worker.
const largestValue, mostGrowth = limit.MiB, 4 * limit.MiB

// Cache keeps builds in memory, and drops those used least recently.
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

// Get returns the manifests from a kept build, waiting for a running build that reads the same files.
// Otherwise it returns a Flight: the caller builds through it and then lands it.
func (c *Cache) Get(ctx context.Context, query Query) ([]string, *Flight, error) {
	query.Scope.MaxSize = min(query.Scope.MaxSize, largestValue)
	tree := &replay{tree: query.Tree, answers: map[question][sha256.Size]byte{}}
	tried := map[any]bool{}
	// Once a build of the same files has proved no good for these values, only one with equal values is worth a wait.
	valuesMatter := false
	for {
		c.mutex.Lock()
		entries := slices.DeleteFunc(slices.Clone(c.entries[query.Key]), func(e *entry) bool { return tried[e] })
		at := slices.IndexFunc(c.flights[query.Key], func(f *Flight) bool {
			return !tried[f] && (!valuesMatter || maps.Equal(f.query.Scope.Variables, query.Scope.Variables))
		})
		if len(entries) == 0 && at < 0 {
			flight := &Flight{cache: c, query: query, changed: make(chan struct{})}
			c.flights[query.Key] = append(c.flights[query.Key], flight)
			c.mutex.Unlock()
			return nil, flight, nil
		}
		var running *Flight
		if len(entries) == 0 {
			running = c.flights[query.Key][at]
		}
		c.mutex.Unlock()

		for _, kept := range slices.Backward(entries) {
			if tried[kept] = true; ctx.Err() != nil || kept.origin != "" && kept.origin != query.Origin || !tree.agrees(kept.inputs) {
				continue
			}
			if manifests, err := kept.build.Fill(query.Scope, min(c.maxReply, limit.Size(kept.size)+mostGrowth)); err == nil {
				c.touch(kept)
				return manifests, nil, nil
			}
			valuesMatter = true
		}
		if running != nil {
			tried[running] = true
			valuesMatter = running.follow(ctx, tree) || valuesMatter
		}
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
	}
}

func (c *Cache) touch(kept *entry) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recent.MoveToFront(kept.place)
}

// add needs the mutex.
func (c *Cache) add(kept *entry) {
	kept.size = kept.build.Size() + len(kept.key)
	for _, in := range kept.inputs {
		kept.size += len(in.name) + 64
	}
	if limit.Size(kept.size) > c.capacity {
		return
	}
	kept.place = c.recent.PushFront(kept)
	c.entries[kept.key] = append(c.entries[kept.key], kept)
	for c.size += kept.size; limit.Size(c.size) > c.capacity; {
		oldest, _ := c.recent.Remove(c.recent.Back()).(*entry)
		c.size -= oldest.size
		remove(c.entries, oldest.key, oldest)
	}
}

func remove[T comparable](groups map[string][]T, key string, item T) {
	if groups[key] = slices.DeleteFunc(groups[key], func(other T) bool { return other == item }); len(groups[key]) == 0 {
		delete(groups, key)
	}
}
