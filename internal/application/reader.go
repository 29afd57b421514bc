package application

import (
	"cmp"
	"errors"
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
	Origins       Origins
	Err           error
}

// Fail records an error, unless there is one already.
// Parts say which key or text of the parameter an *InvalidError is about.
func (r *Reader) Fail(err error, parts ...string) {
	if invalid, isInvalid := errors.AsType[*InvalidError](err); isInvalid && r.Err == nil {
		invalid.locate(r.Origins, parts...)
	}
	r.Err = cmp.Or(r.Err, err)
}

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

// Refuse records that a value is wrong. Problem reads on from the value, as in "is not a count". Key is that of the
// entry which has the value, where one text may stand in several.
func (r *Reader) Refuse(name, value, problem string, key ...string) {
	if r.LacksVariable == nil || !r.LacksVariable(value) {
		r.Fail(Invalid(name, fmt.Sprintf("%q %s", manifest.Shorten(value, 200), problem)), append(key, value)...)
	}
}
