// Package secret hides the content of Secrets in messages.
package secret

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// Hiding anything shorter would only garble messages.
	shortest = 4
	// Kustomize's generators wrap base64 at this width.
	lineWidth = 70
)

// A YAML parser quotes a password that starts with *, and the start of any value of the wrong type.
var parserQuotes = regexp.MustCompile("(unknown anchor) '[^']*'|(cannot (?:unmarshal|decode) !!\\w+) `[^`]*`")

// Texts are values that no message may show.
type Texts []string

// Add remembers a value.
func (t *Texts) Add(text string) {
	if len(text) >= shortest {
		*t = append(*t, text)
	}
}

// Redact hides the values in a message.
func (t Texts) Redact(message string) string {
	var found []string
	for _, text := range t {
		for _, form := range forms(text) {
			form = strings.TrimSpace(form)
			if len(form) >= shortest && strings.Contains(message, form) {
				found = append(found, form)
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, form := range slices.Compact(found) {
		pairs = append(pairs, form, "***")
	}
	message = strings.NewReplacer(pairs...).Replace(message)
	return parserQuotes.ReplaceAllString(message, "$1$2")
}

// forms lists the ways in which a program might quote text.
func forms(text string) []string {
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	all := []string{text, encoded, strings.Trim(strconv.Quote(text), `"`)}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		all = append(all, string(decoded))
	}
	for line := range slices.Chunk([]byte(encoded), lineWidth) {
		all = append(all, string(line))
	}
	return append(all, strings.Split(text, "\n")...)
}
