package appset

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	gotemplate "text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/kustomize/template"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

var (
	simpleTag  = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)
	notInNames = regexp.MustCompile(`[^-a-z0-9.]`)
)

// renderer fills an ApplicationSet's template: each string by itself, keys too.
type renderer struct {
	goTemplate bool
	options    []string
	functions  gotemplate.FuncMap
	parameters map[string]any
}

func (r renderer) text(source string) (string, error) {
	if !strings.Contains(source, "{{") {
		return source, nil
	}
	if !r.goTemplate {
		// Argo CD leaves a tag that it does not know as it is.
		return simpleTag.ReplaceAllStringFunc(source, func(tag string) string {
			if value, known := r.parameters[strings.TrimSpace(tag[2:len(tag)-2])].(string); known {
				return value
			}
			return tag
		}), nil
	}
	var out strings.Builder
	parsed, err := gotemplate.New("").Funcs(r.functions).Option(r.options...).Parse(source)
	if err == nil {
		err = parsed.Execute(&out, r.parameters)
	}
	if err != nil {
		return "", fmt.Errorf("%s; the generator gives .%s", strings.TrimPrefix(err.Error(), "template: :"), strings.Join(slices.Sorted(maps.Keys(r.parameters)), ", ."))
	}
	return out.String(), nil
}

func (r renderer) value(value any, path manifest.Path) (any, error) {
	var errs []error
	switch value := value.(type) {
	case string:
		text, err := r.text(value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return text, nil
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			var err error
			list[i], err = r.value(item, append(path, manifest.Index(i)))
			errs = append(errs, err)
		}
		return list, errors.Join(errs...)
	case map[string]any:
		mapping := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, keyErr := r.value(key, path)
			item, err := r.value(value[key], append(path, key))
			mapping[fmt.Sprint(name)] = item
			errs = append(errs, keyErr, err)
		}
		return mapping, errors.Join(errs...)
	}
	return value, nil
}

func functions() gotemplate.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, gotemplate.FuncMap{
		"normalize": normalize, "slugify": slugify, "toYaml": template.ToYAML,
		"fromYaml": func(text string) (value map[string]any, err error) {
			err = yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
		"fromYamlArray": func(text string) (value []any, err error) {
			err = yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
	})
	return all
}

func normalize(name string) string {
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
	return makeSlug(normalize(text), length, atWord), nil
}

// makeSlug gives what Argo CD's slug library does. That takes its length from package variables, which previews
// that are evaluated side by side could not share, so it is cut here.
func makeSlug(text string, length int, atWord bool) string {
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
