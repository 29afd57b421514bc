// Package manifest works on rendered resources. KindOf is the table that says where each kind keeps what.
package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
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
		object, err := Decode(text)
		if err != nil {
			return nil, err
		}
		objects[i] = object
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

// Is reports whether the resource has that API group and kind. The core group is "".
func (id ID) Is(group, kind string) bool { return id.Kind == kind && id.Group() == group }

func (id ID) String() string { return id.Kind + "/" + Shorten(id.Name, 100) }

// Shorten cuts text to at most length bytes and marks the cut.
func Shorten(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return strings.ToValidUTF8(text[:length], "") + "..."
}

// Encode returns a resource as JSON that a YAML parser reads back unchanged.
func Encode(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(EscapeForYAML(text)), err
}

// Ensure returns the mapping at the keys, and makes what is missing on the way.
func Ensure(object Object, keys ...string) map[string]any {
	for _, key := range keys {
		if Map(object, key) == nil {
			object[key] = map[string]any{}
		}
		object = Map(object, key)
	}
	return object
}
