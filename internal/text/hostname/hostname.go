// Package hostname finds and replaces whole host names in text.
package hostname

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// How far around a name its meaning is looked for.
const context = 256

var (
	// A name is a run of labels. What stands before it in \n, %2F or a shell's :- is no part of it.
	name = regexp.MustCompile(`(\\[nrt]|%[0-9A-Fa-f]{2}|:-)|(?:\*\.)?[\w-]+(?:\.[\w-]+)*`)
	// An @ after this ends a URL's or a connection string's credentials, and not a mailbox.
	credentials = regexp.MustCompile(`(://[^\s/?#@]*|(^|[\s"'=])[\w.-]+:[^\s/?#@]+)@$`)
	mailto      = regexp.MustCompile(`(?i)mailto:[^\s@]*@$`)
	imageSuffix = regexp.MustCompile(`^(:\d+)?(/[a-z0-9._-]+)+(:\w[\w.-]*|(:\w[\w.-]*)?@sha256:\w+)($|[\s"',])`)
)

// Replacer replaces host names, and remembers which it has met.
type Replacer struct {
	hosts map[string]string
	used  map[string]bool
}

// NewReplacer takes the old names, in lower case, with their new ones.
func NewReplacer(hosts map[string]string) *Replacer { return &Replacer{hosts, map[string]bool{}} }

// Replace leaves longer names, e-mail addresses and image references alone.
func (r *Replacer) Replace(text string) string {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(r.hosts)), func(old string) bool { return strings.Contains(lower, old) }) {
		return text
	}
	var result strings.Builder
	last := 0
	for _, at := range name.FindAllStringIndex(text, -1) {
		old := strings.ToLower(text[at[0]:at[1]])
		replacement, listed := r.hosts[old]
		if !listed || isSomethingElse(text[max(0, at[0]-context):at[0]], text[at[1]:min(len(text), at[1]+context)]) {
			continue
		}
		r.used[old] = true
		result.WriteString(text[last:at[0]] + replacement)
		last = at[1]
	}
	return result.String() + text[last:]
}

func isSomethingElse(before, after string) bool {
	switch {
	case strings.HasPrefix(after, "@"), strings.HasSuffix(before, "%40"), strings.HasSuffix(before, "docker://"):
		return true
	case strings.HasSuffix(before, "@"):
		return !credentials.MatchString(before) || mailto.MatchString(before)
	}
	return !strings.HasSuffix(before, "//") && imageSuffix.MatchString(after)
}

// Unused lists the old names that Replace has not met.
func (r *Replacer) Unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.hosts)), func(old string) bool { return r.used[old] })
}

// Mentions reports whether text holds host as a whole name.
func Mentions(text, host string) bool {
	replacer := NewReplacer(map[string]string{strings.ToLower(host): ""})
	replacer.Replace(text)
	return len(replacer.used) > 0
}
