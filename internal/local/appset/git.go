package appset

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/settemplate"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// git gives a row for each directory, or for each mapping in each file. With both, Argo CD reads only the directories.
func (run generation) git(g generator) ([]row, error) {
	field, read := "directories", run.directoryRows
	if len(manifest.List(g.spec, field)) == 0 {
		field, read = "files", run.fileRows
	}
	if len(manifest.List(g.spec, field)) == 0 {
		return nil, fmt.Errorf("%s has neither directories nor files; add one, as in directories: [{path: apps/*}]", g.path())
	}
	if run.Open == nil {
		return nil, fmt.Errorf("%s needs a repository's files; run the command in a checkout", g.path())
	}
	tree, err := run.Open(manifest.Text(g.spec, "repoURL"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", g.path(), err)
	}
	rows, err := read(g, tree)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", g.path(field), err)
	}
	for i := range rows {
		if err := run.addValues(g, rows[i].parameters); err != nil {
			return nil, rows[i].explain(err)
		}
		if g.pathsVary {
			rows[i].key = []string{"paths" + manifest.Index(i)}
		}
	}
	return rows, nil
}

// choosePaths returns, sorted, what an item finds and no item with exclude does.
func choosePaths(items []any, tree source.Reader, find func(source.Reader, string) ([]string, error)) ([]string, error) {
	var included []string
	excluded := map[string]bool{}
	for _, item := range items {
		found, err := find(tree, manifest.Text(item, "path"))
		if err != nil {
			return nil, err
		}
		if manifest.Get(item, "exclude") != true {
			included = append(included, found...)
			continue
		}
		for _, name := range found {
			excluded[name] = true
		}
	}
	slices.Sort(included)
	return slices.DeleteFunc(slices.Compact(included), func(name string) bool { return excluded[name] }), nil
}

func (run generation) directoryRows(g generator, tree source.Reader) ([]row, error) {
	dirs, err := choosePaths(manifest.List(g.spec, "directories"), tree, findDirectories)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, dir := range dirs {
		rows = append(rows, row{parameters: run.pathParameters(g, dir, ""), key: []string{dir}})
	}
	return rows, nil
}

func (run generation) fileRows(g generator, tree source.Reader) ([]row, error) {
	files, err := choosePaths(manifest.List(g.spec, "files"), tree, findFiles)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, file := range files {
		mappings, err := readMappings(tree, file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for i, mapping := range mappings {
			parameters := run.contentParameters(mapping)
			maps.Copy(parameters, run.pathParameters(g, path.Dir(file), path.Base(file)))
			rows = append(rows, row{parameters: parameters, key: []string{file + manifest.Index(i)}})
		}
	}
	return rows, nil
}

// readMappings reads YAML or JSON that is a mapping or a list of them. An empty file is one empty mapping.
func readMappings(tree source.Reader, file string) ([]map[string]any, error) {
	data, err := tree.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var content any
	if err := yaml.Unmarshal(textfile.Clean(data), &content); err != nil {
		return nil, fmt.Errorf("%w; correct the file, or narrow the path: a * there also matches a /", err)
	}
	items, isList := content.([]any)
	if !isList {
		items = []any{content}
	}
	var mappings []map[string]any
	for _, item := range items {
		mapping, isMap := item.(map[string]any)
		if !isMap && item != nil {
			return nil, errors.New("it is neither a mapping nor a list of mappings; correct the file, or narrow the path: a * there also matches a /")
		}
		mappings = append(mappings, mapping)
	}
	return mappings, nil
}

func (run generation) contentParameters(content map[string]any) map[string]any {
	parameters := map[string]any{}
	if run.style.goTemplate {
		maps.Copy(parameters, content)
		return parameters
	}
	for key, text := range flatten(content) {
		parameters[key] = text
	}
	return parameters
}

// pathParameters describes a directory, and a file in it unless that is "".
func (run generation) pathParameters(g generator, dir, file string) map[string]any {
	fields := map[string]any{"basename": path.Base(dir), "basenameNormalized": settemplate.Normalize(path.Base(dir))}
	if file != "" {
		fields["filename"] = file
		fields["filenameNormalized"] = settemplate.Normalize(file)
	}
	prefix := manifest.Text(g.spec, "pathParamPrefix")
	segments := strings.Split(dir, "/")
	if run.style.goTemplate {
		fields["path"] = dir
		fields["segments"] = segments
		if prefix == "" {
			return map[string]any{"path": fields}
		}
		return map[string]any{prefix: map[string]any{"path": fields}}
	}
	name := "path"
	if prefix != "" {
		name = prefix + ".path"
	}
	parameters := map[string]any{name: dir}
	for key, value := range fields {
		parameters[name+"."+key] = value
	}
	for i, segment := range segments {
		parameters[name+manifest.Index(i)] = segment
	}
	return parameters
}
