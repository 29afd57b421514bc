package application

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/text/yamltext"
)

// FileParameter names the file with more parameters.
const FileParameter = "parametersFile"

// SchemaURL is where editors find the JSON Schema of that file.
const SchemaURL = "https://raw.githubusercontent.com/kustomize-preview/kustomize-preview/main/plugin/parameters.schema.json"

// The server parses the file itself, since what it says decides which cached build fits.
const largestFile = 64 * limit.KiB

// Files is the repository.
type Files interface {
	CopyFile(out io.Writer, name string) error
}

// ParametersFile is the content of a parameters file, with its path from the repository's root.
type ParametersFile struct {
	Name string
	Data []byte
}

func (f *ParametersFile) Write(data []byte) (int, error) {
	if limit.Size(len(f.Data)+len(data)) > largestFile {
		return 0, fmt.Errorf("it is longer than %v; move patches and a chart's values into files of their own", largestFile)
	}
	f.Data = append(f.Data, data...)
	return len(data), nil
}

// ReadFile returns the file that the Application names, or nil. Dir is the Application's directory.
func (a *Application) ReadFile(files Files, dir string) (*ParametersFile, error) {
	if a.Parameters.File == "" {
		return nil, nil
	}
	scope := placeholder.Scope{Variables: a.Variables, MaxNesting: limit.Defaults().Nesting, MaxSize: largestFile, Effort: placeholder.NewEffort(int(4 * largestFile))}
	given, err := scope.Expand(a.Parameters.File)
	if err != nil {
		return nil, fmt.Errorf("parameter %s: %w", FileParameter, err)
	}
	if strings.HasPrefix(given.Text, "/") {
		dir = "."
	}
	file := &ParametersFile{Name: path.Join(dir, given.Text)}
	if err := files.CopyFile(file, file.Name); err != nil {
		return nil, fmt.Errorf("parameter %s: %w (a path starts at the application's directory, or after a / at the repository's root)", FileParameter, err)
	}
	return file, nil
}

// Load is New, with the parameters of the Application's file added.
func Load(env Env, files Files, dir string) (Application, error) {
	app, err := New(env)
	if err != nil {
		return app, err
	}
	file, err := app.ReadFile(files, dir)
	if file != nil {
		err = app.AddFile(file)
	}
	return app, err
}

// AddFile adds a file's parameters. The Application's own win, and maps merge by key.
func (a *Application) AddFile(file *ParametersFile) error {
	a.Origins = Origins{File: file.Name, Lines: map[string]int{}}
	err := a.addDocument(file.Data)
	if fault, hasLine := errors.AsType[*yamltext.Error](err); hasLine {
		return fmt.Errorf("%s:%d: %s", file.Name, fault.Line, fault.Problem)
	}
	a.addVariables()
	return err
}

func (a *Application) addDocument(data []byte) error {
	root, err := yamltext.Parse(data)
	if err != nil {
		return err
	}
	if !root.IsMapping() {
		return &yamltext.Error{Line: root.Line(), Problem: "write each parameter as NAME: VALUE, as in shrink: true"}
	}
	entries, _ := parseEntries(a.Variables[VarParameters]) // New has read them.
	own := map[string]bool{}
	for _, entry := range entries {
		own[entry.Name] = true
	}
	definitions := a.Parameters.definitions()
	for _, pair := range root.Pairs() {
		definition, err := find(definitions, pair.Key.Text())
		if err == nil && definition.Name == FileParameter {
			err = errors.New("only the Application can name a parameters file; move that file's parameters here")
		}
		if err != nil {
			return &yamltext.Error{Line: pair.Key.Line(), Problem: err.Error()}
		}
		if wrong, isWrong := definition.misfit(pair.Value); isWrong {
			return &yamltext.Error{Line: wrong.Line(), Problem: fmt.Sprintf("parameter %s: this has the wrong shape; write it as in %s", definition.Name, definition.FileForm())}
		}
		if !own[definition.Name] {
			a.Origins.Lines[definition.Name] = pair.Key.Line()
		}
		if err := a.add(definition, pair.Value, own[definition.Name]); err != nil {
			return err
		}
	}
	return nil
}

// misfit returns the part of a value that has the wrong shape.
func (d Definition) misfit(value yamltext.Node) (wrong yamltext.Node, isWrong bool) {
	parts := value.Items()
	for _, pair := range value.Pairs() {
		parts = append(parts, pair.Value)
	}
	switch d.FileShape() {
	case ShapeString:
		return value, !value.IsText()
	case ShapeYAML:
		return value, false
	case ShapeArray:
		isWrong = !value.IsList()
	case ShapeMap:
		isWrong = !value.IsMapping()
	case ShapeCommas:
		isWrong = !value.IsText() && !value.IsList()
	}
	for _, part := range parts {
		if !isWrong && !part.IsText() {
			return part, true
		}
	}
	return value, isWrong
}

func (a *Application) add(d Definition, value yamltext.Node, hasOwn bool) (err error) {
	entry := Entry{String: new(value.Text())}
	for _, item := range value.Items() {
		entry.Array = append(entry.Array, item.Text())
	}
	switch field := d.field.(type) {
	case *map[string]string:
		a.Origins.note(d.Name, value)
		entry.Map = map[string]string{}
		for _, pair := range value.Pairs() {
			entry.Map[pair.Key.Text()] = pair.Value.Text()
		}
		for key, text := range *field {
			a.Origins.disown(d.Name, key, text)
		}
		maps.Copy(entry.Map, *field)
		d.store(entry)
		return nil
	case *YAML:
		if hasOwn {
			return a.addBelow(d.Name, field, value)
		}
		if !value.IsText() {
			*entry.String, err = value.YAML()
		}
	case *Commas:
		*entry.String = cmp.Or(*entry.String, strings.Join(entry.Array, ","))
	}
	if !hasOwn {
		a.Origins.note(d.Name, value)
		d.store(entry)
	}
	return err
}

// addBelow merges a file's mapping with the one that the Application has as a text. Helm merges values at every level.
func (a *Application) addBelow(name string, text *YAML, value yamltext.Node) error {
	own, err := yamltext.Parse([]byte(*text))
	if err != nil {
		return Invalid(name, err.Error())
	}
	if value.IsText() {
		if value, err = yamltext.Parse([]byte(value.Text())); err != nil {
			return fmt.Errorf("%s: parameter %s: %s", a.Origins.File, name, err.Error())
		}
	} else if value.IsMapping() {
		a.Origins.note(name, value)
	}
	for _, pair := range own.Pairs() {
		a.Origins.disown(name, pair.Key.Text())
	}
	merged, err := own.Over(value, name == "helmValues").YAML()
	*text = YAML(merged)
	return err
}
