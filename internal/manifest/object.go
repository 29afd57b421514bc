// Package manifest works on rendered resources. KindOf is the table that says where each kind keeps what.
package manifest

import (
	"cmp"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// Object is a resource as decoded JSON. Its numbers are json.Number.
type Object = map[string]any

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
	metadata := object["metadata"]
	return ID{Text(object, "apiVersion"), Text(object, "kind"), Text(metadata, "namespace"), Text(metadata, "name")}
}

// Is reports whether a resource has that API group and kind.
func Is(object Object, group, kind string) bool {
	return Text(object, "kind") == kind && schema.Group(Text(object, "apiVersion")) == group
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

// NameOrStem returns a resource's name, or migrate for one that has only the generateName migrate-.
func NameOrStem(object Object) string {
	return cmp.Or(Text(object, "metadata", "name"), strings.TrimRight(Text(object, "metadata", "generateName"), "-."))
}
