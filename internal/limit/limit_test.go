package limit_test

import (
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

func TestSizeIsParsed(t *testing.T) {
	for text, want := range map[string]limit.Size{
		"0": 0, "12": 12, "12B": 12, "2k": 2000, "2KiB": 2048, "64M": 64_000_000, "64Mi": 67_108_864, "4 GiB": 4_294_967_296,
		"1.5Gi": 1_610_612_736, "64mb": 64_000_000, "1TiB": 1 << 40,
	} {
		var got limit.Size
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "MiB", "-1", "1e999999999", "1ik", "9000000000GiB"} {
		var got limit.Size
		if got.Set(text) == nil {
			t.Errorf("%q was taken as %d", text, got)
		}
	}
}

func TestSizeIsPrintedInItsLargestWholeUnit(t *testing.T) {
	for size, want := range map[limit.Size]string{0: "0", 1000: "1000B", 1024: "1KiB", 1536 << 10: "1536KiB", 64 << 20: "64MiB", 1 << 40: "1024GiB"} {
		if got := size.String(); got != want {
			t.Errorf("%d is %s, want %s", size, got, want)
		}
	}
}
