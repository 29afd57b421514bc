package supply

import (
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/yamltext"
)

// No preview has more services or steps, and each is a pod.
const mostEntries = 32

// entry reads one service or step. Its texts are filled after it is parsed, so a variable can add no field.
type entry struct {
	*application.Reader
	parameter string
	// key finds its line in a parameters file, and label names it in an error.
	key, label string
}

func parse(r *application.Reader, parameter string, text application.YAML) yamltext.Node {
	node, err := yamltext.Parse([]byte(text))
	if err != nil {
		r.Fail(application.Invalid(parameter, err.Error()))
	}
	if len(node.Items())+len(node.Pairs()) > mostEntries {
		r.Fail(application.Invalid(parameter, fmt.Sprintf("it has more than %d entries", mostEntries)))
		return yamltext.Node{}
	}
	return node
}

// fail takes the text at fault, for its line.
func (e entry) fail(at, format string, args ...any) {
	if e.Err == nil && (e.LacksVariable == nil || !e.LacksVariable(at)) {
		e.Fail(fmt.Errorf("%s: %s: %s", e.Origins.Of(e.parameter, e.key, at), e.label, fmt.Sprintf(format, args...)))
	}
}

func (e entry) text(field yamltext.Pair) string {
	if !field.Value.IsText() {
		e.fail(field.Key.Text(), "%s takes one value, and no list or mapping", field.Key.Text())
	}
	return e.Text(e.parameter, field.Value.Text())
}

// sources returns a list's items as they are written. One alone needs no brackets.
func (e entry) sources(field yamltext.Pair) (texts []string) {
	items := field.Value.Items()
	if !field.Value.IsList() {
		items = []yamltext.Node{field.Value}
	}
	for _, item := range items {
		if !item.IsText() {
			e.fail(field.Key.Text(), "%s takes a list of texts; put quotes around an item that has a colon and a space", field.Key.Text())
		}
		texts = append(texts, item.Text())
	}
	return texts
}

// Choices ends an error about a wrong word, with the nearest right one if there is one.
func Choices(wrong string, right []string) string {
	const mostShown = 12
	if nearest, likely := suggest.Nearest(wrong, right); likely {
		return "did you mean " + nearest + "?"
	}
	switch {
	case len(right) == 0:
		return "there is none"
	case len(right) > mostShown:
		return fmt.Sprintf("choose one of %s and %d more", strings.Join(right[:mostShown], ", "), len(right)-mostShown)
	}
	return "choose one of " + strings.Join(right, ", ")
}

func shown(text string) string { return fmt.Sprintf("%q", manifest.Shorten(text, 100)) }
