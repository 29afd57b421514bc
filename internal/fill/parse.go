package fill

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

var (
	documentBreak = regexp.MustCompile(`\n---[ \t]*(#.*)?\n`)
	yamlErrorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	quotedString  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	escape        = regexp.MustCompile(`(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\ud[89a-f][0-9a-f]{2}|\\.`)
)

// syntaxError is YAML that does not parse.
type syntaxError struct {
	cause *Error
	// certain is true when the cause is one that no other parser would accept either.
	certain bool
}

func (e *syntaxError) Error() string { return e.cause.Error() }
func (e *syntaxError) Unwrap() error { return e.cause }

// isForKustomize is true for text that we cannot parse and need not fill. Kustomize has more lenient parsers for
// some files, so it is the judge of those.
func (f *Filler) isForKustomize(text string, err error) bool {
	syntax, isSyntax := errors.AsType[*syntaxError](err)
	return isSyntax && !syntax.certain && !f.HasPlaceholder(text)
}

// parse splits text as kustomize does, and returns its documents with their aliases expanded.
func (f *Filler) parse(text string, start Place, folded bool) ([]document, error) {
	hasMasks := needsMasks(text)
	if hasMasks {
		text = applyMasks(f.scope, text)
	}
	var documents []document
	aliases := aliasGuard{room: f.limits.AliasNodes, limits: f.limits, sizes: map[*yaml.Node]int{}, keepsMerges: f.keepsMerges}
	whole := document{start: start, folded: folded}
	for line := 1; text != ""; {
		chunk, next := text, len(text)
		if found := documentBreak.FindStringIndex(text); found != nil {
			chunk, next = text[:found[0]+1], found[1]
		}
		doc := document{start: whole.place(line), dollars: sync.OnceValue(func() []position { return findDollars(chunk) }), folded: folded}
		line += strings.Count(text[:next], "\n")
		text = text[next:]

		roots, err := decode(chunk)
		if err != nil && looksLikeJSON(chunk) {
			roots, err = decode(withYAMLEscapes(chunk))
		}
		if err != nil {
			return nil, f.explainSyntax(doc, chunk, err)
		}
		for _, root := range roots {
			doc.root = root
			if err := aliases.expand(doc); err != nil {
				return nil, err
			}
			if hasMasks {
				removeMasks(root)
			}
			documents = append(documents, doc)
		}
	}
	return documents, nil
}

func (f *Filler) explainSyntax(doc document, text string, err error) error {
	line := 1
	if match := yamlErrorLine.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		line, _ = strconv.Atoi(match[1]) // It is all digits.
	}
	if odd, found := textfile.FindOddSpace(text, line); found && !looksLikeJSON(text) && parses(textfile.WithPlainSpaces(text)) {
		return &syntaxError{&Error{doc.place(odd.Line), "not valid YAML: this line " + odd.Problem}, true}
	}
	problem := yamlErrorLine.ReplaceAllString(err.Error(), "")
	return &syntaxError{cause: &Error{doc.place(line), "not valid YAML: " + problem + "; check the indentation and the quotes there"}}
}

func decode(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var parsed yaml.Node
		if err := decoder.Decode(&parsed); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if !yaml.IsYNodeEmptyDoc(&parsed) {
			roots = append(roots, parsed.Content[0])
		}
	}
}

func parses(text string) bool {
	_, err := decode(text)
	return err == nil
}

// parsesLeniently tries the parsers that kustomize has for JSON patches.
func parsesLeniently(text string) bool {
	_, err := sigsyaml.YAMLToJSON([]byte(text))
	return err == nil || json.Valid([]byte(text))
}

func looksLikeJSON(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}

// withYAMLEscapes rewrites the escapes that JSON has and our YAML parser lacks: \/ and surrogate pairs.
func withYAMLEscapes(text string) string {
	return quotedString.ReplaceAllStringFunc(text, func(quoted string) string { return escape.ReplaceAllStringFunc(quoted, yamlEscape) })
}

func yamlEscape(written string) string {
	unit := func(digits string) rune {
		number, _ := strconv.ParseUint(digits, 16, 16) // The pattern admits only hex digits.
		return rune(number)
	}
	switch len(written) {
	case len(`\ud83d\ude80`):
		return fmt.Sprintf(`\U%08X`, utf16.DecodeRune(unit(written[2:6]), unit(written[8:])))
	case len(`\ud83d`):
		return `\uFFFD`
	}
	if written == `\/` {
		return "/"
	}
	return written
}
