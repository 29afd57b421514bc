package terminal_test

import (
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"é 日本\n\t'": "é 日本\n\t'",
		"\x1b[2J":   `\x1b[2J`,
		"a\rb\x00":  `a\rb\x00`,
		"\u009b":    `\u009b`,
		"a\u202eb":  `a\u202eb`,
		"a\u2028b":  `a\u2028b`,
		"\x9b":      "\uFFFD",
	} {
		if got := terminal.Printable(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestColourEndsWithItsText(t *testing.T) {
	if got := terminal.Coloured(terminal.Red, "a"); got != "\x1b[31ma\x1b[0m" {
		t.Errorf("got %q", got)
	}
}
