package appset

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// readSelector refuses what Argo CD does. Unlike Kubernetes, that takes any text as a value, such as a branch's name.
func readSelector(written map[string]any, path manifest.Path) (labels.Requirements, error) {
	all := manifest.Requirements(written)
	for _, r := range all {
		if problems := validation.IsQualifiedName(r.Key()); len(problems) > 0 {
			return nil, fmt.Errorf("%s: %q cannot be a selector's key: %s", path, r.Key(), strings.Join(problems, "; "))
		}
	}
	for _, expression := range manifest.List(written, "matchExpressions") {
		key, operator := manifest.Text(expression, "key"), manifest.Text(expression, "operator")
		takesValues, hasValues := operator == "In" || operator == "NotIn", len(manifest.List(expression, "values")) > 0
		switch {
		case !takesValues && operator != "Exists" && operator != "DoesNotExist":
			return nil, fmt.Errorf("%s: %s has the operator %q; write In, NotIn, Exists or DoesNotExist", path, key, operator)
		case takesValues && !hasValues:
			return nil, fmt.Errorf("%s: %s %s has no values; list some, or use Exists or DoesNotExist", path, key, operator)
		case !takesValues && hasValues:
			return nil, fmt.Errorf("%s: %s %s takes no values; remove them, or use In or NotIn", path, key, operator)
		}
	}
	return all, nil
}

// validateLabelValues is for a selector of clusters, which Argo CD gives to Kubernetes.
func validateLabelValues(selector labels.Requirements) error {
	for _, r := range selector {
		for _, value := range r.ValuesUnsorted() {
			if problems := validation.IsValidLabelValue(value); len(problems) > 0 {
				return fmt.Errorf("%s cannot be %q: %s", r.Key(), value, problems[0])
			}
		}
	}
	return nil
}

// about returns a selector's requirements for one key.
func about(selector labels.Requirements, key string) labels.Requirements {
	return slices.DeleteFunc(slices.Clone(selector), func(r labels.Requirement) bool { return r.Key() != key })
}
