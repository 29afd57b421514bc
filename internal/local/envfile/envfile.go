// Package envfile reads a .env file. It expands nothing, which the usual libraries cannot be told.
package envfile

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

var (
	assignment   = regexp.MustCompile(`^(?:export\s+)?([^\s=#'"]+)[ \t]*=`)
	doubleQuoted = regexp.MustCompile(`^[ \t]*"((?s:[^"\\]|\\.)*)"[ \t]*(#.*)?(\n|$)`)
	singleQuoted = regexp.MustCompile(`^[ \t]*'((?:[^']|'\\'')*)'[ \t]*(#.*)?(\n|$)`)
	comment      = regexp.MustCompile(`[ \t]#.*`)
)

// Variable is one assignment.
type Variable struct {
	Name, Value string
	Line        int
}

// Read returns the assignments in a file, in order. Its errors never quote a value.
func Read(path string) ([]Variable, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	var variables []Variable
	text := strings.TrimRightFunc(string(data), unicode.IsSpace)
	lastLine := 1 + strings.Count(text, "\n")
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		if text == "" {
			return variables, nil
		}
		line := lastLine - strings.Count(text, "\n")
		if text[0] == '#' {
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		start := assignment.FindStringSubmatch(text)
		if start == nil {
			return nil, fmt.Errorf("%s:%d: write NAME=VALUE, or start the line with # for a comment", path, line)
		}
		name := start[1]
		value, rest, closed := readValue(text[len(start[0]):])
		if !closed {
			return nil, fmt.Errorf("%s:%d: the quote that starts the value of %s does not end it; close it, with only a # comment after", path, line, name)
		}
		variables = append(variables, Variable{Name: name, Value: value, Line: line})
		text = rest
	}
}

func readValue(text string) (value, rest string, closed bool) {
	if match := doubleQuoted.FindStringSubmatch(text); match != nil {
		escapes := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\\`, `\`, `\$`, "$")
		return escapes.Replace(match[1]), text[len(match[0]):], true
	}
	if match := singleQuoted.FindStringSubmatch(text); match != nil {
		return strings.ReplaceAll(match[1], `'\''`, "'"), text[len(match[0]):], true
	}
	value, rest, _ = strings.Cut(text, "\n")
	value = strings.TrimSpace(comment.ReplaceAllString(value, ""))
	return value, rest, !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'")
}
