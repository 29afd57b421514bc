package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// SelectsKind reports whether the kind in a patch's target, which is a pattern or nothing, takes in that kind.
func SelectsKind(pattern, kind string) bool { return pattern == "" || MatchesWhole(pattern, kind) }

// MatchesWhole matches as kustomize's selectors do. A pattern that does not compile matches nothing.
func MatchesWhole(pattern, text string) bool {
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", text)
	return matched
}

// Requirements reads a label selector. A requirement that Kubernetes would refuse is in it too, and matches as it is written.
func Requirements(written map[string]any) labels.Requirements {
	var all labels.Requirements
	add := func(key, operator string, values ...any) {
		var texts []string
		for _, value := range values {
			texts = append(texts, fmt.Sprint(value))
		}
		// The library spells its operators in lower case, and DoesNotExist as !.
		spelled := selection.Operator(strings.Replace(strings.ToLower(operator), "doesnotexist", "!", 1))
		requirement, _ := labels.NewRequirement(key, spelled, texts)
		all = append(all, *requirement)
	}
	for _, key := range sortedKeys(Map(written, "matchLabels")) {
		add(key, "In", Get(written, "matchLabels", key))
	}
	for _, expression := range List(written, "matchExpressions") {
		add(Text(expression, "key"), Text(expression, "operator"), List(expression, "values")...)
	}
	return all
}

// Selects reports whether a selector matches the labels.
func Selects[T any](selector labels.Requirements, given map[string]T) bool {
	return !slices.ContainsFunc(selector, func(requirement labels.Requirement) bool { return !requirement.Matches(labelSet[T](given)) })
}

// labelSet spares a copy of the labels for each selector that is tried on them.
type labelSet[T any] map[string]T

func (s labelSet[T]) Has(key string) bool {
	_, has := s[key]
	return has
}

func (s labelSet[T]) Get(key string) string { return Text(s[key]) }

func (s labelSet[T]) Lookup(key string) (string, bool) { return s.Get(key), s.Has(key) }

// Limits reports whether a NetworkPolicy closes its pods in that direction, Ingress or Egress.
func Limits(policy Object, direction string) bool {
	types := Texts(policy, "spec.policyTypes.*")
	return slices.Contains(types, direction) || len(types) == 0 && (direction == "Ingress" || len(List(policy, "spec", "egress")) > 0)
}
