// Package fill puts values into the files of a build. Each value becomes one scalar, of the type that its field takes.
//
// Make a Filler for each run of kustomize, and pass every file through the method for its purpose, such as Resources or
// Patch. When kustomize has finished, call Missing for the variables that had no value, and then Settle.
package fill

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/text/standin"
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

// Error is a fault at a place.
type Error struct {
	Place   Place
	Problem string
}

func (e *Error) Error() string { return e.Place.String() + ": " + e.Problem }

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
	// Observer may be nil.
	Observer Observer
	// Probe is set for the second run that Settle can ask for.
	Probe *Probe
	// NameOf says where a parameter's text is written. It may be nil.
	NameOf func(parameter string, text ...string) string
	// Literal is for a source that Argo CD renders itself: no text is a placeholder or an escape.
	Literal bool
}

// Filler fills the files of one run of kustomize, and remembers what it did to them.
type Filler struct {
	scope                placeholder.Scope
	schemas              *schema.Table
	limits               limit.Limits
	observer             Observer
	probe                *Probe
	literal, keepsMerges bool
	nameOf               func(parameter string, text ...string) string

	uses    []Use
	secrets secrets
	// results has each text that filling changed. It is true for one that had a placeholder, and not only an escape.
	results map[string]bool

	markers   markers
	unset     []unset
	selectors selectors

	writes       map[writeKey][]write
	writesInFile map[string]int
}

// NewScope returns the scope in which a render evaluates placeholders.
func NewScope(variables map[string]string, limits limit.Limits) placeholder.Scope {
	return placeholder.Scope{Variables: variables, MaxNesting: limits.Nesting, MaxSize: limits.FileSize}
}

// New returns a Filler for one run of kustomize.
func New(options Options) *Filler {
	if options.Observer == nil {
		options.Observer = nobody{}
	}
	if options.NameOf == nil {
		options.NameOf = func(parameter string, _ ...string) string { return "parameter " + parameter }
	}
	return &Filler{
		nameOf: options.NameOf,
		scope:  NewScope(options.Variables, options.Limits), schemas: options.Schemas, limits: options.Limits,
		observer: options.Observer, probe: options.Probe, literal: options.Literal, markers: markers{standin.New()},
		secrets: newSecrets(),
		results: map[string]bool{}, writes: map[writeKey][]write{}, writesInFile: map[string]int{},
	}
}

// Scope returns the build's variables.
func (f *Filler) Scope() placeholder.Scope { return f.scope }

// HasPlaceholder reports whether one starts in text, be it escaped or malformed.
func (f *Filler) HasPlaceholder(text string) bool {
	return !f.literal && len(f.scope.Mentions(text)) > 0
}

// Uses lists every mention of a variable so far.
func (f *Filler) Uses() []Use { return f.uses }

// NoteUse records a mention that is no placeholder.
func (f *Filler) NoteUse(use Use) { f.uses = append(f.uses, use) }

// Produced reports whether text is what some text with placeholders gave.
func (f *Filler) Produced(text string) bool { return f.results[text] }

// Text is what a text with placeholders gave.
type Text struct {
	Source, Text string
	Place        Place
	// Shape is that of the resource's field that it was written into, if it was.
	Shape manifest.Shape
}

// Shape returns the shape of the resource's field, or "" for a text that stands in none.
func (f Field) Shape() manifest.Shape {
	if !f.goesIntoResource() {
		return ""
	}
	return f.Path.Shape()
}

// role says what the build does with a piece of text.
type role struct {
	Field
	// required is true where an unset variable is always an error, as in a path. In a resource's field it is none
	// if an overlay replaces the field.
	required bool
	secret   bool
}

// Parameter fills a parameter's text, which the build uses as it would use that field.
func (f *Filler) Parameter(name, text string, field Field) (string, error) {
	result, err := f.expand(text, role{Field: field, required: true}, at(Place{File: f.nameOf(name, text)}))
	return result.Text, err
}

// filled is a text with its values in.
type filled struct {
	placeholder.Value
	// variable and place are those of the first placeholder. Variable is "" when there is none.
	variable string
	place    Place
}

// expand fills one scalar or file.
func (f *Filler) expand(text string, use role, locate locator) (filled, error) {
	result, err := f.evaluate(text, use, locate)
	if use.secret {
		f.secrets.add(result.Text)
	}
	if err == nil && result.Text != text {
		f.results[result.Text] = f.results[result.Text] || result.variable != ""
	}
	return result, err
}

func (f *Filler) evaluate(text string, use role, locate locator) (filled, error) {
	result := filled{Value: placeholder.Value{Text: text}}
	if f.literal || !strings.Contains(text, "$") {
		return result, nil
	}
	unsetBefore := len(f.unset)
	template, err := f.scope.Parse(text)
	if err == nil {
		result.Value, err = f.scope.Evaluate(template, func(part placeholder.Part, cause *placeholder.UnsetError) string {
			f.unset = append(f.unset, unset{UnsetError: cause, place: locate(part.Start), matters: use.required, source: text})
			return f.markers.Word(len(f.unset) - 1)
		})
	}
	if fault, ok := errors.AsType[*placeholder.Error](err); ok {
		return result, fmt.Errorf("%s: %w", locate(fault.Offset), err)
	}
	for _, part := range template {
		if part.Placeholder == nil {
			continue
		}
		place := locate(part.Start)
		if result.variable == "" {
			result.variable, result.place = part.Placeholder.Variable, place
		}
		f.noteUses(part.Placeholder, place, use.secret)
	}
	if result.variable == "" {
		return result, nil
	}
	filling := Filling{Source: text, Value: result.Value, Unset: len(f.unset) > unsetBefore, Secret: use.secret, Field: use.Field, Place: result.place}
	if filling.Unset {
		filling.Value, _, _ = Evaluate(f.scope, text) // It has just been evaluated with markers.
	}
	if standIn, replaced := f.observer.Filled(filling); replaced {
		result.Text = standIn
	}
	return result, nil
}

func (f *Filler) noteUses(found *placeholder.Placeholder, place Place, isSecret bool) {
	for _, variable := range found.Variables() {
		f.uses = append(f.uses, Use{variable, place, isSecret})
		if isSecret {
			f.secrets.addVariable(variable, f.scope.Variables[variable])
		}
	}
}
