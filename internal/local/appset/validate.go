package appset

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

// Each line lists the fields of one mapping in Argo CD's CRD. NAME:N says that line N has those of NAME, and
// NAME=TYPE what the texts, switches or numbers in it are.
// The first line is a comment, and the last is the ApplicationSet itself.
//
//go:embed fields.txt
var fieldTable string

// Fault is something in an ApplicationSet that the API server or the controller would refuse.
type Fault struct {
	// Path leads to the field.
	Path            manifest.Path
	Problem, Remedy string
}

// Faults lists the fields that the CRD does not have, and the filters that do not compile.
func (s *Set) Faults() []Fault {
	if s.IsApplication() {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(fieldTable), "\n")
	faults := unknownFields(s.object, nil, lines, len(lines)-1)
	for _, field := range s.filters() {
		isUnknown := slices.ContainsFunc(faults, func(fault Fault) bool { return slices.Equal(fault.Path, field.Path) })
		if isUnknown {
			continue
		}
		if _, err := regexp.Compile(manifest.Text(field.Value)); err != nil {
			faults = append(faults, Fault{field.Path, fmt.Sprintf("%s does not compile, so no pull request gets a preview: %v", field.Path, err),
				"Write a regular expression and no glob, as in ^feature/."})
		}
	}
	return faults
}

// filters returns the expressions of every pullRequest generator, apart from those that a matrix fills.
func (s *Set) filters() []manifest.Field {
	var fields []manifest.Field
	for _, g := range pullRequestsIn(s.generators) {
		for _, field := range manifest.Find(g.spec, "filters.*.*") {
			if g.entry.Is("spec.generators.*") || !hasTag(manifest.Text(field.Value)) {
				field.Path = g.path(field.Path...)
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// fieldsOn returns each field's line, which is 0 where anything may stand below it, and its type.
func fieldsOn(line string) (lines map[string]int, types map[string]string) {
	lines, types = map[string]int{}, map[string]string{}
	for field := range strings.FieldsSeq(line) {
		field, kind, _ := strings.Cut(field, "=")
		name, number, _ := strings.Cut(field, ":")
		lines[name], _ = strconv.Atoi(number)
		types[name] = kind
	}
	return lines, types
}

// checkTypes holds a filled templatePatch to an Application's types, as the controller does before it merges.
func checkTypes(patch manifest.Object) (err error) {
	if len(patch) == 0 {
		return nil
	}
	table := strings.Split(strings.TrimSpace(fieldTable), "\n")
	manifest.Each(patch, func(path manifest.Path, value any) {
		line, wanted := len(table)-1, ""
		for _, key := range slices.Concat([]string{"spec", "template"}, path) {
			if line > 0 && !strings.HasPrefix(key, "[") {
				lines, types := fieldsOn(table[line])
				line, wanted = lines[key], types[key]
			}
		}
		got := map[string]string{"string": "string", "bool": "boolean", "json.Number": "integer"}[fmt.Sprintf("%T", value)]
		switch {
		case err != nil || got == "" || wanted == "" || got == wanted:
		case wanted == "string":
			err = fmt.Errorf("%s has to be a text, so Argo CD makes no Application; put quotes around its value", path)
		default:
			err = fmt.Errorf("%s has to be a plain %s, so Argo CD makes no Application; remove any quotes around its value", path, wanted)
		}
	})
	return err
}

func unknownFields(value any, path manifest.Path, lines []string, line int) []Fault {
	var faults []Fault
	for i, item := range manifest.List(value) {
		faults = append(faults, unknownFields(item, append(path, manifest.Index(i)), lines, line)...)
	}
	known, _ := fieldsOn(lines[line])
	for _, key := range slices.Sorted(maps.Keys(manifest.Map(value))) {
		at := append(slices.Clone(path), key)
		below, has := known[key]
		switch {
		case !has:
			faults = append(faults, unknownField(at, slices.Sorted(maps.Keys(known))))
		case below > 0:
			faults = append(faults, unknownFields(manifest.Get(value, key), at, lines, below)...)
		}
	}
	return faults
}

func unknownField(path manifest.Path, known []string) Fault {
	fault := Fault{
		Path:    path,
		Problem: fmt.Sprintf("an ApplicationSet has no field %s, so the API server refuses it or drops that field", path),
		Remedy:  "Check its indentation, or remove it. The fields there are " + strings.Join(known, ", ") + ".",
	}
	if path.IsUnder(manifest.Patterns("spec.generators.*.*.generators.*").Below("matrix.* merge.*")) {
		fault.Problem = fmt.Sprintf("an ApplicationSet has no field %s; the API server does not check a nested generator, so Argo CD silently ignores that field", path)
	}
	if nearest, likely := suggest.Nearest(path.Last(), known); likely {
		fault.Remedy = "Did you mean " + nearest + "?"
	}
	return fault
}
