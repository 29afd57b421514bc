package build

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
)

// readKustomization fills a kustomization and learns what each file in it is for. Kustomize gets our own writing of it,
// so that it cannot read anything into the text that we did not.
func readKustomization(s *session, path string, data []byte) ([]byte, error) {
	return listingFile{session: s, dir: filepath.Dir(path), file: s.workspace.display(path)}.kustomization(data)
}

func (l listingFile) kustomization(data []byte) ([]byte, error) {
	s := l.session
	s.plugins.dirs = append(s.plugins.dirs, l.dir)
	k := &types.Kustomization{}
	if !s.root.addsNamespace || !l.isRoot() {
		if err := l.parse(data, k); err != nil {
			return nil, err
		}
	}
	if l.isRoot() {
		if err := applyParameters(l, k); err != nil {
			return nil, err
		}
	}
	switch {
	case s.root.addsNamespace:
		keepOnlyForNamespace(l, k)
	case k.CheckEmpty() != nil:
		return nil, fmt.Errorf("%s is empty; list resources in it", l.file)
	case len(k.OpenAPI) > 0 && !s.freshSchema:
		return nil, errNeedsFreshSchema
	case l.isRoot():
		s.root.labelsManager = slices.Contains(k.BuildMetadata, types.ManagedByLabelOption)
		s.root.sorted = k.SortOptions == nil || k.SortOptions.Order == types.LegacySortOrder
	}
	if len(k.Vars) > 0 || l.isRoot() && len(k.Replacements)+len(k.Transformers) > 0 {
		s.root.mayCopyNamespace = true
	}
	if l.isRoot() {
		s.recording.RootKustomization(k)
	} else {
		s.recording.Kustomization(k)
	}
	if err := l.recordUses(k); err != nil {
		return nil, err
	}
	switch {
	case l.isRoot() && s.root.addsNamespace:
		k.Resources = []string{addedNamespaceFile}
	case l.isRoot() && s.source.isWrapped():
		k.Resources = []string{sourceObjectsFile}
	}
	// Resources is written even when empty, or kustomize would call the file empty.
	return asYAML(struct {
		*types.Kustomization
		Resources []string `json:"resources"`
	}{k, append([]string{}, k.Resources...)})
}

func (l listingFile) parse(data []byte, k *types.Kustomization) error {
	filler := l.session.filler
	data, err := filler.Kustomization(l.file, data, l.isRoot())
	if err != nil {
		return err
	}
	if err := k.Unmarshal(data); err != nil {
		if unset := filler.Require(string(data)); unset != nil {
			return unset
		}
		return fmt.Errorf("%s: %s", l.file, filler.Redact(strings.Replace(err.Error(), "json: ", "", 1)))
	}
	k.FixKustomization()
	return nil
}

// recordUses records the use of every file of a kustomization. It goes on after an unset variable, so that one error names them all.
func (l listingFile) recordUses(k *types.Kustomization) error {
	var errs []error
	note := func(err error) { errs = append(errs, err) }
	note(l.rewrite(&k.Resources, l.resource))
	note(l.rewrite(&k.Components, l.resource))
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} {
		for i := range patches {
			note(l.patch(&patches[i].Path, patches[i].Target))
		}
	}
	for i := range k.PatchesStrategicMerge {
		note(l.strategicPatch((*string)(&k.PatchesStrategicMerge[i])))
	}
	for i := range k.Replacements {
		note(l.claimFile(&k.Replacements[i].Path, fileUse{as: asReplacements, dir: l.dir}))
	}
	for i := range k.Configurations {
		note(l.claimFile(&k.Configurations[i], fileUse{as: asConfiguration}))
	}
	for i := range k.Crds {
		note(l.claimFile(&k.Crds[i], fileUse{as: asCRDs}))
	}
	if path, has := k.OpenAPI["path"]; has {
		note(l.claimFile(&path, fileUse{as: asOpenAPI}))
		k.OpenAPI["path"] = path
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
		note(l.session.charts.prepare(l, k.HelmGlobals, &k.HelmCharts[i]))
	}
	plugins := l.session.plugins
	note(plugins.list(l, &k.Generators, generating))
	note(plugins.list(l, &k.Transformers, transforming))
	note(plugins.listValidators(l, k))
	for _, err := range errs {
		if err != nil && !errors.Is(err, fill.ErrUnset) {
			return err
		}
	}
	return errors.Join(errs...)
}
