package check

import (
	"reflect"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// The scopes in which a SealedSecret can be opened.
const (
	strict        = "strict"
	namespaceWide = "namespace-wide"
	clusterWide   = "cluster-wide"
)

// sealingScope returns "" for anything but a SealedSecret.
func sealingScope(object manifest.Object) string {
	if !manifest.Is(object, "bitnami.com", "SealedSecret") {
		return ""
	}
	for _, scope := range []string{clusterWide, namespaceWide} {
		if manifest.Annotation(object, "sealedsecrets.bitnami.com/"+scope) == "true" {
			return scope
		}
	}
	return strict
}

// sealedTwin returns the other side's SealedSecret that has the same sealed data, or nil.
func sealedTwin(other *side, object manifest.Object) manifest.Object {
	sealed := manifest.Get(object, "spec", "encryptedData")
	for _, candidate := range other.Objects {
		if sealed != nil && sealingScope(candidate) != "" && reflect.DeepEqual(manifest.Get(candidate, "spec", "encryptedData"), sealed) {
			return candidate
		}
	}
	return nil
}

// sealedElsewhere needs no key: data that also stands under another name or namespace cannot be right for each preview.
func sealedElsewhere(c *checker, s *side) []problem {
	var problems []problem
	for _, object := range s.Objects {
		scope, mine := sealingScope(object), s.live(object)
		differs := func(other *side) bool {
			twin := sealedTwin(other, object)
			if twin == nil {
				return false
			}
			theirs := other.live(twin)
			return theirs.Namespace != "" && theirs.Namespace != mine.Namespace || scope == strict && theirs.Name != mine.Name
		}
		if scope != "" && scope != clusterWide && (differs(c.production) || slices.ContainsFunc(c.rendered, differs)) {
			problems = append(problems, problem{
				subject: subjectOf(object), near: "plugin",
				message: subjectOf(object) + " was sealed for another name or namespace, so the controller cannot open it in a preview",
				remedy:  "Seal values for previews with kubeseal --scope cluster-wide, or set the parameter detachFrom, which drops it.",
			})
		}
	}
	return problems
}

// opensProductionsSeal is true where production's sealed data has a scope that takes the preview in.
func opensProductionsSeal(c *checker, s *side, object manifest.Object) bool {
	twin := sealedTwin(c.production, object)
	if twin == nil {
		return false
	}
	mine, theirs := s.live(object), c.production.live(twin)
	isBeside := mine.Namespace == theirs.Namespace && mine.Name != theirs.Name
	return sealingScope(object) == clusterWide || sealingScope(object) == namespaceWide && isBeside
}
