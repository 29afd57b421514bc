package preview_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

func TestMemoryGrowsAsTheInputDoes(t *testing.T) {
	schemas := schema.Builtin()
	for name, shape := range products() {
		small, large := allocated(shape(500), schemas), allocated(shape(2000), schemas)
		if large > 6*small {
			t.Errorf("%s: four times the input takes %d bytes instead of %d", name, large, small)
		}
	}
}

// These products allocate nothing, so only their size can show them. A step that multiplies takes many minutes here.
func TestALargeInputEnds(t *testing.T) {
	schemas, shapes := schema.Builtin(), products()
	for name, n := range map[string]int{
		"addresses, a long key": 60_000, "references, namesakes": 60_000, "references, operators": 30_000,
		"long labels in hosts, filled texts": 150_000, "removed items, items that stay": 100_000, "readers, addresses in a file": 30_000,
	} {
		in := shapes[name](n)
		if _, err := preview.Run(in.built, in.settings, schemas); err != nil && !strings.Contains(err.Error(), "is not valid") {
			t.Errorf("%s: %.200v", name, err)
		}
	}
}

// allocated returns what a run allocates. It takes the lesser of two, since the first fills the pools of libraries.
func allocated(in input, schemas *schema.Table) uint64 {
	var sizes [2]uint64
	for i := range sizes {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _ = preview.Run(in.built, in.settings, schemas) // A refusal counts too.
		runtime.ReadMemStats(&after)
		sizes[i] = after.TotalAlloc - before.TotalAlloc
	}
	return min(sizes[0], sizes[1])
}
