package build

import (
	"cmp"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// move is ownNamespace's change of the overlay's namespace. What the overlay applies after its own namespace still names
// the old one, and would match nothing. The zero move changes nothing.
type move struct{ from, to string }

// move returns the move that this listing file's selectors have to follow.
func (l listingFile) move() move {
	if root := l.session.root; l.isRoot() && root.move.From != "" {
		return move{root.move.From, root.namespace}
	}
	return move{}
}

// follow rewrites the selectors anywhere in value.
func (m move) follow(value any) {
	if m.from == "" {
		return
	}
	for _, item := range manifest.List(value) {
		m.follow(item)
	}
	for key, child := range manifest.Map(value) {
		switch key {
		case "source", "objref":
			m.followExact(manifest.Map(child))
		case "target", "select":
			m.followPatterns(manifest.Map(child))
		case "reject":
			for _, selector := range manifest.Maps(child, "*") {
				m.followPatterns(selector)
			}
		case "labels", "annotations", "valuesInline":
			// These keys are the user's own.
		default:
			m.follow(child)
		}
	}
}

func (m move) followExact(selector map[string]any) {
	if selector["namespace"] == m.from {
		selector["namespace"] = m.to
	}
	if selector["kind"] == "Namespace" && selector["name"] == m.from {
		selector["name"] = m.to
	}
}

// followPatterns is for a selector whose fields are regular expressions.
func (m move) followPatterns(selector map[string]any) {
	keys := []string{"namespace"}
	if manifest.SelectsKind(manifest.Text(selector, "kind"), "Namespace") {
		keys = append(keys, "name")
	}
	for _, key := range keys {
		if pattern := manifest.Text(selector, key); manifest.MatchesWhole(pattern, m.from) {
			selector[key] = pattern + "|" + m.to
		}
	}
}

func (m move) followInKustomization(k *types.Kustomization) error {
	if m.from == "" {
		return nil
	}
	text, err := asYAML(types.Kustomization{Replacements: k.Replacements, PatchesJson6902: k.PatchesJson6902, Vars: k.Vars})
	if err != nil {
		return err
	}
	text, err = m.followInFile(text)
	if err != nil {
		return err
	}
	var late types.Kustomization
	if err := late.Unmarshal(text); err != nil {
		return err
	}
	k.Replacements, k.PatchesJson6902, k.Vars = late.Replacements, late.PatchesJson6902, late.Vars
	return nil
}

func (m move) followInFile(text []byte) ([]byte, error) {
	var content any
	if m.from == "" || yaml.Unmarshal(text, &content) != nil {
		return text, nil // Kustomize reports a file that does not parse.
	}
	m.follow(content)
	return asYAML(content)
}

// followInPatch rewrites a strategic merge patch that finds its resource by its own name and namespace.
func (m move) followInPatch(text string) string {
	if m.from == "" {
		return text
	}
	patches, err := resourceFactory().RNodesFromBytes([]byte(text))
	if err != nil || len(patches) == 0 {
		return text // It is a JSON patch, or kustomize reports it.
	}
	changed := ""
	for _, patch := range patches {
		if patch.GetNamespace() == m.from {
			_ = patch.SetNamespace(m.to) // It has metadata, so this cannot fail.
		}
		if patch.GetKind() == "Namespace" && patch.GetName() == m.from {
			_ = patch.SetName(m.to) // The same.
		}
		changed += "---\n" + patch.MustString()
	}
	return changed
}

// onlyNamespace returns the namespace that the resources name, and whether there is at most one.
func onlyNamespace(objects []manifest.Object) (namespace string, only bool) {
	for _, object := range objects {
		id := manifest.Identify(object)
		if id.Is("", "Namespace") {
			id.Namespace = id.Name
		}
		if namespace != "" && id.Namespace != "" && id.Namespace != namespace {
			return "", false
		}
		namespace = cmp.Or(namespace, id.Namespace)
	}
	return namespace, true
}
