package settemplate

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	gotemplate "text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/build/template"
)

var notInNames = regexp.MustCompile(`[^-a-z0-9.]`)

func functions() gotemplate.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, gotemplate.FuncMap{
		"normalize": Normalize, "slugify": slugify, "toYaml": template.ToYAML,
		"fromYaml": func(text string) (map[string]any, error) {
			value := map[string]any{}
			err := yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
		"fromYamlArray": func(text string) ([]any, error) {
			value := []any{}
			err := yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
	})
	return all
}

// tpl returns the function that fills a text as a template, which sees what parent defines.
func tpl(parent *gotemplate.Template) func(string, any) (string, error) {
	const deepest = 3
	depth := 0
	return func(text string, data any) (string, error) {
		if depth == deepest {
			return "", fmt.Errorf("tpl is nested more than %d deep, which Argo CD refuses", deepest)
		}
		depth++
		defer func() { depth-- }()
		copied, err := parent.Clone()
		if err != nil {
			return "", err
		}
		filled, err := execute(copied.New("tpl"), text, data)
		return strings.ReplaceAll(filled, "<no value>", ""), err
	}
}

// Normalize gives a text the form of a name.
func Normalize(name string) string {
	const longest = 253
	return strings.Trim(shorten(notInNames.ReplaceAllString(strings.ToLower(name), "-"), longest), "-.")
}

// slugify takes [LENGTH [AT_A_WORD]] TEXT.
func slugify(args ...any) (string, error) {
	length := 50
	atWord := true
	text := ""
	ok := len(args) > 0
	for i, arg := range args {
		fits := true
		switch i {
		case len(args) - 1:
			text, fits = arg.(string)
		case 0:
			length, fits = arg.(int)
		case 1:
			atWord, fits = arg.(bool)
		}
		ok = ok && fits
	}
	if !ok {
		return "", errors.New("write slugify [LENGTH [true|false]] TEXT")
	}
	return Slug(Normalize(text), length, atWord), nil
}

// Slug gives what Argo CD's slug library does. That takes its length from package variables, which previews
// that are evaluated side by side could not share, so it is cut here.
func Slug(text string, length int, atWord bool) string {
	text = strings.ReplaceAll(text, "_", "-")
	if !atWord {
		return slug.Make(shorten(text, max(length, 0)))
	}
	whole := slug.Make(text)
	if length <= 0 || len(whole) <= length {
		return whole
	}
	if dash := strings.LastIndexByte(whole[:length+1], '-'); dash >= 0 {
		return whole[:dash]
	}
	return whole[:length]
}

func shorten(text string, length int) string { return text[:min(len(text), length)] }
