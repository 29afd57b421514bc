package preview

import (
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

func stripFixedAddresses(object manifest.Object) Change {
	fixed := manifest.FixedAddresses(object)
	for i, field := range fixed {
		// A Gateway's address is a mapping, which means nothing without its value.
		if field.Path.Last() == "value" {
			fixed[i].Path = field.Path[:len(field.Path)-1]
		}
	}
	return when(strip(object, fixed), LostFixedAddress)
}

// unbindVolumes removes what binds a claim to one volume, so that it gets a new one.
func unbindVolumes(object manifest.Object) Change {
	stripped := false
	for _, claim := range manifest.Claims(object) {
		stripped = stripAt(claim, "volumeName selector") || stripped
		if claim["storageClassName"] == "" {
			stripped = stripAt(claim, "storageClassName")
		}
	}
	return when(stripped, LostVolume)
}

// stripDNSNames removes the external-dns names that are still production's.
func (d *draft) stripDNSNames(object manifest.Object) Change {
	stripped := false
	for _, field := range manifest.Marked(object, manifest.DNSName) {
		names := manifest.Items(manifest.Text(field.Value))
		own := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !d.isOwnHost(name) })
		switch {
		case len(own) == len(names):
			continue
		case len(own) == 0:
			manifest.Remove(object, []manifest.Field{field})
		default:
			manifest.Set(object, field.Path, strings.Join(own, ","))
		}
		stripped = true
	}
	records := manifest.Find(object, kindOf(object).DNSNames)
	var foreign []manifest.Field
	for _, field := range records {
		if !d.isOwnHost(manifest.Text(field.Value)) {
			foreign = append(foreign, manifest.Field{Path: field.Path[:len(field.Path)-1]})
		}
	}
	if len(foreign) > 0 && len(foreign) == len(records) {
		return DroppedRecords
	}
	return when(strip(object, foreign) || stripped, LostDNSNames)
}

// isOwnHost is true for a name that the hosts parameter or a placeholder gave.
func (d *draft) isOwnHost(name string) bool {
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	if slices.Contains(slices.Collect(maps.Values(d.Hosts)), name) {
		return d.Hosts[name] != name
	}
	return slices.ContainsFunc(d.built.Filled, func(filled fill.Text) bool {
		return hostname.Mentions(filled.Text, name) && !hostname.Mentions(filled.Source, name)
	})
}
