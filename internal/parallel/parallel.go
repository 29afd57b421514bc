// Package parallel lets the local commands use all cores.
package parallel

import "sync"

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
