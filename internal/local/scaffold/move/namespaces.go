package move

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// notProduction is a namespace that files name for want of a better one, as an overlay that is written for previews does.
// To detach from it would drop the hooks and Secrets that are meant for previews.
var notProduction = regexp.MustCompile(`^(default$|kube-)|(^|-)([pm]r\d*|p?reviews?|ephemeral|placeholder|template|dummy|(change|replace)-?me)(-|$)`)

// namespaceAddition also returns the namespaces that it detaches from.
func (m *mover) namespaceAddition(before renders) (next addition, production []string) {
	if err := m.refuseOwnNamespace(before); err != nil {
		return addition{names: "ownNamespace and detachFrom", refusal: err}, nil
	}
	production = m.productionNamespaces(before)
	next.names = "ownNamespace"
	list := newList()
	for _, namespace := range production {
		list.Content = append(list.Content, newText(namespace))
		next.names = "ownNamespace, detachFrom (" + strings.Join(production, ", ") + ")"
	}
	next.add = func(p *plugin) {
		p.from.dropCreateNamespace()
		p.add("ownNamespace", newText("true"), nil)
		if len(production) > 0 {
			p.add("detachFrom", list, nil)
		}
	}
	return next, production
}

// refuseOwnNamespace returns why closing a pull request may not delete its destination, or nil.
func (m *mover) refuseOwnNamespace(before renders) error {
	taken := map[[3]string]bool{}
	for _, next := range before {
		if next.first.Application.Destination == next.second.Application.Destination {
			return stay("the previews share their destination namespace; put %s in it, and run this again on the old file", m.parameter("number"))
		}
		destination := manifest.Map(next.first.Application.Object, "spec", "destination")
		place := [3]string{manifest.Text(destination, "server"), manifest.Text(destination, "name"), next.first.Application.Destination}
		if taken[place] {
			return stay("the Applications of one pull request share a namespace, which only one of them can own")
		}
		taken[place] = true
		if slices.ContainsFunc(next.first.Objects, isForArgoCD) {
			return stay("it has Argo CD's own resources, which have to stay in its namespace")
		}
		if manifest.Get(next.first.Application.Object, "spec", "syncPolicy", "managedNamespaceMetadata") != nil {
			return stay("managedNamespaceMetadata needs CreateNamespace; move its labels and annotations to a Namespace in the source")
		}
	}
	return nil
}

func isForArgoCD(object manifest.Object) bool {
	id := manifest.Identify(object)
	return id.Is("argoproj.io", "Application") || id.Is("argoproj.io", "ApplicationSet") || id.Is("argoproj.io", "AppProject")
}

// productionNamespaces returns those of the flags, and those that the files name for every pull request.
func (m *mover) productionNamespaces(before renders) []string {
	found := slices.Clone(m.production)
	for _, next := range before {
		inSecond := check.Namespaces(m.withOwnNamespaces(next.second), "")
		for _, namespace := range check.Namespaces(m.withOwnNamespaces(next.first), "") {
			if slices.Contains(inSecond, namespace) && !notProduction.MatchString(namespace) {
				found = append(found, namespace)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// withOwnNamespaces returns the resources as they are without kustomize.namespace.
func (m *mover) withOwnNamespaces(rendered workspace.Preview) []manifest.Object {
	app := rendered.Application
	from := app.Sources[0]
	if from.Native.Options.Namespace == "" {
		return rendered.Objects
	}
	native := *from.Native
	native.Options.Namespace = ""
	from.Native = &native
	app.Sources = []appset.Source{from}
	return m.files.Render(m.ctx, app).Objects
}

func (m *mover) noteOwnNamespace() {
	if m.owners == 0 {
		return
	}
	note := "Each preview now has its Namespace, which goes when the pull request closes. The AppProject has to allow that kind, and with detachFrom also NetworkPolicy."
	if slices.ContainsFunc(itemsAt(m.original.spec(), "syncPolicy", "syncOptions"), createsNamespace) {
		note += " CreateNamespace=true is removed."
	}
	if m.owners > 1 {
		note += " Each source adds it, so Argo CD warns of a repeated resource and applies the last."
	}
	m.note("%s", note)
}
