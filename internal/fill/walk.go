package fill

import (
	"cmp"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// site says how to fill one scalar.
type site struct {
	role
	// disabled leaves the scalar as it is.
	disabled bool
	// literal marks a generator's KEY=VALUE.
	literal bool
	// nested fills a scalar that holds YAML.
	nested documentFiller
	// trimmed is true where kustomize drops the white space at the end of that YAML.
	trimmed bool
}

type documentFiller func(*walker) error

// sites gives the site of the scalar at a path. Parents holds the collections above it, the outermost first.
type sites func(path manifest.Path, parents []*yaml.Node) site

// walker fills one document.
type walker struct {
	*Filler
	doc     document
	changed bool
	// keysRequired is true where a key picks what to act on.
	keysRequired bool
	// wasFilled, if set, recognises text that has been filled before.
	wasFilled func(string) bool
	// keys indexes the mappings that are asked for a key once for each of their own.
	keys map[*yaml.Node]map[string]*yaml.Node
}

// field is the function field for one key, in a mapping that may be large and is asked many times.
func (w *walker) field(mapping *yaml.Node, key string) *yaml.Node {
	const small = 32
	if mapping == nil || mapping.Kind != yaml.MappingNode || len(mapping.Content) <= small {
		return field(mapping, key)
	}
	if w.keys[mapping] == nil {
		values := make(map[string]*yaml.Node, len(mapping.Content)/2)
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			values[mapping.Content[i].Value] = mapping.Content[i+1]
		}
		w.keys[mapping] = values
	}
	return w.keys[mapping][key]
}

// each fills every document, and returns them as text if any changed.
func (f *Filler) each(documents []document, fill documentFiller) (filled []byte, changed bool, err error) {
	for _, doc := range documents {
		w := &walker{Filler: f, doc: doc, keys: map[*yaml.Node]map[string]*yaml.Node{}}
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

func (w *walker) walk(node *yaml.Node, path manifest.Path, parents []*yaml.Node, siteOf sites) error {
	if node.Kind == yaml.ScalarNode {
		return w.leaf(node, path, siteOf(path, parents))
	}
	parents = append(parents, node)
	for i, child := range node.Content {
		var err error
		switch {
		case node.Kind == yaml.SequenceNode:
			err = w.walk(child, append(path, manifest.Index(i)), parents, siteOf)
		case i%2 == 1 && isMergeKey(node.Content[i-1]):
			for _, mapping := range merged(child) {
				err = cmp.Or(err, w.walk(mapping, path, parents[:len(parents)-1], siteOf))
			}
		case i%2 == 1:
			err = w.walk(child, append(path, node.Content[i-1].Value), parents, siteOf)
		case strings.Contains(child.Value, "$") && !siteOf(append(path, child.Value), parents).disabled:
			err = w.key(node, child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) leaf(node *yaml.Node, path manifest.Path, here site) error {
	if here.required {
		w.selectors.note(path, node.Value)
	}
	unsetBefore := len(w.unset)
	if err := w.scalar(node, here); err != nil {
		return err
	}
	if len(w.unset) > unsetBefore && path.Is("**.labels.* **.annotations.* **.pairs.* commonLabels.* commonAnnotations.*") {
		for i := unsetBefore; i < len(w.unset); i++ {
			w.unset[i].label = path.Last()
		}
	}
	if strings.EqualFold(path.Last(), "namespace") {
		w.observer.SpellsNamespace(node.Value)
	}
	if here.In == InMergePatch && node.ShortTag() != yaml.NodeTagNull {
		w.observer.MergePatchWrites(path, node.Value, node.ShortTag() == yaml.NodeTagString)
	}
	return nil
}

func (w *walker) key(mapping, key *yaml.Node) error {
	if w.wasFilled != nil && w.wasFilled(key.Value) {
		return nil
	}
	result, err := w.expand(key.Value, role{required: w.keysRequired}, w.doc.locator(key))
	if err != nil || result.Text == key.Value {
		return err
	}
	isDirective := result.Text == "<<" || strings.HasPrefix(result.Text, "$") && result.variable != ""
	if w.field(mapping, result.Text) != nil || result.Text == "" || isDirective {
		return &Error{w.doc.place(key.Line), "once filled, this key is empty, starts with $ or repeats another; give it a fixed prefix"}
	}
	if values := w.keys[mapping]; values != nil {
		values[result.Text] = cmp.Or(values[key.Value], key)
		delete(values, key.Value)
	}
	w.setString(key, result.Text)
	return nil
}

func (w *walker) scalar(node *yaml.Node, here site) error {
	switch {
	case here.disabled || w.wasFilled != nil && w.wasFilled(node.Value):
		if here.secret {
			w.secrets.add(node.Value)
		}
		return nil
	case here.nested != nil:
		if done, err := w.nested(node, here); done || err != nil {
			return err
		}
	case here.literal:
		literal, err := w.pair(node.Value, here.role, true, w.doc.locator(node))
		if err == nil && literal != node.Value {
			w.setString(node, literal)
		}
		return err
	}
	if node.Style&yaml.TaggedStyle != 0 {
		here.Type = taggedType(node.Tag, here.Type)
	}
	result, err := w.expand(node.Value, here.role, w.doc.locator(node))
	switch {
	case err != nil:
		return err
	case result.variable != "":
		return w.setTyped(node, here, result)
	case result.Text != node.Value:
		w.setString(node, result.Text)
	}
	return nil
}

// nested fills a scalar as YAML. It reports false for one that holds no collection, such as a path.
func (w *walker) nested(node *yaml.Node, here site) (done bool, err error) {
	source := node.Value
	if here.trimmed {
		source = strings.TrimRight(source, " \t\n")
	}
	literal := node.Style&yaml.LiteralStyle != 0
	start := w.doc.place(node.Line)
	if literal {
		start = w.doc.place(node.Line + 1)
	}
	documents, err := w.parse(source, start, w.doc.folded || !literal)
	mayBePath := !strings.Contains(node.Value, "\n") && !strings.Contains(node.Value, ": ")
	switch {
	case w.isForKustomize(source, err) && parsesLeniently(source):
		w.observer.Unparsed()
		return true, nil
	case err != nil && mayBePath:
		return false, nil
	case err != nil:
		return false, err
	case len(documents) == 0 || documents[0].root.Kind == yaml.ScalarNode:
		return false, nil
	}
	text, changed, err := w.each(documents, here.nested)
	if changed {
		w.setString(node, string(text))
	}
	return true, err
}

// setString keeps a plain scalar plain where it can, as a person who typed the value would.
// That matters because kustomize gives a patch's number the quotes of the scalar that it replaces.
func (w *walker) setString(node *yaml.Node, text string) {
	w.changed = true
	node.Value, node.Tag = text, yaml.NodeTagString
	if node.Style != 0 || !CanBePlain(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
}

// CanBePlain reports whether text needs no quotes to be read as that string, by YAML 1.1 and 1.2.
func CanBePlain(text string) bool {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return false
	}
	written, err := yaml.Marshal(&yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: text})
	return err == nil && string(written) == text+"\n" && !yaml.IsValueNonString(text)
}
