// Package standin makes numbered words that stand in for something during a build, and finds them again.
// Each use wraps a Family in a type of its own, so that one kind of stand-in cannot pass for another.
package standin

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const indexDigits = 7

// Family is a set of words with one random prefix. They are valid in names and hosts, and no repository can guess them.
type Family struct{ Prefix string }

// New returns a fresh family.
func New() Family { return Family{"kp" + strings.ToLower(rand.Text()[:14])} }

// Word returns the word with that index.
func (f Family) Word(index int) string { return fmt.Sprintf("%s%0*d", f.Prefix, indexDigits, index) }

// In reports whether text holds one of the words.
func (f Family) In(text string) bool { return f.Prefix != "" && strings.Contains(text, f.Prefix) }

// Indexes lists the words in text.
func (f Family) Indexes(text string) []int {
	var indexes []int
	f.Replace(text, func(index int) string {
		indexes = append(indexes, index)
		return ""
	})
	return indexes
}

// Replace returns text with each word replaced by what value gives for its index.
func (f Family) Replace(text string, value func(index int) string) string {
	if !f.In(text) {
		return text
	}
	var result strings.Builder
	result.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, f.Prefix)
		result.WriteString(before)
		if !found {
			return result.String()
		}
		text = after
		if len(after) < indexDigits {
			continue
		}
		if index, err := strconv.ParseUint(after[:indexDigits], 10, 31); err == nil {
			result.WriteString(value(int(index)))
			text = after[indexDigits:]
		}
	}
}

// Base64Finder returns a test for text that holds one of the words in base64, wrapped or not, and at any offset.
func (f Family) Base64Finder() func(text string) bool {
	var forms []string
	for offset := range 3 {
		// Only whole groups of three bytes encode the same whatever stands around them.
		groups := f.Prefix[offset:]
		groups = groups[:len(groups)-len(groups)%3]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(groups)))
	}
	return func(text string) bool {
		text = strings.ReplaceAll(text, "\n", "")
		return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
	}
}
