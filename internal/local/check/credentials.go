package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// identitiesOf lists the cloud and Vault roles that a ServiceAccount or a workload acts as.
func identitiesOf(object manifest.Object) []string {
	marks := manifest.Marked(object, manifest.Identity)
	for _, pod := range manifest.Pods(object) {
		marks = append(marks, manifest.Marked(pod.Value, manifest.Identity)...)
	}
	var identities []string
	for _, mark := range marks {
		identities = append(identities, fmt.Sprintf("%s: %v", mark.Path.Last(), mark.Value))
	}
	return identities
}

func borrowedIdentities(c *checker, s *side) []problem {
	var theirs []string
	for _, object := range c.production.Objects {
		theirs = append(theirs, identitiesOf(object)...)
	}
	var problems []problem
	for _, object := range s.Objects {
		for _, identity := range identitiesOf(object) {
			if slices.Contains(theirs, identity) {
				problems = append(problems, problem{
					subject: subjectOf(object), near: "plugin", message: fmt.Sprintf("%s has production's identity (%s)", subjectOf(object), identity),
					remedy: "Set the parameter detachFrom, which removes it. Or keep the resource, and give it a role for previews with the parameter patches.",
				})
			}
		}
	}
	return problems
}

// storeKey is one entry of a store of secrets.
type storeKey struct {
	store, key string
	// account is where the store leads. It is "" if the render does not define the store.
	account string
}

func (k storeKey) equals(other storeKey) bool {
	return k.store == other.store && k.key == other.key && (k.account == other.account || k.account == "" || other.account == "")
}

func storeKeysOf(s *side, object manifest.Object) []storeKey {
	const (
		vault   = "spec.mount spec.project spec.vault.name spec.parameters.keyvaultName spec.parameters.vaultAddress"
		account = "spec.provider.*.server spec.provider.*.path spec.provider.*.projectID spec.provider.*.vaultUrl spec.provider.*.role"
	)
	id := manifest.Identify(object)
	entry := storeKey{store: id.Group() + strings.Join(manifest.Texts(object, vault), " ")}
	for _, reference := range manifest.References(object) {
		if !strings.HasSuffix(reference.Kind, "SecretStore") {
			continue
		}
		entry.store += " " + reference.Name
		for _, defined := range s.providers.Of(reference.Kind, reference.Name) {
			entry.account += strings.Join(manifest.Texts(defined, account), " ")
		}
	}
	var keys []storeKey
	for _, key := range manifest.Texts(object, manifest.KindOf(id).SecretKeys) {
		entry.key = key
		keys = append(keys, entry)
	}
	return keys
}

// borrowedSecrets finds each way in which a preview gets the content of production's Secrets.
func borrowedSecrets(c *checker, s *side) []problem {
	const remedy = "Set the parameter detachFrom, which drops it, and give previews Secrets of their own. Or point it at theirs with the parameter patches."
	var theirs []storeKey
	for _, object := range c.production.Objects {
		theirs = append(theirs, storeKeysOf(c.production, object)...)
	}
	var problems []problem
	for _, object := range s.Objects {
		var keys []string
		for _, key := range storeKeysOf(s, object) {
			if shown := manifest.Shorten(strings.Join(strings.Fields(key.key), " "), 80); slices.ContainsFunc(theirs, key.equals) && !slices.Contains(keys, shown) {
				keys = append(keys, shown)
			}
		}
		found := problem{subject: subjectOf(object), near: "plugin", remedy: remedy}
		switch source := pulledFrom(object); {
		case len(keys) > 0:
			found.message = fmt.Sprintf("%s uses production's %s in the secret store", found.subject, listed(keys))
		case slices.Contains(c.productionNamespaces, source):
			found.message = fmt.Sprintf("%s is filled by a replicator from production's namespace %s", found.subject, source)
			found.remedy = "Have it copy a Secret that is meant for previews, with the parameter patches."
		case sealingScope(object) == clusterWide && sealedTwin(c.production, object) != nil:
			found.message = found.subject + " is production's, and opens in any namespace"
		default:
			problems = append(problems, secretsInPlace(c, s, object)...)
			continue
		}
		problems = append(problems, found)
	}
	return problems
}

// pulledFrom returns the namespace from which a replicator fills a Secret, or "".
func pulledFrom(object manifest.Object) string {
	for _, mark := range manifest.Marked(object, manifest.Pull) {
		if namespace, _, qualified := strings.Cut(manifest.Text(mark.Value), "/"); qualified && object["kind"] == "Secret" {
			return namespace
		}
	}
	return ""
}

// secretsInPlace is for a preview that runs in production's namespace, where a name is enough to get a Secret.
func secretsInPlace(c *checker, s *side, workload manifest.Object) []problem {
	namespace := s.live(workload).Namespace
	if !manifest.RunsPods(workload) || !slices.Contains(c.productionNamespaces, namespace) || c.production.byID[s.live(workload)] != nil {
		return nil
	}
	pullSecrets := manifest.Texts(workload, manifest.KindOf(manifest.Identify(workload)).Pods.Below("spec.imagePullSecrets.*.name"))
	var problems []problem
	for _, reference := range manifest.References(workload) {
		usedThere := func(other manifest.Object) bool { return slices.Contains(manifest.References(other), reference) }
		if reference.Kind == "Secret" && !slices.Contains(pullSecrets, reference.Name) && !s.provides("Secret", reference.Name, namespace) &&
			slices.ContainsFunc(c.production.Objects, usedThere) {
			problems = append(problems, problem{
				subject: reference.String(), near: "destination", remedy: ownNamespaceRemedy + ".",
				message: fmt.Sprintf("%s reads production's %s, since it runs in the namespace %s", subjectOf(workload), reference, namespace),
			})
		}
	}
	return problems
}

// The scopes in which a SealedSecret can be opened.
const (
	strict        = "strict"
	namespaceWide = "namespace-wide"
	clusterWide   = "cluster-wide"
)

// sealingScope returns "" for anything but a SealedSecret.
func sealingScope(object manifest.Object) string {
	if !manifest.Identify(object).Is("bitnami.com", "SealedSecret") {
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
