package preview

import (
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Argo CD waits for each hook and each wave to be healthy before it goes on, and takes no push and no deletion meanwhile.
// So a preview has neither: all is applied at once, and pods retry until what they need is there.

// cutHook returns the rule for the hooks that are not kept.
func (d *draft) cutHook() rule {
	needed := d.neededBy(func(object manifest.Object) bool { return len(manifest.HookOf(object)) > 0 && d.keeps(object) })
	return func(object manifest.Object) Change {
		hook, id := manifest.HookOf(object), manifest.Identify(object)
		switch kind := manifest.KindOf(id); {
		case len(hook) == 0:
			return unchanged
		case kind.IsPod || kind.Role == manifest.Task || !hook.Deploys() && !needed[id.Kind+"/"+id.Name]:
			return DroppedHook
		}
		return unhook(object)
	}
}

// neededBy returns the Kind/name of what the chosen resources name, and of the bindings and Roles of their ServiceAccounts.
func (d *draft) neededBy(isChosen func(manifest.Object) bool) map[string]bool {
	needed := map[string]bool{}
	for object := range d.each() {
		if isChosen(object) {
			for _, reference := range manifest.References(object) {
				needed[reference.String()] = true
			}
		}
	}
	for object := range d.each() {
		for _, subject := range manifest.Maps(object, "subjects.*") {
			if subject["kind"] == "ServiceAccount" && needed["ServiceAccount/"+manifest.Text(subject, "name")] {
				needed["RoleBinding/"+manifest.Identify(object).Name] = true
				needed["Role/"+manifest.Text(object, "roleRef", "name")] = true
			}
		}
	}
	return needed
}

// unhookKept is for the hooks that the rules have left. One for deletion or failure is no part of a sync, and stays a hook.
func unhookKept(object manifest.Object) Change {
	if !manifest.HookOf(object).Deploys() {
		return unchanged
	}
	if manifest.Is(object, "", "Pod") {
		becomeJob(object)
		// The keep parameter knows it as a Pod.
		manifest.Ensure(object, "metadata", "annotations")[KeepAnnotation] = "true"
	}
	return unhook(object)
}

func becomeJob(pod manifest.Object) {
	template := map[string]any{"spec": pod["spec"]}
	if labels := manifest.Map(pod, "metadata", "labels"); labels != nil {
		manifest.Ensure(template, "metadata")["labels"] = maps.Clone(labels)
	}
	for key, value := range manifest.Map(pod, "metadata", "annotations") {
		if !strings.HasPrefix(key, "argocd.argoproj.io/") && !strings.HasPrefix(key, "helm.sh/") {
			manifest.Ensure(template, "metadata", "annotations")[key] = value
		}
	}
	pod["apiVersion"], pod["kind"], pod["spec"] = "batch/v1", "Job", map[string]any{"template": template}
}

func unhook(object manifest.Object) Change {
	strip(object, slices.DeleteFunc(manifest.Find(object, "metadata.annotations.*"), func(field manifest.Field) bool {
		return !strings.HasPrefix(field.Path.Last(), manifest.ArgoHook) && !strings.HasPrefix(field.Path.Last(), manifest.HelmHook)
	}))
	// Argo CD takes a generateName only on a hook.
	if metadata := manifest.Ensure(object, "metadata"); manifest.Text(metadata, "name") == "" {
		metadata["name"] = manifest.NameOrStem(object)
		delete(metadata, "generateName")
	}
	return NoLongerHook
}

// stripWaves removes all that makes a sync take several steps, or wait for a person.
func stripWaves(object manifest.Object) Change {
	var waves []manifest.Field
	// Argo CD takes Helm's weight for a wave, also on what is no hook.
	for _, key := range [...]string{"argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"} {
		if manifest.Get(object, "metadata", "annotations", key) != nil {
			waves = append(waves, manifest.Field{Path: manifest.Path{"metadata", "annotations", key}})
		}
	}
	stripped := strip(object, waves)
	return when(stripSyncOptions(object, "PruneLast=true", "Prune=confirm", "Delete=confirm") || stripped, LostWave)
}

func stripSyncOptions(object manifest.Object, unwanted ...string) (stripped bool) {
	options := manifest.Items(manifest.Annotation(object, manifest.SyncOptions))
	left := slices.DeleteFunc(slices.Clone(options), func(option string) bool { return slices.Contains(unwanted, option) })
	path := manifest.Path{"metadata", "annotations", manifest.SyncOptions}
	switch {
	case len(left) == len(options):
	case len(left) == 0:
		manifest.Remove(object, []manifest.Field{{Path: path}})
	default:
		manifest.Set(object, path, strings.Join(left, ","))
	}
	return len(left) < len(options)
}
