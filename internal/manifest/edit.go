package manifest

import (
	"slices"
	"strconv"
	"strings"
)

// At returns the value at a path, or nil.
func At(value any, path Path) any {
	for _, key := range path {
		if list, isList := value.([]any); isList {
			index, valid := listIndex(key, list)
			if !valid {
				return nil
			}
			value = list[index]
		} else {
			value = Get(value, key)
		}
	}
	return value
}

func listIndex(key string, list []any) (int, bool) {
	index, err := strconv.Atoi(strings.Trim(key, "[]"))
	return index, err == nil && index >= 0 && index < len(list)
}

// Set stores a value at a path whose parent exists.
func Set(root any, path Path, value any) {
	switch parent := At(root, path[:len(path)-1]).(type) {
	case map[string]any:
		parent[path.Last()] = value
	case []any:
		if index, valid := listIndex(path.Last(), parent); valid {
			parent[index] = value
		}
	}
}

// Remove deletes the fields that Find returned, and each mapping or list that this leaves empty, up to the second level.
func Remove(root any, fields []Field) {
	// From the end, so that the indexes of the others stay right.
	for _, field := range slices.Backward(fields) {
		remove(root, field.Path)
	}
}

func remove(root any, path Path) {
	above := path[:len(path)-1]
	left := -1
	switch parent := At(root, above).(type) {
	case map[string]any:
		delete(parent, path.Last())
		left = len(parent)
	case []any:
		if index, valid := listIndex(path.Last(), parent); valid {
			Set(root, above, slices.Delete(parent, index, index+1))
			left = len(parent) - 1
		}
	}
	// A pod template's spec, or a list's item, stays even when it is empty.
	if left == 0 && len(above) > 1 && above.Last() != "spec" && !strings.HasPrefix(above.Last(), "[") {
		remove(root, above)
	}
}
