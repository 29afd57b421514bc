// Package yamltext reads the YAML in which parameters are written. Scalars stay text, and ${...} may stand anywhere in one.
package yamltext

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// While a text is parsed, characters that Unicode reserves for such use stand for the syntax inside ${...}.
const (
	syntax      = "{}[],:#"
	firstHidden = '\uFDD0'
)

var (
	placeholder = regexp.MustCompile(`\$\{([^{}"'\n]|\{([^{}"'\n]|\{[^{}"'\n]*\})*\})*\}`)
	lineInError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

func hide(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(span string) string {
		return strings.Map(func(r rune) rune {
			if at := strings.IndexRune(syntax, r); at >= 0 {
				return firstHidden + rune(at)
			}
			return r
		}, span)
	})
}

func show(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= firstHidden && r < firstHidden+rune(len(syntax)) {
			return rune(syntax[r-firstHidden])
		}
		return r
	}, text)
}

// Error is a fault in a line.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Node is a value with no aliases and no merge keys left in it. The zero Node is an empty value.
type Node struct{ node *yaml.Node }

// Pair is an entry of a mapping.
type Pair struct{ Key, Value Node }

// Parse reads one document. Every error is an *Error.
func Parse(data []byte) (Node, error) {
	text := string(textfile.Clean(data))
	decoder := yaml.NewDecoder(strings.NewReader(hide(text)))
	var root Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return Node{}, syntaxError(text, err)
		case Node{document.Content[0]}.IsEmpty():
			continue
		case !root.IsEmpty():
			return Node{}, &Error{document.Line, "a second document starts here; remove the ---, and write one"}
		}
		const aliasGrowth, leastRoom = 4, 16 << 10
		e := expander{room: aliasGrowth*len(text) + leastRoom}
		if root.node = e.expand(document.Content[0]); e.err != nil {
			return Node{}, e.err
		}
	}
}

func syntaxError(text string, err error) error {
	fault := &Error{Line: 1, Problem: "this is no YAML: " + lineInError.ReplaceAllString(err.Error(), "")}
	if match := lineInError.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		fault.Line, _ = strconv.Atoi(match[1]) // These are digits.
	}
	if odd, found := textfile.FindOddSpace(text, fault.Line); found && yaml.Unmarshal([]byte(hide(textfile.WithPlainSpaces(text))), new(yaml.Node)) == nil {
		fault.Line, fault.Problem = odd.Line, "this line "+odd.Problem
	}
	return fault
}

type expander struct {
	// room is for the bytes of what has been copied.
	room int
	err  error
}

func (e *expander) fail(node *yaml.Node, problem string) {
	if e.err == nil {
		e.err = &Error{node.Line, problem}
	}
}

func (e *expander) expand(node *yaml.Node) *yaml.Node {
	if e.room -= len(node.Value) + 1; e.room < 0 {
		e.fail(node, "its aliases expand to too much; write the values out")
	}
	switch {
	case e.err != nil:
		return &yaml.Node{}
	case node.Kind == yaml.AliasNode:
		return e.expand(node.Alias)
	}
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, e.expand(child))
	}
	if node.Kind == yaml.MappingNode {
		e.merge(copied)
	}
	return copied
}

// merge replaces each << by the keys that the mapping lacks.
func (e *expander) merge(mapping *yaml.Node) {
	var own, merged []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case seen[key.Value]:
			e.fail(key, fmt.Sprintf("%q stands twice in one mapping; merge the two", show(key.Value)))
		default:
			seen[key.Value], own = true, append(own, key, value)
		}
	}
	for _, other := range merged {
		if other.Kind != yaml.MappingNode {
			e.fail(other, "<< takes a mapping")
		}
		for _, pair := range (Node{other}).Pairs() {
			if key := pair.Key.node; !seen[key.Value] {
				seen[key.Value], own = true, append(own, key, pair.Value.node)
			}
		}
	}
	mapping.Content = own
}

func (n Node) is(kind yaml.Kind) bool { return n.node != nil && n.node.Kind == kind }

// IsEmpty is true where nothing, null or ~ is written.
func (n Node) IsEmpty() bool { return n.node == nil || n.node.Tag == "!!null" }

// IsText is true for any scalar, and for an empty value.
func (n Node) IsText() bool { return n.IsEmpty() || n.is(yaml.ScalarNode) }

// IsList is true for an empty value too.
func (n Node) IsList() bool { return n.IsEmpty() || n.is(yaml.SequenceNode) }

// IsMapping is true for an empty value too.
func (n Node) IsMapping() bool { return n.IsEmpty() || n.is(yaml.MappingNode) }

// Line counts from 1.
func (n Node) Line() int { return n.node.Line }

// Text returns a scalar as it is written, so that 16.10 keeps its 0.
func (n Node) Text() string {
	if n.IsEmpty() {
		return ""
	}
	return show(n.node.Value)
}

// Items returns those of a list.
func (n Node) Items() (items []Node) {
	if n.is(yaml.SequenceNode) {
		for _, item := range n.node.Content {
			items = append(items, Node{item})
		}
	}
	return items
}

// Pairs returns those of a mapping, in order.
func (n Node) Pairs() (pairs []Pair) {
	if n.is(yaml.MappingNode) {
		for pair := range slices.Chunk(n.node.Content, 2) {
			pairs = append(pairs, Pair{Node{pair[0]}, Node{pair[1]}})
		}
	}
	return pairs
}

// Over returns a mapping with the keys that only below has added. With isDeep, the mappings under a shared key merge too.
func (n Node) Over(below Node, isDeep bool) Node {
	if !n.is(yaml.MappingNode) || !below.is(yaml.MappingNode) {
		return n
	}
	merged, places := &yaml.Node{Kind: yaml.MappingNode, Content: slices.Clone(below.node.Content)}, map[string]int{}
	for i, pair := range below.Pairs() {
		places[pair.Key.Text()] = 2*i + 1
	}
	for _, pair := range n.Pairs() {
		switch at, isShared := places[pair.Key.Text()]; {
		case !isShared:
			merged.Content = append(merged.Content, pair.Key.node, pair.Value.node)
		case isDeep:
			merged.Content[at] = pair.Value.Over(Node{merged.Content[at]}, true).node
		default:
			merged.Content[at] = pair.Value.node
		}
	}
	return Node{merged}
}

// YAML writes the value again. What had quotes keeps them, so a placeholder gives the type that it would have given.
func (n Node) YAML() (string, error) {
	if n.IsEmpty() {
		return "", nil
	}
	text, err := yaml.Marshal(n.node)
	return show(string(text)), err
}

// Flow writes the value on one line.
func (n Node) Flow() (string, error) {
	var quoteLines func(node *yaml.Node)
	quoteLines = func(node *yaml.Node) {
		if strings.Contains(node.Value, "\n") {
			node.Style = yaml.DoubleQuotedStyle
		}
		for _, child := range node.Content {
			quoteLines(child)
		}
	}
	quoteLines(n.node)
	n.node.Style |= yaml.FlowStyle
	text, err := n.YAML()
	return strings.TrimSpace(text), err
}
