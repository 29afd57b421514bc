package fill

import (
	"bytes"
	"errors"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// ErrNoList is the error for a patches parameter that is YAML, but no list.
var ErrNoList = errors.New("it is no list")

// Kustomization fills a kustomization file. Root is true for the application's own.
func (f *Filler) Kustomization(file string, data []byte, root bool) ([]byte, error) {
	context := InKustomization
	if root {
		context = InRootKustomization
	}
	return f.file(Place{file, 1}, data, func(w *walker) error { return w.kustomization(context) })
}

// Patches fills the patches parameter, and returns a kustomization that has them.
func (f *Filler) Patches(text string) ([]byte, error) {
	documents, err := f.parse(string(textfile.Clean([]byte(text))), Place{f.nameOf("patches"), 1}, false)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || documents[0].root.Kind != yaml.SequenceNode {
		return nil, ErrNoList
	}
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: "patches"}
	documents[0].root = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, documents[0].root}}
	filled, _, err := f.each(documents, func(w *walker) error {
		w.changed = true
		return w.kustomization(InKustomization)
	})
	return filled, err
}

// Resources fills a file of resources.
func (f *Filler) Resources(file string, data []byte) ([]byte, error) {
	return f.resources(file, data, false)
}

// Manifests is Resources for a file that kustomize does not read.
func (f *Filler) Manifests(file string, data []byte) ([]byte, error) {
	defer f.keepingMerges()()
	return f.Resources(file, data)
}

// Plugins fills a file that configures generators or transformers.
func (f *Filler) Plugins(file string, data []byte) ([]byte, error) {
	return f.resources(file, data, true)
}

func (f *Filler) resources(file string, data []byte, required bool) ([]byte, error) {
	// Most files have no placeholder, escape, alias, Secret or odd space, and need no parsing here.
	if !bytes.ContainsAny(data, "$\\*\x00") && !bytes.Contains(data, []byte("Secret")) && !textfile.HasOddSpace(data) {
		return textfile.Clean(data), nil
	}
	return f.file(Place{file, 1}, data, func(w *walker) error {
		err := w.resource(w.doc.root, required)
		if !f.keepsMerges && !required {
			writeAsKustomize(w.doc.root)
		}
		return err
	})
}

// Patch fills a patch file.
func (f *Filler) Patch(file string, data []byte, target Target) ([]byte, error) {
	return f.file(Place{file, 1}, data, func(w *walker) error { return w.patch(target) })
}

// Settings fills any other YAML file, such as the values given to a chart.
func (f *Filler) Settings(file string, data []byte) ([]byte, error) {
	return f.settings(file, data, true)
}

// Defaults fills a chart's own values. An unset variable there is no error if other values replace it.
func (f *Filler) Defaults(file string, data []byte) ([]byte, error) {
	return f.settings(file, data, false)
}

func (f *Filler) settings(file string, data []byte, required bool) ([]byte, error) {
	defer f.keepingMerges()()
	return f.file(Place{file, 1}, data, func(w *walker) error {
		w.keysRequired = true
		return w.walk(w.doc.root, nil, nil, func(path manifest.Path, _ []*yaml.Node) site {
			if IsStringByName(path) {
				return settingSite(schema.String, required)
			}
			return settingSite(schema.Unknown, required)
		})
	})
}

// Replacements fills a file of replacements.
func (f *Filler) Replacements(file string, data []byte) ([]byte, error) {
	return f.file(Place{file, 1}, data, func(w *walker) error { return w.walk(w.doc.root, nil, nil, w.builtinSites("")) })
}

func (f *Filler) file(start Place, data []byte, fill documentFiller) ([]byte, error) {
	data = textfile.Clean(data)
	documents, err := f.parse(string(data), start, false)
	if f.isForKustomize(string(data), err) {
		f.observer.Unparsed()
		return data, nil
	}
	if err != nil {
		return nil, err
	}
	filled, changed, err := f.each(documents, fill)
	if changed {
		return filled, err
	}
	return data, err
}
