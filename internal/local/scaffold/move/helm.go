package move

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

func (p *plugin) readHelm(options *yaml.Node) error {
	for key, value := range pairs(options) {
		if err := p.helmOption(key, value, options); err != nil {
			return err
		}
	}
	return p.addForcedStrings(itemsAt(options, "parameters"))
}

func (p *plugin) helmOption(key, value, options *yaml.Node) error {
	switch name := key.Value; {
	case isUnset(value), p.changesNothing(name, value, options):
		p.skip(key, value)
	case name == "releaseName":
		// Without one, the plugin takes the Application's name, as Argo CD does.
		p.add("helmReleaseName", rewritten(value, literal), key)
	case name == "kubeVersion", name == "apiVersions":
		p.add(name, rewritten(value, literal), key)
	case name == "values":
		text, err := p.inYAML(value.Value)
		p.add("helmValues", withText(value, text), key)
		return err
	case name == "valuesObject":
		return p.addValuesObject(key, value)
	case name == "valueFiles":
		p.addValueFiles(key, value)
	case name == "parameters":
		p.addParameters(key, value.Content)
	default:
		return noParameter("helm", name)
	}
	return nil
}

func (p *plugin) changesNothing(name string, value, options *yaml.Node) bool {
	switch name {
	case "version":
		return value.Value == "v3"
	case "namespace":
		return value.Value == textAt(p.from.spec(), "destination", "namespace")
	case "values":
		// Argo CD does not merge the two.
		return at(options, "valuesObject") != nil
	}
	return false
}

// addValueFiles takes a ref for the source's own repository, which checkRef has seen to.
func (p *plugin) addValueFiles(key, list *yaml.Node) {
	for _, item := range list.Content {
		if _, fromRoot, isRef := cutRef(item.Value); isRef {
			item.Value = "/" + fromRoot
		}
	}
	p.add("helmValueFiles", rewritten(list, expanded), key)
}

// cutRef takes $values/envs/a.yaml apart.
func cutRef(entry string) (ref, fromRoot string, isRef bool) {
	first, fromRoot, _ := strings.Cut(entry, "/")
	ref, isRef = strings.CutPrefix(first, "$")
	return ref, fromRoot, isRef && !strings.HasPrefix(ref, placeholder.AppPrefix) && !strings.ContainsAny(ref, "${")
}

// addParameters takes those that --set gives the right type. The others have to go into the values.
func (p *plugin) addParameters(key *yaml.Node, entries []*yaml.Node) {
	entries = slices.DeleteFunc(winners(entries), needsForce)
	if len(entries) == 0 {
		p.skip(key)
		return
	}
	p.add("helmParameters", rewritten(asMap(entries, "value"), expanded), key)
}

// winners leaves one entry for each name: the last, though helm applies --set-string after every --set.
func winners(entries []*yaml.Node) []*yaml.Node {
	byName := newMapping()
	for _, entry := range entries {
		name := textAt(entry, "name")
		if isForced(entry) || !isForced(at(byName, name)) {
			put(byName, newText(name), entry)
		}
	}
	var kept []*yaml.Node
	for _, entry := range pairs(byName) {
		kept = append(kept, entry)
	}
	return kept
}

func isForced(entry *yaml.Node) bool { return isTrue(at(entry, "forceString")) }
