package move

import (
	"errors"
	"maps"
	"path"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// previewParameters are those that change what a source renders.
type previewParameters struct {
	ownNamespace, shrink bool
	detachFrom           []string
	tlsSecret            string
	hosts                map[string]string
	// patches give a host to the routes that have none.
	patches []string
}

// A step adds parameters that belong together, and returns their names. It returns "" if none is called for.
type step func(m *mover, before renders, chosen *previewParameters) (names string, err error)

// addPreviewParameters keeps each step after which the source still renders.
func (m *mover) addPreviewParameters(index int, before renders) error {
	var added []string
	for _, next := range []step{(*mover).addNamespace, (*mover).addShrink, (*mover).addHosts, (*mover).addTLSSecret} {
		trial := m.edits[index]
		names, err := next(m, before, &trial.preview)
		if err == nil && names != "" {
			err = m.tryPreview(index, trial)
		}
		refused, isRefused := errors.AsType[*stayError](err)
		switch {
		case isRefused:
			m.note("%s goes without %s: %s.", m.describe(index), names, strings.TrimSuffix(refused.Error(), "."))
		case err != nil:
			return err
		case names != "":
			m.edits[index] = trial
			added = append(added, names)
		}
	}
	if len(added) > 0 {
		m.note("%s gets %s.", m.describe(index), strings.Join(added, ", "))
	}
	if chosen := m.edits[index].preview; chosen.ownNamespace && len(chosen.detachFrom) == 0 {
		m.note("%s goes without detachFrom: nothing tells production's namespace; give --against-namespace NAME.", m.describe(index))
	}
	return nil
}

func (m *mover) tryPreview(index int, trial edit) error {
	after, err := m.try(index, trial)
	if err != nil {
		return err
	}
	if err := after.failure(); err != nil {
		return stay("it would not render: %w", err)
	}
	return nil
}

func (*mover) addShrink(_ renders, chosen *previewParameters) (string, error) {
	chosen.shrink = true
	return "shrink", nil
}

func (m *mover) addTLSSecret(_ renders, chosen *previewParameters) (string, error) {
	if m.TLSSecret == "" {
		return "", nil
	}
	chosen.tlsSecret = m.TLSSecret
	return "tlsSecret", nil
}

func (m *mover) addHosts(before renders, chosen *previewParameters) (string, error) {
	for _, next := range before {
		hosts, patches := m.namer(next).SharedHosts(next.first, next.second, m.parameter("number"))
		if len(hosts)+len(patches) == 0 {
			continue
		}
		if len(hosts) > 0 {
			maps.Copy(hosts, m.ownHosts(next))
		}
		chosen.hosts = hosts
		chosen.patches = patches
		if len(hosts) == 0 {
			return "patches for the routes with no host", nil
		}
		return "hosts", nil
	}
	return "", nil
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
