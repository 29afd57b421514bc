package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	gotemplate "text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// repeatableFunctions are sprig's, less those that use the clock, chance, the environment or the network:
// a render that differs each time never stays in sync.
func repeatableFunctions() gotemplate.FuncMap {
	functions := sprig.HermeticTxtFuncMap()
	for name := range functions {
		if strings.HasPrefix(name, "gen") || strings.HasPrefix(name, "rand") ||
			slices.Contains([]string{"ago", "bcrypt", "htpasswd", "encryptAES", "shuffle", "durationRound", "toDate", "mustToDate"}, name) {
			delete(functions, name)
		}
	}
	maps.Copy(functions, gotemplate.FuncMap{
		"toYaml": ToYAML, "fromYaml": fromYAML, "slug": slug, "index": index,
		"keys": func(dicts ...map[string]any) (keys []string) {
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) (values []any) {
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
	})
	return functions
}

// ToYAML is the template function toYaml.
func ToYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML(text string) (any, error) {
	var value any
	err := yaml.Unmarshal([]byte(text), &value, func(d *json.Decoder) *json.Decoder {
		d.UseNumber()
		return d
	})
	return native(value), err
}

// native copies a value, with numbers that templates can compare and print.
func native(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, item := range value {
			copied[key] = native(item)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = native(item)
		}
		return copied
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return int(whole)
		}
		fraction, _ := value.Float64()
		return fraction
	}
	return value
}

func slug(args ...any) (string, error) {
	if len(args) == 1 {
		args = []any{placeholder.SlugLength, args[0]}
	}
	if len(args) == 2 {
		if length, ok := args[0].(int); ok && length >= 6 {
			return placeholder.Slug(fmt.Sprint(args[1]), length), nil
		}
	}
	return "", errors.New("write slug TEXT, or slug LENGTH TEXT with a length of 6 or more")
}

// index replaces the built-in one, which gives nothing for a missing key.
func index(item any, keys ...any) (any, error) {
	for _, key := range keys {
		collection, at := reflect.ValueOf(item), reflect.ValueOf(key)
		var found reflect.Value
		switch {
		case collection.Kind() == reflect.Map && at.IsValid() && at.Type() == collection.Type().Key():
			found = collection.MapIndex(at)
		case collection.Kind() == reflect.Slice && at.CanInt() && at.Int() >= 0 && at.Int() < int64(collection.Len()):
			found = collection.Index(int(at.Int()))
		}
		if !found.IsValid() {
			return nil, fmt.Errorf("there is no entry for key %#v", key)
		}
		item = found.Interface()
	}
	return item, nil
}

type finder struct {
	resources, given []manifest.Object
}

// get finds a resource by its present name or, failing that, by one that it had before a prefix or suffix.
func (f *finder) get(kind, name string) (any, error) {
	var current, renamed []manifest.Object
	for _, object := range f.resources {
		previous := manifest.Text(object, "metadata", "annotations", "internal.config.kubernetes.io/previousNames")
		switch id := manifest.Identify(object); {
		case id.Kind != kind:
		case id.Name == name:
			current = append(current, object)
		case slices.Contains(strings.Split(previous, ","), name):
			renamed = append(renamed, object)
		}
	}
	if len(current) == 0 {
		current = renamed
	}
	switch {
	case len(f.resources) == 0:
		return nil, fmt.Errorf("there is no %s %s; kustomize shows a generator no resources, so list the Template under transformers", kind, name)
	case len(current) == 0:
		return nil, fmt.Errorf("there is no %s %s among the resources so far; check the name, and that it is listed first", kind, name)
	case len(current) > 1:
		return nil, fmt.Errorf("%d resources are %s %s; give them different names", len(current), kind, name)
	}
	f.given = append(f.given, current[0])
	found, _ := native(current[0]).(map[string]any)
	// Kustomize's own marks would make a copy pass for the original.
	maps.DeleteFunc(manifest.Map(found, "metadata", "annotations"), func(key string, _ any) bool {
		return strings.HasPrefix(key, "internal.config.kubernetes.io/") || slices.Contains([]string{
			"kustomize.config.k8s.io/id", "config.k8s.io/id", "config.kubernetes.io/index", "config.kubernetes.io/path",
		}, key)
	})
	return found, nil
}
