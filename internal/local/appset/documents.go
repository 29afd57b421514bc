package appset

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

var (
	documentBreak = regexp.MustCompile(`(?m)^---[ \t]*(#.*)?$`)
	bareTag       = regexp.MustCompile(`(?m)^[^#"'\n]*[:-] +\{\{`)
	chartTag      = regexp.MustCompile(`\{\{([^}]*[\s($])?\.(Values|Release|Chart)\.`)
	errorLine     = regexp.MustCompile(`line (\d+)`)
)

// ReadDocuments returns the resources in a file, with those in a List.
func ReadDocuments(file string, data []byte) ([]manifest.Object, error) {
	whole := string(textfile.Clean(data))
	var objects []manifest.Object
	line := 0
	for _, document := range documentBreak.Split(whole, -1) {
		text, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			// The padding makes the parser's line numbers those of the file.
			_, err = yaml.YAMLToJSON([]byte(strings.Repeat("\n", line) + document))
			return nil, explainSyntax(file, whole, err)
		}
		line += strings.Count(document, "\n")
		object, _ := manifest.Decode(string(text)) // What is no mapping is no resource either.
		objects = append(objects, manifest.Maps(object, "items.*")...)
		objects = append(objects, object)
	}
	return objects, nil
}

func explainSyntax(file, text string, err error) error {
	if at := chartTag.FindStringIndex(text); at != nil {
		return fmt.Errorf("%s:%d: it is a template of a Helm chart, and no YAML yet; pipe what helm template prints into this command, with - as the file", file, lineAt(text, at[0]))
	}
	if at := bareTag.FindStringIndex(text); at != nil && strings.Contains(err.Error(), " map key") {
		return errors.New(file + ":" + strconv.Itoa(lineAt(text, at[1])) + ": a value that starts with {{ needs quotes around it")
	}
	line := 1
	if match := errorLine.FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1]) // It is all digits.
	}
	if odd, found := textfile.FindOddSpace(text, line); found {
		return fmt.Errorf("%s: %w; line %d %s", file, err, odd.Line, odd.Problem)
	}
	return fmt.Errorf("%s: %w; check the indentation there, and that values with {{ are quoted", file, err)
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
