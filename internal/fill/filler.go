// Package fill puts values into the files of a build, typed, and checks what comes out.
package fill

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// Place is where text stands: a file and line, or a parameter.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Use is one mention of a variable.
type Use struct {
	// Variable is AnyVariable for a program, which may read them all.
	Variable string
	Place    Place
	Secret   bool
}

// AnyVariable stands for every variable.
const AnyVariable = "*"

// Options configure a Filler.
type Options struct {
	Variables map[string]string
	Limits    limit.Limits
	Schemas   *schema.Table
	// Tokenize leaves tokens where values can be put in after the build.
	Tokenize bool
}

// Filler fills the files of one build, and remembers what it did to them.
type Filler struct {
	scope    placeholder.Scope
	schemas  *schema.Table
	limits   limit.Limits
	tokenize bool
	// OldHosts are those that the hosts parameter replaces. Text that mentions one gets no token.
	OldHosts []string

	tokens   cache.Tokens
	slots    []cache.Slot
	slotOf   map[cache.Slot]int
	doubtful bool

	markers cache.Tokens
	unset   []unset
	uses    []Use
	written map[string][]write
	// replaced holds the shapes of the fields where a variable was unset.
	replaced map[string]bool
	steering steering
	results  map[string]bool
	secrets  map[string]bool
}

// NewScope returns the scope in which a render evaluates placeholders.
func NewScope(variables map[string]string, limits limit.Limits) placeholder.Scope {
	return placeholder.Scope{Variables: variables, MaxNesting: limits.Nesting, MaxSize: limits.FileSize}
}

// New returns a Filler for one build.
func New(options Options) *Filler {
	return &Filler{
		scope: NewScope(options.Variables, options.Limits), schemas: options.Schemas, limits: options.Limits, tokenize: options.Tokenize,
		tokens: cache.NewTokens(), markers: cache.NewTokens(),
		slotOf: map[cache.Slot]int{}, written: map[string][]write{}, replaced: map[string]bool{}, results: map[string]bool{}, secrets: map[string]bool{},
	}
}

// Scope returns the build's variables.
func (f *Filler) Scope() placeholder.Scope { return f.scope }

// Uses lists every mention of a variable so far.
func (f *Filler) Uses() []Use { return f.uses }

// NoteUse records a mention that is no placeholder.
func (f *Filler) NoteUse(use Use) { f.uses = append(f.uses, use) }

// Slots returns the tokens, and all text that had placeholders.
func (f *Filler) Slots() (cache.Tokens, []cache.Slot) { return f.tokens, f.slots }

// HasTokens reports whether any token stands in for a value.
func (f *Filler) HasTokens() bool { return (&cache.Build{Slots: f.slots}).HasTokens() }

// StopTokens is for a feature with which kustomize could look inside a value. Tokens given out before spoil the build.
func (f *Filler) StopTokens() {
	if f.tokenize {
		f.tokenize, f.doubtful = false, f.HasTokens()
	}
}

// Spoiled returns cache.ErrDoubt once the build has to start again without tokens.
func (f *Filler) Spoiled() error {
	if f.doubtful {
		return cache.ErrDoubt
	}
	return nil
}

// Produced reports whether some text that had placeholders came out as a text for which match is true.
func (f *Filler) Produced(match func(string) bool) bool {
	for text, hadPlaceholders := range f.results {
		if hadPlaceholders && match(text) {
			return true
		}
	}
	return false
}

// Role says what the build does with a piece of text.
type Role struct {
	// Steers is true when the text directs the build, so that an unset variable in it is always an error.
	Steers bool
	Class  cache.Class
	Secret bool
}

// Parameter fills text that stands in no file.
func (f *Filler) Parameter(name, text string, role Role) (string, error) {
	result, err := f.expand(text, role, func(int) Place { return Place{File: "parameter " + name} })
	return result.Text, err
}

type filled struct {
	placeholder.Value
	// variable is that of the first placeholder, or "" when there is none.
	variable string
	place    Place
	token    bool
}

// expand fills one scalar or file. Locate gives the place of an offset in text.
func (f *Filler) expand(text string, role Role, locate func(offset int) Place) (filled, error) {
	result := filled{Value: placeholder.Value{Text: text}}
	if role.Secret {
		defer func() { f.noteSecret(result.Text) }()
	}
	if !strings.Contains(text, "$") {
		return result, nil
	}
	template, err := f.scope.Parse(text)
	unsetBefore := len(f.unset)
	if err == nil {
		result.Value, err = f.scope.Evaluate(template, func(part placeholder.Part, cause *placeholder.UnsetError) string {
			f.unset = append(f.unset, unset{UnsetError: cause, place: locate(part.Start), matters: role.Steers, source: text})
			return f.markers.Token(len(f.unset) - 1)
		})
	}
	if fault, ok := errors.AsType[*placeholder.Error](err); ok {
		return filled{}, fmt.Errorf("%s: %w", locate(fault.Offset), err)
	}
	for _, part := range template {
		if part.Placeholder == nil {
			continue
		}
		place := locate(part.Start)
		if result.variable == "" {
			result.variable, result.place = part.Placeholder.Variable, place
		}
		for _, variable := range part.Placeholder.Variables() {
			f.uses = append(f.uses, Use{variable, place, role.Secret})
			if role.Secret {
				f.noteSecret(f.scope.Variables[variable])
			}
		}
	}
	if result.variable != "" {
		f.record(text, role.Class, &result, len(f.unset) > unsetBefore)
	}
	if result.Text != text {
		f.results[result.Text] = f.results[result.Text] || result.variable != ""
	}
	return result, nil
}

// record notes what the build depends on, and swaps the value for a token where it may.
func (f *Filler) record(source string, class cache.Class, result *filled, hasUnset bool) {
	slot := cache.Slot{Source: source, Value: result.Value}
	if hasUnset {
		slot = cache.Slot{Source: source, Unset: true}
	} else if f.tokenize && result.Cast == placeholder.CastNone && class.Admits(result.Text, f.OldHosts) {
		slot, result.token = cache.Slot{Source: source, Class: class}, true
	}
	index, seen := f.slotOf[slot]
	if !seen {
		index, f.slotOf[slot], f.slots = len(f.slots), len(f.slots), append(f.slots, slot)
	}
	if result.token {
		result.Text = f.tokens.Token(index)
	}
}
