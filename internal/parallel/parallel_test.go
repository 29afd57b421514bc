package parallel_test

import (
	"slices"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/parallel"
)

func TestResultsKeepTheOrderOfTheItems(t *testing.T) {
	// Each call waits for the next one, so they have to run at once, and end last to first.
	ended := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{})}
	got := parallel.Map([]int{0, 1, 2}, func(i int) int {
		defer close(ended[i])
		if i+1 < len(ended) {
			<-ended[i+1]
		}
		return 10 * i
	})
	if want := []int{0, 10, 20}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
