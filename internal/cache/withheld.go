package cache

// A tree that cannot take tokens is built twice: with them, and again without. Its cached build says so, and the next
// render of the same files builds only once. That takes no memory of its own, and a changed file ends it.

import (
	"errors"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// After this many builds in a row without tokens, one tries them again. The first failure may have been the network's.
const mostWithheld = 32

// withholding says why a build has no tokens, and for which values that would be so again.
type withholding struct {
	Reason Reason
	Ground ground
}

type ground byte

const (
	// byFeature holds for any values. Each build finds it anew, so one that a value brought in ends with the next.
	byFeature ground = iota + 1
	// byValue holds for other values that would not fit either.
	byValue
	// byTrial was seen only in a run with tokens. It holds where the values that are built in anyway are the same.
	byTrial
)

// withholding is for a build with no tokens, and what judge said of it.
func (r *Recording) withholding(judged Reason) withholding {
	switch {
	case judged != "":
		return withholding{judged, byFeature}
	case slices.Contains([]Reason{FailsWithTokens, FieldType, HiddenToken, Template}, r.withheld):
		return withholding{r.withheld, byTrial}
	case r.withheld != "":
		return withholding{r.withheld, byValue}
	}
	return withholding{}
}

// lastingRefusal is a refusal by a build with no tokens, when a new one could have none either.
type lastingRefusal struct{ error }

func (l lastingRefusal) Unwrap() error { return l.error }

// noTokensAfter returns why a new build need not try tokens, after this one has refused a render's values.
func noTokensAfter(build *Build, refusal error) Reason {
	if _, lasts := errors.AsType[lastingRefusal](refusal); lasts || build.Withheld.Ground == byFeature {
		return build.Withheld.Reason
	}
	return ""
}

// wouldWithhold is for the grounds that depend on the values.
func (b *Build) wouldWithhold(scope placeholder.Scope) bool {
	switch b.Withheld.Ground {
	case byValue:
		return slices.ContainsFunc(b.Substitutions, func(substitution Substitution) bool {
			substitution.Class = substitution.Offered
			return substitution.Offered != BuiltIn && !substitution.fits(scope, b.Around)
		})
	case byTrial:
		differs := func(substitution Substitution) bool {
			return substitution.Offered == BuiltIn && !substitution.fits(scope, b.Around)
		}
		return b.checkVariables(scope) == nil && !slices.ContainsFunc(b.Substitutions, differs)
	}
	return false
}

// advice is what the newest entry of the same files says about tokens.
type advice struct {
	from number
	// noTokens is "" when they are worth a try. Streak counts the builds in a row that took such advice.
	noTokens Reason
	streak   int
}

func (a *advice) take(cached *entry, noTokens Reason) {
	if cached.id < a.from {
		return
	}
	*a = advice{from: cached.id}
	if noTokens != "" && cached.streak < mostWithheld {
		a.noTokens, a.streak = noTokens, cached.streak+1
	}
}

// NoTokens returns why the build need not try tokens, or "".
func (f *InFlightBuild) NoTokens() Reason {
	if f == nil {
		return ""
	}
	return f.advice.noTokens
}

// leaveNote needs the mutex. A build that runs a program is not cached, so an entry with no build has to say that it got
// this far and could have no tokens. One note is enough.
func (f *InFlightBuild) leaveNote(reason Reason) {
	if (reason == Function || reason == Chart) && f.advice.noTokens == "" {
		f.cache.add(&entry{key: f.query.Key, inputs: f.inputs, note: reason, size: len(f.query.Key) + f.inputBytes})
	}
}
