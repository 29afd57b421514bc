package preview

import (
	"maps"
	"regexp"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const claimKind = "PersistentVolumeClaim"

var claimField = regexp.MustCompile(`(?i)claim|pvc`)

// dropUnusedClaims drops the volume claims whose users were all dropped or suspended. Most storage classes bind a claim
// only once a pod uses it, so the preview would never be healthy. A claim that is to be filled from something that was
// dropped starts empty instead.
func (d *draft) dropUnusedClaims() {
	if !slices.ContainsFunc(d.objects, func(object manifest.Object) bool { return manifest.Text(object, "kind") == claimKind }) {
		return
	}
	lost, dropped := map[string]bool{}, map[[2]string]bool{}
	noteClaims := func(user manifest.Object) {
		manifest.EachText(user, func(path manifest.Path, text string) {
			if mayName(claimKind, path) {
				lost[text] = true
			}
		})
	}
	for cut := range until(d, d.cuts) {
		if id := manifest.Identify(cut.Object); cut.Change.Drops {
			dropped[[2]string{id.Kind, id.Name}] = true
			noteClaims(cut.Object)
		}
	}
	for object := range d.each() {
		if manifest.IsSuspended(object) {
			noteClaims(object)
		}
	}
	d.dropNamed(claimKind, d.unnamed(claimKind, lost), DroppedClaim)
	d.apply(detachFrom, func(object manifest.Object) Change {
		stripped := false
		for _, claim := range manifest.Claims(object) {
			for _, source := range manifest.Maps(claim, "dataSource dataSourceRef") {
				if dropped[[2]string{manifest.Text(source, "kind"), manifest.Text(source, "name")}] {
					stripped = stripAt(claim, "dataSource dataSourceRef") || stripped
				}
			}
		}
		return when(stripped, LostVolume)
	})
}

// mayName is true for a field that may name a claim or a Secret, in any kind. A Secret is kept when in doubt.
func mayName(kind string, path manifest.Path) bool {
	if kind != claimKind {
		return !path.Is("metadata.name **.labels.* **.matchLabels.*")
	}
	return slices.ContainsFunc(path[max(0, len(path)-2):], func(key string) bool { return len(key) <= longestLabel && claimField.MatchString(key) })
}

// unnamed returns those of the names that no resource has as a value, apart from the one of that kind and name itself
// and what is suspended.
func (d *draft) unnamed(kind string, names map[string]bool) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	left := maps.Clone(names)
	for object := range d.each() {
		if manifest.IsSuspended(object) || manifest.Text(object, "kind") == kind {
			continue
		}
		manifest.EachText(object, func(path manifest.Path, text string) {
			if left[text] && mayName(kind, path) {
				delete(left, text)
			}
		})
	}
	return left
}

func (d *draft) dropNamed(kind string, names map[string]bool, change Change) {
	if len(names) == 0 {
		return
	}
	d.apply(detachFrom, func(object manifest.Object) Change {
		id := manifest.Identify(object)
		return when(id.Is("", kind) && names[id.Name], change)
	})
}
