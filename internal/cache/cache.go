// Package cache holds finished builds, and fills them with another pull request's values.
//
// In a worker, a Recording watches the build and writes a token in place of each value that kustomize only carries. In the
// server, a Cache finds the Build that read the same files, and Fill swaps the tokens. admission.go has all the rules.
package cache

import (
	"container/list"
	"slices"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// Cache holds builds in memory, and drops those used least recently.
type Cache struct {
	capacity limit.Size

	mutex    sync.Mutex
	size     int
	last     number
	recent   list.List
	entries  map[string][]*entry
	inFlight map[string][]*InFlightBuild
}

// number identifies an entry or a build in flight.
type number uint64

type entry struct {
	id       number
	key      string
	origin   *Origin
	inputs   []input
	readings []reading.Reading
	build    *Build
	size     int
	place    *list.Element
	// note is the reason of an entry that has no build. Streak is that of the advice that its build took.
	note   Reason
	streak int
}

// NewCache returns a cache of that capacity.
func NewCache(capacity limit.Size) *Cache {
	return &Cache{capacity: capacity, entries: map[string][]*entry{}, inFlight: map[string][]*InFlightBuild{}}
}

// Size returns the bytes that the cache holds.
func (c *Cache) Size() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.size
}

// nextNumber needs the mutex.
func (c *Cache) nextNumber() number {
	c.last++
	return c.last
}

func (c *Cache) touch(cached *entry) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recent.MoveToFront(cached.place)
}

// add needs the mutex. It reports whether the entry fits.
func (c *Cache) add(cached *entry) bool {
	if limit.Size(cached.size) > c.capacity {
		return false
	}
	cached.id = c.nextNumber()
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
