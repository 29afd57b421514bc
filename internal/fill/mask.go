package fill

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// mask is a Unicode noncharacter. While YAML is parsed, it stands in for a placeholder's character that YAML would act on.
type mask rune

const (
	masked         = "{}[],?:"
	firstMask mask = '\uFDD0'
)

var maskInUse = regexp.MustCompile(`(?i)[\x{FDD0}-\x{FDD6}]|\\u(0000)?FDD[0-6]`)

func needsMasks(text string) bool {
	return strings.Contains(text, "${") && !maskInUse.MatchString(text)
}

func applyMasks(scope placeholder.Scope, text string) string {
	var result strings.Builder
	last := 0
	for _, span := range scope.Spans(text) {
		result.WriteString(text[last:span[0]])
		for _, c := range []byte(text[span[0]:span[1]]) {
			if index := strings.IndexByte(masked, c); index >= 0 {
				result.WriteRune(rune(firstMask + mask(index)))
			} else {
				result.WriteByte(c)
			}
		}
		last = span[1]
	}
	return result.String() + text[last:]
}

func removeMasks(node *yaml.Node) {
	node.Value = strings.Map(func(r rune) rune {
		if index := int(mask(r) - firstMask); index >= 0 && index < len(masked) {
			return rune(masked[index])
		}
		return r
	}, node.Value)
	for _, child := range node.Content {
		removeMasks(child)
	}
}
