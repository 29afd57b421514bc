package chart

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

const schemaFile = "values.schema.json"

// Helm has these drafts built in.
var knownDraft = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/2019-09/|draft/2020-12/)?schema#?$`)

// hasOutsideSchema reports whether a chart or a subchart has a schema for its values that refers to a URL or another
// file. Helm would fetch or read that itself.
func (l *Loader) hasOutsideSchema(files []file, depth int) bool {
	return slices.ContainsFunc(files, func(f file) bool {
		if strings.HasSuffix(f.name, schemaFile) {
			var schema any
			_ = json.Unmarshal(textfile.Clean(f.data), &schema) // Helm reports it.
			return refersOutside(schema)
		}
		if !strings.HasSuffix(f.name, ".tgz") {
			return false
		}
		packed, err := l.unpackSome(f.data, schemaFile, ".tgz")
		return err != nil || depth > deepest || l.hasOutsideSchema(packed, depth+1)
	})
}

func refersOutside(schema any) bool {
	switch typed := schema.(type) {
	case []any:
		return slices.ContainsFunc(typed, refersOutside)
	case map[string]any:
		for key, value := range typed {
			if isOutsideReference(key, value) || refersOutside(value) {
				return true
			}
		}
	}
	return false
}

func isOutsideReference(key string, value any) bool {
	target, isText := value.(string)
	switch key {
	case "$ref", "$dynamicRef", "$recursiveRef":
		return isText && !strings.HasPrefix(target, "#")
	case "$schema":
		return isText && !knownDraft.MatchString(target)
	}
	return false
}
