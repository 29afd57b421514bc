package fill

import (
	"bytes"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// document is one parsed YAML document and where it stands.
type document struct {
	root *yaml.Node
	// start is the place of the document's first line.
	start Place
	lines []string
	// folded is true when the document stands in a scalar whose lines are not the file's.
	folded bool
}

func (d document) place(line int) Place {
	if d.start.Line == 0 || d.folded {
		return d.start
	}
	return Place{d.start.File, d.start.Line + line - 1}
}

// locator finds offsets of a scalar's value in the source, by counting dollar signs: they survive quoting and folding.
func (d document) locator(node *yaml.Node, value string) locator {
	line, column := node.Line, node.Column
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		line, column = line+1, 1
	}
	seen, passed, dollars := 0, 0, 0
	return func(offset int) Place {
		if offset < seen {
			return d.locator(node, value)(offset)
		}
		dollars, seen = dollars+strings.Count(value[seen:offset], "$"), offset
		for ; line >= 1 && line <= len(d.lines); line, column = line+1, 1 {
			text := d.lines[line-1]
			if column > 1 {
				characters := []rune(text)
				text = string(characters[min(column-1, len(characters)):])
			}
			here := strings.Count(text, "$")
			if passed+here > dollars {
				return d.place(line)
			}
			passed += here
		}
		return d.place(node.Line)
	}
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
