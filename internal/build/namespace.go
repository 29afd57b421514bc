package build

import (
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const addedNamespaceFile = ".kustomize-preview-namespace.yaml"

// addNamespace gives the preview a Namespace if the overlay has none. With detachFrom, the overlay's are production's, and do not count.
func (s *session) addNamespace(objects []manifest.Object) ([]manifest.Object, error) {
	isNamespace := func(object manifest.Object) bool { return manifest.Is(object, "", "Namespace") }
	detaches := s.target.Detaches
	if s.root.namespace == "" || !detaches && slices.ContainsFunc(objects, isNamespace) {
		return objects, nil
	}
	namespace, err := s.buildNamespace()
	if err != nil {
		return nil, err
	}
	if detaches {
		s.root.move.FreshNamespace, err = manifest.Encode(namespace)
		return objects, err
	}
	s.root.move.AddedNamespace = true
	return slices.Insert(objects, 0, namespace), nil
}

// buildNamespace runs kustomize over the Namespace alone. So the parameters reach it, and the overlay's transformers do not.
func (s *session) buildNamespace() (manifest.Object, error) {
	bare := manifest.Object{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": s.root.namespace}}
	given := s.job.Application.Parameters
	if len(given.CommonLabels)+len(given.CommonAnnotations)+len(given.Patches)+len(given.Components) == 0 {
		return bare, nil
	}
	text, err := asYAML(bare)
	if err != nil {
		return nil, err
	}
	s.files.virtual[filepath.Join(s.root.dir, addedNamespaceFile)] = text
	clear(s.files.contents)
	s.root.addsNamespace = true
	s.root.labelsManager = false
	built, err := s.kustomize()
	if err != nil {
		return nil, err
	}
	if len(built) == 0 {
		// A patch deletes every Namespace. It was meant for production's.
		return bare, nil
	}
	return built[0], nil
}

// keepOnlyForNamespace strips a kustomization, or a component, down to what can change a Namespace.
func keepOnlyForNamespace(l listingFile, k *types.Kustomization) {
	missesNamespace := func(patch types.Patch) bool {
		return patch.Target == nil || !manifest.SelectsKind(patch.Target.Kind, "Namespace")
	}
	*k = types.Kustomization{
		TypeMeta:          k.TypeMeta,
		Components:        k.Components,
		CommonLabels:      k.CommonLabels,
		Labels:            k.Labels,
		CommonAnnotations: k.CommonAnnotations,
		Patches:           slices.DeleteFunc(k.Patches, missesNamespace),
		PatchesJson6902:   slices.DeleteFunc(k.PatchesJson6902, missesNamespace),
	}
	k.FixKustomization()
	l.session.recording.PatchesAfterMove(slices.Concat(k.Patches, k.PatchesJson6902))
}

// aimAtNamespace gives a target to a parameter's patch that names the preview's Namespace. With none, kustomize would
// refuse it: when patches run, that Namespace has its old name or does not exist.
func aimAtNamespace(l listingFile, patch types.Patch) types.Patch {
	s := l.session
	if s.root.namespace == "" || patch.Target != nil {
		return patch
	}
	text := []byte(patch.Patch)
	if patch.Path != "" {
		// A fault here is reported when kustomize reads the file.
		location, data, _ := l.load(patch.Path)
		text, _ = s.filler.Patch(s.workspace.display(location), data, fill.Target{})
	}
	patches, err := resourceFactory().RNodesFromBytes(text)
	if err != nil || len(patches) != 1 || patches[0].GetKind() != "Namespace" {
		return patch
	}
	s.recording.NamespaceIsPatchedByName()
	if patches[0].GetName() == s.target.Namespace {
		patch.Target = &types.Selector{ResId: resid.ResId{Gvk: resid.Gvk{Version: "v1", Kind: "Namespace"}}}
	}
	return patch
}
