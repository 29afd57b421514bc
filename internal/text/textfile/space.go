package textfile

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
)

// These look like the plain space that YAML needs. They come with text that is pasted from a web page or a chat.
const oddSpaces = `\x{A0}\x{2000}-\x{200A}\x{202F}\x{3000}`

var (
	oddSpace     = regexp.MustCompile(`[` + oddSpaces + `]`)
	oddIndent    = regexp.MustCompile(`^ *[\t` + oddSpaces + `]`)
	oddSeparator = regexp.MustCompile(`^ *(- +)*(-|[^\s#"']+:|"[^"]*":)[` + oddSpaces + `]`)
)

// OddSpace is white space that YAML does not take for a plain space.
type OddSpace struct {
	Line int
	// Problem reads on from "this line".
	Problem string
}

// FindOddSpace returns the odd space that is nearest to the line at which a YAML parser gave up.
func FindOddSpace(text string, near int) (nearest OddSpace, found bool) {
	distance := func(line int) int { return max(line-near, near-line) }
	for i, line := range strings.Split(text, "\n") {
		odd := OddSpace{Line: i + 1}
		switch {
		case oddIndent.MatchString(line):
			odd.Problem = "is indented with a tab or a no-break space, and YAML takes only plain spaces"
		case oddSeparator.MatchString(line):
			odd.Problem = "has a no-break space after its : or -, and YAML takes only a plain space there"
		default:
			continue
		}
		if !found || distance(odd.Line) < distance(nearest.Line) {
			nearest, found = odd, true
		}
	}
	return nearest, found
}

// WithPlainSpaces replaces every odd space, and every tab. If the text then parses, those were its fault.
func WithPlainSpaces(text string) string {
	return strings.ReplaceAll(oddSpace.ReplaceAllString(text, " "), "\t", "  ")
}

// HasOddSpace reports whether data has a no-break space or its like anywhere.
func HasOddSpace(data []byte) bool {
	return bytes.ContainsFunc(data, func(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.Zs, r) })
}
