package build

// Kustomize turns a resource into JSON by writing it as YAML and parsing that, which is up to a fifth of a build. The
// detour changes some values, so only a resource with none of those is read straight from its nodes.

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// directReader gives each text to clean.
type directReader struct{ clean func(string) string }

func (r directReader) resource(root *yaml.Node) (manifest.Object, bool) {
	if root == nil || root.Kind != yaml.MappingNode || len(root.Content) == 0 {
		return nil, false
	}
	// A comment above the whole resource, such as a licence, is written before it.
	bare, firstKey := *root, *root.Content[0]
	bare.HeadComment, firstKey.HeadComment = "", ""
	bare.Content = append([]*yaml.Node{&firstKey}, root.Content[1:]...)
	value, isSure := r.value(&bare)
	object, _ := value.(map[string]any)
	return object, isSure
}

func (r directReader) value(node *yaml.Node) (any, bool) {
	if node.Style&(yaml.TaggedStyle|yaml.FoldedStyle) != 0 || node.Anchor+node.HeadComment+node.LineComment+node.FootComment != "" {
		return nil, false
	}
	switch tag, isPlain := node.ShortTag(), node.Kind == yaml.ScalarNode && node.Style == 0; {
	case node.Kind == yaml.MappingNode && tag == yaml.NodeTagMap:
		return r.mapping(node.Content)
	case node.Kind == yaml.SequenceNode && tag == yaml.NodeTagSeq:
		return r.list(node.Content)
	case node.Kind == yaml.ScalarNode && tag == yaml.NodeTagString:
		return r.clean(node.Value), survivesWriting(node.Value)
	case isPlain && tag == yaml.NodeTagInt:
		return json.Number(node.Value), smallInteger.MatchString(node.Value)
	case isPlain && tag == yaml.NodeTagBool:
		return node.Value == "true", node.Value == "true" || node.Value == "false"
	case isPlain && tag == yaml.NodeTagNull:
		return nil, node.Value == "null"
	}
	return nil, false
}

func (r directReader) mapping(content []*yaml.Node) (any, bool) {
	mapping := make(map[string]any, len(content)/2)
	for i := 0; i+1 < len(content); i += 2 {
		written, isSure := r.value(content[i])
		key, isText := written.(string)
		if !isSure || !isText || key == "<<" || strings.Contains(key, "\n") {
			return nil, false
		}
		if mapping[key], isSure = r.value(content[i+1]); !isSure {
			return nil, false
		}
	}
	return mapping, 2*len(mapping) == len(content)
}

func (r directReader) list(content []*yaml.Node) (any, bool) {
	list := make([]any, len(content))
	for i, item := range content {
		var isSure bool
		if list[i], isSure = r.value(item); !isSure {
			return nil, false
		}
	}
	return list, true
}

func survivesWriting(text string) bool {
	return text == strings.TrimLeft(text, " \t\n") && utf8.ValidString(text) && isPrintable(text)
}
