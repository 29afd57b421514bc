package build

import (
	"bytes"
	"fmt"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func resourceFactory() *resource.Factory { return provider.NewDepProvider().GetResourceFactory() }

// asYAML writes a value as JSON that a YAML parser reads back unchanged.
func asYAML(value any) ([]byte, error) {
	text, err := manifest.Encode(value)
	return []byte(text), err
}

func stream(objects []manifest.Object) ([]byte, error) {
	var documents [][]byte
	for _, object := range objects {
		text, err := asYAML(object)
		if err != nil {
			return nil, err
		}
		documents = append(documents, text)
	}
	return bytes.Join(documents, []byte("\n---\n")), nil
}

func resourceList(items []*yaml.RNode, config *yaml.RNode) ([]byte, error) {
	var out bytes.Buffer
	err := kio.ByteWriter{
		Writer: &out, KeepReaderAnnotations: true, FunctionConfig: config,
		WrappingAPIVersion: kio.ResourceListAPIVersion, WrappingKind: kio.ResourceListKind,
	}.Write(items)
	return out.Bytes(), err
}

// readList reads a ResourceList, or plain documents. The reader has what stood beside the items.
func readList(text []byte) ([]*yaml.RNode, *kio.ByteReader, error) {
	reader := &kio.ByteReader{Reader: bytes.NewReader(text), OmitReaderAnnotations: true}
	items, err := reader.Read()
	return items, reader, err
}

func toObject(node *yaml.RNode) (manifest.Object, error) {
	text, err := node.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return manifest.Decode(string(text))
}

func toObjects(nodes []*yaml.RNode) ([]manifest.Object, error) {
	var objects []manifest.Object
	for _, node := range nodes {
		object, err := toObject(node)
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", node.GetKind(), node.GetName(), err)
		}
		objects = append(objects, object)
	}
	return objects, nil
}
