package preview

import (
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

const longestLabel = 63

// census counts the parts of one resource's JSON, in one pass and with no memory.
type census struct {
	mappings int
	// values counts the items of mappings and lists, and listed the items that commas separate inside strings.
	values, listed int
	depth          int
	longestKey     int
	// names is the length of the kind, the name and the namespace, and of anything that looks like them.
	names int
	// longTexts is the length of the strings outside the data that are too long for a label.
	longTexts int
	// dottedNames counts the names with a dot in its strings, apart from its apiVersion and its images.
	dottedNames int
}

func takeCensus(text string) census {
	var c census
	depth, key, section := 0, "", ""
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '{', '[':
			if text[at] == '{' {
				c.mappings++
			}
			c.values++
			depth++
			c.depth = max(c.depth, depth)
		case '}', ']':
			depth--
		case ',':
			c.values++
		case '"':
			content := text[at+1:][:manifest.StringLength(text[at+1:])]
			at += len(content) + 1
			if at+1 >= len(text) || text[at+1] != ':' {
				c.addText(content, section, key, depth)
				continue
			}
			key = content
			c.longestKey = max(c.longestKey, len(key))
			c.addLong(key)
			if depth == 1 {
				section = key
			}
		}
	}
	return c
}

// addText counts a string. Section is the resource's own key that it stands below, and key the last key before it.
func (c *census) addText(text, section, key string, depth int) {
	if section != "data" && section != "stringData" && section != "binaryData" {
		c.addLong(text)
	}
	if section != "apiVersion" && (key != "image" || section == "data" || section == "stringData") && strings.Contains(text, ".") {
		for found := range hostname.Names(text) {
			if strings.Contains(found.Name, ".") {
				c.dottedNames++
			}
		}
	}
	if section == "metadata" {
		c.listed += strings.Count(text, ",")
	}
	switch {
	case section == "kind", section == "metadata" && depth == 2:
		c.names += len(text)
	case strings.HasSuffix(key, "middlewares"):
		c.listed += strings.Count(text, ",")
	case key == "match":
		// Traefik's rules have hosts between quotes.
		c.values += strings.Count(text, "`") + strings.Count(text, `"`)
	}
}

func (c *census) addLong(text string) {
	if len(text) > longestLabel {
		c.longTexts += len(text)
	}
}
