// Package manifest works on rendered resources: their fields, names, order and validity.
package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// Object is a resource as decoded JSON. Its numbers are json.Number.
type Object = map[string]any

// Decode reads one resource's JSON.
func Decode(text string) (Object, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var object Object
	return object, decoder.Decode(&object)
}

// DecodeAll reads each resource's JSON.
func DecodeAll(texts []string) ([]Object, error) {
	objects := make([]Object, len(texts))
	for i, text := range texts {
		var err error
		if objects[i], err = Decode(text); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

var notYAML = regexp.MustCompile(`[\x7f-\x9f\x{FEFF}\x{FFFE}\x{FFFF}]`)

// EscapeForYAML escapes the characters that JSON may hold as they are but YAML may not. Argo CD and kustomize
// both read JSON with YAML parsers.
func EscapeForYAML(text []byte) []byte {
	if !slices.ContainsFunc(text, func(c byte) bool { return c >= 0x7f }) {
		return text
	}
	return notYAML.ReplaceAllFunc(text, func(character []byte) []byte { return fmt.Appendf(nil, `\u%04x`, []rune(string(character))[0]) })
}

// Get returns the value at the keys, or nil.
func Get(value any, keys ...string) any {
	for _, key := range keys {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

// Text returns the string at the keys, or "".
func Text(value any, keys ...string) string {
	text, _ := Get(value, keys...).(string)
	return text
}

// Map returns the mapping at the keys, or nil.
func Map(value any, keys ...string) map[string]any {
	mapping, _ := Get(value, keys...).(map[string]any)
	return mapping
}

// List returns the list at the keys, or nil.
func List(value any, keys ...string) []any {
	list, _ := Get(value, keys...).([]any)
	return list
}

// ID identifies a resource.
type ID struct {
	APIVersion, Kind, Namespace, Name string
}

// Identify returns a resource's identity.
func Identify(object Object) ID {
	return ID{Text(object, "apiVersion"), Text(object, "kind"), Text(object, "metadata", "namespace"), Text(object, "metadata", "name")}
}

// Group returns the API group.
func (id ID) Group() string { return schema.Group(id.APIVersion) }

func (id ID) String() string { return id.Kind + "/" + Shorten(id.Name, 100) }

// Shorten cuts text to at most length bytes and marks the cut.
func Shorten(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return strings.ToValidUTF8(text[:length], "") + "..."
}

// Path leads to a field. A list index is written "[0]".
type Path []string

// Index returns the path element for a list index.
func Index(i int) string { return "[" + strconv.Itoa(i) + "]" }

func (p Path) String() string {
	var text strings.Builder
	for i, key := range p {
		switch {
		case strings.HasPrefix(key, "["):
			text.WriteString(key)
		case strings.ContainsAny(key, ". /\n") || key == "":
			fmt.Fprintf(&text, "[%q]", key)
		case i > 0:
			text.WriteString("." + key)
		default:
			text.WriteString(key)
		}
	}
	return text.String()
}

// Is reports whether the path matches one of the space-separated patterns, such as "spec.rules.*.host".
// A pattern that starts with "**." matches the path's end.
func (p Path) Is(patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if p.matches(pattern) {
			return true
		}
	}
	return false
}

func (p Path) matches(pattern string) bool {
	for end := len(p); ; end-- {
		dot := strings.LastIndexByte(pattern, '.')
		key := pattern[dot+1:]
		switch {
		case key == "**":
			return true
		case end == 0 || key != "*" && key != p[end-1]:
			return false
		case dot < 0:
			return end == 1
		}
		pattern = pattern[:dot]
	}
}

// Rewrite calls visit for each scalar, in a fixed order, and stores what it returns. The path is valid only during the call.
func Rewrite(object Object, visit func(Path, any) any) {
	rewrite(object, make(Path, 0, 16), visit)
}

func rewrite(value any, path Path, visit func(Path, any) any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = rewrite(value[key], append(path, key), visit)
		}
	case []any:
		for i := range value {
			value[i] = rewrite(value[i], append(path, Index(i)), visit)
		}
	default:
		return visit(path, value)
	}
	return value
}

// RewriteText is Rewrite for strings alone.
func RewriteText(object Object, visit func(Path, string) string) {
	Rewrite(object, func(path Path, value any) any {
		if text, ok := value.(string); ok {
			return visit(path, text)
		}
		return value
	})
}

// EachText calls visit for each string.
func EachText(object Object, visit func(Path, string)) {
	RewriteText(object, func(path Path, text string) string {
		visit(path, text)
		return text
	})
}
