package limit

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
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

// Set parses a size: a Kubernetes quantity such as 1.5Gi, in any case, and with or without a B. An m is a million here.
func (s *Size) Set(text string) error {
	text = strings.TrimSuffix(strings.ToUpper(strings.Join(strings.Fields(text), "")), "B")
	amount, err := resource.ParseQuantity(strings.NewReplacer("KI", "Ki", "K", "k", "I", "i", "E", "?").Replace(text))
	if err != nil || !strings.ContainsAny(text, "0123456789") || amount.Sign() < 0 || amount.CmpInt64(math.MaxInt64/2) > 0 {
		return errors.New("write a size such as 512KiB, 64MiB or 1.5GiB")
	}
	*s = Size(amount.Value())
	return nil
}

// Type names the value in a flag's help.
func (*Size) Type() string { return "size" }
