package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/parallel"
)

// Decode reads one resource's JSON. Numbers keep their spelling.
func Decode(text string) (object Object, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&object)
	return object, err
}

// DecodeAll reads each resource's JSON.
func DecodeAll(texts []string) ([]Object, error) { return parallel.Convert(texts, Decode) }

// Encode returns a value as JSON that a YAML parser reads back unchanged.
func Encode(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(EscapeForYAML(text)), err
}

var notYAML = regexp.MustCompile(`[\x7f-\x9f\x{FEFF}\x{FFFE}\x{FFFF}]`)

// EscapeForYAML escapes the characters that JSON may hold as they are but YAML may not. Argo CD and kustomize
// both read JSON with YAML parsers.
func EscapeForYAML(text []byte) []byte {
	if !slices.ContainsFunc(text, func(c byte) bool { return c >= 0x7f }) {
		return text
	}
	return notYAML.ReplaceAllFunc(text, func(character []byte) []byte { return fmt.Appendf(nil, `\u%04x`, []rune(string(character))[0]) })
}
