package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Kustomize takes an image's name as a pattern. One of this form cannot match into a tag.
var plainImageName = regexp.MustCompile(`^([\w.:/-]*/)?[\w-]*$`)

// asYAML writes a value as JSON that a YAML parser reads back unchanged.
func asYAML(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	return manifest.EscapeForYAML(text), err
}

// kustomization fills a kustomization and learns what each file in it is for. Kustomize gets our own writing of it,
// so that it cannot read anything into the text that we did not.
func (s *session) kustomization(path string, data []byte) ([]byte, error) {
	l := lister{s, filepath.Dir(path), s.display(path)}
	isRoot := l.dir == s.start
	s.dirs = append(s.dirs, l.dir)
	data, err := s.filler.Kustomization(l.file, data, isRoot)
	if err != nil {
		return nil, err
	}
	var k types.Kustomization
	if err := k.Unmarshal(data); err != nil {
		if s.filler.Depends(string(data)) {
			return nil, errUnset
		}
		return nil, fmt.Errorf("%s: %s", l.file, s.filler.Redact(strings.Replace(err.Error(), "json: ", "", 1)))
	}
	k.FixKustomization()
	if isRoot {
		if err := l.applyParameters(&k); err != nil {
			return nil, err
		}
		s.labelsManager = slices.Contains(k.BuildMetadata, types.ManagedByLabelOption)
		s.sorted = k.SortOptions == nil || k.SortOptions.Order == types.LegacySortOrder
	}
	if k.CheckEmpty() != nil {
		return nil, fmt.Errorf("%s is empty; list resources in it", l.file)
	}
	if len(k.OpenAPI) > 0 && !s.freshSchema {
		return nil, errNeedsFreshSchema
	}
	if looksIntoValues(&k) {
		s.filler.StopTokens()
	}
	if err := l.list(&k); err != nil {
		return nil, err
	}
	// Resources is written even when empty, or kustomize would call the file empty.
	return asYAML(struct {
		*types.Kustomization
		Resources []string `json:"resources"`
	}{&k, append([]string{}, k.Resources...)})
}

// looksIntoValues reports whether kustomize might compare, split or copy text that it otherwise only carries.
func looksIntoValues(k *types.Kustomization) bool {
	selectsByValue := func(patch types.Patch) bool {
		return patch.Target != nil && patch.Target.LabelSelector+patch.Target.AnnotationSelector != ""
	}
	// These patches run after the namespace is set.
	selectsNamespace := func(patch types.Patch) bool { return patch.Target != nil && patch.Target.Namespace != "" }
	return len(k.Replacements)+len(k.Vars)+len(k.HelmCharts)+len(k.OpenAPI)+len(k.Configurations)+len(k.Crds) > 0 ||
		slices.ContainsFunc(slices.Concat(k.Patches, k.PatchesJson6902), selectsByValue) ||
		slices.ContainsFunc(k.PatchesJson6902, selectsNamespace) ||
		slices.ContainsFunc(k.Labels, func(label types.Label) bool { return len(label.FieldSpecs) > 0 }) ||
		slices.ContainsFunc(k.Images, func(image types.Image) bool { return !plainImageName.MatchString(image.Name) })
}

// list claims every file of a kustomization.
func (l lister) list(k *types.Kustomization) error {
	var errs []error
	note := func(err error) { errs = append(errs, err) }
	note(l.entries(&k.Resources, l.resource))
	note(l.entries(&k.Components, l.resource))
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} {
		for i := range patches {
			note(l.patch(&patches[i].Path, patches[i].Target))
		}
	}
	for i := range k.PatchesStrategicMerge {
		note(l.strategicPatch((*string)(&k.PatchesStrategicMerge[i])))
	}
	for i := range k.Replacements {
		note(l.claimFile(&k.Replacements[i].Path, claim{as: asReplacements, lister: l.dir}))
	}
	var shared map[string]string
	if k.GeneratorOptions != nil {
		shared = k.GeneratorOptions.Annotations
	}
	for i := range k.ConfigMapGenerator {
		note(l.generator(&k.ConfigMapGenerator[i].GeneratorArgs, false, shared))
	}
	for i := range k.SecretGenerator {
		note(l.generator(&k.SecretGenerator[i].GeneratorArgs, true, shared))
	}
	if k.HelmGlobals == nil && len(k.HelmCharts) > 0 {
		k.HelmGlobals = &types.HelmGlobals{}
	}
	for i := range k.HelmCharts {
		note(l.chart(k.HelmGlobals, &k.HelmCharts[i]))
	}
	note(l.entries(&k.Generators, l.plugins(generating)))
	note(l.entries(&k.Transformers, l.plugins(transforming)))
	note(l.validators(k))
	for _, err := range errs {
		if err != nil && !errors.Is(err, errUnset) {
			return err
		}
	}
	return errors.Join(errs...)
}

func targetOf(selector *types.Selector) fill.Target {
	if selector == nil {
		return fill.Target{}
	}
	return fill.NewTarget(selector.Group, selector.Version, selector.Kind)
}
