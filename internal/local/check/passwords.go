package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// heldCredential is a password, token or key, where it is written.
type heldCredential struct {
	address.Setting
	holder manifest.Object
	// shown is the variable or the data key that has it. Key may be read out of a value, so it could be a piece of a password.
	shown string
}

// place is the same for all that one variable or data key holds.
func (h heldCredential) place() string { return h.shown + " of " + subjectOf(h.holder) }

// productionsCredentials returns the values of those that production's render has.
func (c *checker) productionsCredentials() map[string]bool {
	values := map[string]bool{}
	for _, object := range c.production.Objects {
		for _, credential := range credentialsOf(c.production, object) {
			values[credential.Value] = true
		}
	}
	return values
}

// openedEndpoints finds production's addresses for which the preview has production's credential too.
func openedEndpoints(c *checker, s *side) []problem {
	theirs := c.credentials()
	var problems []problem
	for _, shared := range c.endpointsInCommon(s) {
		where := shared.credentialIn(s, theirs)
		if where == "" {
			continue
		}
		if where == shared.place() {
			where = "the same value"
		}
		problems = append(problems, problem{
			subject: shared.Host, near: "plugin", remedy: c.serviceRemedy(shared.Host, "Give previews their own address and credential, with the parameter set."),
			message: fmt.Sprintf("%s has production's address %s in %s, and production's credential for it is in %s", subjectOf(shared.owner), shared.Host, shared.setting, where),
		})
	}
	return problems
}

// plainCredentials finds the others. A preview can call any public API, and its author can read all that it holds.
func plainCredentials(c *checker, s *side) []problem {
	theirs := c.credentials()
	if len(theirs) == 0 {
		return nil
	}
	reported := map[string]bool{}
	for _, shared := range c.endpointsInCommon(s) {
		reported[shared.credentialIn(s, theirs)] = true
	}
	keys := map[string][]string{}
	var holders []manifest.Object
	for _, object := range s.Objects {
		for _, credential := range credentialsOf(s, object) {
			holder := subjectOf(credential.holder)
			if !theirs[credential.Value] || reported[credential.place()] || c.production.byID[s.live(credential.holder)] != nil {
				continue
			}
			reported[credential.place()] = true
			if keys[holder] == nil {
				holders = append(holders, credential.holder)
			}
			keys[holder] = append(keys[holder], credential.shown)
		}
	}
	var problems []problem
	for _, object := range holders {
		holder := subjectOf(object)
		problems = append(problems, problem{
			subject: holder, near: "plugin", message: fmt.Sprintf("%s has production's credential in %s", holder, Listed(keys[holder])),
			remedy: c.otherValues(s, object, keys[holder]),
		})
	}
	return problems
}

// otherValues has the lines for those keys and variables that hold nothing but a credential.
func (c *checker) otherValues(s *side, holder manifest.Object, keys []string) string {
	settings := address.Settings(holder)
	var entries []string
	for _, credential := range credentialsOf(s, holder) {
		isWhole := slices.ContainsFunc(settings, func(next address.Setting) bool { return next.Key == credential.shown && next.Value == credential.Value })
		id := manifest.Identify(holder)
		entry := fmt.Sprintf(`%s: "${random.%s}"`, infer.Quote(id.Kind+"/"+s.move.BaseName(id.Name)+"/"+credential.shown), placeholder.Slug(credential.shown, 60))
		if isWhole && supply.IsKey(credential.shown) && slices.Contains(keys, credential.shown) && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	if len(entries) < len(keys) {
		return "Give previews other values, with the parameter set or patches."
	}
	return c.remedy(s, "Give previews other values, by adding to the parameters:", fix{[][2]string{{"set", "{" + strings.Join(entries, ", ") + "}"}}, coreKinds("Secret")})
}

func (e sharedEndpoint) place() string {
	return heldCredential{holder: e.owner, shown: e.setting}.place()
}

// credentialIn returns the place where the preview has one of production's credentials for the address, or "".
func (e sharedEndpoint) credentialIn(s *side, productions map[string]bool) string {
	if e.Password != "" {
		if slices.ContainsFunc(e.theirs, func(theirs namedEndpoint) bool { return theirs.Password == e.Password }) {
			return e.place()
		}
		return ""
	}
	for _, neighbour := range readTogether(s, e.owner) {
		for _, credential := range credentialsOf(s, neighbour) {
			if productions[credential.Value] && address.Opens(credential.Key, e.Endpoint) {
				return credential.place()
			}
		}
	}
	return ""
}

// credentialsOf lists a resource's credentials, and those that only the name of one of its variables shows to be such.
func credentialsOf(s *side, object manifest.Object) []heldCredential {
	return s.credentials()[s.live(object)]
}

func credentialsOfEach(s *side) map[manifest.ID][]heldCredential {
	all := map[manifest.ID][]heldCredential{}
	for _, object := range s.Objects {
		var found []heldCredential
		add := func(holder manifest.Object, shown string, setting address.Setting) {
			for _, credential := range address.Credentials(setting, manifest.Is(holder, "", "Secret")) {
				// DB_SECRET=db-login names one.
				namesSecret := strings.HasSuffix(strings.ToLower(credential.Key), "secret") && s.namesSecret(credential.Value)
				if !namesSecret {
					found = append(found, heldCredential{credential, holder, shown})
				}
			}
		}
		for _, setting := range address.Settings(object) {
			add(object, setting.Key, setting)
		}
		for _, container := range manifest.Containers(object) {
			for _, variable := range manifest.Maps(container, "env.*") {
				source := manifest.Map(variable, "valueFrom", "secretKeyRef")
				key := manifest.Text(source, "key")
				for _, secret := range s.providers.Of("Secret", manifest.Text(source, "name")) {
					value := manifest.Text(secret, "stringData", key) + manifest.DecodeData(manifest.Text(secret, "data", key))
					add(secret, key, address.Setting{Key: manifest.Text(variable, "name"), Value: strings.TrimSpace(value)})
				}
			}
		}
		all[s.live(object)] = append(all[s.live(object)], found...)
	}
	return all
}

func (s *side) namesSecret(name string) bool {
	isIt := func(cut preview.Cut) bool {
		return len(manifest.NewProviders([]manifest.Object{cut.Object}).Of("Secret", name)) > 0
	}
	return len(s.providers.Of("Secret", name)) > 0 || slices.ContainsFunc(s.cuts, isIt)
}

// readTogether returns a resource with the workloads that read it, and all that those read.
func readTogether(s *side, object manifest.Object) []manifest.Object {
	together, id := []manifest.Object{object}, manifest.Identify(object)
	isIt := func(other manifest.Object) bool { return manifest.Identify(other) == id }
	for _, workload := range s.Objects {
		group := []manifest.Object{workload}
		for _, reference := range manifest.References(workload) {
			if reference.Kind == "Secret" || reference.Kind == "ConfigMap" {
				group = append(group, s.providers.Of(reference.Kind, reference.Name)...)
			}
		}
		// Any pod can reach an ExternalName.
		if slices.ContainsFunc(group, isIt) || id.Is("", "Service") {
			together = append(together, group...)
		}
	}
	return together
}
