package fill

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

var digits = regexp.MustCompile(`^[0-9]+$`)

// write is a value that went into one scalar.
type write struct {
	filled
	id writeID
	// quoted is true when the scalar was not plain. Tagged is the type that its YAML tag asks for, or Unknown.
	quoted bool
	tagged schema.Type
	// given is the value as kustomize got it: a string, a json.Number or a bool.
	given any
}

// writeID names a scalar, and is the same in each run over the same files.
type writeID struct {
	file    string
	ordinal int
}

// writeKey finds the writes that may have led to a scalar of the output. An unset variable's has no text.
type writeKey struct {
	shape manifest.Shape
	text  string
	unset bool
}

// taggedType returns the type that a tag such as !!int asks for, where no schema decides.
func taggedType(tag string, bySchema schema.Type) schema.Type {
	if bySchema != schema.Unknown {
		return bySchema
	}
	switch tag {
	case yaml.NodeTagInt:
		return schema.Integer
	case yaml.NodeTagFloat:
		return schema.Number
	case yaml.NodeTagBool:
		return schema.Boolean
	}
	return schema.Unknown
}

// as returns the value for a field of that type: a string, a json.Number or a bool. Problem says why it does not fit.
func (w write) as(typ schema.Type, path manifest.Path) (value any, problem string) {
	text := w.Text
	if typ == schema.Unknown {
		typ = w.tagged
	}
	switch typ {
	case schema.Base64:
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			return text, "takes base64; add |base64, or use stringData"
		}
	case schema.Integer, schema.Number:
		return asNumber(text, typ)
	case schema.Boolean:
		if lower := strings.ToLower(text); lower == "true" || lower == "false" {
			return lower == "true", ""
		}
		return text, "takes true or false; change the value"
	case schema.Collection:
		return text, "takes a list or a mapping, and a value is always one scalar; use kind: Template to make structure"
	case schema.IntOrString:
		if w.Cast == placeholder.CastInt || w.Cast != placeholder.CastString && digits.MatchString(text) {
			value, _ = asNumber(text, schema.Integer) // One that is too long stays a string.
			return value, ""
		}
	case schema.Unknown:
		return w.withoutSchema(path), ""
	case schema.String:
	}
	return text, ""
}

func asNumber(text string, typ schema.Type) (value any, problem string) {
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
}

// IsStringByName is true for the fields that are strings in any kind, with or without a schema.
func IsStringByName(path manifest.Path) bool {
	return path.Is("**.labels.* **.matchLabels.* **.nodeSelector.* **.annotations.* **.env.*.value")
}

func (w write) withoutSchema(path manifest.Path) any {
	const exactInJSON = 1 << 53
	switch text := w.Text; {
	case IsStringByName(path):
	case w.Cast == placeholder.CastInt:
		return json.Number(text)
	case w.Cast == placeholder.CastBool:
		return text == "true"
	case w.Cast == placeholder.CastString || w.FromApp || w.quoted:
	case text == "true" || text == "false":
		return text == "true"
	default:
		number, err := strconv.ParseFloat(text, 64)
		encoded, _ := json.Marshal(number) // It fails for NaN, which then differs from the text.
		if err == nil && string(encoded) == text && math.Abs(number) < exactInJSON && text != "-0" {
			return json.Number(text)
		}
	}
	return w.Text
}

// setTyped writes a value by what is known of its field so far. In a resource, Settle has the last word.
func (w *walker) setTyped(node *yaml.Node, here site, result filled) error {
	done := write{filled: result, quoted: node.Style != 0, tagged: schema.Unknown}
	if node.Style&yaml.TaggedStyle != 0 {
		done.tagged = taggedType(node.Tag, schema.Unknown)
	}
	isUnset := w.markers.In(result.Text)
	if !here.goesIntoResource() {
		value, problem := done.as(here.Type, nil)
		switch {
		case isUnset:
			value = result.Text
		case problem != "":
			return &Error{result.place, "the value of " + result.variable + " does not fit: the field " + problem}
		}
		w.set(node, value)
		return nil
	}

	done.id = writeID{w.doc.start.File, w.writesInFile[w.doc.start.File]}
	w.writesInFile[w.doc.start.File]++
	key := writeKey{shape: here.Shape(), unset: isUnset}
	done.given = result.Text
	if !isUnset {
		// A value that does not fit is no error yet, since an overlay may replace it.
		done.given, _ = done.as(here.Type, here.Path)
		key.text = fmt.Sprint(done.given)
	}
	w.writes[key] = append(w.writes[key], done)
	w.set(node, w.probe.valueOf(done))
	return nil
}

func (w *walker) set(node *yaml.Node, value any) {
	if text, isString := value.(string); isString {
		w.setString(node, text)
		return
	}
	w.changed = true
	node.Value, node.Tag, node.Style = fmt.Sprint(value), "", 0
}
