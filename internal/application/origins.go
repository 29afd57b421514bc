package application

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/text/yamltext"
)

// Origins has the lines of what a parameters file gave, for errors.
type Origins struct {
	File string
	// Lines is by a parameter's name, which a key or an index may follow, and then a text below that.
	Lines map[string]int
}

func originKey(name string, parts ...string) string {
	return strings.Join(append([]string{name}, parts...), "\x00")
}

// line finds the most exact place that it has, or returns 0.
func (o Origins) line(name string, parts ...string) int {
	for length := len(parts); length >= 0 && len(o.Lines) > 0; length-- {
		if line, found := o.Lines[originKey(name, parts[:length]...)]; found {
			return line
		}
	}
	return 0
}

// Of starts a message about a parameter, or about the part of it with that key or text.
func (o Origins) Of(name string, parts ...string) string {
	if line := o.line(name, parts...); line > 0 {
		return fmt.Sprintf("%s:%d: parameter %s", o.File, line, name)
	}
	return "parameter " + name
}

// note records where the parts of a parameter's value stand. The first of equal texts counts.
func (o Origins) note(name string, value yamltext.Node) {
	add := func(at yamltext.Node, parts ...string) {
		if key := originKey(name, parts...); o.Lines[key] == 0 {
			o.Lines[key] = at.Line()
		}
	}
	var below func(key string, node yamltext.Node)
	below = func(key string, node yamltext.Node) {
		add(node, key, node.Text())
		add(node, node.Text())
		for _, item := range node.Items() {
			below(key, item)
		}
		for _, pair := range node.Pairs() {
			below(key, pair.Key)
			below(key, pair.Value)
		}
	}
	for i, item := range value.Items() {
		add(item, strconv.Itoa(i))
		below(strconv.Itoa(i), item)
	}
	for _, pair := range value.Pairs() {
		add(pair.Key, pair.Key.Text())
	}
	for _, pair := range value.Pairs() {
		below(pair.Key.Text(), pair.Value)
	}
}

// disown is for what the Application's own parameter has in place of the file's.
func (o Origins) disown(name string, keys ...string) {
	for _, key := range keys {
		o.Lines[originKey(name, key)] = 0
	}
}
