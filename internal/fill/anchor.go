package fill

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// aliasGuard measures aliases before they are expanded. Kustomize would run out of stack or memory instead.
type aliasGuard struct {
	room    int
	limits  limit.Limits
	sizes   map[*yaml.Node]int
	aliases int
	// keepsMerges leaves each << to the parser that reads the result.
	keepsMerges bool
}

func (g *aliasGuard) expand(doc document) error {
	g.aliases = 0
	if _, err := g.measure(doc, doc.root); err != nil || g.aliases == 0 {
		return err
	}
	if g.keepsMerges {
		copyAliases(doc.root)
		return nil
	}
	if err := yaml.NewRNode(doc.root).DeAnchor(); err != nil {
		return fmt.Errorf("%s: a merge key (<<) takes one mapping, or a list of mappings", doc.start)
	}
	return nil
}

func (g *aliasGuard) measure(doc document, node *yaml.Node) (int, error) {
	const bytesPerNode = 256
	if node.Kind == yaml.AliasNode {
		size, closed := g.sizes[node.Alias]
		if !closed {
			return 0, fmt.Errorf("%s: the anchor &%s contains its own alias; remove *%s", doc.place(node.Line), node.Value, node.Value)
		}
		g.aliases++
		g.room -= size
		if g.room < 0 {
			return 0, limit.Exceeded(doc.place(node.Line).String()+": the number of nodes that aliases expand to", g.limits.AliasNodes, limit.FlagAliasNodes)
		}
		return size, nil
	}
	size := 1 + len(node.Value)/bytesPerNode
	for _, child := range node.Content {
		more, err := g.measure(doc, child)
		if err != nil {
			return 0, err
		}
		size += more
	}
	if node.Anchor != "" {
		g.sizes[node] = size
	}
	return size, nil
}

// copyAliases goes in the order of the text, so an anchor's own aliases are gone when it is copied.
func copyAliases(node *yaml.Node) {
	node.Anchor = ""
	for i, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			node.Content[i] = yaml.CopyYNode(child.Alias)
		} else {
			copyAliases(child)
		}
	}
}

func isMergeKey(key *yaml.Node) bool { return key.Tag == yaml.MergeTag }

// merged returns the mappings that a merge key's value stands for, the one that wins last.
func merged(value *yaml.Node) []*yaml.Node {
	if value.Kind != yaml.SequenceNode {
		return []*yaml.Node{value}
	}
	mappings := slices.Clone(value.Content)
	slices.Reverse(mappings)
	return mappings
}

// keepingMerges is for a file that Kubernetes' parser reads, to which a later << wins. To kustomize's, none does.
func (f *Filler) keepingMerges() (done func()) {
	f.keepsMerges = true
	return func() { f.keepsMerges = false }
}
