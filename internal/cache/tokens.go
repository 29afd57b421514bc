package cache

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
)

const indexDigits = 7

// Tokens makes and finds numbered stand-ins. They are valid in names and hosts, and no repository can guess them.
type Tokens struct{ Prefix string }

// NewTokens returns a fresh family of tokens.
func NewTokens() Tokens { return Tokens{"kp" + strings.ToLower(rand.Text()[:14])} }

// Token returns the token with that index.
func (t Tokens) Token(index int) string { return fmt.Sprintf("%s%0*d", t.Prefix, indexDigits, index) }

// In reports whether text holds a token.
func (t Tokens) In(text string) bool { return t.Prefix != "" && strings.Contains(text, t.Prefix) }

// Replace returns text with each token replaced by what value gives for its index.
func (t Tokens) Replace(text string, value func(index int) string) string {
	if !t.In(text) {
		return text
	}
	var result strings.Builder
	result.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, t.Prefix)
		result.WriteString(before)
		if !found {
			return result.String()
		}
		text = after
		if index, err := strconv.ParseUint(after[:min(indexDigits, len(after))], 10, 31); err == nil && len(after) >= indexDigits {
			result.WriteString(value(int(index)))
			text = after[indexDigits:]
		}
	}
}
