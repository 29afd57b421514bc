package preview_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

func allocatedSoFar() limit.Size {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return limit.Size(stats.TotalAlloc)
}

// allocated returns what a run allocates. It takes the lesser of two, since the first fills the pools of libraries.
func allocated(ctx context.Context, in input, schemas *schema.Table) limit.Size {
	var sizes [2]limit.Size
	for i := range sizes {
		before := allocatedSoFar()
		_, _ = preview.Run(ctx, in.built, in.settings, schemas) // A refusal has its cost too.
		sizes[i] = allocatedSoFar() - before
	}
	return min(sizes[0], sizes[1])
}

func allShapes() map[string]func(int) input {
	shapes := products()
	maps.Copy(shapes, growers())
	return shapes
}

// withMore turns on those parameters that the shape has left off, and that the bits of chosen name.
func withMore(in input, chosen int) input {
	if chosen&1 != 0 && in.settings.Hosts == nil {
		in = in.and(`{"kind":"Link","to":"shop.test"}`).hosts()
	}
	if chosen&2 != 0 && in.settings.Namespace == "" {
		in = in.detached()
	}
	if chosen&4 != 0 {
		in = in.shrunk().capped()
	}
	if chosen&8 != 0 && in.settings.TLSSecret == "" {
		in = in.shared("wildcard")
	}
	if chosen&16 != 0 && in.settings.Only == nil {
		in = in.sparse()
	}
	if chosen&32 != 0 && in.settings.Services == nil {
		in = in.supplied()
	}
	return in
}

func TestCostBoundsWhatRunAllocates(t *testing.T) {
	schemas, shapes := schema.Builtin(), allShapes()
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, chosen := range []int{0, 15, 16, 31, 32, 63, random.IntN(64), random.IntN(64)} {
			n := 8 + random.IntN(1<<(5+random.IntN(7)))
			in := withMore(shapes[name](n), chosen)
			if used, cost := allocated(t.Context(), in, schemas), preview.Cost(in.built, in.settings); used > cost {
				t.Errorf("%s, of size %d with the parameters %06b: it allocates %d, and costs %d", name, n, chosen, used, cost)
			}
		}
	}
}

func exampleShop(t *testing.T) input {
	in := plain()
	for _, pattern := range []string{"base/web.yaml", "production/[acjp]*.yaml"} {
		files, err := filepath.Glob("../../examples/shop/" + pattern)
		if err != nil || len(files) == 0 {
			t.Fatalf("%s: %v", pattern, err)
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			in = in.and(manifesttest.JSON(t, strings.ReplaceAll(string(text), "shop.example.com", "shop.test"))...)
		}
	}
	return in
}

func TestCostIsCloseForOrdinaryManifests(t *testing.T) {
	const most, slack = 5, 192 * limit.KiB
	schemas := schema.Builtin()
	for _, workload := range []variant{{"examples/shop", exampleShop(t)}, {"test/bench", services(t, 30)}} {
		for _, v := range variants(workload.input) {
			if _, err := preview.Run(t.Context(), v.built, v.settings, schemas); err != nil {
				t.Fatalf("%s, %s: %v", workload.name, v.name, err)
			}
			used, cost := allocated(t.Context(), v.input, schemas), preview.Cost(v.built, v.settings)
			if cost < used || cost > most*used+slack {
				t.Errorf("%s, %s: it allocates %d, and costs %d", workload.name, v.name, used, cost)
			}
		}
	}
}

func TestCostCountsEachPatternOnEachName(t *testing.T) {
	cost := func(n int) limit.Size {
		in := plain(numbered(n, resource("v1", "Pod", strings.Repeat("a", 200)+"#", `"spec":{}`))...).shrunk()
		in.settings.Keep = numbered(n, "Pod/*aaaaaaaa#")
		return preview.Cost(in.built, in.settings)
	}
	if small, large := cost(500), cost(2000); large < 12*small {
		t.Errorf("the cost goes from %d to %d", small, large)
	}
}
