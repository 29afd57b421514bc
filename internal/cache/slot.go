// Package cache holds finished builds, and fills them with another pull request's values.
package cache

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// Class says which texts may take a token's place without kustomize having been able to tell the difference.
type Class byte

// The classes. docs/performance.md gives the reason why each is safe.
const (
	// Pinned text was built with its value, so the build is good only for that value.
	Pinned Class = iota
	// Text is a string that kustomize only carries.
	Text
	// Word is like Text, in a field where a number or boolean would be typed as one.
	Word
	// Tag is an image tag.
	Tag
	// Namespace is the root kustomization's namespace.
	Namespace
	// Host is a new host of the hosts parameter.
	Host
)

var (
	tagForm  = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)
	wordForm = regexp.MustCompile(`^[A-Za-z0-9*][A-Za-z0-9_.-]*$`)
	// Any of these could be read as something other than a string, by YAML 1.1 or 1.2.
	typedForm = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null|[0-9][0-9a-fox_.-]*)$`)
)

// IsWord reports whether text is a simple string that no YAML parser takes for another type.
func IsWord(text string) bool { return wordForm.MatchString(text) && !typedForm.MatchString(text) }

// Admits reports whether text belongs to the class. OldHosts are those that the hosts parameter replaces, in lower case.
func (c Class) Admits(text string, oldHosts []string) bool {
	for _, host := range oldHosts {
		if c != Host && strings.Contains(strings.ToLower(text), host) {
			return false
		}
	}
	switch c {
	case Text:
		// Kustomize's YAML round trips can alter leading white space and unprintable characters.
		return text != "" && !strings.ContainsAny(text[:1], " \t\r\n") &&
			!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && !strings.ContainsRune("\t\r\n", r) })
	case Word, Host:
		return IsWord(text)
	case Tag:
		return tagForm.MatchString(text)
	case Namespace:
		return IsWord(text) && text != "default" && !strings.HasPrefix(text, "kube-")
	default:
		return false
	}
}

// Slot is a scalar or file that had placeholders, and how the build treated it.
type Slot struct {
	Source string
	Class  Class
	// Value and Unset are what a Pinned slot gave.
	Value placeholder.Value
	Unset bool
}

// evaluate returns the slot's text in another scope, and whether the build is good for it.
func (s Slot) evaluate(scope placeholder.Scope, oldHosts []string) (string, bool) {
	value, err := scope.Expand(s.Source)
	if _, unset := errors.AsType[*placeholder.UnsetError](err); unset {
		// Other placeholders beside the unset one could have steered the build, and their values are not recorded.
		return "", s.Unset && len(scope.Mentions(s.Source)) == 1
	}
	if err != nil || s.Unset {
		return "", false
	}
	if s.Class == Pinned {
		return "", value == s.Value
	}
	return value.Text, s.Class.Admits(value.Text, oldHosts)
}
