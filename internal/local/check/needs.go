package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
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
	return slices.ContainsFunc(s.family.unknown(), func(object manifest.Object) bool {
		id := manifest.Identify(object)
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

// runningInNew returns the resources that run in a namespace which holds nothing but the render.
func (c *checker) runningInNew(s *side) []manifest.Object {
	if !s.isWhole() {
		return nil
	}
	isNew := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(s.Objects), func(object manifest.Object) bool {
		namespace := s.live(object).Namespace
		if _, known := isNew[namespace]; !known {
			isNew[namespace] = c.isNew(s, namespace)
		}
		return !isNew[namespace] || !manifest.Runs(object)
	})
}

func (s *side) lacks(user manifest.Object, reference manifest.Reference) bool {
	return isRequired(s, user, reference) && !s.provides(reference.Kind, reference.Name, s.live(user).Namespace) && !s.isProvided(reference) && !s.mayMake(reference)
}

// annotatedSecrets returns those that a route's annotations name, such as the one with its users' passwords.
func annotatedSecrets(object manifest.Object) (references []manifest.Reference) {
	for _, field := range manifest.Find(object, "metadata.annotations.*") {
		namespace, name := path.Split(manifest.Text(field.Value))
		isRoute := manifest.KindFor(object).Role == manifest.Route
		if isRoute && strings.HasSuffix(field.Path.Last(), "-secret") && name != "true" && name != "false" && name != "" && manifest.Subdomain.Problem(name) == "" {
			references = append(references, manifest.Reference{Kind: "Secret", Name: name, Namespace: strings.TrimSuffix(namespace, "/")})
		}
	}
	return references
}

// lack is something that nothing provides.
type lack struct {
	manifest.Reference
	users  []string
	effect effect
	// isForPods is true where a pod reads it, which a generated one is good for.
	isForPods bool
}

func missingReferences(c *checker, s *side) (problems []problem) {
	var lacks []*lack
	byName := map[string]*lack{}
	for _, object := range c.runningInNew(s) {
		annotated := annotatedSecrets(object)
		for _, reference := range append(manifest.References(object), annotated...) {
			if !s.lacks(object, reference) {
				continue
			}
			found := byName[reference.String()]
			if found == nil {
				found = &lack{Reference: reference}
				lacks, byName[reference.String()] = append(lacks, found), found
			}
			if !slices.Contains(found.users, subjectOf(object)) {
				found.users = append(found.users, subjectOf(object))
			}
			found.isForPods = found.isForPods || manifest.RunsPods(object) && !reference.Pull
			// An image may be public, and an Ingress with no certificate gets the controller's.
			if found.isForPods || slices.Contains(annotated, reference) {
				found.effect = stops
			} else if reference.Kind != "Secret" || object["kind"] != "Ingress" {
				found.effect = max(found.effect, mayStop)
			}
		}
	}
	for _, found := range lacks {
		problems = append(problems, c.missingReference(s, found))
	}
	return problems
}

func (c *checker) missingReference(s *side, missing *lack) problem {
	found := problem{subject: subjectOfID(manifest.ID{Kind: missing.Kind, Name: missing.Name}), near: "plugin", effect: missing.effect}
	found.message = fmt.Sprintf("nothing provides %s, which is needed by %s", found.subject, Listed(missing.users))
	provided := providedFix(missing.Kind, s.move.BaseName(missing.Name))
	switch isSecret := missing.Kind == "Secret"; {
	case (isSecret || missing.Kind == "ServiceAccount") && missing.isForPods && !s.settings.GenerateMissing:
		found.remedy = c.remedy(s, "Have it made for each preview, by adding to the parameters:", generateFix())
	case isSecret:
		found.remedy = c.remedy(s, "Have one that is meant for previews, and not production's, put into each namespace with the label "+preview.PreviewLabel+
			". Then add to the parameters:", provided)
	default:
		found.remedy = c.remedy(s, "Add it with the parameter components, and allow its kind in the AppProject. Or, if the cluster puts it into each preview, add to the parameters:", provided)
	}
	for _, cut := range s.cuts {
		if cut.Change.Drops && len(manifest.NewProviders([]manifest.Object{cut.Object}).Of(missing.Kind, missing.Name)) > 0 {
			found.message += fmt.Sprintf("; the parameter %s dropped %s", cut.Parameter, subjectOf(cut.Object))
			break
		}
	}
	return found
}

// missingKeys is for a Secret or a ConfigMap that is there.
func missingKeys(c *checker, s *side) (problems []problem) {
	for _, object := range s.Objects {
		for _, read := range manifest.Reads(object) {
			holder := s.byID[s.live(manifest.Object{"apiVersion": "v1", "kind": read.Kind, "metadata": map[string]any{"name": read.Name, "namespace": s.live(object).Namespace}})]
			if holder == nil || read.Optional || len(read.Keys) == 0 || !manifest.Runs(object) || manifest.IsFilledLater(holder) || len(s.providers.Of(read.Kind, read.Name)) > 1 {
				continue
			}
			for _, key := range read.Keys {
				if manifest.HasKey(holder, key) {
					continue
				}
				found := problem{
					subject: subjectOf(holder) + "/" + key, near: "plugin", effect: stops,
					message: fmt.Sprintf("nothing provides the key %s/%s, which is needed by %s", subjectOf(holder), key, subjectOf(object)),
					remedy:  c.remedy(s, "Give it a value, by adding to the parameters:", setFix(read.Kind+"/"+s.move.BaseName(read.Name)+"/"+key)),
				}
				if read.Kind == "Secret" {
					found.remedy = c.remedy(s, "Have it made for each preview, by adding to the parameters:", generateFix())
				}
				problems = append(problems, found)
			}
		}
	}
	return problems
}

// missingHosts finds a host of one word, which can only be a Service beside the pod.
func missingHosts(c *checker, s *side) (problems []problem) {
	for _, object := range c.runningInNew(s) {
		for _, setting := range address.Settings(object) {
			host, isServer := infer.BareHost(setting.Key, setting.Value)
			if host == "" || s.isMadeUp(manifest.Identify(object).Name, setting.Key) || !s.lacks(object, manifest.Reference{Kind: "Service", Name: host}) {
				continue
			}
			found := problem{subject: "Service/" + host, near: "plugin", effect: mayStop}
			found.message = fmt.Sprintf("nothing provides %s, which is the host in %s of %s", found.subject, setting.Key, subjectOf(object))
			found.remedy = c.serviceRemedy(host, "Add it with the parameter components, or give that setting another address with the parameter set.")
			if isServer {
				found.effect = stops
			}
			problems = append(problems, found)
		}
	}
	return problems
}
