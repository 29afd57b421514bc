package preview

import (
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// checkNamespace sees to it that everything went into the preview's namespace. The build did the move itself.
func (d *draft) checkNamespace() error {
	if d.Namespace == "" {
		return nil
	}
	d.moveSubjects()
	for object := range d.each() {
		switch id := manifest.Identify(object); {
		case id.Is("", "Namespace") && id.Name != d.Namespace:
			return fmt.Errorf("parameter ownNamespace: the render also has %s, which closing the pull request would delete; remove it with a patch", id)
		case d.schemas.ClusterScoped(id.APIVersion, id.Kind):
		case id.Namespace == "":
			manifest.Ensure(object, "metadata")["namespace"] = d.Namespace
		case id.Namespace != d.Namespace:
			return fmt.Errorf("parameter ownNamespace: %s is left in the namespace %s, not %s; "+
				"a transformer, replacement or chart sets that after kustomize's own step, so change it there", id, id.Namespace, d.Namespace)
		}
	}
	if id, clash := d.duplicate(); clash {
		return fmt.Errorf("parameter ownNamespace: two resources become %s in one namespace; rename one", id)
	}
	return nil
}

// moveSubjects keeps a binding with its ServiceAccount, or the preview would bind production's.
func (d *draft) moveSubjects() {
	move := d.built.Move
	if move.From == "" {
		return
	}
	// A subject may have the name from before the prefix and the suffix, and then that account comes first.
	accounts := map[string]string{}
	for object := range d.each() {
		id := manifest.Identify(object)
		if !id.Is("", "ServiceAccount") {
			continue
		}
		if _, taken := accounts[id.Name]; !taken {
			accounts[id.Name] = id.Name
		}
		rest, hasPrefix := strings.CutPrefix(id.Name, move.Prefix)
		if written, hasSuffix := strings.CutSuffix(rest, move.Suffix); hasPrefix && hasSuffix {
			accounts[written] = id.Name
		}
	}
	for object := range d.each() {
		for _, subject := range manifest.Maps(object, "subjects.*") {
			if subject["kind"] != "ServiceAccount" || subject["namespace"] != move.From {
				continue
			}
			if name, found := accounts[manifest.Text(subject, "name")]; found {
				subject["name"], subject["namespace"] = name, d.Namespace
			}
		}
	}
}
