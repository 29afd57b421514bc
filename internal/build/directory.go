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
	filled, err := s.fillManifests(name, text)
	if err != nil {
		return nil, err
	}
	decode := plain.DecodeYAMLFile
	// Filling writes YAML, whatever it read.
	if path.Ext(name) == ".json" && bytes.Equal(filled, text) {
		decode = plain.DecodeJSONFile
	}
	objects, err := decode(filled)
	if err == nil {
		err = s.checkNamed(objects)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s; correct it, or leave it out by putting the text %s in it", name, s.messages.shorten(err.Error()), plain.SkipMarker)
	}
	return objects, nil
}

// fillManifests leaves a file alone that cannot hold a resource, so that its placeholders count for nothing.
func (s *session) fillManifests(name string, text []byte) ([]byte, error) {
	if !bytes.Contains(text, []byte("kind")) {
		return text, nil
	}
	s.noteInput(text)
	return s.filler.Resources(name, text)
}
