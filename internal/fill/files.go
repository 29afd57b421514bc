package fill

import (
	"bytes"
	"errors"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// Kustomization fills a kustomization file. Root is true for the application's own.
func (f *Filler) Kustomization(file string, data []byte, root bool) ([]byte, error) {
	return f.file(Place{file, 1}, data, func(w *walker) error { return w.kustomization(root) })
}

// Patches fills the patches parameter, and returns a kustomization that has them.
func (f *Filler) Patches(text string) ([]byte, error) {
	documents, err := f.parse(string(textfile.Clean([]byte(text))), Place{"parameter patches", 1}, false)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || documents[0].root.Kind != yaml.SequenceNode {
		return nil, errors.New("not a list")
	}
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: "patches"}
	documents[0].root = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, documents[0].root}}
	filled, _, err := f.each(documents, func(w *walker) error {
		w.changed = true
		return w.kustomization(false)
	})
	return filled, err
}

// Resources fills a file of resources. Steers is true for the configurations of generators and transformers.
func (f *Filler) Resources(file string, data []byte, steers bool) ([]byte, error) {
	// Most files have no placeholder, escape, alias or Secret, and need no parsing here.
	if !bytes.ContainsAny(data, "$\\*\x00") && !bytes.Contains(data, []byte("Secret")) {
		return textfile.Clean(data), nil
	}
	return f.file(Place{file, 1}, data, func(w *walker) error { return w.resource(w.doc.root, steers) })
}

// Patch fills a patch file.
func (f *Filler) Patch(file string, data []byte, target Target) ([]byte, error) {
	return f.file(Place{file, 1}, data, func(w *walker) error { return w.patch(target) })
}

// Settings fills any other YAML file, such as a chart's values.
func (f *Filler) Settings(file string, data []byte, steers bool) ([]byte, error) {
	return f.file(Place{file, 1}, data, func(w *walker) error {
		w.keysSteer = true
		return w.walk(w.doc.root, nil, nil, func(path manifest.Path, _ []*yaml.Node) site {
			if isStringByName(path) {
				return site{Role: Role{Steers: steers}, typ: schema.String}
			}
			return site{Role: Role{Steers: steers}, typ: schema.Unknown}
		})
	})
}

// Replacements fills a file of replacements.
func (f *Filler) Replacements(file string, data []byte) ([]byte, error) {
	return f.file(Place{file, 1}, data, func(w *walker) error { return w.walk(w.doc.root, nil, nil, w.builtinRules("")) })
}

func (f *Filler) file(start Place, data []byte, fill filler) ([]byte, error) {
	data = textfile.Clean(data)
	documents, err := f.parse(string(data), start, false)
	// Kustomize has a second, more lenient parser for some files, so it is the judge of those that need no filling.
	if _, broken := errors.AsType[syntaxError](err); broken && len(f.scope.Mentions(string(data))) == 0 {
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
