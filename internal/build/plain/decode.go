package plain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// How far the decoder looks for the { that makes a stream JSON.
const lookAhead = 4096

var errNoKind = errors.New("it is no resource, since it has no kind")

// Decode reads a stream of YAML or JSON with Kubernetes' own parser, to which an unquoted yes is true. It opens Lists.
func Decode(text []byte) ([]manifest.Object, error) {
	documents, err := split(text)
	if err != nil {
		return nil, err
	}
	return Flatten(documents)
}

// DecodeYAMLFile is Decode for a file that may be something else, such as a chart's values. That has no manifests.
func DecodeYAMLFile(text []byte) ([]manifest.Object, error) {
	documents, err := split(text)
	switch {
	case err == nil:
		return Flatten(documents)
	case len(documents) > 0 || LooksLikeManifest(text):
		return nil, err
	}
	return nil, nil
}

// DecodeJSONFile reads a file that has to be exactly one resource or List.
func DecodeJSONFile(text []byte) ([]manifest.Object, error) {
	var document json.RawMessage
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("it is not one JSON object: %w", err)
	}
	object, err := toResource(document)
	if err != nil {
		return nil, err
	}
	return Flatten([]manifest.Object{object})
}

// LooksLikeManifest is Argo CD's test of whether a file that does not parse was meant as one.
func LooksLikeManifest(text []byte) bool {
	has := func(key string) bool { return bytes.Contains(text, []byte(key)) }
	return has("apiVersion:") && has("kind:") && has("metadata:")
}

// split returns the documents before a fault too.
func split(text []byte) ([]manifest.Object, error) {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), lookAhead)
	var documents []manifest.Object
	for number := 1; ; number++ {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return documents, fmt.Errorf("document %d: %w", number, err)
		}
		if len(document) == 0 || string(document) == "null" {
			continue
		}
		object, err := toResource(document)
		if err != nil {
			return documents, fmt.Errorf("document %d: %w", number, err)
		}
		documents = append(documents, object)
	}
}

func toResource(document []byte) (manifest.Object, error) {
	object, err := manifest.Decode(string(document))
	if err != nil || manifest.Text(object, "kind") == "" {
		return nil, errNoKind
	}
	return object, nil
}

// Flatten puts its items in the place of anything that has a list of them, whatever its kind.
func Flatten(documents []manifest.Object) ([]manifest.Object, error) {
	var objects []manifest.Object
	for _, document := range documents {
		items, isList := document["items"].([]any)
		if !isList && !isEmptyList(document) {
			objects = append(objects, document)
		}
		for i, item := range items {
			if manifest.Text(item, "kind") == "" {
				return nil, fmt.Errorf("item %d of a %s: %w", i+1, manifest.Text(document, "kind"), errNoKind)
			}
			objects = append(objects, manifest.Map(item))
		}
	}
	return objects, nil
}

// isEmptyList recognises a List whose template had nothing to put under items.
func isEmptyList(document manifest.Object) bool {
	items, hasItems := document["items"]
	_, hasSpec := document["spec"]
	_, hasStatus := document["status"]
	return hasItems && items == nil && !hasSpec && !hasStatus
}
