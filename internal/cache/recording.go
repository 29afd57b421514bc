package cache

import (
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/text/standin"
)

// Tokens stand in for values in a build, so that other values can be put in afterwards.
type Tokens struct{ standin.Family }

// Refusal says that a build with tokens might not give what one with real values does.
type Refusal struct{ Reason Reason }

func (r *Refusal) Error() string { return "the build cannot take other values: " + string(r.Reason) }

// Slot is a scalar or file that had placeholders, and how the build treated it. Its index is its token's.
type Slot struct {
	Source string
	Class  Class
	Shape  manifest.Shape
	Place  fill.Place
	Secret bool
	// Value and Unset are what a BuiltIn slot gave, and Why is the reason that it got no token.
	Value placeholder.Value
	Unset bool
	Why   Reason
}

// Recording watches a build in a worker, and gives out tokens where admission allows. It is a fill.Observer.
type Recording struct {
	tokens Tokens
	slots  []Slot
	// indexOf has each slot without its place, so that one text in many places is evaluated once.
	indexOf map[Slot]int
	around  surroundings
	// stopped is the reason why no more tokens are given out, or "".
	stopped Reason
}

// NewRecording returns a Recording. With a reason, it gives out no tokens.
func NewRecording(noTokens Reason) *Recording {
	return &Recording{tokens: Tokens{standin.New()}, indexOf: map[Slot]int{}, stopped: noTokens}
}

// Filled notes what the build depends on, and returns a token for the value where that is safe.
func (r *Recording) Filled(filling fill.Filling) (token string, replaced bool) {
	if filling.Field.In == fill.AfterBuild {
		return "", false
	}
	slot := Slot{Source: filling.Source, Shape: filling.Field.Shape(), Secret: filling.Secret}
	switch class := classOf(filling); {
	case filling.Unset:
		slot.Value, slot.Unset, slot.Why = filling.Value, true, ValueForm
	case r.stopped != "":
		slot.Value, slot.Why = filling.Value, r.stopped
	case class == BuiltIn:
		slot.Value, slot.Why = filling.Value, FieldNotCopied
	case !class.admits(filling.Value.Text, r.around):
		slot.Value, slot.Why = filling.Value, ValueForm
	default:
		slot.Class = class
	}
	index, seen := r.indexOf[slot]
	if !seen {
		index = len(r.slots)
		r.indexOf[slot] = index
		slot.Place = filling.Place
		r.slots = append(r.slots, slot)
	}
	return r.tokens.Word(index), slot.Class != BuiltIn
}

// Stop gives out no more tokens. If there are some already, Refusal then says that the build has to start again.
func (r *Recording) Stop(reason Reason) {
	if r.stopped == "" {
		r.stopped = reason
	}
}

// HasTokens reports whether any token stands in for a value.
func (r *Recording) HasTokens() bool { return hasTokens(r.slots) }

// Refusal returns a *Refusal once the build has to start again without tokens, and otherwise nil.
func (r *Recording) Refusal() error {
	if r.stopped != "" && r.HasTokens() {
		return &Refusal{r.stopped}
	}
	return nil
}

func hasTokens(slots []Slot) bool {
	return slices.ContainsFunc(slots, func(slot Slot) bool { return slot.Class != BuiltIn })
}
