package textfile_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"a\nb":                         "a\nb",
		"\uFEFFa\r\nb\rc":              "a\nb\nc",
		"a\uFEFF":                      "a\uFEFF",
		"\xFF\xFE\xE9\x00\r\x00\n\x00": "é\n",
		"\xFE\xFF\x00\xE9\x00\n":       "é\n",
	} {
		if got := string(textfile.Clean([]byte(text))); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestFindOddSpace(t *testing.T) {
	const indent, separator = "is indented with", "after its : or -"
	for _, c := range []struct {
		text       string
		near, line int
		problem    string
	}{
		{"a:\n\tb: c", 1, 2, indent},
		{"a:\n \u00a0b: c", 1, 2, indent},
		{"a:\u00a0b", 1, 1, separator},
		{"-\u2003b", 1, 1, separator},
		{"- - \"a b\":\u3000c", 1, 1, separator},
		{"\ta\nb\nc\nd\ne:\u202ff", 2, 1, indent},
		{"\ta\nb\nc\nd\ne:\u202ff", 4, 5, separator},
		{"\ta\nb\n\tc", 2, 1, indent},
	} {
		got, found := textfile.FindOddSpace(c.text, c.near)
		if !found || got.Line != c.line || !strings.Contains(got.Problem, c.problem) {
			t.Errorf("%q near line %d: got %v, %v", c.text, c.near, got, found)
		}
	}
	for _, text := range []string{"", "a: b\u00a0c", "a: note:\u00a0c", "#a:\u00a0b", "a:\tb"} {
		if got, found := textfile.FindOddSpace(text, 1); found {
			t.Errorf("%q is valid, and gave %v", text, got)
		}
	}
}

func TestWithPlainSpaces(t *testing.T) {
	if got := textfile.WithPlainSpaces("\ta:\u00a0é\u3000"); got != "  a: é " {
		t.Errorf("got %q", got)
	}
}

func TestHasOddSpace(t *testing.T) {
	for text, want := range map[string]bool{"a \té": false, "a\u00a0": true, "\u2009": true} {
		if textfile.HasOddSpace([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
