package cache

import (
	"cmp"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// judge gives each substitution the conditions of all places where its token starts. It returns why a substitution can have no token, if
// one cannot. It needs no token in the build, so it also tells whether a build without them could have had them.
func (r *Recording) judge() Reason {
	if r.stopped != "" {
		return r.stopped
	}
	verdicts := map[start]verdict{}
	for _, entry := range r.starts {
		found, known := verdicts[entry.start]
		if !known {
			found = r.flow.follow(entry.start)
			verdicts[entry.start] = found
		}
		if found.refusal != "" {
			return found.refusal
		}
		r.mayHash = r.mayHash || found.hashed
		r.mayEncode = r.mayEncode || entry.encoded
		for key := range found.holders {
			r.holders[holder{entry.substitution, key}] = true
		}
		for _, wanted := range found.conditions {
			// A delimiter may cut the token itself, and a pattern may match it.
			if !wanted.holds(r.tokens.Word(entry.substitution)) || !r.substitutions[entry.substitution].need(wanted) {
				return wanted.Why
			}
		}
	}
	return ""
}

// need reports whether the substitution has room for the condition.
func (s *Substitution) need(wanted condition) bool {
	if !slices.Contains(s.Conditions, wanted) {
		s.Conditions = append(s.Conditions, wanted)
	}
	return len(s.Conditions) <= mostConditions
}

// holder is a key whose scalar may hold YAML with a substitution's token in it.
type holder struct {
	substitution int
	key          string
}

// checkOutput looks at each scalar of a resource that has tokens. It notes the namespaces that the resource spells out.
func (r *Recording) checkOutput(object manifest.Object, schemas func() *schema.Table) (refusal Reason) {
	id := manifest.Identify(object)
	manifest.RewriteText(object, func(path manifest.Path, text string) string {
		if path.Last() == "namespace" {
			r.SpellsNamespace(text)
		}
		for _, index := range r.tokens.Indexes(text) {
			if index >= len(r.substitutions) {
				continue
			}
			substitution := &r.substitutions[index]
			isNamespace := substitution.Class == Namespace && text == r.tokens.Word(index)
			switch {
			// Only a var gets this far. Kustomize goes by identities once more, to drop what is local configuration.
			case path.Is("apiVersion kind"), path.Is("metadata.namespace") && !isNamespace, path.Is("metadata.name") && (!isNamespace || id.Kind != "Namespace"):
				refusal = HiddenToken
			case substitution.Shape == path.Shape() && !staysString(substitution.Class, path, schemas().Kind(id.APIVersion, id.Kind).At(path)):
				refusal = cmp.Or(refusal, FieldType)
			case r.checksHosts && hidesHost(id, path, substitution.Shape):
				refusal = HiddenToken
			case r.holders[holder{index, spotAt(path).key}]:
				substitution.need(condition{Test: word, Why: Replacements})
			}
		}
		return text
	})
	return refusal
}

// ChecksHosts is told that the preview will ask which hosts the files spell out. That is not known of a token's value.
func (r *Recording) ChecksHosts() { r.checksHosts = true }

// hidesHost is false for a placeholder that is a route's whole host, since the preview does not ask about that one.
func hidesHost(id manifest.ID, path manifest.Path, written manifest.Shape) bool {
	kind := manifest.KindOf(id)
	return path.Is(kind.HostRules) || written != path.Shape() && (path.Is(kind.Hosts) || path.Is(kind.TLSHosts))
}

// staysString is false for a field that turned out to take another type, as by a CRD in the build.
func staysString(class Class, path manifest.Path, typ schema.Type) bool {
	return typ == schema.String || typ == schema.Unknown && (class == Untyped || fill.IsStringByName(path))
}

// hidesHash is true for a name whose hash we could not work out again, when a token may have gone into it.
func (r *Recording) hidesHash(objects []manifest.Object) bool {
	return r.mayHash && len(manifest.StrayHashes(objects)) > 0
}

// hidesBase64 is true for a token that is still encoded once the Secrets' data has been dealt with.
func (r *Recording) hidesBase64(objects []manifest.Object) bool {
	return r.mayEncode && anyText(objects, r.tokens.Base64Finder())
}

// anyIn reports whether the objects hold a token, be it in base64.
func (t Tokens) anyIn(objects []manifest.Object) bool {
	return anyText(objects, t.In) || anyText(objects, t.Base64Finder())
}

func anyText(objects []manifest.Object, matches func(string) bool) (found bool) {
	for _, object := range objects {
		manifest.RewriteText(object, func(_ manifest.Path, text string) string {
			found = found || matches(text)
			return text
		})
	}
	return found
}
