package move

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

func refuseBaseline(format string, args ...any) error {
	return workspace.Usagef("--baseline does not fit this file: "+format, args...)
}

// addBaseline gives the moved file the parameters baseline and only. Its source may have been the plugin's before.
func (m *mover) addBaseline() error {
	if m.Baseline == "" {
		return nil
	}
	d, err := readDocument(m.text)
	if err != nil {
		return err
	}
	index, err := m.pluginSource(d)
	if err := cmp.Or(m.refuseLabels(d), err); err != nil {
		return err
	}
	sample, err := m.baselineSample(index)
	if err != nil {
		return err
	}
	labels, p := scaffold.Labels(sample.first), pluginOf(d, index)
	if p.find("baseline") != nil || p.find("only") != nil {
		return refuseBaseline("it has the parameter baseline or only already; remove both, or leave the flag out")
	}
	p.comments = "# " + strings.Join(scaffold.BaselineComment(m.Baseline, labels), "\n# ")
	p.add("baseline", newText(m.Baseline), nil)
	p.add("only", withText(&yaml.Node{Style: yaml.SingleQuotedStyle}, scaffold.OnlyTemplate), nil)
	m.text, err = d.text()
	if err != nil {
		return err
	}
	m.note("%s gets baseline and only.", m.describe(index))
	m.notes = append(m.notes, scaffold.BaselineNotes(m.Baseline, labels)...)
	if sample.first.Err == nil && !slices.ContainsFunc(sample.first.Objects, hasPreviewLabel) {
		m.note("Without detachFrom, a preview's namespace lacks the label %s. Add it, or have those policies select previews in another way.", preview.PreviewLabel)
	}
	return m.refuseOverridden()
}

// refuseLabels returns why the template would not get a pull request's labels, or nil.
func (m *mover) refuseLabels(d *document) (err error) {
	if !m.set.UsesGoTemplate() {
		return refuseBaseline("Argo CD gives a template the labels only with goTemplate: true; set that, and write {{.number}} for {{number}}")
	}
	walk(at(d.set, "spec", "generators"), func(node *yaml.Node) {
		for provider := range pairs(at(node, "pullRequest")) {
			if !scaffold.GivesLabels(provider.Value) {
				err = refuseBaseline("Bitbucket's pull requests have no labels; leave the flag out")
			}
		}
	})
	return err
}

// pluginSource returns the place of the one source that the plugin renders.
func (m *mover) pluginSource(d *document) (int, error) {
	var places []int
	for index, source := range d.sources() {
		if textAt(source, "plugin", "name") == workspace.PluginName {
			places = append(places, index)
		}
	}
	switch len(places) {
	case 0:
		return 0, refuseBaseline("no source names the plugin %s. %s", workspace.PluginName, strings.Join(m.notes, " "))
	case 1:
		return places[0], nil
	}
	return 0, refuseBaseline("each of its %d sources would refuse a label for another's workload; make one source of them, or leave the flag out", len(places))
}

// baselineSample renders the source as it is without a baseline.
func (m *mover) baselineSample(index int) (pair, error) {
	all, err := m.renderSource(m.text, index)
	if err != nil {
		return pair{}, refuseBaseline("%w", err)
	}
	if len(all) > 1 {
		return pair{}, refuseBaseline("a pull request makes %d Applications, and each would refuse a label for another's workload; leave the flag out, and set the parameter only by hand", len(all))
	}
	if first := all[0].first.Application.Destination; couldBeOwn(m.Baseline, first, all[0].second.Application.Destination) {
		return pair{}, refuseBaseline("%s could be a preview's own namespace, as %s is; give another, or start the destination with a prefix such as preview-", m.Baseline, first)
	}
	return all[0], nil
}

// couldBeOwn reports whether the template that gave two pull requests their namespaces could give a third this one.
func couldBeOwn(namespace, first, second string) bool {
	for first != "" && second != "" && first[0] == second[0] {
		rest, found := strings.CutPrefix(namespace, first[:1])
		if !found {
			return false
		}
		namespace, first, second = rest, first[1:], second[1:]
	}
	for first != "" && second != "" && first[len(first)-1] == second[len(second)-1] {
		rest, found := strings.CutSuffix(namespace, first[len(first)-1:])
		if !found {
			return false
		}
		namespace, first, second = rest, first[:len(first)-1], second[:len(second)-1]
	}
	// What is left of the two is what a pull request decides.
	isNumber := func(text string) bool { return strings.Trim(text, "0123456789") == "" }
	switch {
	case first == second:
		return namespace == ""
	case isNumber(first + second):
		return namespace != "" && isNumber(namespace)
	}
	return namespace != ""
}

// refuseOverridden returns an error if the new parameters do not reach the Application.
func (m *mover) refuseOverridden() error {
	apps, err := m.sampleApplications()
	if err != nil {
		return refuseBaseline("%w", err)
	}
	for _, app := range apps {
		if !slices.Contains(manifest.Texts(app.Object, "spec.source.plugin.parameters.*.name spec.sources.*.plugin.parameters.*.name"), "only") {
			return refuseBaseline("templatePatch or a generator's template replaces the plugin's parameters; move them to the set's template first")
		}
	}
	return nil
}

func hasPreviewLabel(object manifest.Object) bool {
	return manifest.Is(object, "", "Namespace") && manifest.Text(object, "metadata", "labels", preview.PreviewLabel) != ""
}
