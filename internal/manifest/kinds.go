package manifest

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"
)

//go:embed kinds.yaml
var kindsFile []byte

// anyKind stands in the table for the other kinds of a group.
const anyKind = "*"

type groupKind struct{ group, kind string }

//nolint:gochecknoglobals // It is the embedded file, read once.
var kinds = sync.OnceValue(func() map[groupKind]*Kind {
	table, err := readKinds(kindsFile)
	if err != nil {
		panic("kinds.yaml: " + err.Error())
	}
	return table
})

func readKinds(text []byte) (map[groupKind]*Kind, error) {
	var written map[string]map[string]*Kind
	if err := yaml.UnmarshalStrict(text, &written); err != nil {
		return nil, err
	}
	table := map[groupKind]*Kind{}
	for groups, entries := range written {
		for names, entry := range entries {
			for group := range strings.FieldsSeq(groups) {
				for name := range strings.FieldsSeq(names) {
					if table[groupKind{group, name}] != nil {
						return nil, fmt.Errorf("%s of %s has two entries", name, group)
					}
					table[groupKind{group, name}] = entry
				}
			}
		}
	}
	return table, nil
}

// KindOf returns a kind's entry in kinds.yaml. It is shared, and must not be changed.
func KindOf(id ID) *Kind {
	table, group := kinds(), cmp.Or(id.Group(), "core")
	if kind := table[groupKind{group, id.Kind}]; kind != nil {
		return kind
	}
	if kind := table[groupKind{group, anyKind}]; kind != nil {
		return kind
	}
	// No group has a longer name, and each domain above it takes a look-up.
	for domain := group; domain != "" && len(group) <= LongestName; _, domain, _ = strings.Cut(domain, ".") {
		if kind := table[groupKind{"*." + domain, anyKind}]; kind != nil {
			return kind
		}
	}
	return &Kind{Unknown: true}
}

// KindFor is KindOf for a resource.
func KindFor(object Object) *Kind {
	return KindOf(ID{APIVersion: Text(object, "apiVersion"), Kind: Text(object, "kind")})
}
