package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func (d *draft) noteGenerated() error {
	if !d.changesObjects() {
		return nil
	}
	for _, object := range d.objects {
		if manifest.IsGenerated(object) {
			d.generated = append(d.generated, object)
		}
	}
	return nil
}

// renewGeneratedNames gives a generated resource whose content changed the name that kustomize would have given it.
func (d *draft) renewGeneratedNames() error {
	renamed := map[string]string{}
	for _, object := range d.generated {
		if name := manifest.Identify(object).Name; !manifest.IsGenerated(object) {
			renamed[name] = manifest.Unhashed(name) + manifest.Hash(manifest.HashInput(object))
		}
	}
	if len(renamed) > 0 {
		var pairs []string
		for _, old := range slices.Sorted(maps.Keys(renamed)) {
			pairs = append(pairs, old, renamed[old])
		}
		// A name is not always a whole value: vars can put it inside one.
		names := strings.NewReplacer(pairs...)
		for _, object := range d.objects {
			manifest.RewriteText(object, func(_ manifest.Path, text string) string { return names.Replace(text) })
		}
	}
	if len(d.Hosts) == 0 {
		return nil
	}
	if id, clash := manifest.Duplicate(d.objects, manifest.Identify); clash {
		return fmt.Errorf("parameter hosts: two resources become %s; map their hosts to different names", id)
	}
	return nil
}
