// Package terminal colours text, and keeps users' text from acting on a terminal.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// Colour is an ANSI colour.
type Colour string

// The colours in use.
const (
	Red     Colour = "31"
	Green   Colour = "32"
	Yellow  Colour = "33"
	Magenta Colour = "35"
)

// Painter colours text, or does not.
type Painter func(Colour, string) string

// Plain is the Painter for a pipe or a file.
func Plain(_ Colour, text string) string { return text }

// Coloured is the Painter for a terminal.
func Coloured(colour Colour, text string) string {
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}

// Printable spells out control characters, and those that reorder text. Line feeds and tabs stay.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
