// Package envfile reads a .env file. It expands nothing, which the usual libraries cannot be told.
package envfile

import (
	"fmt"
	"regexp"
	"strings"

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
	for text := string(data); ; {
		if text = strings.TrimSpace(text); text == "" {
			return variables, nil
		}
		line := 1 + strings.Count(strings.TrimRight(string(data), " \t\n"), "\n") - strings.Count(text, "\n")
		if text[0] == '#' {
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		start := assignment.FindStringSubmatch(text)
		if start == nil {
			return nil, fmt.Errorf("%s:%d: write NAME=VALUE, or start the line with # for a comment", path, line)
		}
		value, rest, closed := readValue(text[len(start[0]):])
		if !closed {
			return nil, fmt.Errorf("%s:%d: the quote that starts the value of %s does not end it; close it, with only a # comment after", path, line, start[1])
		}
		variables, text = append(variables, Variable{start[1], value, line}), rest
	}
}

func readValue(text string) (value, rest string, closed bool) {
	if match := doubleQuoted.FindStringSubmatch(text); match != nil {
		return strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\\`, `\`, `\$`, "$").Replace(match[1]), text[len(match[0]):], true
	}
	if match := singleQuoted.FindStringSubmatch(text); match != nil {
		return strings.ReplaceAll(match[1], `'\''`, "'"), text[len(match[0]):], true
	}
	value, rest, _ = strings.Cut(text, "\n")
	value = strings.TrimSpace(comment.ReplaceAllString(value, ""))
	return value, rest, !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'")
}
