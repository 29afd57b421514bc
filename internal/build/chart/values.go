package chart

import (
	"bytes"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
)

// Values are those of helm's flags. Later ones win, in the order of the fields.
type Values struct {
	Files [][]byte
	// Set and SetString have NAME=VALUE in helm's syntax.
	Set, SetString []string
	// SetFile has a name in that syntax, and a text.
	SetFile [][2]string
}

// CheckValues returns why helm could not read data as values.
func CheckValues(data []byte) error {
	_, err := loader.LoadValues(bytes.NewReader(data))
	return err
}

func (v Values) merged() (map[string]any, error) {
	merged := map[string]any{}
	for _, file := range v.Files {
		values, err := loader.LoadValues(bytes.NewReader(file))
		if err != nil {
			return nil, err
		}
		merged = loader.MergeMaps(merged, values)
	}
	var err error
	set := func(entry string, parse func(string, map[string]any) error) {
		if name, _, _ := strings.Cut(entry, "="); err == nil {
			if failure := parse(entry, merged); failure != nil {
				err = fmt.Errorf("the parameter %s: %w", name, failure)
			}
		}
	}
	for _, entry := range v.Set {
		set(entry, strvals.ParseInto)
	}
	for _, entry := range v.SetString {
		set(entry, strvals.ParseIntoString)
	}
	for _, entry := range v.SetFile {
		set(entry[0]+"=file", func(text string, into map[string]any) error {
			return strvals.ParseIntoFile(text, into, func([]rune) (any, error) { return entry[1], nil })
		})
	}
	return merged, err
}

// IsList reports whether helm's --set takes a value as a list, as in {a,b}.
func IsList(value string) bool { return strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") }

// EscapeCommas keeps --set from splitting text. As in Argo CD, a comma that follows a backslash stays as it is.
func EscapeCommas(text string) string {
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(text)
}

// EscapeAll has --set read text as it is, in a name or in a value.
func EscapeAll(text string) string {
	return strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`, `}`, `\}`, `=`, `\=`, `.`, `\.`, `[`, `\[`).Replace(text)
}
