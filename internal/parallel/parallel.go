// Package parallel spreads work over all cores.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
)

// Map calls do for each item at once, and returns the results in the items' order.
func Map[Item, Result any](items []Item, do func(Item) Result) []Result {
	results := make([]Result, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		running.Go(func() { results[i] = do(item) })
	}
	running.Wait()
	return results
}

// Convert is Map for many small items, of which each core takes a share. It returns the first item's error, if any has one.
func Convert[In, Out any](items []In, convert func(In) (Out, error)) ([]Out, error) {
	results, errs := make([]Out, len(items)), make([]error, len(items))
	cores := runtime.GOMAXPROCS(0)
	var running sync.WaitGroup
	for first := range min(cores, len(items)) {
		running.Go(func() {
			for i := first; i < len(items); i += cores {
				results[i], errs[i] = convert(items[i])
			}
		})
	}
	running.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return results, nil
}
