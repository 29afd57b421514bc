package hostname

import (
	"context"
	"iter"
	"strings"
)

// How far around a name its meaning is looked for.
const contextLength = 256

// Match is a run of labels in a text, such as shop.example.com, *.example.com or web.
type Match struct {
	Name string
	// Before and After are the text around it, cut short.
	Before, After string
	// Start is its offset in the text.
	Start int
}

// Names finds each run of labels. What stands before one in \n, %2F or a shell's :- is no part of it.
func Names(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for at := 0; at < len(text); {
			if skip := separatorLength(text[at:]); skip > 0 {
				at += skip
				continue
			}
			end := at + nameLength(text[at:])
			if end == at {
				at++
				continue
			}
			before := text[max(0, at-contextLength):at]
			after := text[end:min(len(text), end+contextLength)]
			found := Match{Name: text[at:end], Before: before, After: after, Start: at}
			if !yield(found) {
				return
			}
			at = end
		}
	}
}

// ReplaceEach returns text with each run of labels replaced by what change gives for it. It stops when ctx ends.
func ReplaceEach(ctx context.Context, text string, change func(Match) string) string {
	return ReplaceEachWithRest(ctx, text, func(found Match) (string, int) { return change(found), 0 })
}

// ReplaceEachWithRest is ReplaceEach for a change that also replaces that many bytes of After.
func ReplaceEachWithRest(ctx context.Context, text string, change func(Match) (replacement string, rest int)) string {
	var result strings.Builder
	last := 0
	for found := range Names(text) {
		if ctx.Err() != nil {
			return text
		}
		if found.Start < last {
			continue
		}
		if replacement, rest := change(found); replacement != found.Name {
			// Grow doubles the room, where writing alone would copy a large text many times.
			result.Grow(len(text) - last + len(replacement))
			result.WriteString(text[last:found.Start])
			result.WriteString(replacement)
			last = found.Start + len(found.Name) + rest
		}
	}
	if last == 0 {
		return text
	}
	result.WriteString(text[last:])
	return result.String()
}

func separatorLength(text string) int {
	switch {
	case len(text) >= 2 && text[0] == '\\' && strings.IndexByte("nrt", text[1]) >= 0, strings.HasPrefix(text, ":-"):
		return 2
	case len(text) >= 3 && text[0] == '%' && isHex(text[1]) && isHex(text[2]):
		return 3
	}
	return 0
}

func nameLength(text string) int {
	start := 0
	if strings.HasPrefix(text, "*.") {
		start = 2
	}
	end := start
	for end < len(text) {
		joinsLabels := text[end] == '.' && end > start && end+1 < len(text) && inLabel(text[end+1])
		if !inLabel(text[end]) && !joinsLabels {
			break
		}
		end++
	}
	if end == start {
		return 0
	}
	return end
}

func inLabel(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_'
}

func isHex(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }
