package move

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// addition is some parameters that belong together. Names is "" where none is called for.
type addition struct {
	names string
	add   func(*plugin)
	// refusal says why the source cannot have them.
	refusal error
}

// addPreviewParameters keeps each addition after which the source still renders.
func (m *mover) addPreviewParameters(index int, before renders) error {
	namespace, production := m.namespaceAddition(before)
	additions := []addition{namespace, textAddition("shrink", "true"), textAddition("tlsSecret", m.TLSSecret), m.hostsAddition(before)}
	var added []string
	for _, next := range additions {
		if next.names == "" {
			continue
		}
		err := m.try(index, next)
		if refused, isRefused := errors.AsType[*stayError](err); isRefused {
			m.note("%s goes without %s: %s.", m.describe(index), next.names, strings.TrimSuffix(refused.Error(), "."))
			continue
		}
		if err != nil {
			return err
		}
		added = append(added, next.names)
	}
	if len(added) > 0 {
		m.note("%s gets %s.", m.describe(index), strings.Join(added, ", "))
	}
	if slices.Contains(added, namespace.names) {
		m.owners++
		if len(production) == 0 {
			m.note("%s goes without detachFrom: nothing tells production's namespace; give --against-namespace NAME.", m.describe(index))
		}
	}
	return nil
}

// try keeps an addition if the source renders with it.
func (m *mover) try(index int, next addition) error {
	if next.refusal != nil {
		return next.refusal
	}
	text, err := m.edited(func(d *document) error {
		next.add(pluginOf(d, index))
		return nil
	})
	if err != nil {
		return err
	}
	after, err := m.renderSource(text, index)
	if err != nil {
		return err
	}
	if err := after.failure(); err != nil {
		return stay("it would not render: %w", err)
	}
	m.text = text
	return nil
}

func textAddition(name, value string) addition {
	if value == "" {
		return addition{}
	}
	return addition{names: name, add: func(p *plugin) { p.add(name, newText(value), nil) }}
}

func (m *mover) hostsAddition(before renders) addition {
	for _, next := range before {
		hosts, patches := m.namer(next).SharedHosts(next.first, next.second, m.parameter("number"))
		switch {
		case len(hosts) > 0:
			maps.Copy(hosts, m.ownHosts(next))
			return addition{names: "hosts", add: func(p *plugin) { p.addHosts(hosts, patches) }}
		case len(patches) > 0:
			return addition{names: "patches for the routes with no host", add: func(p *plugin) { p.addHosts(nil, patches) }}
		}
	}
	return addition{}
}

// namer names hosts as init does for that repository.
func (m *mover) namer(from pair) *scaffold.Previews {
	const nameLength = 40
	app := from.first.Application
	name := textAt(m.original.set, "metadata", "name")
	if app.Pulls != "" {
		name = path.Base(gitrepo.Name(app.Pulls))
	}
	namer := &scaffold.Previews{Name: placeholder.Slug(name, nameLength), Domain: m.Domain}
	if address := from.source().Env[application.VarRepoURL]; app.IsElsewhere(address) {
		namer.Manifests = &scaffold.Manifests{URL: address}
	}
	return namer
}

// ownHosts maps each host that the template makes a preview's own to itself, since the hosts parameter has to cover all.
func (m *mover) ownHosts(from pair) map[string]string {
	pull := from.first.Pull
	spell := strings.NewReplacer(
		strconv.Itoa(pull.Number), m.parameter("number"), pull.Branch, m.parameter("branch_slug"),
		pull.SHA, m.parameter("head_sha"), pull.SHA[:8], m.parameter("head_short_sha"), pull.SHA[:7], m.parameter("head_short_sha_7"),
	)
	hosts := map[string]string{}
	for _, host := range scaffold.OwnHosts(from.first.Objects, from.second.Objects) {
		hosts[spell.Replace(host)] = spell.Replace(host)
	}
	return hosts
}

// parameter returns the tag for one of the generator's parameters, in the file's style.
func (m *mover) parameter(name string) string {
	if m.set.UsesGoTemplate() {
		return "{{." + name + "}}"
	}
	return "{{" + name + "}}"
}
