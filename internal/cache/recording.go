package cache

import (
	"cmp"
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

// Substitution is a scalar or file that had placeholders, and how the build treated it. Its index is its token's.
type Substitution struct {
	Source string
	// Class is BuiltIn for a substitution with no token. Offered is the class that its field allows, in a build with no tokens too.
	Class, Offered Class
	Conditions     []condition
	Shape          manifest.Shape
	Place          fill.Place
	Secret         bool
	// Value and Unset are what a BuiltIn substitution gave, and Why is the reason that it got no token.
	Value placeholder.Value
	Unset bool
	Why   Reason
}

// substitutionKey is a substitution without its place, so that one text in many places is evaluated once.
type substitutionKey struct {
	source         string
	class, offered Class
	shape          manifest.Shape
	secret         bool
	why            Reason
}

type slotStart struct {
	start
	substitution int
}

// Recording watches a build in a worker, and gives out tokens where admission allows. It is a fill.Observer.
type Recording struct {
	tokens        Tokens
	substitutions []Substitution
	indexOf       map[substitutionKey]int
	// variables are those that a Template could read.
	variables map[string]string
	// withheld is the reason why no tokens are given out from the start, and stopped one that the build came upon.
	withheld, stopped Reason
	hasTokens         bool

	around      surroundings
	namespaces  map[string]bool
	flow        *flow
	checksHosts bool
	starts      []slotStart
	hasStart    map[slotStart]bool
	// judge sets these.
	holders            map[holder]bool
	mayHash, mayEncode bool
}

// NewRecording returns a Recording. With a reason, it gives out no tokens.
func NewRecording(noTokens Reason) *Recording {
	return &Recording{
		tokens: Tokens{standin.New()}, indexOf: map[substitutionKey]int{}, variables: map[string]string{}, withheld: noTokens,
		namespaces: map[string]bool{}, flow: newFlow(), hasStart: map[slotStart]bool{}, holders: map[holder]bool{},
	}
}

// Filled notes what the build depends on, and returns a token for the value where that is safe.
func (r *Recording) Filled(filling fill.Filling) (token string, replaced bool) {
	if filling.Field.In == fill.AfterBuild {
		return "", false
	}
	substitution := Substitution{Source: filling.Source, Shape: filling.Field.Shape(), Secret: filling.Secret, Place: filling.Place, Unset: filling.Unset}
	switch class := classOf(filling); {
	case filling.Unset:
		substitution.Why = ValueForm
	case class == BuiltIn:
		substitution.Why = FieldNotCopied
	case !class.admits(filling.Value.Text, r.around):
		substitution.Why = ValueForm
	default:
		substitution.Offered, substitution.Why = class, cmp.Or(r.stopped, r.withheld)
	}
	if substitution.Why == "" {
		substitution.Class, r.hasTokens = substitution.Offered, true
	} else {
		substitution.Value = filling.Value
	}
	index := r.add(substitution)
	if entry := (slotStart{startOf(filling, substitution.Offered), index}); substitution.Offered != BuiltIn && !r.hasStart[entry] {
		r.hasStart[entry] = true
		r.starts = append(r.starts, entry)
	}
	return r.tokens.Word(index), substitution.Class != BuiltIn
}

func (r *Recording) add(substitution Substitution) int {
	key := substitutionKey{substitution.Source, substitution.Class, substitution.Offered, substitution.Shape, substitution.Secret, substitution.Why}
	index, seen := r.indexOf[key]
	if !seen {
		index = len(r.substitutions)
		r.indexOf[key] = index
		r.substitutions = append(r.substitutions, substitution)
	}
	return index
}

func startOf(filling fill.Filling, class Class) start {
	field := filling.Field
	if class == Namespace || class == Tag {
		return start{class: class, late: field.In == fill.InRootKustomization}
	}
	from := start{class: class, key: spotAt(field.Path).key}
	switch field.In {
	case fill.InGenerator:
		from.inFile, from.encoded = len(field.Path) == 0, filling.Secret
	case fill.InKustomization, fill.InRootKustomization, fill.InBuiltinPlugin:
		from.key = keyOf(field.Path.Last())
	}
	return from
}

// Stop gives out no more tokens. If there are some already, Refusal then says that the build has to start again.
func (r *Recording) Stop(reason Reason) { r.stopped = cmp.Or(r.stopped, reason) }

// judges is false once nothing more that the build does can matter.
func (r *Recording) judges() bool { return r.withheld != Off && r.stopped == "" }

// HasTokens reports whether any token stands in for a value.
func (r *Recording) HasTokens() bool { return r.hasTokens }

// Refusal returns a *Refusal once the build has to start again without tokens, and otherwise nil.
func (r *Recording) Refusal() error {
	if r.stopped != "" && r.hasTokens {
		return &Refusal{r.stopped}
	}
	return nil
}

func hasTokens(substitutions []Substitution) bool {
	return slices.ContainsFunc(substitutions, func(substitution Substitution) bool { return substitution.Class != BuiltIn })
}
