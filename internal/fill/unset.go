package fill

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

const mostPlacesShown = 5

// unset is a placeholder that had no value. A marker stands in its place, since an overlay may yet replace it.
type unset struct {
	*placeholder.UnsetError
	place   Place
	matters bool
	// source is the text around it, and label the key of the label or annotation that it is in.
	source, label string
}

// steering holds what makes kustomize act on a value without copying it to the output.
type steering struct{ selectors, delimiters []string }

func (s *steering) note(path manifest.Path, text string) {
	if path.Is("**.labelSelector **.annotationSelector") {
		s.selectors = append(s.selectors, text)
	} else if path.Is("**.source.options.delimiter") && text != "" {
		s.delimiters = append(s.delimiters, text)
	}
}

func (s *steering) actsOn(missing unset) bool {
	return missing.label != "" && slices.ContainsFunc(s.selectors, func(selector string) bool { return strings.Contains(selector, missing.label) }) ||
		slices.ContainsFunc(s.delimiters, func(delimiter string) bool { return strings.Contains(missing.source, delimiter) })
}

// Depends notes that the build acts on text, and reports whether an unset variable is in it.
func (f *Filler) Depends(text string) bool {
	f.markers.Replace(text, func(index int) string {
		if index < len(f.unset) {
			f.unset[index].matters = true
		}
		return ""
	})
	return f.markers.In(text)
}

// DependsOn is Depends for whole resources.
func (f *Filler) DependsOn(objects []manifest.Object) bool {
	if len(f.unset) == 0 {
		return false
	}
	found := false
	for _, object := range objects {
		text, _ := json.Marshal(object) // Decoded JSON always encodes.
		found = f.Depends(string(text)) || found
		manifest.EachText(object, func(path manifest.Path, text string) {
			found = manifest.IsEncoded(manifest.Text(object, "kind"), path) && f.Depends(manifest.DecodeData(text)) || found
		})
	}
	return found
}

// Unset returns one error for all the unset variables that mattered, or nil. After a failed build, each may have.
func (f *Filler) Unset(failed bool) error {
	byVariable := map[string][]unset{}
	for _, missing := range f.unset {
		if missing.matters || failed || f.steering.actsOn(missing) {
			byVariable[missing.Variable] = append(byVariable[missing.Variable], missing)
		}
	}
	if len(byVariable) == 0 {
		return nil
	}
	var text strings.Builder
	text.WriteString(UnsetHeading)
	for _, variable := range slices.Sorted(maps.Keys(byVariable)) {
		text.WriteString("\n  " + f.describe(byVariable[variable]))
	}
	text.WriteString("\nSet each in the Application's plugin.env (locally: --env NAME=VALUE), or give it a default as in ${NAME:-text}.")
	return errors.New(text.String())
}

// UnsetHeading starts the error for unset variables.
const UnsetHeading = "variables are not set:"

func (f *Filler) describe(uses []unset) string {
	var places []string
	note := ""
	for _, use := range uses {
		if place := use.place.String(); len(places) <= mostPlacesShown && !slices.Contains(places, place) {
			places = append(places, place)
		}
		note = cmp.Or(note, use.Message)
	}
	if len(places) > mostPlacesShown {
		places[mostPlacesShown] = "and more"
	}
	first := uses[0]
	text := fmt.Sprintf("%s at %s", first.Variable, strings.Join(places, ", "))
	if note != "" {
		text += ": " + f.Redact(note)
	}
	if first.Empty {
		return text + " (it is empty)"
	}
	if nearest := f.nearest(first.Variable); nearest != "" {
		text += " (the nearest that is set: " + nearest + ")"
	}
	return text
}

// nearest prefers a likely typo under either prefix, and otherwise stays with the variable's own.
func (f *Filler) nearest(variable string) string {
	prefixLength := len(placeholder.EnvPrefix)
	var related []string
	for name := range f.scope.Variables {
		if _, likely := suggest.Nearest(variable[prefixLength:], []string{name[prefixLength:]}); likely || name[:prefixLength] == variable[:prefixLength] {
			related = append(related, name)
		}
	}
	nearest, _ := suggest.Nearest(variable, related)
	return nearest
}
