// Package hostname finds and replaces whole host names in text.
package hostname

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// An @ after this ends a URL's or a connection string's credentials, and not a mailbox.
	credentials = regexp.MustCompile(`(:(//|\\/\\/)[^\s/?#@]*|(^|[\s"'=])[\w.-]+:[^\s/?#@]+)@$`)
	mailto      = regexp.MustCompile(`(?i)mailto:[^\s@]*@$`)
	imageTag    = regexp.MustCompile(`^(:\w[\w.-]*|(:\w[\w.-]*)?@sha256:\w+)($|[\s"',])`)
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
	return ReplaceEach(context.Background(), text, r.NewName)
}

// NewName returns what Replace puts in the place of one name.
func (r *Replacer) NewName(found Match) string {
	old := strings.ToLower(found.Name)
	replacement, listed := r.hosts[old]
	if !listed || !found.IsHost() {
		return found.Name
	}
	r.used[old] = true
	return replacement
}

// IsHost is false for a name that is part of an e-mail address or an image reference.
func (m Match) IsHost() bool { return !isSomethingElse(m.Before, m.After) }

func isSomethingElse(before, after string) bool {
	switch {
	case strings.HasPrefix(after, "@"), strings.HasSuffix(before, "%40"), strings.HasSuffix(before, "docker://"):
		return true
	case strings.HasSuffix(before, "@") && startsWithPort(after):
		// Kafka's 0@kafka:9093 is no mailbox.
		return false
	case strings.HasSuffix(before, "@"):
		// Neither pattern reaches back past white space or another @.
		before = before[max(0, strings.LastIndexAny(before[:len(before)-1], "@ \t\r\n")):]
		return !credentials.MatchString(before) || mailto.MatchString(before)
	}
	return !strings.HasSuffix(before, "//") && continuesAnImage(after)
}

// startsWithPort is false for git@host:42/repository.git, which names an owner.
func startsWithPort(after string) bool {
	rest := strings.TrimLeft(strings.TrimPrefix(after, ":"), "0123456789")
	path, _, _ := strings.Cut(rest, " ")
	return len(rest) < len(after)-1 && after[0] == ':' && (rest == "" || !inLabel(rest[0])) && !strings.Contains(path, ".git")
}

// continuesAnImage is true for a path with a tag or a digest, perhaps after a port.
func continuesAnImage(after string) bool {
	if port, hasPort := strings.CutPrefix(after, ":"); hasPort {
		after = strings.TrimLeft(port, "0123456789")
		if len(after) == len(port) {
			return false
		}
	}
	if !strings.HasPrefix(after, "/") {
		return false
	}
	tag := strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz0123456789._-/")
	path := after[:len(after)-len(tag)]
	return !strings.HasSuffix(path, "/") && !strings.Contains(path, "//") && imageTag.MatchString(tag)
}

// Unused lists the old names that Replace has not met.
func (r *Replacer) Unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.hosts)), func(old string) bool { return r.used[old] })
}

// Used lists the old names that Replace has met.
func (r *Replacer) Used() []string { return slices.Sorted(maps.Keys(r.used)) }

// Mentioned returns those of the hosts, in lower case, that text holds as whole names. It stops when ctx ends.
func Mentioned(ctx context.Context, text string, hosts map[string]bool) map[string]bool {
	var mentioned map[string]bool
	for found := range Names(text) {
		if ctx.Err() != nil {
			break
		}
		name := strings.ToLower(found.Name)
		if !hosts[name] || mentioned[name] || !found.IsHost() {
			continue
		}
		if mentioned == nil {
			mentioned = map[string]bool{}
		}
		mentioned[name] = true
	}
	return mentioned
}
