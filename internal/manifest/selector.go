package manifest

import "regexp"

// SelectsKind reports whether the kind in a patch's target, which is a pattern or nothing, takes in that kind.
func SelectsKind(pattern, kind string) bool { return pattern == "" || MatchesWhole(pattern, kind) }

// MatchesWhole matches as kustomize's selectors do. A pattern that does not compile matches nothing.
func MatchesWhole(pattern, text string) bool {
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", text)
	return matched
}
