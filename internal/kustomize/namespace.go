package kustomize

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// move is what the overlay had in mind before ownNamespace replaced its namespace.
type move struct {
	from           string
	prefix, suffix string
}

// followMove rewrites the selectors that the overlay applies after its own namespace, which would now match nothing.
func (l lister) followMove(object manifest.Object) {
	if !l.moves() {
		return
	}
	manifest.RewriteText(object, func(path manifest.Path, text string) string {
		if text == l.move.from && path.Is("**.source.namespace **.select.namespace **.reject.*.namespace **.target.namespace **.objref.namespace") {
			return l.ownNamespace
		}
		return text
	})
}

func (l lister) moves() bool { return l.dir == l.start && l.move.from != "" }

func (l lister) followMoveInKustomization(k *types.Kustomization) error {
	if !l.moves() {
		return nil
	}
	late := types.Kustomization{Replacements: k.Replacements, PatchesJson6902: k.PatchesJson6902, Vars: k.Vars}
	text, err := asYAML(late)
	if err == nil {
		text, err = l.followMoveInFile(text)
	}
	if err == nil {
		err = late.Unmarshal(text)
	}
	k.Replacements, k.PatchesJson6902, k.Vars = late.Replacements, late.PatchesJson6902, late.Vars
	return err
}

func (l lister) followMoveInFile(text []byte) ([]byte, error) {
	var content any
	if !l.moves() || yaml.Unmarshal(text, &content) != nil {
		return text, nil // Kustomize reports a file that does not parse.
	}
	l.followMove(manifest.Object{"file": content})
	return asYAML(content)
}

// moveSubjects keeps a binding with its ServiceAccount, or the preview would bind production's.
func (s *session) moveSubjects(objects []manifest.Object) {
	if s.move.from == "" {
		return
	}
	accounts := map[string]bool{}
	for _, object := range objects {
		if id := manifest.Identify(object); id.Kind == "ServiceAccount" {
			accounts[id.Name] = true
		}
	}
	for _, object := range objects {
		for _, subject := range manifest.List(object, "subjects") {
			if manifest.Text(subject, "kind") != "ServiceAccount" || manifest.Text(subject, "namespace") != s.move.from {
				continue
			}
			written := manifest.Text(subject, "name")
			for _, name := range []string{written, s.move.prefix + written + s.move.suffix} {
				if accounts[name] {
					manifest.Map(subject)["name"], manifest.Map(subject)["namespace"] = name, s.ownNamespace
				}
			}
		}
	}
}

// takeNamespace checks that everything went into the preview's namespace, and adds that Namespace.
func (s *session) takeNamespace(objects []manifest.Object, schemas *schema.Table) ([]manifest.Object, error) {
	s.moveSubjects(objects)
	present := false
	for _, object := range objects {
		switch id := manifest.Identify(object); {
		case id.APIVersion == "v1" && id.Kind == "Namespace":
			if present = true; id.Name != s.ownNamespace {
				return nil, fmt.Errorf("parameter ownNamespace: the render also has %s, which closing the pull request would delete; remove it with a patch", id)
			}
		case schemas.ClusterScoped(id.APIVersion, id.Kind):
		case id.Namespace == "":
			manifest.Map(object, "metadata")["namespace"] = s.ownNamespace
		case id.Namespace != s.ownNamespace:
			return nil, fmt.Errorf("parameter ownNamespace: %s is left in the namespace %s, not %s; "+
				"a transformer, replacement or chart sets that after kustomize's own step, so change it there", id, id.Namespace, s.ownNamespace)
		}
	}
	if id, clash := manifest.Duplicate(objects, manifest.Identify); clash {
		return nil, fmt.Errorf("parameter ownNamespace: two resources become %s in one namespace; rename one", id)
	}
	if !present {
		objects = slices.Insert(objects, 0, manifest.Object{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": s.ownNamespace}})
	}
	if s.sorted {
		manifest.Reorder(objects, manifest.Identify)
	}
	return objects, nil
}
