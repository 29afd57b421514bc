package preview

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/search"
)

// hashed is a resource whose name may end in the hash of its content, with what that hash would have been made of.
type hashed struct{ object, before manifest.Object }

// noteGenerated hashes nothing yet, since most content never changes.
func (d *draft) noteGenerated() error {
	if !d.rewritesContent() {
		return nil
	}
	for object := range d.each() {
		if manifest.LooksGenerated(object) {
			d.generated = append(d.generated, hashed{object, manifest.HashedParts(object)})
		}
	}
	return nil
}

// renewGeneratedNames gives a generated resource whose content changed the name that kustomize would have given it.
func (d *draft) renewGeneratedNames() error {
	renamed := map[string]string{}
	for next := range until(d, d.generated) {
		if reflect.DeepEqual(next.before, manifest.HashedParts(next.object)) || !manifest.IsGenerated(next.before) {
			continue
		}
		// A longer name is refused as invalid, and would be slow to look for.
		if name := manifest.Identify(next.object).Name; len(name) <= manifest.LongestName && !manifest.IsGenerated(next.object) {
			renamed[name] = manifest.Unhashed(name) + manifest.Hash(manifest.HashInput(next.object))
		}
	}
	if len(renamed) > 0 {
		if err := d.replaceNames(renamed); err != nil {
			return err
		}
	}
	if len(d.Hosts) == 0 {
		return nil
	}
	if id, clash := d.duplicate(); clash {
		return fmt.Errorf("parameter hosts: two resources become %s; map their hosts to different names", id)
	}
	return nil
}

// replaceNames looks inside values too: vars can put a name there.
func (d *draft) replaceNames(renamed map[string]string) error {
	oldNames := slices.Sorted(maps.Keys(renamed))
	var pairs []string
	for _, old := range oldNames {
		pairs = append(pairs, old, renamed[old])
	}
	words, replacer := search.New(oldNames), strings.NewReplacer(pairs...)
	for object := range d.each() {
		if err := manifest.ReadData(object, words.AnyIn); err != nil {
			return err
		}
		manifest.RewriteText(object, func(_ manifest.Path, text string) string {
			if !words.AnyIn(text) || d.ended() {
				return text
			}
			return replacer.Replace(text)
		})
	}
	return nil
}
