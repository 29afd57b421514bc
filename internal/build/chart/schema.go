package chart

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	helm "helm.sh/helm/v4/pkg/chart/v2"
)

const schemaFile = "values.schema.json"

// Helm has these drafts built in.
var knownDraft = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/2019-09/|draft/2020-12/)?schema#?$`)

// dropOutsideSchemas takes out each schema that refers to a URL or another file, and returns their paths. Helm refuses
// those, and its earlier releases fetched them.
func dropOutsideSchemas(root *helm.Chart) (dropped []string) {
	for _, next := range withSubcharts(root) {
		var schema any
		_ = json.Unmarshal(next.Schema, &schema) // Helm reports it.
		if refersOutside(schema) {
			next.Schema, dropped = nil, append(dropped, next.ChartFullPath()+"/"+schemaFile)
		}
	}
	return dropped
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
		return isText && !strings.HasPrefix(target, "#") && !strings.HasPrefix(target, "urn:")
	case "$schema":
		return isText && !knownDraft.MatchString(target)
	}
	return false
}
