package chart

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// orOddSpace names a tab or a no-break space in place of err, if that is why one of the texts is no YAML. Nobody can see
// those, and the parser's words do not lead to them.
func orOddSpace(err error, texts map[string]string) error {
	if err == nil {
		return nil
	}
	parses := func(text string) bool {
		return !slices.ContainsFunc(strings.Split(text, "\n---"), func(document string) bool { return yaml.Unmarshal([]byte(document), new(any)) != nil })
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if odd, found := textfile.FindOddSpace(texts[name], 0); found && !parses(texts[name]) && parses(textfile.WithPlainSpaces(texts[name])) {
			return fmt.Errorf("line %d of %s %s", odd.Line, name, odd.Problem)
		}
	}
	return err
}
