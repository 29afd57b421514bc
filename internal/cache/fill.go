package cache

import (
	"errors"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// Fits returns a *Refusal if a value in scope rules the build out. It touches no manifest, so Fill may still refuse.
func (b *Build) Fits(scope placeholder.Scope) error {
	err := b.checkValues(scope)
	if err != nil && b.wouldWithhold(scope) {
		return lastingRefusal{err}
	}
	return err
}

func (b *Build) checkValues(scope placeholder.Scope) error {
	for _, substitution := range b.Substitutions {
		if _, err := substitution.evaluate(scope, b.Around); err != nil {
			return err
		}
	}
	return b.checkVariables(scope)
}

func (b *Build) checkVariables(scope placeholder.Scope) error {
	for name, value := range b.Variables {
		if scope.Variables[name] != value {
			return &Refusal{Template}
		}
	}
	return nil
}

// Fill returns the build with the values in scope, or a *Refusal. Room bounds the text that it may add.
func (b *Build) Fill(scope placeholder.Scope, room limit.Size) (output.Built, error) {
	if err := b.checkVariables(scope); err != nil {
		return output.Built{}, err
	}
	built := b.Facts
	built.HadPlaceholders = len(b.Substitutions) > 0
	built.Secrets = slices.Clone(built.Secrets)
	isSecret := map[string]bool{}
	v := values{tokens: b.Tokens, room: int(room)}
	for _, substitution := range b.Substitutions {
		text, err := substitution.evaluate(scope, b.Around)
		if err != nil {
			return output.Built{}, err
		}
		if !substitution.Unset {
			built.Filled = append(built.Filled, fill.Text{Source: substitution.Source, Text: text, Shape: substitution.Shape, Place: substitution.Place})
		}
		if substitution.Secret {
			built.Secrets.Add(text)
			for _, variable := range scope.Mentions(substitution.Source) {
				if !isSecret[variable] {
					isSecret[variable] = true
					built.Secrets.Add(scope.Variables[variable])
				}
			}
		}
		if substitution.Class == BuiltIn {
			text = ""
		}
		v.add(text)
		if v.room < 0 {
			return output.Built{}, &Refusal{TooLarge}
		}
	}
	resources, err := b.swapTokens(&v)
	if err != nil {
		return output.Built{}, err
	}
	built.Move.From = v.swap(built.Move.From, v.plain)
	built.Move.FreshNamespace = v.swap(built.Move.FreshNamespace, v.escaped)
	built.Manifests = make([]string, len(resources))
	for i, resource := range resources {
		built.Manifests[i] = resource.JSON
	}
	return built, nil
}

func (b *Build) swapTokens(v *values) ([]Resource, error) {
	if !hasTokens(b.Substitutions) {
		return b.Resources, nil
	}
	for _, derived := range b.Derived {
		if derived.Hash {
			v.add(manifest.Hash(v.swap(derived.Source, v.escaped)))
		} else {
			v.add(manifest.EncodeData(v.swap(derived.Source, v.plain)))
		}
	}
	resources := slices.Clone(b.Resources)
	for i := range resources {
		r := &resources[i]
		r.JSON = v.swap(r.JSON, v.escaped)
		r.ID.Name = v.swap(r.ID.Name, v.plain)
		r.ID.Namespace = v.swap(r.ID.Namespace, v.plain)
	}
	if v.room < 0 {
		return nil, &Refusal{TooLarge}
	}
	identify := func(r Resource) manifest.ID { return r.ID }
	named := slices.DeleteFunc(slices.Clone(resources), func(r Resource) bool { return r.ID.Name == "" })
	if _, clash := manifest.Duplicate(named, identify); clash {
		return nil, &Refusal{ValueForm}
	}
	if b.Facts.Sorted {
		manifest.Reorder(resources, identify)
	}
	return resources, nil
}

// evaluate returns the substitution's text in another scope, or a *Refusal if the build is no good for it.
func (s Substitution) evaluate(scope placeholder.Scope, around surroundings) (string, error) {
	value, unset, err := fill.Evaluate(scope, s.Source)
	_, tooLarge := errors.AsType[*limit.Error](err)
	switch {
	case tooLarge || errors.Is(err, placeholder.ErrEffort):
		return "", &Refusal{TooLarge}
	case err != nil || unset != s.Unset:
		return "", &Refusal{ValueForm}
	case s.Class == BuiltIn && value != s.Value:
		return "", &Refusal{s.Why}
	case s.Class == BuiltIn:
		return value.Text, nil
	case !s.Class.admits(value.Text, around):
		return "", &Refusal{ValueForm}
	}
	for _, wanted := range s.Conditions {
		if scope.Effort.Spend(wanted.cost(value.Text)) != nil {
			return "", &Refusal{TooLarge}
		}
		if !wanted.holds(value.Text) {
			return "", &Refusal{wanted.Why}
		}
	}
	return value.Text, nil
}

func (s Substitution) fits(scope placeholder.Scope, around surroundings) bool {
	_, err := s.evaluate(scope, around)
	return err == nil
}

// values holds each token's text, as it is and as in a JSON string.
type values struct {
	tokens         Tokens
	plain, escaped []string
	// room falls below 0 when the values add more text than the caller has room for.
	room int
}

func (v *values) add(text string) {
	quoted, _ := manifest.Encode(text) // A string always encodes.
	v.plain = append(v.plain, text)
	v.escaped = append(v.escaped, quoted[1:len(quoted)-1])
	v.room -= len(quoted)
}

func (v *values) swap(text string, texts []string) string {
	return v.tokens.Replace(text, func(index int) string {
		if index >= len(texts) || v.room < 0 {
			v.room = -1
			return ""
		}
		v.room -= len(texts[index])
		return texts[index]
	})
}
