package cache

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// ErrDoubt means that filling a kept build might not give what a fresh one would.
var ErrDoubt = errors.New("the build cannot be filled afterwards")

// Build is a finished render, in which tokens may stand for values.
type Build struct {
	Tokens Tokens
	// A token's index leads into Slots and, past their end, into Derived.
	Slots     []Slot
	Derived   []Derived
	Resources []Resource
	// Checks are the names, labels and hosts that hold tokens.
	Checks   []manifest.Field
	OldHosts []string
	// Namespaces are those written out in the result. Kustomize would have matched a filled one against them.
	Namespaces []string
	Sorted     bool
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

// Draft is what a build with tokens produced.
type Draft struct {
	Objects  []manifest.Object
	Tokens   Tokens
	Slots    []Slot
	Checks   []manifest.Field
	OldHosts []string
	Sorted   bool
}

// New turns a draft into a Build. It changes the draft's objects.
func New(draft Draft) (*Build, error) {
	b := &Build{Tokens: draft.Tokens, Slots: draft.Slots, Checks: draft.Checks, OldHosts: draft.OldHosts, Sorted: draft.Sorted}
	if b.HasTokens() {
		b.deriveNames(draft.Objects)
	}
	for _, object := range draft.Objects {
		text, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		b.Resources = append(b.Resources, Resource{manifest.Identify(object), string(manifest.EscapeForYAML(text))})
	}
	return b, nil
}

// HasTokens reports whether any value was left out of the build.
func (b *Build) HasTokens() bool {
	return slices.ContainsFunc(b.Slots, func(slot Slot) bool { return slot.Class != Pinned })
}

func (b *Build) derive(derived Derived) string {
	b.Derived = append(b.Derived, derived)
	return b.Tokens.Token(len(b.Slots) + len(b.Derived) - 1)
}

// deriveNames puts tokens in place of the base64 and the hashes that depend on other tokens.
func (b *Build) deriveNames(objects []manifest.Object) {
	renamed := map[string]string{}
	for _, object := range objects {
		generated := manifest.IsGenerated(object)
		if data := manifest.Map(object, "data"); object["kind"] == "Secret" {
			for key := range data {
				if content := manifest.DecodeData(manifest.Text(data, key)); b.Tokens.In(content) {
					data[key] = b.derive(Derived{Source: content})
				}
			}
		}
		if !generated {
			continue
		}
		if input := manifest.HashInput(object); b.Tokens.In(input) {
			name := manifest.Identify(object).Name
			renamed[name] = manifest.Unhashed(name) + b.derive(Derived{Hash: true, Source: input})
		}
	}
	namespaces := map[string]bool{}
	for _, object := range objects {
		manifest.RewriteText(object, func(path manifest.Path, text string) string {
			if path[len(path)-1] == "namespace" && !namespaces[text] {
				namespaces[text], b.Namespaces = true, append(b.Namespaces, text)
			}
			if name, found := renamed[text]; found {
				return name
			}
			return text
		})
	}
}

// Manifests returns the resources as they were built, which is the result when there are no tokens.
func (b *Build) Manifests() []string { return manifests(b.Resources) }

func manifests(resources []Resource) []string {
	texts := make([]string, len(resources))
	for i, resource := range resources {
		texts[i] = resource.JSON
	}
	return texts
}

// ReplySize returns the most that the manifests can take in a gRPC message.
func ReplySize(manifests []string) limit.Size {
	const framing = 6
	size := 0
	for _, text := range manifests {
		size += len(text) + framing
	}
	return limit.Size(size)
}

// Fill returns the manifests for the variables in scope, or ErrDoubt.
func (b *Build) Fill(scope placeholder.Scope, maxSize limit.Size) ([]string, error) {
	f := filling{tokens: b.Tokens, room: int(maxSize)}
	for _, slot := range b.Slots {
		text, fits := slot.evaluate(scope, b.OldHosts)
		if !fits || f.room < 0 || slot.Class == Namespace && slices.Contains(b.Namespaces, text) {
			return nil, ErrDoubt
		}
		f.add(text)
	}
	for _, derived := range b.Derived {
		if derived.Hash {
			f.add(manifest.Hash(f.swap(derived.Source, f.escaped)))
		} else {
			f.add(manifest.EncodeData(f.swap(derived.Source, f.plain)))
		}
	}
	for _, check := range b.Checks {
		if check.Rule.Problem(f.swap(check.Text, f.plain)) != "" {
			return nil, ErrDoubt
		}
	}
	resources := slices.Clone(b.Resources)
	for i := range resources {
		r := &resources[i]
		r.JSON, r.ID.Name, r.ID.Namespace = f.swap(r.JSON, f.escaped), f.swap(r.ID.Name, f.plain), f.swap(r.ID.Namespace, f.plain)
	}
	identify := func(r Resource) manifest.ID { return r.ID }
	if _, clash := manifest.Duplicate(resources, identify); clash || f.room < 0 || ReplySize(manifests(resources)) > maxSize {
		return nil, ErrDoubt
	}
	if b.Sorted {
		manifest.Reorder(resources, identify)
	}
	return manifests(resources), nil
}

// filling holds each token's text. Room bounds the work, because the server itself does it.
type filling struct {
	tokens         Tokens
	plain, escaped []string
	room           int
}

func (f *filling) add(text string) {
	quoted, _ := json.Marshal(text) // A string always encodes.
	f.plain, f.escaped = append(f.plain, text), append(f.escaped, string(quoted[1:len(quoted)-1]))
	f.room -= len(quoted)
}

func (f *filling) swap(text string, values []string) string {
	return f.tokens.Replace(text, func(index int) string {
		if index >= len(values) || f.room < 0 {
			f.room = -1
			return ""
		}
		f.room -= len(values[index])
		return values[index]
	})
}

// Size estimates the memory that the build holds.
func (b *Build) Size() int {
	const perItem = 128
	size := perItem*(len(b.Slots)+len(b.Derived)+len(b.Checks)+2*len(b.Resources)) + len(strings.Join(b.Namespaces, ""))
	for _, slot := range b.Slots {
		size += len(slot.Source) + len(slot.Value.Text)
	}
	for _, derived := range b.Derived {
		size += len(derived.Source)
	}
	for _, resource := range b.Resources {
		size += len(resource.JSON)
	}
	return size
}
