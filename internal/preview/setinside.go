package preview

// An entry of set such as Secret/app/config.yml#db.password changes one setting inside a text. The rest stays
// production's own: it is never copied into the parameters, and its addresses are moved and cut as any others are.

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// setInside takes all the entries for one variable or key, and returns the first that has failed.
func (t *setter) setInside(entries []supply.Assignment) (failed supply.Assignment, err error) {
	target, isMatched := entries[0], make([]bool, len(entries))
	for _, found := range t.variables[target.Key] {
		name := manifest.NameOrStem(found.object)
		if target.Kind != "" && (found.object["kind"] != target.Kind || name != target.Name && !isNamed(t.built.Move.BaseName(name), target.Name)) {
			continue
		}
		edited := t.edit(manifest.Text(found.entry, "value"), entries, isMatched, func(entry supply.Assignment, value supply.Value) string {
			if !value.IsGenerated || found.isDropped {
				return value.Text
			}
			// The text stays in the pod, where it may use other variables.
			key := entry.KeyFor()
			carrier, _ := t.variableOf(found.container, "KUSTOMIZE_PREVIEW_"+strings.ToUpper(manifest.Hash(key)))
			err = cmp.Or(err, t.assign(found.object, carrier, key, value))
			return "$(" + manifest.Text(carrier, "name") + ")"
		})
		if edited.Text != "" && !found.isDropped {
			edited.IsGenerated = false
			err = cmp.Or(err, t.assign(found.object, found.entry, target.Key, edited))
		}
	}
	for _, holder := range t.holders[target.Key] {
		if target.Kind != "" && (holder[0] != target.Kind || !slices.Contains(t.named[[2]string{target.Kind, target.Name}], holder[1])) {
			continue
		}
		// What fetched a Secret may have spelled the text out.
		for _, object := range slices.Concat(t.lost.Of(holder[0], holder[1]), t.present.Of(holder[0], holder[1])) {
			text := manifest.ContentOf(object, holder[1]).Value(target.Key)
			if edited := t.edit(text, entries, isMatched, func(_ supply.Assignment, value supply.Value) string { return value.Text }); edited.Text != "" {
				err = cmp.Or(err, t.setKey(holder, supply.Assignment{Kind: holder[0], Name: t.built.Move.BaseName(holder[1]), Key: target.Key}, edited))
			}
		}
	}
	if at := slices.Index(isMatched, false); at >= 0 {
		return entries[at], errors.New("the manifests spell out no such setting inside that variable or key; correct what follows the #, or set the whole value")
	}
	return target, err
}

// edit gives a setting the value of the entry with the longest name for it. The result has no text if there is none.
func (t *setter) edit(text string, entries []supply.Assignment, isMatched []bool, write func(supply.Assignment, supply.Value) string) (edited supply.Value) {
	const perByte = 400
	if t.spend(len(text) * (perByte + len(entries))); t.ended() {
		return edited
	}
	var out strings.Builder
	last := 0
	for pair := range until(t.draft, address.Pairs(text)) {
		best := -1
		for at, entry := range entries {
			if pair.IsCalled(entry.Inner) {
				if isMatched[at] = true; best < 0 || len(entry.Inner) > len(entries[best].Inner) {
					best = at
				}
			}
		}
		if best < 0 || pair.Start < last {
			continue
		}
		value := t.fill(set, entries[best].Value)
		t.spendOnText(value.Text)
		out.WriteString(text[last:pair.Start] + write(entries[best], value))
		edited.IsGenerated, edited.Random = edited.IsGenerated || value.IsGenerated, edited.Random || value.Random
		edited.Services, last = append(edited.Services, value.Services...), pair.End
	}
	if last > 0 {
		edited.Text = out.String() + text[last:]
	}
	return edited
}
