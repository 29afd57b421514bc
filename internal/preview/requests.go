package preview

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// capRequests applies maxRequests. It reaches kept resources too.
func (d *draft) capRequests() error {
	if len(d.MaxRequests) == 0 {
		return nil
	}
	d.caps = map[string]resource.Quantity{}
	for name, text := range d.MaxRequests {
		if most, valid := manifest.Quantity(text); valid {
			d.caps[name] = most
		}
	}
	for object := range d.each() {
		d.applyTo(object, "maxRequests", func(object manifest.Object) Change {
			capped := d.capCompute(object)
			return when(d.capStorage(object) || capped, CappedRequests)
		})
	}
	return nil
}

// exceeds reports whether an amount is more than the cap of that name, if there is one.
func (d *draft) exceeds(amount any, name string) bool {
	most, hasCap := d.caps[name]
	asked, valid := manifest.Quantity(amount)
	return hasCap && valid && asked.Cmp(most) > 0
}

func (d *draft) capCompute(object manifest.Object) (capped bool) {
	all := manifest.Maps(object, manifest.KindFor(object).Resources)
	for _, container := range manifest.Containers(object) {
		all = append(all, manifest.Maps(container, "resources")...)
	}
	for resources := range until(d, all) {
		for _, name := range []string{"cpu", "memory"} {
			asked := manifest.Request(resources, name)
			if asked == nil || d.MaxRequests[name] == "" {
				continue
			}
			if d.exceeds(asked, name) {
				asked, capped = d.MaxRequests[name], true
			}
			manifest.Ensure(resources, "requests")[name] = asked
		}
	}
	return capped
}

func (d *draft) capStorage(object manifest.Object) (capped bool) {
	const storage = "storage"
	for claim := range until(d, manifest.Claims(object)) {
		// A copy needs the room of its source.
		isCopy := claim["dataSource"] != nil || claim["dataSourceRef"] != nil
		if requests := manifest.Map(claim, "resources", "requests"); !isCopy && d.exceeds(requests[storage], storage) {
			requests[storage], capped = d.MaxRequests[storage], true
		}
	}
	restores := manifest.Get(object, "spec", "bootstrap", "recovery") != nil
	for _, field := range manifest.Find(object, manifest.KindFor(object).Storage) {
		if !restores && d.exceeds(field.Value, storage) {
			manifest.Set(object, field.Path, d.MaxRequests[storage])
			capped = true
		}
	}
	return capped
}
