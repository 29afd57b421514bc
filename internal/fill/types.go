package fill

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

var (
	digits    = regexp.MustCompile(`^[0-9]+$`)
	listIndex = regexp.MustCompile(`^(\[[0-9]+\]|[0-9]+|-)$`)
)

// write is a value that went into a resource's field. Its type may need correcting once all schemas are known.
type write struct {
	filled
	quoted bool
	shape  string
	class  cache.Class
	// given is the value as it was handed to kustomize.
	given any
}

// shape is a path with its indexes blanked, since patches move items.
func shape(path manifest.Path) string {
	var text strings.Builder
	for _, key := range path {
		text.WriteString(listIndex.ReplaceAllString(key, "*") + "\x00")
	}
	return text.String()
}

// as returns the value for a field of that type: a string, a json.Number or a bool. Problem says why it does not fit.
func (w write) as(typ schema.Type, path manifest.Path) (value any, problem string) {
	text := w.Text
	switch typ {
	case schema.Base64:
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			return text, "takes base64; add |base64, or use stringData"
		}
	case schema.Integer, schema.Number:
		// Base 0 reads 0644 as YAML does.
		if number, err := strconv.ParseInt(text, 0, 64); err == nil {
			return json.Number(strconv.FormatInt(number, 10)), ""
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil && typ == schema.Number {
			if encoded, err := json.Marshal(number); err == nil {
				return json.Number(encoded), ""
			}
		}
		return text, "takes a whole number; change the value"
	case schema.Boolean:
		if lower := strings.ToLower(text); lower == "true" || lower == "false" {
			return lower == "true", ""
		}
		return text, "takes true or false; change the value"
	case schema.Collection:
		return text, "takes a list or a mapping, and a value is always one scalar; use kind: Template to make structure"
	case schema.IntOrString:
		if w.Cast == placeholder.CastInt || w.Cast != placeholder.CastString && digits.MatchString(text) {
			value, _ = w.as(schema.Integer, path)
			return value, ""
		}
	case schema.Unknown:
		return w.withoutSchema(path), ""
	case schema.String:
	}
	return text, ""
}

func isStringByName(path manifest.Path) bool {
	return path.Is("**.labels.* **.matchLabels.* **.nodeSelector.* **.annotations.* **.env.*.value")
}

func (w write) withoutSchema(path manifest.Path) any {
	const exactInJSON = 1 << 53
	switch text := w.Text; {
	case isStringByName(path):
	case w.Cast == placeholder.CastInt:
		return json.Number(text)
	case w.Cast == placeholder.CastBool:
		return text == "true"
	case w.Cast == placeholder.CastString || w.FromApp || w.quoted:
	case text == "true" || text == "false":
		return text == "true"
	default:
		number, err := strconv.ParseFloat(text, 64)
		if encoded, _ := json.Marshal(number); err == nil && string(encoded) == text && math.Abs(number) < exactInJSON && text != "-0" {
			return json.Number(text)
		}
	}
	return w.Text
}

func (w *walker) setTyped(node *yaml.Node, at site, result filled) error {
	done := write{filled: result, quoted: node.Style != 0, shape: shape(at.target), class: at.Class}
	if w.markers.In(result.Text) {
		w.replaced[done.shape] = true
		w.setString(node, result.Text)
		return nil
	}
	if node.Style&yaml.TaggedStyle != 0 && at.typ == schema.Unknown {
		if typ, known := map[string]schema.Type{yaml.NodeTagInt: schema.Integer, yaml.NodeTagFloat: schema.Number, yaml.NodeTagBool: schema.Boolean}[node.Tag]; known {
			at.typ, done.quoted = typ, false
		}
	}
	value, problem := done.as(at.typ, at.target)
	if problem != "" && at.target == nil {
		return &placeError{result.place, "the value of " + result.variable + " does not fit: the field " + problem}
	}
	text := fmt.Sprint(value)
	if _, isString := value.(string); isString {
		w.setString(node, text)
	} else {
		w.changed, node.Value, node.Tag, node.Style = true, text, "", 0
	}
	if at.target != nil {
		done.given = value
		w.written[text] = append(w.written[text], done)
	}
	return nil
}

// Wrote reports whether a placeholder gave text to a field at such a path.
func (f *Filler) Wrote(path manifest.Path, text string) bool {
	return slices.ContainsFunc(f.written[text], func(done write) bool { return done.shape == shape(path) })
}

// Settle gives each filled field the type that its schema asks for, now that the build's CRDs and each patch's
// targets are known. A value that does not fit is an error only here, since an overlay may have replaced it.
func (f *Filler) Settle(objects []manifest.Object, schemas *schema.Table) error {
	if len(f.written)+len(f.replaced) == 0 {
		return nil
	}
	var first error
	for _, object := range objects {
		id := manifest.Identify(object)
		fields := schemas.Kind(id.APIVersion, id.Kind)
		manifest.Rewrite(object, func(path manifest.Path, value any) any {
			settled, err := f.settle(fields, path, value)
			if err != nil && first == nil {
				first = fmt.Errorf("%s: %w", id, err)
			}
			return settled
		})
	}
	return first
}

// retypeReplacement is for what took the place of an unset variable's marker, which kustomize leaves a string.
func (f *Filler) retypeReplacement(fields *schema.Node, path manifest.Path, text string) any {
	if len(f.replaced) == 0 || fields.At(path) == schema.Unknown || !f.replaced[shape(path)] {
		return text
	}
	value, _ := write{filled: filled{Value: placeholder.Value{Text: text}}}.as(fields.At(path), path)
	return value
}

func (f *Filler) settle(fields *schema.Node, path manifest.Path, value any) (any, error) {
	text, isString := value.(string)
	if !isString {
		text = fmt.Sprint(value)
	}
	candidates := f.written[text]
	if len(candidates) == 0 {
		if isString {
			return f.retypeReplacement(fields, path, text), nil
		}
		return value, nil
	}
	typ, here := fields.At(path), shape(path)
	settled, fault := value, error(nil)
	for _, done := range candidates {
		// Kustomize can turn a patch's number into a string, but never the reverse.
		if done.shape != here || !isString && done.given != value {
			continue
		}
		if done.token && typ != schema.String && (typ != schema.Unknown || done.class != cache.Word && !isStringByName(path)) {
			return value, cache.ErrDoubt
		}
		wanted, problem := done.as(typ, path)
		if problem != "" {
			fault = fmt.Errorf("%s, filled from %s at %s, %s", path, done.variable, done.place, problem)
		} else if wanted == value {
			return value, nil
		}
		settled = wanted
	}
	return settled, fault
}
