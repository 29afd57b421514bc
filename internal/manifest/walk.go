package manifest

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Room for the deepest usual path, so that a walk allocates it once.
const usualDepth = 16

// Each calls visit for each scalar, in a fixed order. It changes nothing. The path is valid only during the call.
func Each(value any, visit func(Path, any)) { each(value, make(Path, 0, usualDepth), visit) }

func each(value any, path Path, visit func(Path, any)) {
	switch value := value.(type) {
	case map[string]any:
		keys := slices.AppendSeq(make([]string, 0, len(value)), maps.Keys(value))
		slices.Sort(keys)
		for _, key := range keys {
			each(value[key], append(path, key), visit)
		}
	case []any:
		for i, item := range value {
			each(item, append(path, Index(i)), visit)
		}
	default:
		visit(path, value)
	}
}

// EachText is Each for strings alone.
func EachText(value any, visit func(Path, string)) {
	Each(value, func(path Path, value any) {
		if text, isText := value.(string); isText {
			visit(path, text)
		}
	})
}

// Rewrite calls visit for each scalar, in no fixed order, and stores what it returns.
func Rewrite(object Object, visit func(Path, any) any) {
	rewrite(object, make(Path, 0, usualDepth), visit)
}

func rewrite(value any, path Path, visit func(Path, any) any) any {
	switch collection := value.(type) {
	case map[string]any:
		for key, item := range collection {
			collection[key] = rewrite(item, append(path, key), visit)
		}
	case []any:
		for i, item := range collection {
			collection[i] = rewrite(item, append(path, Index(i)), visit)
		}
	default:
		return visit(path, value)
	}
	return value
}

// RewriteText is Rewrite for strings alone.
func RewriteText(object Object, visit func(Path, string) string) {
	Rewrite(object, func(path Path, value any) any {
		text, isText := value.(string)
		if !isText {
			return value
		}
		if changed := visit(path, text); changed != text {
			return changed
		}
		return value
	})
}

// RewriteContent is RewriteText that sees through the base64 of a Secret or ConfigMap. Binary data stays as it is.
func RewriteContent(object Object, visit func(Path, string) string) {
	encoded := KindOf(Identify(object)).Base64
	RewriteText(object, func(path Path, text string) string {
		if !path.Is(encoded) {
			return visit(path, text)
		}
		content := DecodeData(text)
		if changed := visit(path, content); changed != content && utf8.ValidString(content) {
			return EncodeData(changed)
		}
		return text
	})
}

// Field is a value in a resource, and where it stands.
type Field struct {
	Path  Path
	Value any
}

// Find returns the fields that the patterns lead to, in order. It takes no pattern that starts with "**.".
func Find(value any, patterns Patterns) []Field {
	var fields []Field
	for pattern := range strings.FieldsSeq(string(patterns)) {
		fields = find(fields, value, nil, pattern)
	}
	return fields
}

func find(fields []Field, value any, path Path, pattern string) []Field {
	if value == nil {
		return fields
	}
	if pattern == "" {
		return append(fields, Field{slices.Clone(path), value})
	}
	key, rest, _ := strings.Cut(pattern, ".")
	if key != "*" {
		return find(fields, Get(value, key), append(path, key), rest)
	}
	for i, item := range List(value) {
		fields = find(fields, item, append(path, Index(i)), rest)
	}
	for _, key := range slices.Sorted(maps.Keys(Map(value))) {
		fields = find(fields, Get(value, key), append(path, key), rest)
	}
	return fields
}

// Texts returns the strings that the patterns lead to, without empty ones.
func Texts(value any, patterns Patterns) []string {
	var texts []string
	for _, field := range Find(value, patterns) {
		if text := Text(field.Value); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Maps returns the mappings that the patterns lead to.
func Maps(value any, patterns Patterns) []map[string]any {
	var mappings []map[string]any
	for _, field := range Find(value, patterns) {
		if mapping := Map(field.Value); mapping != nil {
			mappings = append(mappings, mapping)
		}
	}
	return mappings
}
