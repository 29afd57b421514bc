package appset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// ResourcesFinalizer has Argo CD delete an Application's resources with it.
const ResourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// application fills a template, and then the set's templatePatch.
func (s *Set) application(template map[string]any, r renderer) (manifest.Object, error) {
	app, err := r.value(template, manifest.Path{"spec", "template"})
	if err != nil {
		return nil, err
	}
	patch, err := s.templatePatch(r)
	if err != nil {
		return nil, fmt.Errorf("spec.templatePatch: %w", err)
	}
	patched, err := applyPatch(manifest.Map(app), patch, nil)
	if err != nil {
		return nil, fmt.Errorf("spec.templatePatch: %w", err)
	}
	// The controller keeps the project, and puts an Application in its set's namespace.
	fixed := map[string]any{
		"metadata": map[string]any{"namespace": manifest.Get(s.object, "metadata", "namespace"), "finalizers": s.finalizers(app, patch)},
		"spec":     map[string]any{"project": manifest.Get(app, "spec", "project")},
	}
	return mergePatch(patched, fixed)
}

func (s *Set) templatePatch(r renderer) (manifest.Object, error) {
	text, err := r.text(manifest.Text(s.object, "spec", "templatePatch"))
	if err != nil {
		return nil, err
	}
	patch, err := decodeYAML([]byte(text))
	return patch, cmp.Or(err, checkTypes(patch))
}

// finalizers returns an Application's. The controller adds its own only to a template that has none, and then merges the patch's.
func (s *Set) finalizers(app any, patch manifest.Object) []any {
	if patched, isSet := manifest.Map(patch, "metadata")["finalizers"]; isSet && patched == nil {
		return nil
	}
	own := manifest.List(app, "metadata", "finalizers")
	if len(own) == 0 && s.SyncPolicy()["preserveResourcesOnDeletion"] != true {
		own = []any{ResourcesFinalizer}
	}
	merged := slices.Clone(own)
	for _, name := range manifest.List(patch, "metadata", "finalizers") {
		if !slices.ContainsFunc(merged, func(other any) bool { return manifest.Text(other) == manifest.Text(name) }) {
			merged = append(merged, name)
		}
	}
	return merged
}

// fillGaps completes a generator's template from the set's. Argo CD cannot tell false, 0 or "" from a field that is left out.
func fillGaps(own, base map[string]any) map[string]any {
	filled := map[string]any{}
	maps.Copy(filled, own)
	for key, value := range base {
		child, isMap := own[key].(map[string]any)
		switch {
		case isMap && key == "valuesObject":
			// Argo CD holds it as one text, so the generator's replaces the set's.
		case isMap:
			filled[key] = fillGaps(child, manifest.Map(value))
		case isZero(own[key]):
			filled[key] = value
		}
	}
	return filled
}

func isZero(value any) bool {
	if list, isList := value.([]any); isList {
		return len(list) == 0
	}
	return value == nil || value == "" || value == false || value == json.Number("0")
}
