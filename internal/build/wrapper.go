package build

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const (
	sourceObjectsFile = ".kustomize-preview-source.yaml"
	// lentName is in the name that a resource with only a generateName has while kustomize runs.
	lentName = "kustomize-preview-unnamed-"
)

// kustomizeAround applies the parameters to a chart's or a directory's objects, through a kustomization of our own.
func (s *session) kustomizeAround(objects []manifest.Object) ([]manifest.Object, error) {
	for i, object := range objects {
		if metadata := manifest.Map(object, "metadata"); manifest.Text(metadata, "name") == "" {
			metadata["name"] = manifest.Text(metadata, "generateName") + lentName + strconv.Itoa(i)
		}
	}
	destination, err := s.destinationFor(objects)
	if err != nil {
		return nil, err
	}
	objects, batches, aside := s.setAside(s.lastOfEach(objects, destination))
	for ; len(batches) > 1; batches = batches[1:] {
		built, err := s.kustomizeThese(batches[0])
		if err != nil {
			return nil, err
		}
		aside.add(built...)
	}
	objects, err = s.kustomizeThese(append(objects, slices.Concat(batches...)...))
	objects = aside.rejoin(objects)
	for _, object := range objects {
		if strings.Contains(manifest.Identify(object).Name, lentName) {
			delete(manifest.Map(object, "metadata"), "name")
		}
	}
	return objects, err
}

func (s *session) kustomizeThese(objects []manifest.Object) ([]manifest.Object, error) {
	text, err := plainStream(objects)
	if err != nil {
		return nil, err
	}
	s.recording.File(text)
	s.files.virtual[filepath.Join(s.root.dir, sourceObjectsFile)] = text
	return s.kustomize()
}

// writeWrapper puts our kustomization where kustomize will look for the application's.
func (s *session) writeWrapper() error {
	if !s.source.isWrapped() {
		return nil
	}
	text, err := listingFile{session: s, dir: s.root.dir, file: "the parameters"}.kustomization([]byte("resources: []"))
	s.files.virtual[filepath.Join(s.root.dir, wrapperFile)] = text
	return s.fail(err)
}

// checkNamed refuses what no cluster would take, while it is still known where it came from.
func (s *session) checkNamed(objects []manifest.Object) error {
	for _, object := range objects {
		id := manifest.Identify(object)
		if s.job.Native == nil && id.Name == "" && manifest.Text(object, "metadata", "generateName") == "" {
			return fmt.Errorf("a %s has no metadata.name", id.Kind)
		}
	}
	return nil
}

// destinationFor returns the destination namespace only if it decides which resources are the same. It is read as a
// placeholder, so that a cached build then serves no other destination.
func (s *session) destinationFor(objects []manifest.Object) (string, error) {
	present := map[manifest.ID]bool{}
	for _, object := range objects {
		present[inCluster(object, "")] = true
	}
	for id := range present {
		bare := id
		bare.Namespace = ""
		if bare != id && present[bare] {
			return s.filler.Parameter("sourceType", "${"+application.VarNamespace+":-}", fill.Field{})
		}
	}
	return "", nil
}

// inCluster returns a resource's identity in a cluster, where its version does not count.
func inCluster(object manifest.Object, destination string) manifest.ID {
	id := manifest.Identify(object)
	id.APIVersion = id.Group()
	id.Namespace = cmp.Or(id.Namespace, destination)
	return id
}

// lastOfEach keeps one of the resources that would be the same in the cluster. Argo CD too applies only the last.
func (s *session) lastOfEach(objects []manifest.Object, destination string) []manifest.Object {
	var kept []manifest.Object
	seen := map[manifest.ID]bool{}
	for _, object := range slices.Backward(objects) {
		id := inCluster(object, destination)
		if seen[id] {
			s.repeated = append(s.repeated, id)
		} else {
			kept = append(kept, object)
		}
		seen[id] = true
	}
	slices.Reverse(kept)
	return kept
}

// plainStream writes objects with no more quotes than they need: kustomize gives a patch's number the quotes of the
// text that it replaces.
func plainStream(objects []manifest.Object) ([]byte, error) {
	var out bytes.Buffer
	// To judge a text is slow, and most are repeated.
	isPlain := map[string]bool{}
	for _, object := range objects {
		text, err := manifest.Encode(object)
		if err != nil {
			return nil, err
		}
		node, err := yaml.Parse(text)
		if err == nil {
			unquote(node.YNode(), isPlain)
			text, err = node.String()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", manifest.Identify(object), err)
		}
		out.WriteString("---\n" + text)
	}
	return out.Bytes(), nil
}

func unquote(node *yaml.Node, isPlain map[string]bool) {
	isText := node.Tag == yaml.NodeTagString
	if _, known := isPlain[node.Value]; isText && !known {
		isPlain[node.Value] = node.Value != "<<" && fill.CanBePlain(node.Value)
	}
	if node.Kind != yaml.ScalarNode || isText && isPlain[node.Value] {
		node.Style = 0
	}
	for _, child := range node.Content {
		unquote(child, isPlain)
	}
}
