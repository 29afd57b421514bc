package application

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Reader fills the placeholders in parameters. It keeps the first error, so that a run of calls needs one check.
type Reader struct {
	// Expand fills the text of the parameter with that name.
	Expand func(name, source string) (string, error)
	// LacksVariable, if set, recognises a value that is wrong only for want of a variable. That has an error of its own.
	LacksVariable func(value string) bool
	Err           error
}

// Fail records an error, unless there is one already.
func (r *Reader) Fail(err error) { r.Err = cmp.Or(r.Err, err) }

// Text returns a parameter's text, filled.
func (r *Reader) Text(name, source string) string {
	text, err := r.Expand(name, source)
	r.Fail(err)
	return text
}

// Texts returns an array's items, filled.
func (r *Reader) Texts(name string, sources []string) []string {
	var texts []string
	for _, source := range sources {
		texts = append(texts, r.Text(name, source))
	}
	return texts
}

// On returns a switch's value.
func (r *Reader) On(name string, source Switch) bool {
	text := r.Text(name, string(source))
	on, err := strconv.ParseBool(cmp.Or(text, "false"))
	if err != nil {
		r.Refuse(name, text, "is neither true nor false")
	}
	return on
}

// Refuse records that a value is wrong. Problem reads on from the value, as in "is not a count".
func (r *Reader) Refuse(name, value, problem string) {
	if r.LacksVariable == nil || !r.LacksVariable(value) {
		r.Fail(Invalid(name, fmt.Sprintf("%q %s", manifest.Shorten(value, 200), problem)))
	}
}
