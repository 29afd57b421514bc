package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// identitiesOf lists the cloud and Vault roles that a resource, or what is made from it, acts as.
func identitiesOf(object manifest.Object) []string {
	var identities []string
	for _, mark := range manifest.MarkedAnywhere(object, manifest.Identity) {
		// A chart may write the annotation with no role in it.
		if role := manifest.Text(mark.Value); role != "" {
			identities = append(identities, mark.Path.Last()+": "+role)
		}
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
	const (
		remedy     = "Set the parameter detachFrom, which drops it, and generateMissing, which makes Secrets of the preview's own. Or point it at theirs with the parameter patches."
		pullRemedy = "Have it copy a Secret that is meant for previews, with the parameter patches."
	)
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
		source := pulledFrom(object)
		switch {
		case len(keys) > 0:
			found.message = fmt.Sprintf("%s uses production's %s in the secret store", found.subject, Listed(keys))
		case slices.Contains(c.productionNamespaces, source.Namespace):
			found.message = fmt.Sprintf("%s is filled by a replicator from production's namespace %s", found.subject, source.Namespace)
			found.remedy = pullRemedy
		case c.productionPulls(source) && !isMeantForAll(object):
			found.message = fmt.Sprintf("%s is filled by a replicator from %s/%s, as production's is", found.subject, source.Namespace, source.Name)
			found.remedy = pullRemedy
		case opensProductionsSeal(c, s, object):
			found.message = fmt.Sprintf("%s is production's, and opens in a preview too, since it is sealed %s", found.subject, sealingScope(object))
		default:
			problems = append(problems, secretsInPlace(c, s, object)...)
			continue
		}
		problems = append(problems, found)
	}
	return problems
}

// pulledFrom returns the Secret from which a replicator fills this one, or the zero Reference.
func pulledFrom(object manifest.Object) manifest.Reference {
	marks := manifest.Marked(object, manifest.Pull)
	if len(marks) == 0 || !manifest.Is(object, "", "Secret") {
		return manifest.Reference{}
	}
	namespace, name, qualified := strings.Cut(strings.TrimSpace(manifest.Text(marks[0].Value)), "/")
	if !qualified {
		return manifest.Reference{}
	}
	return manifest.Reference{Kind: "Secret", Namespace: namespace, Name: name}
}

func (c *checker) productionPulls(source manifest.Reference) bool {
	pullsIt := func(object manifest.Object) bool { return pulledFrom(object) == source }
	return source.Name != "" && slices.ContainsFunc(c.production.Objects, pullsIt)
}

// isMeantForAll is true for a certificate and a registry's login, which every namespace usually copies from one place.
func isMeantForAll(secret manifest.Object) bool {
	return slices.Contains([]string{"kubernetes.io/tls", "kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg"}, manifest.Text(secret, "type"))
}

// secretsInPlace is for a preview that runs in production's namespace, where a name is enough to get a Secret.
func secretsInPlace(c *checker, s *side, workload manifest.Object) []problem {
	namespace := s.live(workload).Namespace
	if !manifest.RunsPods(workload) || !slices.Contains(c.productionNamespaces, namespace) || c.production.byID[s.live(workload)] != nil {
		return nil
	}
	var problems []problem
	for _, reference := range manifest.References(workload) {
		usedThere := func(other manifest.Object) bool { return slices.Contains(manifest.References(other), reference) }
		if reference.Kind == "Secret" && !reference.Pull && !s.provides("Secret", reference.Name, namespace) &&
			slices.ContainsFunc(c.production.Objects, usedThere) {
			problems = append(problems, problem{
				subject: reference.String(), near: "destination", remedy: ownNamespaceRemedy + ".",
				message: fmt.Sprintf("%s reads production's %s, since it runs in the namespace %s", subjectOf(workload), reference, namespace),
			})
		}
	}
	return problems
}
