package preview_test

import (
	"context"
	"errors"
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

func TestMemoryGrowsAsTheInputDoes(t *testing.T) {
	schemas := schema.Builtin()
	for name, shape := range products() {
		small, large := allocated(t.Context(), shape(500), schemas), allocated(t.Context(), shape(2000), schemas)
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
		if _, err := preview.Run(t.Context(), in.built, in.settings, schemas); err != nil && !strings.Contains(err.Error(), "is not valid") {
			t.Errorf("%s: %.200v", name, err)
		}
	}
}

// rationed is a context that ends once the program has allocated so much. Unlike time, that is the same in each run.
type rationed struct {
	context.Context
	cancel context.CancelFunc
	end    limit.Size
	sample [1]metrics.Sample
}

func (r *rationed) Err() error {
	// This does not pause the program as ReadMemStats does, and lags a little.
	r.sample[0].Name = "/gc/heap/allocs:bytes"
	metrics.Read(r.sample[:])
	if limit.Size(r.sample[0].Value.Uint64()) >= r.end {
		r.cancel()
	}
	return r.Context.Err()
}

func TestAPreviewEndsInTheMiddleOfAStep(t *testing.T) {
	const stops = 8
	schemas := schema.Builtin()
	for name, in := range map[string]input{
		"many resources": services(t, 600).hosts().detached().shrunk().capped().shared("wildcard"),
		"one long text":  plain(custom(`"shop.test ` + strings.Repeat(strings.Repeat("A", 100)+".B ", 50_000) + `"`)).hosts(),
	} {
		share := allocated(t.Context(), in, schemas) / stops
		for stop := range limit.Size(stops / 2) {
			ctx, cancel := context.WithCancel(t.Context())
			end := allocatedSoFar() + (1+stop)*share
			_, err := preview.Run(&rationed{Context: ctx, cancel: cancel, end: end}, in.built, in.settings, schemas)
			if over := allocatedSoFar() - end; !errors.Is(err, context.Canceled) || over > share {
				t.Errorf("%s, stop %d: got %v, after %d more bytes", name, stop, err, over)
			}
			cancel()
		}
	}
}
