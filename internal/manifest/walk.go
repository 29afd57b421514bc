package manifest

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Room for the deepest usual path, so that a walk allocates it once.
const usualDepth = 16

// Spot is where a walk is. It is valid only during the call that gets it.
type Spot struct {
	Path Path
	// parents has the collection that each key of the path is in.
	parents []any
}

func newSpot() *Spot { return &Spot{make(Path, 0, usualDepth), make([]any, 0, usualDepth)} }

// Above returns the collection that many levels above the value, and the path from there. It stops at the top.
func (s *Spot) Above(levels int) (any, Path) {
	at := max(0, len(s.Path)-levels)
	return s.parents[at], s.Path[at:]
}

// enter adds a level, whose key is then set for each item.
func (s *Spot) enter(collection any) (level int) {
	s.Path = append(s.Path, "")
	s.parents = append(s.parents, collection)
	return len(s.Path) - 1
}

func (s *Spot) leave(level int) {
	s.Path = s.Path[:level]
	s.parents = s.parents[:level]
}

// Each calls visit for each scalar, in a fixed order. It changes nothing. The path is valid only during the call.
func Each(value any, visit func(Path, any)) { newSpot().each(value, visit) }

func (s *Spot) each(value any, visit func(Path, any)) {
	switch collection := value.(type) {
	case map[string]any:
		level := s.enter(value)
		for _, key := range sortedKeys(collection) {
			s.Path[level] = key
			s.each(collection[key], visit)
		}
		s.leave(level)
	case []any:
		level := s.enter(value)
		for i, item := range collection {
			s.Path[level] = Index(i)
			s.each(item, visit)
		}
		s.leave(level)
	default:
		visit(s.Path, value)
	}
}

func sortedKeys(mapping map[string]any) []string {
	keys := make([]string, 0, len(mapping))
	for key := range mapping {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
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
	spot := newSpot()
	spot.rewrite(object, func(value any) (any, bool) { return visit(spot.Path, value), true })
}

func (s *Spot) rewrite(value any, visit func(any) (any, bool)) (replacement any, replaces bool) {
	switch collection := value.(type) {
	case map[string]any:
		level := s.enter(value)
		for key, item := range collection {
			s.Path[level] = key
			if replacement, replaces := s.rewrite(item, visit); replaces {
				collection[key] = replacement
			}
		}
		s.leave(level)
	case []any:
		level := s.enter(value)
		for i, item := range collection {
			s.Path[level] = Index(i)
			if replacement, replaces := s.rewrite(item, visit); replaces {
				collection[i] = replacement
			}
		}
		s.leave(level)
	default:
		return visit(value)
	}
	return nil, false
}

// RewriteText is Rewrite for strings alone.
func RewriteText(object Object, visit func(Path, string) string) {
	rewriteText(object, func(spot *Spot, text string) string { return visit(spot.Path, text) })
}

func rewriteText(object Object, visit func(*Spot, string) string) {
	spot := newSpot()
	spot.rewrite(object, func(value any) (any, bool) {
		text, isText := value.(string)
		if !isText {
			return nil, false
		}
		if changed := visit(spot, text); changed != text {
			return changed, true
		}
		return nil, false
	})
}

// RewriteContent is RewriteText that sees through the base64 of a Secret or ConfigMap. Binary data stays as it is.
func RewriteContent(object Object, visit func(Path, string) string) {
	RewriteContentAt(object, func(spot *Spot, text string) string { return visit(spot.Path, text) })
}

// RewriteContentAt is RewriteContent for a visitor that looks at what stands around a value.
func RewriteContentAt(object Object, visit func(*Spot, string) string) {
	encoded := KindFor(object).Base64
	rewriteText(object, func(spot *Spot, text string) string {
		if !spot.Path.Is(encoded) {
			return visit(spot, text)
		}
		content := DecodeData(text)
		if changed := visit(spot, content); changed != content && utf8.ValidString(content) {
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
	return Field{Value: value}.find(patterns)
}

// find is Find with paths that start at the resource.
func (f Field) find(patterns Patterns) []Field {
	var fields []Field
	var room [usualDepth]string
	for pattern := range strings.FieldsSeq(string(patterns)) {
		fields = find(fields, f.Value, append(room[:0], f.Path...), pattern)
	}
	return fields
}

func find(fields []Field, value any, path Path, pattern string) []Field {
	if value == nil {
		return fields
	}
	if pattern == "" {
		return append(fields, Field{append(Path(nil), path...), value})
	}
	key, rest, _ := strings.Cut(pattern, ".")
	if key != "*" {
		return find(fields, Get(value, key), append(path, key), rest)
	}
	for i, item := range List(value) {
		fields = find(fields, item, append(path, Index(i)), rest)
	}
	for _, key := range sortedKeys(Map(value)) {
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
