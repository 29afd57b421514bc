package preview

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// filledValues returns the texts that placeholders gave.
func (d *draft) filledValues() map[string]bool {
	values := make(map[string]bool, len(d.built.Filled))
	for _, filled := range d.built.Filled {
		values[filled.Text] = !strings.Contains(filled.Source, filled.Text)
	}
	return values
}

// stripFixedAddresses returns the rule for what exists once. A name that a placeholder gave is the preview's own.
func stripFixedAddresses(filled map[string]bool) rule {
	return func(object manifest.Object) Change {
		fixed := slices.DeleteFunc(manifest.FixedAddresses(object), func(field manifest.Field) bool { return filled[manifest.Text(field.Value)] })
		for i, field := range fixed {
			// A Gateway's address is a mapping, which means nothing without its value.
			if field.Path.Last() == "value" {
				fixed[i].Path = field.Path[:len(field.Path)-1]
			}
		}
		return when(strip(object, fixed), LostFixedAddress)
	}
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

// cutDNSNames returns the rule that removes the external-dns names that are still production's.
func (d *draft) cutDNSNames() rule {
	own := d.ownDNSNames()
	isOwn := func(name string) bool { return own[asHost(name)] }
	return func(object manifest.Object) Change { return stripDNSNames(object, isOwn) }
}

func asHost(dnsName string) string { return strings.ToLower(strings.TrimSuffix(dnsName, ".")) }

func stripDNSNames(object manifest.Object, isOwn func(name string) bool) Change {
	stripped := false
	for _, field := range manifest.MarkedOnAll(object, manifest.DNSName) {
		names := manifest.Items(manifest.Text(field.Value))
		own := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isOwn(name) })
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
	records := manifest.Find(object, manifest.KindFor(object).DNSNames)
	var foreign []manifest.Field
	for _, field := range records {
		if !isOwn(manifest.Text(field.Value)) {
			foreign = append(foreign, manifest.Field{Path: field.Path[:len(field.Path)-1]})
		}
	}
	if len(foreign) > 0 && len(foreign) == len(records) {
		return DroppedRecords
	}
	return when(strip(object, foreign) || stripped, LostDNSNames)
}

// ownDNSNames returns the external-dns names that the hosts parameter or a placeholder gave.
func (d *draft) ownDNSNames() map[string]bool {
	names := map[string]bool{}
	for object := range d.each() {
		for _, field := range manifest.MarkedOnAll(object, manifest.DNSName) {
			for _, name := range manifest.Items(manifest.Text(field.Value)) {
				names[asHost(name)] = true
			}
		}
		for _, name := range manifest.Texts(object, manifest.KindFor(object).DNSNames) {
			names[asHost(name)] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	own := map[string]bool{}
	for filled := range until(d, d.built.Filled) {
		written := hostname.Mentioned(d.ctx, filled.Source, names)
		for name := range hostname.Mentioned(d.ctx, filled.Text, names) {
			own[name] = own[name] || !written[name]
		}
	}
	for _, name := range d.Hosts {
		own[name] = d.Hosts[name] != name
	}
	return own
}
