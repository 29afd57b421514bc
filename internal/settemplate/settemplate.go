// Package settemplate runs one text of an ApplicationSet as a Go template, with the functions that Argo CD gives it.
//
// A pull request may have written the text, so it belongs in a worker, which can be ended.
package settemplate

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	gotemplate "text/template"
)

// Longest is more than the API server stores of a whole Application.
const Longest = 4 << 20

// ErrTooLong is for a result that is longer than that.
var ErrTooLong = errors.New("it gives more text than an Application can hold; shorten it")

// Text is a template, with its options and its parameters.
type Text struct {
	Source     string
	Options    []string
	Parameters map[string]any
}

//nolint:gochecknoinits // Both processes have to know the types that generators give.
func init() {
	for _, value := range []any{map[string]any{}, map[string]string{}, []any{}, []map[string]any{}, json.Number("")} {
		gob.Register(value)
	}
}

var fieldTag = regexp.MustCompile(`\{\{ *(\.\w+)+ *\}\}`)

// IsTrivial is true where each tag only prints a parameter, which takes no time.
func (t Text) IsTrivial() bool {
	return !strings.Contains(fieldTag.ReplaceAllString(t.Source, ""), "{{")
}

//nolint:gochecknoglobals // It never changes.
var allFunctions = sync.OnceValue(functions)

// Fill runs it.
func (t Text) Fill() (string, error) {
	empty := gotemplate.New("").Option(t.Options...)
	if !t.IsTrivial() {
		empty.Funcs(allFunctions()).Funcs(gotemplate.FuncMap{"tpl": tpl(empty)})
	}
	return execute(empty, t.Source, t.Parameters)
}

type bounded struct{ strings.Builder }

func (b *bounded) Write(data []byte) (int, error) {
	if b.Len()+len(data) > Longest {
		return 0, ErrTooLong
	}
	return b.Builder.Write(data)
}

func execute(empty *gotemplate.Template, source string, data any) (string, error) {
	parsed, err := empty.Parse(source)
	if err != nil {
		return "", err
	}
	var out bounded
	err = parsed.Execute(&out, data)
	return out.String(), err
}
