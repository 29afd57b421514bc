package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The bytes that JSON writes as a backslash and one letter, and those letters.
const (
	escapedBytes  = "\"\\\n\t\r\b\f"
	escapeLetters = `"\ntrbf`
)

var notYAML = regexp.MustCompile(`[\x7f-\x9f\x{FEFF}\x{FFFE}\x{FFFF}]`)

// EscapeForYAML escapes the characters that JSON may hold as they are but YAML may not. Argo CD and kustomize
// both read JSON with YAML parsers.
func EscapeForYAML(text []byte) []byte {
	if !slices.ContainsFunc(text, func(c byte) bool { return c >= 0x7f }) {
		return text
	}
	return notYAML.ReplaceAllFunc(text, func(character []byte) []byte { return fmt.Appendf(nil, `\u%04x`, []rune(string(character))[0]) })
}

// Encode returns a resource as JSON that a YAML parser reads back unchanged.
func Encode(value any) (string, error) { return EncodeLike(value, "") }

// EncodeLike is Encode for a value that may still have that JSON. If it has, nothing is copied.
func EncodeLike(value any, earlier string) (string, error) {
	w := writer{earlier: earlier}
	w.value(value)
	switch {
	case w.err != nil:
		return "", w.err
	case w.differs:
		return string(w.out), nil
	}
	return earlier[:w.same], nil
}

// writer writes what json.Marshal and EscapeForYAML would. As long as that repeats the earlier text, it only counts.
type writer struct {
	earlier string
	same    int
	differs bool
	out     []byte
	// keys holds the sorted keys of each mapping that is being written.
	keys []string
	err  error
}

func (w *writer) write(text string) {
	const usualGrowth = 64
	if !w.differs {
		if strings.HasPrefix(w.earlier[w.same:], text) {
			w.same += len(text)
			return
		}
		w.differs = true
		w.out = append(make([]byte, 0, len(w.earlier)+usualGrowth), w.earlier[:w.same]...)
	}
	if len(w.out)+len(text) > cap(w.out) {
		// On its own, append would copy a large text several times over.
		w.out = slices.Grow(w.out, max(len(text), len(w.out)))
	}
	w.out = append(w.out, text...)
}

func (w *writer) value(value any) {
	switch typed := value.(type) {
	case string:
		w.quoted(typed)
	case map[string]any:
		w.mapping(typed)
	case []any:
		w.list(typed)
	case unread:
		w.write(string(typed))
	case bool:
		w.write(strconv.FormatBool(typed))
	case nil:
		w.write("null")
	case json.Number:
		if isNumber(string(typed)) {
			w.write(string(typed))
		} else {
			w.other(value)
		}
	default:
		w.other(value)
	}
}

func (w *writer) other(value any) {
	text, err := json.Marshal(value)
	if w.err == nil {
		w.err = err
	}
	w.write(string(EscapeForYAML(text)))
}

func (w *writer) mapping(mapping map[string]any) {
	if mapping == nil {
		w.write("null")
		return
	}
	start := len(w.keys)
	w.keys = slices.Grow(w.keys, len(mapping))
	for key := range mapping {
		w.keys = append(w.keys, key)
	}
	keys := w.keys[start:]
	slices.Sort(keys)
	w.write("{")
	for i, key := range keys {
		if i > 0 {
			w.write(",")
		}
		w.quoted(key)
		w.write(":")
		w.value(mapping[key])
	}
	w.write("}")
	w.keys = w.keys[:start]
}

func (w *writer) list(list []any) {
	if list == nil {
		w.write("null")
		return
	}
	w.write("[")
	for i, item := range list {
		if i > 0 {
			w.write(",")
		}
		w.value(item)
	}
	w.write("]")
}

func (w *writer) quoted(text string) {
	w.write(`"`)
	start := 0
	for at := 0; at < len(text); {
		if c := text[at]; ' ' <= c && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&' {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if size == 1 || r <= 0x9f || r == 0x2028 || r == 0x2029 || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF {
			w.write(text[start:at])
			w.escape(r)
			start = at + size
		}
		at += size
	}
	w.write(text[start:])
	w.write(`"`)
}

func (w *writer) escape(r rune) {
	const hexDigits = "0123456789abcdef"
	w.write(`\`)
	if short := strings.IndexRune(escapedBytes, r); short >= 0 {
		w.write(escapeLetters[short : short+1])
		return
	}
	w.write("u")
	for shift := 12; shift >= 0; shift -= 4 {
		digit := r >> shift & 0xf
		w.write(hexDigits[digit : digit+1])
	}
}
