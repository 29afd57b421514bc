package standin_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/text/standin"
)

func family() standin.Family { return standin.Family{Prefix: "kpabcdefghijklmn"} }

func TestNewFamiliesDifferAndFitInNames(t *testing.T) {
	first, second := standin.New().Word(42), standin.New().Word(42)
	if first == second || !regexp.MustCompile(`^kp[a-z2-7]{14}0000042$`).MatchString(first) {
		t.Errorf("got %s and %s", first, second)
	}
}

func TestReplace(t *testing.T) {
	for _, c := range []struct {
		text, want string
		indexes    []int
	}{
		{"plain", "plain", nil},
		{"a-kpabcdefghijklmn0000007.b", "a-<7>.b", []int{7}},
		{"kpabcdefghijklmn0000012kpabcdefghijklmn0000000", "<12><0>", []int{12, 0}},
		{"kpabcdefghijklmn00000019", "<1>9", []int{1}},
		{"kpzzzzzzzzzzzzzz0000001", "kpzzzzzzzzzzzzzz0000001", nil},
	} {
		got := family().Replace(c.text, func(index int) string { return fmt.Sprintf("<%d>", index) })
		if indexes := family().Indexes(c.text); got != c.want || !slices.Equal(indexes, c.indexes) {
			t.Errorf("%s gave %s and %v", c.text, got, indexes)
		}
	}
}

func TestAWordThatWasCutHasNoIndex(t *testing.T) {
	for _, text := range []string{"kpabcdefghijklmn000", "kpabcdefghijklmn000-suffix"} {
		if indexes := family().Indexes(text); !family().In(text) || indexes != nil {
			t.Errorf("%s: In is %v, with the indexes %v", text, family().In(text), indexes)
		}
	}
}

func TestTheZeroFamilyIsInNoText(t *testing.T) {
	if (standin.Family{}).In("0000001") {
		t.Error("it was found")
	}
}

func TestBase64Finder(t *testing.T) {
	finds := family().Base64Finder()
	// These lengths give each of the three offsets, and a line break at each place in the word.
	for length := range 110 {
		for word, want := range map[string]bool{"kpabcdefghijklmn0000003": true, "kpabcdefgXijklmn0000003": false} {
			encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", length) + word + "!"))
			wrapped := bytes.Join(slices.Collect(slices.Chunk([]byte(encoded), 70)), []byte("\n"))
			for _, text := range []string{encoded, string(wrapped)} {
				if finds(text) != want {
					t.Errorf("%s after %d bytes: want %v for %q", word, length, want, text)
				}
			}
		}
	}
}
