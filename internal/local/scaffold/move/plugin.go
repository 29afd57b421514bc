package move

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// stayError says why a source cannot be moved. It reads on from "stays as it is:".
type stayError struct{ error }

func (e *stayError) Unwrap() error { return e.error }

func stay(format string, args ...any) error { return &stayError{fmt.Errorf(format, args...)} }

func noParameter(block, option string) error {
	return stay("the plugin has no parameter for %s.%s", block, option)
}

// plugin is the block that replaces one source's options.
type plugin struct {
	from       *document
	source     *yaml.Node
	goTemplate bool
	parameters *yaml.Node
	variables  *yaml.Node
	// comments are those of options that need no parameter. They go to the next one.
	comments string
}

// pluginOf returns the block of a source that is the plugin's, to add parameters to.
func pluginOf(d *document, index int) *plugin {
	source := d.sources()[index]
	block := at(source, "plugin")
	if at(block, "parameters") == nil {
		put(block, newText("parameters"), newList())
	}
	p := &plugin{from: d, source: source, parameters: at(block, "parameters")}
	// Neither a comment nor a text of several lines can stand between braces.
	for _, node := range []*yaml.Node{p.parameters, block, source, at(d.spec(), "sources")} {
		if node != nil {
			node.Style = 0
		}
	}
	return p
}

// translate reads a source of that type. It changes nothing.
func translate(from *document, source *yaml.Node, sourceType string) (*plugin, error) {
	p := &plugin{from: from, source: source, goTemplate: isTrue(at(from.set, "spec", "goTemplate")), parameters: newList(), variables: newMapping()}
	options := newMapping()
	if written := at(source, sourceType); written != nil {
		options = clone(written)
	}
	switch sourceType {
	case application.SourceKustomize:
		return p, p.readKustomize(options)
	case application.SourceHelm:
		p.add("sourceType", newText(sourceType), nil)
		return p, p.readHelm(options)
	}
	p.add("sourceType", newText(sourceType), nil)
	return p, p.readDirectory(options)
}

func (p *plugin) readDirectory(options *yaml.Node) error {
	for key, value := range pairs(options) {
		switch {
		case isUnset(value):
			p.skip(key, value)
		case key.Value == "recurse":
			p.add("directoryRecurse", withText(value, "true"), key)
		case key.Value == "jsonnet":
			return stay("only Argo CD renders Jsonnet")
		default:
			return noParameter("directory", key.Value)
		}
	}
	return nil
}

// add appends a parameter, with the comments of the option's key if that is not nil.
func (p *plugin) add(name string, value, option *yaml.Node) {
	shape := map[yaml.Kind]application.Shape{
		yaml.ScalarNode: application.ShapeString, yaml.SequenceNode: application.ShapeArray, yaml.MappingNode: application.ShapeMap,
	}[value.Kind]
	entry := newMapping(newText("name"), newText(name), newText(string(shape)), value)
	p.skip(option)
	entry.HeadComment = p.comments
	p.comments = ""
	p.parameters.Content = append(p.parameters.Content, entry)
}

// skip keeps the comments of nodes that go.
func (p *plugin) skip(nodes ...*yaml.Node) {
	p.comments = strings.Trim(p.comments+"\n"+commentsOf(nodes...), "\n")
}

// find returns a parameter's entry, or nil.
func (p *plugin) find(name string) *yaml.Node {
	for _, entry := range p.parameters.Content {
		if textAt(entry, "name") == name {
			return entry
		}
	}
	return nil
}

// carry returns a placeholder for a template. The variables parameter is literal, so what a tag gives there stays text.
func (p *plugin) carry(template string) string {
	name := fmt.Sprintf("TEMPLATE_%d", len(p.variables.Content)/2+1)
	for key, value := range pairs(p.variables) {
		if value.Value == template {
			name = key.Value
		}
	}
	put(p.variables, newText(name), newText(template))
	return "${" + placeholder.EnvPrefix + name + "}"
}

// exact is literal, but also for what the text's tags give.
func (p *plugin) exact(text string) string {
	if givesAnyText(text, p.goTemplate) {
		return p.carry(text)
	}
	return literal(text)
}

// rewritten returns a string, a list of strings or a map of strings, with each value rewritten.
func rewritten(node *yaml.Node, rewrite func(string) string) *yaml.Node {
	if node.Kind == yaml.ScalarNode {
		return withText(node, rewrite(node.Value))
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			node.Content[i] = withText(child, literal(child.Value))
		} else {
			node.Content[i] = withText(child, rewrite(child.Value))
		}
	}
	return node
}

// addHosts adds that parameter, and the patches that give a host to the routes that have none.
func (p *plugin) addHosts(byOld map[string]string, patches []string) {
	if len(byOld) > 0 {
		hosts := newMapping()
		for _, old := range slices.Sorted(maps.Keys(byOld)) {
			put(hosts, newText(old), newText(byOld[old]))
		}
		p.add("hosts", hosts, nil)
	}
	for _, patch := range patches {
		if p.find("patches") == nil {
			p.add("patches", newText(""), nil)
		}
		text := at(p.find("patches"), "string")
		*text = *withText(text, text.Value+"- "+patch+"\n")
	}
}

// install puts the block where the source had its options.
func (p *plugin) install(sourceType string) {
	if len(p.variables.Content) > 0 {
		p.add("variables", p.variables, nil)
	}
	block := newMapping(newText("name"), newText(workspace.PluginName))
	if len(p.parameters.Content) > 0 {
		put(block, newText("parameters"), p.parameters)
	}
	key := newText("plugin")
	options := at(p.source, sourceType)
	old, place := remove(p.source, sourceType)
	key.HeadComment = strings.Trim(commentsOf(old, options)+"\n"+p.comments, "\n")
	p.source.Content = slices.Insert(p.source.Content, place, key, block)
	// An empty block of another type counts for nothing, and would only mislead beside the plugin.
	for _, other := range []string{application.SourceKustomize, application.SourceHelm, application.SourceDirectory} {
		remove(p.source, other)
	}
	// A parameter of several lines cannot be read between braces.
	p.source.Style = 0
	if list := at(p.from.spec(), "sources"); list != nil {
		list.Style = 0
	}
}
