package move

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
)

func (p *plugin) readKustomize(options *yaml.Node) error {
	for key, value := range pairs(options) {
		if isUnset(value) || key.Value == "commonAnnotationsEnvsubst" {
			p.skip(key, value)
			continue
		}
		parameter, err := p.kustomizeOption(key.Value, value, isTrue(at(options, "commonAnnotationsEnvsubst")))
		if err != nil {
			return err
		}
		p.add(key.Value, parameter, key)
	}
	return nil
}

// kustomizeOption returns the value for the parameter that has the option's name.
func (p *plugin) kustomizeOption(name string, value *yaml.Node, expandsAnnotations bool) (*yaml.Node, error) {
	switch name {
	case "namePrefix", "nameSuffix", "namespace", "components", "kubeVersion", "apiVersions":
		return rewritten(value, literal), nil
	case "images", "commonLabels":
		return rewritten(value, expanded), nil
	case "commonAnnotations":
		if expandsAnnotations {
			return rewritten(value, expanded), nil
		}
		return rewritten(value, p.exact), nil
	case "forceCommonLabels", "forceCommonAnnotations", "labelWithoutSelector", "labelIncludeTemplates", "ignoreMissingComponents":
		return withText(value, "true"), nil
	case "replicas":
		return rewritten(asMap(value.Content, "count"), literal), nil
	case "patches":
		return p.patches(value)
	}
	return nil, noParameter("kustomize", name)
}

// asMap turns a list of entries with a name into a map. Of two with one name, the last wins.
func asMap(entries []*yaml.Node, field string) *yaml.Node {
	mapping := newMapping()
	for _, entry := range entries {
		key := newText(textAt(entry, "name"))
		key.HeadComment = commentsOf(append([]*yaml.Node{entry}, entry.Content...)...)
		put(mapping, key, newText(textAt(entry, field)))
	}
	return mapping
}

// patches writes the list as one text, whose tags are then filled before it is parsed.
func (p *plugin) patches(list *yaml.Node) (*yaml.Node, error) {
	var obstacle error
	walk(list, func(node *yaml.Node) {
		dropTemplatedComments(node)
		node.Style &^= yaml.FlowStyle
		if node.Kind != yaml.ScalarNode {
			return
		}
		text, err := p.inYAML(node.Value)
		node.Value, obstacle = text, cmp.Or(obstacle, err)
		switch {
		case givesAnyText(node.Value, p.goTemplate) || strings.Contains(node.Value, "\n"):
			// A block takes any line as it is, and leaves the quotes inside a tag alone.
			node.Style = yaml.LiteralStyle
			node.Value = withoutLineEndSpaces(node.Value)
		case tag.MatchString(node.Value) && node.Style != yaml.LiteralStyle:
			node.Style = yaml.SingleQuotedStyle
		}
	})
	text, err := encode(list, true)
	return newText(restoreBlankLines(text)), cmp.Or(obstacle, err)
}

// withoutLineEndSpaces lets a patch stay a block. If those spaces meant something, the renders differ and the source stays.
func withoutLineEndSpaces(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

// dropTemplatedComments is for a node that becomes part of a text, where a tag in a comment would count.
func dropTemplatedComments(node *yaml.Node) {
	for _, comment := range []*string{&node.HeadComment, &node.LineComment, &node.FootComment} {
		if strings.Contains(*comment, "{{") {
			*comment = ""
		}
	}
}
