package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func TestAMistakeInTheTableIsRefused(t *testing.T) {
	for table, want := range map[string]string{
		"a.test: {A: {role: clud}}":                 `no role "clud"`,
		"a.test: {A: {name: short}}":                `no form of name "short"`,
		"a.test: {A: {outsde: spec.backup}}":        `unknown field "outsde"`,
		"a.test: {A B: {}, B: {role: backup}}":      "B of a.test has two entries",
		"{a.test b.test: {A: {}}, b.test: {A: {}}}": "A of b.test has two entries",
	} {
		if _, err := readKinds([]byte(table)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", table, err, want)
		}
	}
}

func BenchmarkReadKinds(b *testing.B) {
	for b.Loop() {
		if _, err := readKinds(kindsFile); err != nil {
			b.Fatal(err)
		}
	}
}
