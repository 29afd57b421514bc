package manifest

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
)

// Content is what a resource tells of the keys of a Secret or a ConfigMap that it is, or makes.
type Content struct {
	// Keys has each key. Its value is nil where only a store has it.
	Keys map[string]*string
	// HasMore is true where there may be keys that the resource does not list.
	HasMore bool
}

// Value returns a key's value, or "" where it is not known.
func (c Content) Value(key string) string {
	if value := c.Keys[key]; value != nil {
		return *value
	}
	return ""
}

// ContentOf returns that of the Secret or ConfigMap with that name, which the resource is or makes.
func ContentOf(object Object, name string) Content {
	id := Identify(object)
	kind, content := KindOf(id), Content{Keys: map[string]*string{}}
	if kind.Base64 != "" {
		for _, field := range Find(object, "data.* binaryData.* stringData.*") {
			text := Text(field.Value)
			if field.Path.Is(kind.Base64) {
				text = DecodeData(text)
			}
			content.Keys[field.Path.Last()] = &text
		}
		content.HasMore = IsFilledLater(object)
		return content
	}
	for _, made := range kind.Makes {
		if made.Kind == "Secret" {
			content.add(made, made.holderOf(object, name))
		}
	}
	content.HasMore = content.HasMore || len(content.Keys) == 0
	return content
}

// HasKey reports whether a Secret or a ConfigMap has it.
func HasKey(object Object, key string) bool {
	return slices.ContainsFunc([]string{"data", "binaryData", "stringData"}, func(field string) bool {
		_, has := Map(object, field)[key]
		return has
	})
}

// IsFilledLater is true for a Secret or a ConfigMap to which a controller adds keys.
func IsFilledLater(object Object) bool {
	if len(Marked(object, Pull)) > 0 || Text(object, "type") == "kubernetes.io/service-account-token" {
		return true
	}
	for key := range Map(object, "metadata", "annotations") {
		if strings.HasPrefix(key, "secret-generator.v1.mittwald.de/") || strings.HasSuffix(key, "/inject-cabundle") {
			return true
		}
	}
	return Text(object, "metadata", "labels", "config.openshift.io/inject-trusted-cabundle") != ""
}

func (m Made) holderOf(object Object, name string) any {
	for _, field := range Find(object, m.At) {
		if item := slices.IndexFunc(field.Path, func(key string) bool { return strings.HasPrefix(key, "[") }); field.Value == name && item >= 0 {
			return At(object, field.Path[:item+1])
		}
	}
	return object
}

func (c *Content) add(made Made, holder any) {
	templates := Find(holder, made.Templates.Below("*"))
	for _, field := range templates {
		c.Keys[field.Path.Last()] = nil
		if text := Text(field.Value); !strings.Contains(text, "{{") {
			c.Keys[field.Path.Last()] = &text
		}
	}
	if made.OnlyTemplates && len(templates) > 0 && Text(holder, "spec", "target", "template", "mergePolicy") != "Merge" {
		return
	}
	keys := Texts(holder, made.Keys)
	for _, mapping := range Maps(holder, made.KeyMaps) {
		keys = slices.AppendSeq(keys, maps.Keys(mapping))
	}
	for _, key := range keys {
		if _, has := c.Keys[key]; !has {
			c.Keys[key] = nil
		}
	}
	c.HasMore = c.HasMore || len(Find(holder, made.MoreKeys)) > 0
}

// SetKey writes a key of a Secret or a ConfigMap, in the field that has it already if one does.
func SetKey(object Object, key, text string) {
	isSecret := Text(object, "kind") == "Secret"
	switch {
	case Map(object, "stringData")[key] != nil:
		delete(Map(object, "data"), key)
		Map(object, "stringData")[key] = text
	case isSecret:
		Ensure(object, "data")[key] = base64.StdEncoding.EncodeToString([]byte(text))
	default:
		delete(Map(object, "binaryData"), key)
		Ensure(object, "data")[key] = text
	}
}

// Read is one place in which a pod reads a Secret or a ConfigMap.
type Read struct {
	Kind, Name string
	// Keys are those that it asks for. With none, it takes all that there are.
	Keys     []string
	Optional bool
	// Container is set for variables: Variable is then the entry of env, or else Prefix is that of envFrom.
	Container, Variable map[string]any
	Prefix              string
	// Volume is set for files, and Source is the mapping in it that has the name.
	Volume, Source map[string]any
}

// Reads lists those of a resource's pods. Like Containers, it finds them in any kind.
func Reads(object Object) []Read {
	var reads []Read
	add := func(read Read, holder any, secretField, configMapField string) {
		read.Kind, read.Source = "Secret", Map(holder, secretField)
		if read.Source == nil {
			read.Kind, read.Source = "ConfigMap", Map(holder, configMapField)
		}
		if read.Name = Text(read.Source, "name") + Text(read.Source, "secretName"); read.Name != "" {
			read.Optional, read.Keys = read.Source["optional"] == true, Texts(read.Source, "key items.*.key")
			reads = append(reads, read)
		}
	}
	for _, container := range Containers(object) {
		for _, source := range List(container, "envFrom") {
			add(Read{Container: container, Prefix: Text(source, "prefix")}, source, "secretRef", "configMapRef")
		}
		for _, variable := range List(container, "env") {
			add(Read{Container: container, Variable: Map(variable)}, Get(variable, "valueFrom"), "secretKeyRef", "configMapKeyRef")
		}
	}
	for _, pod := range Pods(object) {
		for _, volume := range List(pod.Value, "spec", "volumes") {
			for _, holder := range append([]any{volume}, List(volume, "projected", "sources")...) {
				add(Read{Volume: Map(volume)}, holder, "secret", "configMap")
			}
		}
	}
	return reads
}

// Takes reports whether the pod gets that key.
func (r Read) Takes(key string) bool { return len(r.Keys) == 0 || slices.Contains(r.Keys, key) }

// Copy returns a value that shares no collection with the given one.
func Copy[T any](value T) T {
	copied, _ := copyOf(value).(T)
	return copied
}
