package fill

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// document is one parsed YAML document and where it stands.
type document struct {
	root *yaml.Node
	// start is the place of the document's first line.
	start Place
	// dollars finds the dollar signs in its text, once.
	dollars func() []position
	// folded is true when the document stands in a scalar whose lines are not the file's.
	folded bool
}

func (d document) place(line int) Place {
	if d.start.Line == 0 || d.folded {
		return d.start
	}
	return Place{d.start.File, d.start.Line + line - 1}
}

func serialise(documents []document) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	for _, doc := range documents {
		simplify(doc.root)
		if err := encoder.Encode(doc.root); err != nil {
			return nil, fmt.Errorf("%s: %w", doc.start, err)
		}
	}
	return out.Bytes(), encoder.Close()
}

// writeAsKustomize makes the changes that kustomize does when it writes a resource: a folded text with indented lines gains
// line ends, and {a: } gains an empty text. Once we have written the file, it has neither style.
func writeAsKustomize(node *yaml.Node) {
	if node.Style&yaml.FoldedStyle != 0 {
		var again string
		if text, err := yaml.Marshal(&yaml.Node{Kind: yaml.ScalarNode, Style: node.Style, Value: node.Value}); err == nil && yaml.Unmarshal(text, &again) == nil {
			node.Value = again
		}
	}
	for _, child := range node.Content {
		if node.Style&yaml.FlowStyle != 0 && child.Tag == yaml.NodeTagNull && child.Value == "" {
			child.Tag, child.Style = yaml.NodeTagString, yaml.SingleQuotedStyle
		}
		writeAsKustomize(child)
	}
}

// simplify drops the styles that the YAML library does not write back faithfully.
func simplify(node *yaml.Node) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	node.Style &^= yaml.FlowStyle
	if node.Style&yaml.FoldedStyle != 0 {
		node.Style ^= yaml.FoldedStyle | yaml.LiteralStyle
	}
	if strings.Contains(node.Value, "\n") && strings.ContainsAny(node.Value[:1], " \t\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		simplify(child)
	}
}

// field returns the node at the keys, or nil.
func field(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if node == nil || node.Kind != yaml.MappingNode {
			return nil
		}
		parent := node
		node = nil
		for i := 0; i+1 < len(parent.Content); i += 2 {
			if parent.Content[i].Value == key {
				node = parent.Content[i+1]
			} else if isMergeKey(parent.Content[i]) {
				for _, mapping := range merged(parent.Content[i+1]) {
					node = cmp.Or(field(mapping, key), node)
				}
			}
		}
	}
	return node
}

func fieldText(node *yaml.Node, keys ...string) string {
	if found := field(node, keys...); found != nil {
		return found.Value
	}
	return ""
}
