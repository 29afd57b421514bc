package fill

import (
	"bytes"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Output fills what a generator, chart or template printed. Given is text that it was handed, already filled.
func (f *Filler) Output(name string, data []byte, given string) ([]byte, error) {
	echoes := f.mentioned(given)
	return f.file(Place{File: "the output of " + name}, data, func(w *walker) error {
		for _, item := range items(w.doc.root) {
			// A generator may hand back its own configuration.
			if fieldText(item, "metadata", "annotations", "config.kubernetes.io/local-config") == "true" {
				continue
			}
			if err := w.refuseEchoes(item, echoes); err != nil {
				return err
			}
			if err := w.resource(item, false); err != nil {
				return err
			}
		}
		return nil
	})
}

// ChartOutput is Output for a chart that kustomize has not run.
func (f *Filler) ChartOutput(name string, data []byte, given string) ([]byte, error) {
	defer f.keepingMerges()()
	return f.Output(name, data, given)
}

// Inspect applies the limits on aliases to what a transformer printed, which is not filled.
func (f *Filler) Inspect(name string, data []byte) error {
	if !bytes.Contains(data, []byte("&")) {
		return nil
	}
	_, err := f.parse(string(data), Place{File: "the output of " + name}, false)
	return err
}

// Leftovers fills the placeholders that functions have added to resources, and leaves what is already filled.
// Where kustomize ran without us, that is all of them, inside generated Secrets too.
func (f *Filler) Leftovers(data []byte) ([]byte, error) {
	echoes, earlier := f.mentioned(f.Values()), f.results
	f.results = map[string]bool{}
	defer func() { f.results = earlier }()
	return f.file(Place{File: "the resources"}, data, func(w *walker) error {
		for _, item := range items(w.doc.root) {
			w.doc.start.File = fieldText(item, "kind") + "/" + fieldText(item, "metadata", "name")
			f.secrets.resources[w.doc.start.File] = true
			if err := w.leftovers(item, earlier, echoes); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *walker) leftovers(item *yaml.Node, earlier map[string]bool, echoes map[string]bool) error {
	disabled, err := w.isDisabled(item)
	if disabled || err != nil {
		return err
	}
	kind := fieldText(item, "kind")
	fields := w.schemas.Kind(fieldText(item, "apiVersion"), kind)
	generated := field(item, "metadata", "annotations", "internal.config.kubernetes.io/generatorBehavior") != nil
	if data := field(item, "data"); kind == "Secret" && generated && data != nil {
		for i := 1; i < len(data.Content); i += 2 {
			content := manifest.DecodeData(data.Content[i].Value)
			if _, done := earlier[content]; done {
				continue
			}
			filled, err := w.expand(content, role{secret: true}, at(w.doc.start))
			if err != nil {
				return err
			}
			if filled.Text != content {
				w.setString(data.Content[i], manifest.EncodeData(filled.Text))
			}
		}
	}
	w.wasFilled = func(text string) bool { _, done := earlier[text]; return done }
	if len(earlier) > 0 {
		if err := w.refuseEchoes(item, echoes); err != nil {
			return err
		}
	}
	return w.walk(item, nil, nil, func(path manifest.Path, _ []*yaml.Node) site { return resourceSite(InResource, fields, kind, path) })
}

// items returns the resources of a document, which may be a ResourceList.
func items(root *yaml.Node) []*yaml.Node {
	if list := field(root, "items"); list != nil && strings.HasSuffix(fieldText(root, "kind"), "List") {
		return list.Content
	}
	return []*yaml.Node{root}
}

// Values returns the variables' values as one text. A program may copy any of them from its environment.
func (f *Filler) Values() string {
	var text strings.Builder
	for name, value := range f.scope.Variables {
		// The parameters are there unfilled, and naming a variable in them is no reason to refuse it elsewhere.
		if name != "ARGOCD_APP_PARAMETERS" {
			text.WriteString("\n" + value)
		}
	}
	return text.String()
}

func (f *Filler) mentioned(text string) map[string]bool {
	variables := map[string]bool{}
	for _, variable := range f.scope.Mentions(text) {
		variables[variable] = true
	}
	return variables
}

func (w *walker) refuseEchoes(node *yaml.Node, echoes map[string]bool) error {
	if disabled, _ := w.isDisabled(node); disabled || w.literal || len(echoes) == 0 || w.wasFilled != nil && w.wasFilled(node.Value) {
		return nil
	}
	for _, variable := range w.scope.Mentions(node.Value) {
		if echoes[variable] {
			return fmt.Errorf("%s holds a placeholder for %s, and so does a value that it could read; a value is never expanded again, "+
				"so print a placeholder in place of that value, or take the placeholder out of it", w.doc.start, variable)
		}
	}
	for _, child := range node.Content {
		if err := w.refuseEchoes(child, echoes); err != nil {
			return err
		}
	}
	return nil
}
