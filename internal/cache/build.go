package cache

import (
	"maps"
	"slices"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// Build is kustomize's output, in which tokens may stand for values.
type Build struct {
	Tokens Tokens
	// A token's index leads into Substitutions and, past their end, into Derived.
	Substitutions []Substitution
	Derived       []Derived
	Resources     []Resource
	Around        surroundings
	// Variables are built in, since a Template could read them.
	Variables map[string]string
	Withheld  withholding
	// Facts has all that the preview needs but the manifests and the filled texts.
	Facts output.Built
	// Uses lists where variables are mentioned. Only a local command's builds have it.
	Uses []fill.Use
}

// Resource is one manifest's JSON.
type Resource struct {
	ID   manifest.ID
	JSON string
}

// Derived is text that is computed from tokens: a name's hash, or a Secret's base64.
type Derived struct {
	Hash   bool
	Source string
}

// Finish returns the Build for kustomize's output, or a *Refusal. It changes the objects.
func (r *Recording) Finish(objects []manifest.Object, facts output.Built, schemas func() *schema.Table) (*Build, error) {
	if err := r.Refusal(); err != nil {
		return nil, err
	}
	b := &Build{Tokens: r.tokens, Substitutions: r.substitutions, Around: r.around, Variables: r.variables, Facts: facts}
	switch {
	case r.hasTokens:
		if reason := r.admit(b, objects, sync.OnceValue(schemas)); reason != "" {
			return nil, &Refusal{reason}
		}
	case r.withheld != Off && len(r.starts) > 0:
		b.Withheld = r.withholding(r.judge())
	}
	if slices.ContainsFunc(r.substitutions, func(substitution Substitution) bool { return substitution.Offered == Namespace }) {
		b.Around.Namespaces = slices.Sorted(maps.Keys(r.namespaces))
	}
	for _, object := range objects {
		text, err := manifest.Encode(object)
		if err != nil {
			return nil, err
		}
		b.Resources = append(b.Resources, Resource{manifest.Identify(object), text})
	}
	return b, nil
}

// admit returns why the tokens cannot stay, or "".
func (r *Recording) admit(b *Build, objects []manifest.Object, schemas func() *schema.Table) Reason {
	if reason := r.judge(); reason != "" {
		return reason
	}
	for _, object := range objects {
		if reason := r.checkOutput(object, schemas); reason != "" {
			return reason
		}
	}
	if r.hidesHash(objects) {
		return HiddenToken
	}
	if r.mayHash {
		b.deriveFromTokens(objects)
	}
	if r.hidesBase64(objects) {
		return HiddenToken
	}
	return ""
}

func (b *Build) derive(derived Derived) string {
	b.Derived = append(b.Derived, derived)
	return b.Tokens.Word(len(b.Substitutions) + len(b.Derived) - 1)
}

// deriveFromTokens puts tokens in place of the base64 and the hashes that depend on other tokens.
func (b *Build) deriveFromTokens(objects []manifest.Object) {
	renamed := map[string]string{}
	for _, object := range objects {
		id := manifest.Identify(object)
		isSecret := id.Is("", "Secret")
		// To hash a large resource costs more than to search it.
		if !isSecret && (!manifest.LooksGenerated(object) || !anyText([]manifest.Object{manifest.HashedParts(object)}, b.Tokens.In)) {
			continue
		}
		generated := manifest.IsGenerated(object)
		if isSecret {
			b.deriveData(manifest.Map(object, "data"))
		}
		if !generated {
			continue
		}
		if input := manifest.HashInput(object); b.Tokens.In(input) {
			renamed[id.Name] = manifest.Unhashed(id.Name) + b.derive(Derived{Hash: true, Source: input})
		}
	}
	if len(renamed) == 0 {
		return
	}
	for _, object := range objects {
		manifest.RewriteText(object, func(_ manifest.Path, text string) string {
			if name, found := renamed[text]; found {
				return name
			}
			return text
		})
	}
}

func (b *Build) deriveData(data map[string]any) {
	for key := range data {
		if content := manifest.DecodeData(manifest.Text(data, key)); b.Tokens.In(content) {
			data[key] = b.derive(Derived{Source: content})
		}
	}
}

// Size estimates the memory that the build holds.
func (b *Build) Size() int {
	const perItem, perCondition, perText = 192, 64, 16
	move := b.Facts.Move
	size := perItem*(len(b.Substitutions)+len(b.Derived)+len(b.Resources)) + len(move.FreshNamespace) + len(move.From) + len(move.Prefix) + len(move.Suffix)
	size += len(move.OverlayPrefix) + len(move.OverlaySuffix)
	for _, text := range slices.Concat(b.Around.Namespaces, b.Facts.SpelledHosts, b.Facts.Secrets) {
		size += perText + len(text)
	}
	for _, substitution := range b.Substitutions {
		size += len(substitution.Source) + len(substitution.Value.Text) + len(substitution.Shape) + len(substitution.Place.File)
		for _, wanted := range substitution.Conditions {
			size += perCondition + len(wanted.Text)
		}
	}
	for name, value := range b.Variables {
		size += perItem + len(name) + len(value)
	}
	for _, use := range b.Uses {
		size += perItem + len(use.Variable) + len(use.Place.File)
	}
	for _, derived := range b.Derived {
		size += len(derived.Source)
	}
	for _, resource := range b.Resources {
		id := resource.ID
		size += len(resource.JSON) + len(id.APIVersion) + len(id.Kind) + len(id.Namespace) + len(id.Name)
	}
	return size
}
