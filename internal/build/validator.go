package build

import (
	"fmt"
	"reflect"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// listValidators runs a kustomization's validating programs as its last transformers. Kustomize takes its own marks on
// their input for a change, and would fail even one that copies it. Only its builtins stay validators.
func (p *plugins) listValidators(l listingFile, k *types.Kustomization) error {
	programs := k.Validators
	if err := p.list(l, &programs, validating); err != nil {
		return err
	}
	k.Transformers = append(k.Transformers, programs...)
	return p.list(l, &k.Validators, validatingBuiltins)
}

// checkUnchanged allows only the label by which a validator may sign its work.
func checkUnchanged(call external.Call, given, printed []*yaml.RNode) error {
	var sides [2]map[manifest.ID]manifest.Object
	for i, nodes := range [][]*yaml.RNode{given, printed} {
		objects, err := toObjects(nodes)
		if err != nil {
			return err
		}
		sides[i] = map[manifest.ID]manifest.Object{}
		for _, object := range objects {
			labels := manifest.Map(object, "metadata", "labels")
			delete(labels, konfig.ValidatedByLabelKey)
			if len(labels) == 0 {
				delete(manifest.Map(object, "metadata"), "labels")
			}
			sides[i][manifest.Identify(object)] = object
		}
	}
	if !reflect.DeepEqual(sides[0], sides[1]) {
		return fmt.Errorf("%s is a validator, and changed the resources; make it print them as they are, or list it under transformers", call)
	}
	return nil
}
