package random_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/random"
)

const dummyKey = "a-dummy-key-of-more-than-32-bytes-for-tests"

func read(t *testing.T, content string) (random.Key, error) {
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return random.ReadKey(file)
}

// The value is from Python's hmac. If this test fails, an upgrade would empty every live preview's database.
func TestTheDerivationNeverChanges(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(dummyKey+"\r\n", ""), "\x00") + "\x00"
	for _, content := range []string{dummyKey, dummyKey + "\n", "\uFEFF" + dummyKey + "\r\n", utf16} {
		key, err := read(t, content)
		if got := key.For("shop-pr-42", "previews").Value("service", "db"); err != nil || got != "4edfaadd8902a62c719b0ca413534b53" {
			t.Errorf("%q gives %s: %v", content, got, err)
		}
	}
}

func TestNoTwoNamesGiveOneValue(t *testing.T) {
	key, seen := random.Key(dummyKey), map[string]bool{}
	for _, parts := range [][]string{{"a", "bc", "d"}, {"ab", "c", "d"}, {"a", "b", "cd"}, {"a", "bc", "d", ""}, {"a", "bc", "1:d"}, {"a2:bc", "", "d"}} {
		value := key.For(parts[0], parts[1]).Value(parts[2:]...)
		if seen[value] {
			t.Errorf("%q gives another's value", parts)
		}
		seen[value] = true
	}
}

func TestAKeyHas32Bytes(t *testing.T) {
	for content, isTaken := range map[string]bool{
		strings.Repeat("a", 32): true, strings.Repeat("a", 31) + "\n": false, "": false, strings.Repeat("\x9c", 31) + "\n": true, strings.Repeat("\x9c", 31): false,
	} {
		if _, err := read(t, content); (err == nil) != isTaken {
			t.Errorf("%q: %v", content, err)
		}
	}
}
