package limit

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Size is a number of bytes, and a flag value such as 64MiB.
type Size int64

// Binary units.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
)

func (s Size) String() string {
	unit := ""
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if s == 0 || s%1024 != 0 {
			break
		}
		s /= 1024
		unit = larger
	}
	if unit == "" && s != 0 {
		unit = "B"
	}
	return strconv.FormatInt(int64(s), 10) + unit
}

// Set parses a size. It takes Kubernetes' spellings (64Mi, 64M) too.
func (s *Size) Set(text string) error {
	units := map[string]Size{"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "ki": KiB, "mi": MiB, "gi": GiB}
	text = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "b")
	digits := strings.TrimRight(text, "kmgi")
	unit, known := units[strings.TrimPrefix(text, digits)]
	count, err := strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
	if !known || err != nil || count < 0 || count > math.MaxInt64/2/int64(unit) {
		return errors.New("write a size such as 512KiB, 64MiB or 4GiB")
	}
	*s = Size(count) * unit
	return nil
}

// Type names the value in a flag's help.
func (*Size) Type() string { return "size" }
