package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// isNew reports whether a namespace comes into being with the preview, so that it holds only what the render has.
func (c *checker) isNew(s *side, namespace string) bool {
	usesIt := func(other *side) bool {
		return other != s && slices.ContainsFunc(other.Objects, func(object manifest.Object) bool { return other.live(object).Namespace == namespace })
	}
	if len(c.rendered) == 1 {
		return s.provides("Namespace", namespace, "") && !slices.Contains(c.productionNamespaces, namespace)
	}
	return namespace != "" && !slices.ContainsFunc(c.rendered, usesIt)
}

func isRequired(s *side, user manifest.Object, reference manifest.Reference) bool {
	checked := []string{"Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim", "SecretStore", "SecretProviderClass", "Issuer", "Service", "Gateway"}
	switch {
	case !slices.Contains(checked, reference.Kind) || reference.Optional || manifest.IsAlwaysThere(reference.Kind, reference.Name):
		return false
	case reference.Backend && !isServiceBackend(user, reference):
		return false
	case reference.Kind == "PersistentVolumeClaim" && isFromTemplate(s, user, reference.Name):
		return false
	}
	return s.namespaceOf(user, reference) == s.live(user).Namespace
}

// isFromTemplate is true for a claim that a StatefulSet makes, and for one that the user's own template takes the place of.
func isFromTemplate(s *side, user manifest.Object, claim string) bool {
	const templates = "spec.volumeClaimTemplates.*.metadata.name"
	for _, object := range s.Objects {
		for _, template := range manifest.Texts(object, templates) {
			if strings.HasPrefix(claim, template+"-"+manifest.Identify(object).Name+"-") {
				return true
			}
		}
	}
	return slices.Contains(manifest.Texts(user, templates), claim)
}

func (s *side) isProvided(reference manifest.Reference) bool {
	return slices.ContainsFunc(s.Results, func(result preview.Result) bool { return result.IsProvided(reference.Kind, reference.Name) })
}

// mayMake guesses whether an operator that we do not know makes a resource: those are named after their owner, or in its spec.
func (s *side) mayMake(reference manifest.Reference) bool {
	return slices.ContainsFunc(s.familyObjects(), func(object manifest.Object) bool {
		id := manifest.Identify(object)
		if !s.isUnknown(id) {
			return false
		}
		makes := strings.HasPrefix(reference.Name+"-", id.Name+"-") && !isPolicy(id)
		manifest.EachText(object, func(path manifest.Path, text string) {
			makes = makes || text == reference.Name && path.Is("**.writeConnectionSecretToRef.name **.target.name **.destination.name **.secretName **.connectionSecret")
		})
		return makes
	})
}

// isPolicy is true for kinds that only configure something else, and are often named after it.
func isPolicy(id manifest.ID) bool {
	return slices.ContainsFunc([]string{"Policy", "Config", "Monitor", "Rule", "Filter", "Profile", "Server", "Stream", "Template", "Authentication", "Transport", "Option"},
		func(suffix string) bool { return strings.HasSuffix(id.Kind, suffix) })
}

func missingReferences(c *checker, s *side) []problem {
	if !s.isWhole() {
		return nil
	}
	var missing []manifest.Reference
	users := map[string][]string{}
	isNew := map[string]bool{}
	for _, object := range s.Objects {
		namespace := s.live(object).Namespace
		if _, known := isNew[namespace]; !known {
			isNew[namespace] = c.isNew(s, namespace)
		}
		if !isNew[namespace] || !manifest.Runs(object) {
			continue
		}
		for _, reference := range manifest.References(object) {
			name := reference.String()
			if !isRequired(s, object, reference) || s.provides(reference.Kind, reference.Name, namespace) || s.isProvided(reference) || s.mayMake(reference) {
				continue
			}
			if len(users[name]) == 0 {
				missing = append(missing, reference)
			}
			if !slices.Contains(users[name], subjectOf(object)) {
				users[name] = append(users[name], subjectOf(object))
			}
		}
	}
	var problems []problem
	for _, reference := range missing {
		problems = append(problems, missingReference(s, reference, users[reference.String()]))
	}
	return problems
}

func missingReference(s *side, reference manifest.Reference, users []string) problem {
	found := problem{
		subject: subjectOfID(manifest.ID{Kind: reference.Kind, Name: reference.Name}), near: "plugin",
		remedy: "Add it to the previews with the parameter components, or point at another with the parameter patches.",
	}
	found.message = fmt.Sprintf("nothing provides %s, which is needed by %s", found.subject, listed(users))
	if reference.Kind == "Secret" {
		found.remedy = "Have one that is meant for previews put into each namespace with the label " + preview.PreviewLabel + ", or add it with the parameter components. " +
			"Do not copy production's."
	}
	for _, cut := range s.cuts {
		if cut.Change.Drops && len(manifest.NewProviders([]manifest.Object{cut.Object}).Of(reference.Kind, reference.Name)) > 0 {
			found.message += fmt.Sprintf("; the parameter %s dropped %s", cut.Parameter, subjectOf(cut.Object))
			break
		}
	}
	return found
}

func hasEntry(s *side) bool {
	return slices.ContainsFunc(s.Objects, func(object manifest.Object) bool {
		isRoute := manifest.KindOf(manifest.Identify(object)).Role == manifest.Route
		return isRoute && !manifest.IsOnlyInMesh(object) || manifest.IsOpenService(object)
	})
}

// noEntry is silent about what never had an entry, such as a queue's worker.
func noEntry(c *checker, s *side) []problem {
	isContent := func(object manifest.Object) bool {
		id := manifest.Identify(object)
		return !id.Is("", "Namespace") && id.Name != preview.FenceName
	}
	if len(s.cuts) > 0 && !slices.ContainsFunc(s.Objects, isContent) {
		return []problem{{
			subject: c.set.Subject(), near: "plugin", message: "the parameters dropped every resource, so a preview is an empty namespace",
			remedy: "Set the source's path to the overlay that has the application's workloads.",
		}}
	}
	wasClosed := func(cut preview.Cut) bool {
		return cut.Change == preview.BecameClusterIP || manifest.Identify(cut.Object).Kind == "TargetGroupBinding"
	}
	if !s.isWhole() || slices.ContainsFunc(s.family(), hasEntry) || !hasEntry(c.production) && !slices.ContainsFunc(s.cuts, wasClosed) {
		return nil
	}
	return []problem{{
		subject: c.set.Subject(), near: "plugin", message: "a preview has no route, LoadBalancer or NodePort left, so only kubectl port-forward reaches it",
		remedy: "Add an Ingress or a route with the parameter components, or list the Service in the parameter keep.",
	}}
}
