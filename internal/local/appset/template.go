package appset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/settemplate"
)

var (
	simpleTag  = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)
	oneLineTag = regexp.MustCompile(`\{\{.*\}\}`)
	// missingKey reads text/template's error, which has no type of its own.
	missingKey = regexp.MustCompile(`(?:map has no entry for key "|can't evaluate field )([^" ]*)`)
)

// missingKeyError is the failure of a Go template that reads a parameter which is not there.
type missingKeyError struct {
	error
	key string
}

// renderer fills an ApplicationSet's template: each string by itself, keys too.
type renderer struct {
	goTemplate bool
	options    []string
	run        *Runner
	parameters map[string]any
}

// Runner bounds one evaluation of a set, which a pull request may have written. The zero Runner bounds nothing.
type Runner struct {
	// Fill runs a template where it can be ended.
	Fill func(settemplate.Text) (string, error)
	// Spend counts the bytes that the evaluation makes. It fails once they are too many, or the time is up.
	Spend func(bytes int) error
}

func (r *Runner) fill(text settemplate.Text) (string, error) {
	if r.Fill == nil || text.IsTrivial() {
		return text.Fill()
	}
	return r.Fill(text)
}

func (r *Runner) spend(bytes int) error {
	if r.Spend == nil {
		return nil
	}
	return r.Spend(bytes)
}

func (s *Set) newRenderer(run *Runner) (renderer, error) {
	r := renderer{goTemplate: s.UsesGoTemplate(), run: run}
	for _, option := range manifest.List(s.object, "spec", "goTemplateOptions") {
		if !slices.Contains([]any{"missingkey=error", "missingkey=zero", "missingkey=default", "missingkey=invalid"}, option) {
			return r, fmt.Errorf("goTemplateOptions has the unknown option %q; the usual one is missingkey=error", option)
		}
		r.options = append(r.options, fmt.Sprint(option))
	}
	return r, nil
}

func (r renderer) with(parameters map[string]any) renderer {
	r.parameters = parameters
	return r
}

func hasTag(text string) bool { return strings.Contains(text, "{{") }

func (r renderer) text(source string) (filled string, err error) {
	const perText = 100
	switch {
	case !hasTag(source):
		return source, r.run.spend(perText + len(source))
	case r.goTemplate:
		filled, err = r.goText(source)
	default:
		filled, err = r.simpleText(source)
	}
	return filled, cmp.Or(err, r.run.spend(perText+len(filled)))
}

func (r renderer) simpleText(source string) (string, error) {
	if !oneLineTag.MatchString(source) {
		return source, nil
	}
	between := simpleTag.Split(source, -1)
	if hasTag(between[len(between)-1]) {
		return "", errors.New("its last {{ is never closed; add }}")
	}
	// Argo CD leaves a tag that it does not know as it is.
	length := 0
	filled := simpleTag.ReplaceAllStringFunc(source, func(tag string) string {
		value, known := r.parameters[strings.TrimSpace(tag[2:len(tag)-2])].(string)
		if length += len(value); known && length <= settemplate.Longest {
			return value
		}
		return tag
	})
	if length > settemplate.Longest {
		return "", settemplate.ErrTooLong
	}
	return filled, nil
}

func (r renderer) goText(source string) (string, error) {
	filled, err := r.run.fill(settemplate.Text{Source: source, Options: r.options, Parameters: r.parameters})
	if _, overLimit := errors.AsType[*limit.Error](err); err == nil || overLimit || r.run.spend(0) != nil {
		return filled, err
	}
	given := strings.Join(slices.Sorted(maps.Keys(r.parameters)), ", .")
	if strings.Contains(err.Error(), ".labels") {
		given += "; give the pull request's labels with --label"
	}
	explained := fmt.Errorf("%s; the generator gives .%s", strings.TrimPrefix(err.Error(), "template: :"), given)
	if match := missingKey.FindStringSubmatch(err.Error()); match != nil {
		return "", &missingKeyError{error: explained, key: match[1]}
	}
	return "", explained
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
			if errs = append(errs, err); err != nil && r.run.spend(0) != nil {
				return nil, err
			}
		}
		return list, errors.Join(errs...)
	case map[string]any:
		mapping := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			// Argo CD drops a null, even one in valuesObject that was to remove a chart's default.
			if value[key] == nil {
				continue
			}
			name, keyErr := r.value(key, path)
			item, err := r.value(value[key], append(path, key))
			mapping[fmt.Sprint(name)] = item
			if errs = append(errs, keyErr, err); err != nil && r.run.spend(0) != nil {
				return nil, err
			}
		}
		return mapping, errors.Join(errs...)
	}
	return value, nil
}
