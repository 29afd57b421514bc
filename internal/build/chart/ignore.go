package chart

import (
	"path"
	"strings"
)

// ignoreRules are the lines of a .helmignore.
type ignoreRules []ignoreRule

type ignoreRule struct {
	pattern string
	// anchored is true when the pattern is for the whole path, and not for its last part.
	negated, anchored, onlyDirectories bool
}

func parseIgnoreRules(text string) ignoreRules {
	var rules ignoreRules
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		var rule ignoreRule
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.onlyDirectories = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		rule.pattern = strings.TrimPrefix(line, "/")
		rules = append(rules, rule)
	}
	return rules
}

// match follows helm, not git: a ! rule brings nothing back, but ignores all that it does not match.
func (rules ignoreRules) match(name string, isDir bool) bool {
	for _, rule := range rules {
		subject := name
		if !rule.anchored {
			subject = path.Base(name)
		}
		matches, _ := path.Match(rule.pattern, subject) // Helm reports a pattern that is not valid.
		matches = matches && (isDir || !rule.onlyDirectories)
		if matches != rule.negated {
			return true
		}
	}
	return false
}
