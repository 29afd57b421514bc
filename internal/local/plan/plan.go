// Package plan compares two renders, resource by resource.
package plan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// Action is what a sync would do to a resource.
type Action string

// The actions.
const (
	Add     Action = "add"
	Change  Action = "change"
	Replace Action = "replace"
	Destroy Action = "destroy"
)

// Step is one resource's part in a plan.
type Step struct {
	Action Action
	ID     manifest.ID
	Fields []Field
}

// Field is a changed field. A value is nil where the field is absent.
type Field struct {
	Path              manifest.Path
	Before, After     any
	Immutable, Secret bool
}

// Side is a render, with the namespace of the resources that name none.
type Side struct {
	Objects     []manifest.Object
	Destination string
}

// New returns the steps from before to after, in after's order and with what is destroyed last.
func New(before, after Side) []Step {
	schemas := schema.Builtin().WithDefinitions(slices.Concat(before.Objects, after.Objects))
	// A generated resource stays the same one when its hash changes.
	type identity struct {
		manifest.ID
		generated bool
	}
	identify := func(object manifest.Object, side Side) identity {
		id := identity{manifest.Live(object, schemas, side.Destination), manifest.IsGenerated(object)}
		if id.generated {
			id.Name = manifest.Unhashed(id.Name)
		}
		return id
	}
	remaining := map[identity]manifest.Object{}
	for _, object := range before.Objects {
		remaining[identify(object, before)] = object
	}
	var steps []Step
	for _, object := range after.Objects {
		id := identify(object, after)
		step := Step{Action: Add, ID: manifest.Live(object, schemas, after.Destination)}
		if old, existed := remaining[id]; existed {
			delete(remaining, id)
			step.Action, step.Fields = update(old, object, id.generated)
			if len(step.Fields) == 0 {
				continue
			}
		}
		steps = append(steps, step)
	}
	for _, object := range before.Objects {
		if _, left := remaining[identify(object, before)]; left {
			steps = append(steps, Step{Action: Destroy, ID: manifest.Live(object, schemas, before.Destination)})
		}
	}
	return steps
}

// update returns the fields that differ, and whether the API server lets them change in place.
// A generated resource gets a new name, so nothing in it is immutable.
func update(before, after manifest.Object, generated bool) (Action, []Field) {
	fields := compare(before, after, nil)
	var refused []Field
	if len(fields) > 0 && !generated {
		was, now := manifest.ImmutableParts(before, after)
		refused = compare(was, now, nil)
	}
	action := Change
	for i := range fields {
		field := &fields[i]
		field.Secret = isSecret(manifest.Identify(after).Kind, field.Path)
		field.Immutable = slices.ContainsFunc(refused, field.overlaps)
		if field.Immutable {
			action = Replace
		}
	}
	return action, fields
}

// overlaps reports whether two fields are the same, or one holds the other.
func (f Field) overlaps(other Field) bool {
	shared := min(len(f.Path), len(other.Path))
	return slices.Equal(f.Path[:shared], other.Path[:shared])
}

func isSecret(kind string, path manifest.Path) bool {
	return kind == "Secret" && (path[0] == "data" || path[0] == "stringData" || path[len(path)-1] == "kubectl.kubernetes.io/last-applied-configuration")
}

func compare(before, after any, path manifest.Path) []Field {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	old, oldKeys := members(before)
	now, newKeys := members(after)
	changesType := before != nil && after != nil && reflect.TypeOf(before) != reflect.TypeOf(after)
	if len(old)+len(now) == 0 || changesType {
		return []Field{{Path: slices.Clone(path), Before: before, After: after}}
	}
	var fields []Field
	for _, key := range newKeys {
		fields = append(fields, compare(old[key], now[key], append(path, key))...)
	}
	for _, key := range oldKeys {
		if _, kept := now[key]; !kept {
			fields = append(fields, compare(old[key], nil, append(path, key))...)
		}
	}
	oldOrder := keysIn(now, oldKeys)
	newOrder := keysIn(old, newKeys)
	if !slices.Equal(oldOrder, newOrder) {
		fields = append(fields, Field{Path: append(slices.Clone(path), "(order)"), Before: oldOrder, After: newOrder})
	}
	return fields
}

// keysIn returns those of the keys that the mapping has, in their order.
func keysIn(mapping map[string]any, keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, has := mapping[key]
		return !has
	})
}

// members opens a mapping, or a list of mappings. Items are matched by name where each has its own.
func members(value any) (map[string]any, []string) {
	if mapping, isMap := value.(map[string]any); isMap {
		return mapping, slices.Sorted(maps.Keys(mapping))
	}
	list := manifest.List(value)
	for _, byName := range []bool{true, false} {
		items := map[string]any{}
		keys := []string{}
		for i, item := range list {
			if manifest.Map(item) == nil {
				return nil, nil
			}
			key := manifest.Index(i)
			if byName {
				key = "[" + cmp.Or(manifest.Text(item, "name"), strconv.Itoa(i)) + "]"
			}
			items[key] = item
			keys = append(keys, key)
		}
		if len(items) == len(list) {
			return items, keys
		}
	}
	return nil, nil
}
