package parallel_test

import (
	"slices"
	"strconv"
	"strings"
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

func TestConvertKeepsTheOrderAndGivesTheFirstError(t *testing.T) {
	if got, err := parallel.Convert([]string{"1", "2", "3", "4", "5"}, strconv.Atoi); err != nil || !slices.Equal(got, []int{1, 2, 3, 4, 5}) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := parallel.Convert([]string{"1", "a", "b"}, strconv.Atoi); got != nil || err == nil || !strings.Contains(err.Error(), `"a"`) {
		t.Errorf("got %v, %v", got, err)
	}
}
