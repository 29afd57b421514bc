package limit_test

import (
	"errors"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

func TestSizeIsParsed(t *testing.T) {
	for text, want := range map[string]limit.Size{
		"0": 0, "12": 12, "12B": 12, "2k": 2000, "2KiB": 2048, "64M": 64_000_000, "64Mi": 67_108_864, "4 GiB": 4_294_967_296,
	} {
		var got limit.Size
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "MiB", "-1", "1.5Gi", "1TiB", "1ik", "9000000000GiB"} {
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

// free finds out how many bytes the disk has left.
func free(disk *limit.Disk) int {
	claim := disk.Claim()
	defer claim.Release()
	count := 0
	for claim.Grow(1) == nil {
		count++
	}
	return count
}

func TestClaim(t *testing.T) {
	for _, c := range []struct {
		name string
		use  func(*limit.Claim) error
		free int
	}{
		{"Grow adds", func(c *limit.Claim) error { return errors.Join(c.Grow(30), c.Grow(20)) }, 50},
		{"all of it can be taken", func(c *limit.Claim) error { return c.Grow(100) }, 0},
		{"GrowTo counts what is held", func(c *limit.Claim) error { return errors.Join(c.Grow(30), c.GrowTo(40)) }, 60},
		{"GrowTo never shrinks", func(c *limit.Claim) error { return errors.Join(c.Grow(30), c.GrowTo(10)) }, 70},
	} {
		disk := limit.NewDisk(100)
		claim := disk.Claim()
		if err := c.use(claim); err != nil || free(disk) != c.free {
			t.Errorf("%s: %d are free, %v; want %d", c.name, free(disk), err, c.free)
		}
		claim.Release()
		claim.Release()
		if got := free(disk); got != 100 {
			t.Errorf("%s: %d are free after Release", c.name, got)
		}
	}
}

func TestAReleasedClaimCannotGrow(t *testing.T) {
	disk := limit.NewDisk(100)
	claim := disk.Claim()
	claim.Release()
	if err := errors.Join(claim.Grow(10), claim.GrowTo(20)); err != nil || free(disk) != 100 {
		t.Errorf("%d are free, %v", free(disk), err)
	}
}

func TestARefusedClaimTakesNothing(t *testing.T) {
	const want = "the disk space of all running renders is over the limit of 100B; reduce it, or have the operator raise --max-disk"
	disk := limit.NewDisk(100)
	if err := disk.Claim().Grow(60); err != nil {
		t.Fatal(err)
	}
	err := disk.Claim().Grow(41)
	if refusal, ok := errors.AsType[*limit.Error](err); !ok || refusal.Message != want {
		t.Errorf("got %v", err)
	}
	if got := free(disk); got != 40 {
		t.Errorf("%d are free", got)
	}
}
