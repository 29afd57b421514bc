package application

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

// Entry is one item of plugin.parameters.
type Entry struct {
	Name   string            `json:"name"`
	String *string           `json:"string,omitempty"`
	Array  []string          `json:"array,omitempty"`
	Map    map[string]string `json:"map,omitempty"`
}

func (e Entry) text() string {
	if e.String == nil {
		return ""
	}
	return *e.String
}

// fits is false if the entry has a value of another shape. An empty one does not count.
func (e Entry) fits(shape Shape) bool {
	switch {
	case e.text() != "" && shape != ShapeString:
		return false
	case len(e.Array) > 0 && shape != ShapeArray:
		return false
	case len(e.Map) > 0 && shape != ShapeMap:
		return false
	}
	return true
}

// An Application is at most 1.5 MiB. Only a repository's .argocd-source.yaml can bring more.
const longestParameters = 4 * limit.MiB

func parseEntries(text string) ([]Entry, error) {
	if limit.Size(len(text)) > longestParameters {
		return nil, &limit.Error{Message: fmt.Sprintf("the parameters are longer than %v; move their content into files", longestParameters)}
	}
	var entries []Entry
	if strings.TrimSpace(text) != "" && json.Unmarshal([]byte(text), &entries) != nil {
		return nil, errors.New(VarParameters + ` must be a JSON list whose values are all strings, such as [{"name":"replicas","map":{"web":"2"}}]`)
	}
	return entries, nil
}

// ParseParameters reads ARGOCD_APP_PARAMETERS.
func ParseParameters(text string) (Parameters, error) {
	entries, err := parseEntries(text)
	if err != nil {
		return Parameters{}, err
	}
	var parameters Parameters
	seen := map[string]bool{}
	for _, entry := range entries {
		definition, err := find(parameters.definitions(), entry.Name)
		if err != nil {
			return Parameters{}, err
		}
		if seen[entry.Name] {
			return Parameters{}, fmt.Errorf("parameter %s is listed twice; merge the two entries", entry.Name)
		}
		seen[entry.Name] = true
		if shape := definition.Shape(); !entry.fits(shape) {
			return Parameters{}, Invalid(entry.Name, "its value goes under "+string(shape))
		}
		definition.store(entry)
	}
	return parameters, nil
}

func (d Definition) store(entry Entry) {
	switch field := d.field.(type) {
	case *string:
		*field = entry.text()
	case *Switch:
		*field = Switch(entry.text())
	case *YAML:
		*field = YAML(entry.text())
	case *Commas:
		*field = Commas(entry.text())
	case *[]string:
		*field = entry.Array
	case *map[string]string:
		*field = entry.Map
	}
}

// Entries returns the parameters that have a value, as an Application lists them.
func (p Parameters) Entries() (entries []Entry) {
	for _, definition := range p.definitions() {
		entry := Entry{Name: definition.Name}
		switch field := reflect.ValueOf(definition.field).Elem(); {
		case field.Len() == 0:
			continue
		case field.Kind() == reflect.String:
			entry.String = new(field.String())
		default:
			entry.Array, _ = field.Interface().([]string)
			entry.Map, _ = field.Interface().(map[string]string)
		}
		entries = append(entries, entry)
	}
	return entries
}

// DefinitionOf returns the zero Definition for an unknown name.
func DefinitionOf(name string) Definition {
	definition, _ := find(Definitions(), name)
	return definition
}

func find(definitions []Definition, name string) (Definition, error) {
	var names []string
	for _, definition := range definitions {
		if definition.Name == name {
			return definition, nil
		}
		names = append(names, definition.Name)
	}
	if nearest, likely := suggest.Nearest(name, names); likely {
		return Definition{}, fmt.Errorf("unknown parameter %q; did you mean %s?", name, nearest)
	}
	return Definition{}, fmt.Errorf("unknown parameter %q; the parameters are %s", name, strings.Join(names, ", "))
}

// Form shows the parameter as an Application writes it.
func (d Definition) Form() string {
	return fmt.Sprintf("{name: %s, %s: %s}", d.Name, d.Shape(), d.exampleValue())
}

// FileForm shows it as a parameters file does.
func (d Definition) FileForm() string {
	if d.FileShape() == ShapeYAML || d.ItemType() == "boolean" {
		return d.Name + ": " + d.Example
	}
	return d.Name + ": " + d.exampleValue()
}

func (d Definition) exampleValue() string {
	key, item, _ := strings.Cut(d.Example, "=")
	switch d.Shape() {
	case ShapeArray:
		return fmt.Sprintf("[%q]", d.Example)
	case ShapeMap:
		return fmt.Sprintf("{%s: %q}", key, item)
	default:
		return strconv.Quote(d.Example)
	}
}

// Invalid returns the error for a parameter's wrong value, with the right form.
func Invalid(name, problem string) error {
	definition, err := find(Definitions(), name)
	if err != nil {
		return err
	}
	return &InvalidError{Name: name, Problem: problem, place: "parameter " + name, form: definition.Form(), fileForm: definition.FileForm()}
}

// InvalidError is a parameter's wrong value.
type InvalidError struct{ Name, Problem, place, form, fileForm string }

func (e *InvalidError) Error() string {
	return fmt.Sprintf("%s: %s; for example %s", e.place, e.Problem, e.form)
}

// locate has the error name the line, if a parameters file gave the value.
func (e *InvalidError) locate(origins Origins, parts ...string) {
	if origins.line(e.Name, parts...) > 0 {
		e.place, e.form = origins.Of(e.Name, parts...), e.fileForm
	}
}

// AddParameters returns ARGOCD_APP_PARAMETERS with command-line arguments added: NAME=VALUE for a string,
// one NAME=ITEM for each item of an array, and one NAME=KEY=VALUE for each entry of a map.
func AddParameters(text string, arguments []string) (string, error) {
	entries, err := parseEntries(text)
	if err != nil {
		return "", err
	}
	for _, argument := range arguments {
		name, value, hasValue := strings.Cut(argument, "=")
		definition, err := find(Definitions(), name)
		if err != nil {
			return "", err
		}
		key, item, hasItem := strings.Cut(value, "=")
		if !hasValue || definition.Shape() == ShapeMap && (!hasItem || key == "") {
			return "", fmt.Errorf("--param %s needs a value, as in --param '%s=%s'", name, name, definition.Example)
		}
		at := slices.IndexFunc(entries, func(entry Entry) bool { return entry.Name == name })
		if at < 0 {
			at = len(entries)
			entries = append(entries, Entry{Name: name})
		}
		entry := &entries[at]
		switch definition.Shape() {
		case ShapeString:
			entry.String = &value
		case ShapeArray:
			entry.Array = append(entry.Array, value)
		case ShapeMap:
			if entry.Map == nil {
				entry.Map = map[string]string{}
			}
			entry.Map[key] = item
		}
	}
	encoded, err := json.Marshal(entries)
	return string(encoded), err
}
