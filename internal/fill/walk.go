package fill

import (
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

var plainForm = regexp.MustCompile(`^[A-Za-z0-9][\w ./%@:+=-]*$`)

// site says how to fill one scalar.
type site struct {
	Role
	// spare leaves the scalar as it is.
	spare bool
	// literal marks a generator's KEY=VALUE.
	literal bool
	// nested fills a scalar that holds YAML.
	nested filler
	// trimmed is true where kustomize drops the white space at the end of that YAML.
	trimmed bool
	typ     schema.Type
	// target is the path that the scalar will have in a resource, if it goes into one.
	target manifest.Path
}

// filler fills one document.
type filler func(*walker) error

// rules give the site of the scalar at a path. Parents holds the collections above it, the outermost first.
type rules func(path manifest.Path, parents []*yaml.Node) site

type walker struct {
	*Filler
	doc     document
	changed bool
	// keysSteer is true where a key picks what to act on.
	keysSteer bool
	// isSettled, if set, recognises text that has been filled before.
	isSettled func(string) bool
}

// each fills every document, and returns them as text if any changed.
func (f *Filler) each(documents []document, fill filler) (filled []byte, changed bool, err error) {
	for _, doc := range documents {
		w := &walker{Filler: f, doc: doc}
		if err := fill(w); err != nil {
			return nil, false, err
		}
		changed = changed || w.changed
	}
	if changed {
		filled, err = serialise(documents)
	}
	return filled, changed, err
}

func (w *walker) walk(node *yaml.Node, path manifest.Path, parents []*yaml.Node, siteOf rules) error {
	if node.Kind == yaml.ScalarNode {
		at, before := siteOf(path, parents), len(w.unset)
		if at.Steers {
			w.steering.note(path, node.Value)
		}
		err := w.scalar(node, at)
		for i := before; i < len(w.unset) && path.Is("**.labels.* **.annotations.* **.pairs.* commonLabels.* commonAnnotations.*"); i++ {
			w.unset[i].label = path[len(path)-1]
		}
		return err
	}
	parents = append(parents, node)
	for i, child := range node.Content {
		var err error
		switch {
		case node.Kind == yaml.SequenceNode:
			err = w.walk(child, append(path, manifest.Index(i)), parents, siteOf)
		case i%2 == 1:
			err = w.walk(child, append(path, node.Content[i-1].Value), parents, siteOf)
		case strings.Contains(child.Value, "$") && !siteOf(append(path, child.Value), parents).spare:
			err = w.key(node, child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) key(mapping, key *yaml.Node) error {
	if w.isSettled != nil && w.isSettled(key.Value) {
		return nil
	}
	result, err := w.expand(key.Value, Role{Steers: w.keysSteer}, w.doc.locator(key, key.Value))
	if err != nil || result.Text == key.Value {
		return err
	}
	isDirective := result.Text == "<<" || strings.HasPrefix(result.Text, "$") && result.variable != ""
	if field(mapping, result.Text) != nil || result.Text == "" || isDirective {
		return fmt.Errorf("%s: once filled, this key is empty, starts with $ or repeats another; give it a fixed prefix", w.doc.place(key.Line))
	}
	w.setString(key, result.Text)
	return nil
}

func (w *walker) scalar(node *yaml.Node, at site) error {
	switch {
	case at.spare || w.isSettled != nil && w.isSettled(node.Value):
		if at.Secret {
			w.noteSecret(node.Value)
		}
		return nil
	case at.nested != nil:
		if done, err := w.nested(node, at); done || err != nil {
			return err
		}
	case at.literal:
		literal, err := w.literal(node.Value, at.Role, w.doc.locator(node, node.Value))
		if err == nil && literal != node.Value {
			w.setString(node, literal)
		}
		return err
	}
	result, err := w.expand(node.Value, at.Role, w.doc.locator(node, node.Value))
	switch {
	case err != nil:
		return err
	case result.variable != "":
		err = w.setTyped(node, at, result)
	case result.Text != node.Value:
		w.setString(node, result.Text)
	}
	// Kustomize types a patch's scalar by the quotes of the one that it replaces, and those depend on the value.
	if at.Class != cache.Pinned && at.target != nil && w.keysSteer && node.Tag != yaml.NodeTagString && node.Tag != yaml.NodeTagNull {
		w.StopTokens()
	}
	return err
}

// nested fills a scalar as YAML. It reports false for one that holds no collection, such as a path.
func (w *walker) nested(node *yaml.Node, at site) (bool, error) {
	source := node.Value
	if at.trimmed {
		source = strings.TrimRight(source, " \t\n")
	}
	literal := node.Style&yaml.LiteralStyle != 0
	start := w.doc.place(node.Line)
	if literal {
		start = w.doc.place(node.Line + 1)
	}
	documents, err := w.parse(source, start, w.doc.folded || !literal)
	if err != nil {
		if strings.Contains(node.Value, "\n") || strings.Contains(node.Value, ": ") {
			return false, err
		}
		return false, nil
	}
	if len(documents) == 0 || documents[0].root.Kind == yaml.ScalarNode {
		return false, nil
	}
	text, changed, err := w.each(documents, at.nested)
	if changed {
		w.setString(node, string(text))
	}
	return true, err
}

// setString keeps a plain scalar plain where it can, as a person typing the value would:
// kustomize gives a patch's number the quotes of the scalar that it replaces.
func (w *walker) setString(node *yaml.Node, text string) {
	w.changed = true
	node.Value, node.Tag = text, yaml.NodeTagString
	if node.Style != 0 || !cache.IsWord(text) && (!plainForm.MatchString(text) || yaml.IsValueNonString(text)) {
		node.Style = yaml.DoubleQuotedStyle
	}
}
