package build

import (
	"bytes"
	"fmt"
	"path"

	"github.com/kustomize-preview/kustomize-preview/internal/build/plain"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// readDirectory returns the manifests of a directory source. It lists through the host, so a new file ends a cached build.
func (s *session) readDirectory() ([]manifest.Object, error) {
	tree, _, dir := s.workspace.locate(s.root.dir)
	names, err := plain.List(tree, dir, s.source.directory)
	if err != nil {
		return nil, err
	}
	var objects []manifest.Object
	for _, name := range names {
		data, err := tree.ReadFile(name)
		if err != nil {
			return nil, err
		}
		found, err := s.readManifests(name, textfile.Clean(data))
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func (s *session) readManifests(name string, text []byte) ([]manifest.Object, error) {
	if plain.IsSkipped(text) {
		return nil, nil
	}
	if plain.IsJsonnet(name) {
		return nil, fmt.Errorf("%s is Jsonnet, which only Argo CD renders; move it to a source of its own, or leave it out with the comment %s", name, plain.SkipMarker)
	}
	// What kind of file it is must not depend on its placeholders, so that is read with a digit for each.
	decode := plain.DecodeYAMLFile
	if path.Ext(name) == ".json" {
		decode = plain.DecodeJSONFile
	}
	typed := s.withDigits(text)
	objects, err := decode(typed)
	// A file that holds no resource is left alone, so that its placeholders count for nothing.
	if len(objects) > 0 || err != nil && path.Ext(name) != ".json" {
		s.noteInput(text)
		filled, failure := s.filler.Manifests(name, text)
		if failure != nil {
			return nil, failure
		}
		// Filling writes YAML, whatever it read.
		if !bytes.Equal(filled, text) {
			objects, err = plain.Decode(filled)
		} else if !bytes.Equal(typed, text) {
			objects, err = decode(text)
		}
	}
	if err == nil {
		err = s.checkNamed(objects)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s; correct it, or leave it out by putting the text %s in it", name, s.messages.shorten(err.Error()), plain.SkipMarker)
	}
	return objects, nil
}

func (s *session) withDigits(text []byte) []byte {
	if !s.filler.HasPlaceholder(string(text)) {
		return text
	}
	template, err := s.filler.Scope().Parse(string(text))
	if err != nil {
		return text
	}
	var typed []byte
	for _, part := range template {
		if part.Placeholder != nil {
			typed = append(typed, '1')
		} else {
			typed = append(typed, text[part.Start:part.End]...)
		}
	}
	return typed
}
