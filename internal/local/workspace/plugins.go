package workspace

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
)

// PluginName is the name by which an Application usually asks for this plugin.
const PluginName = "kustomize-preview"

// isAnotherPlugin reports whether a source of an Application belongs to a plugin that we cannot stand in for. The sidecar
// can have any name, so a source that uses our parameters or placeholders counts as ours whatever it is called.
func isAnotherPlugin(from appset.Source, rendered render.Result) bool {
	if !from.HasPlugin || strings.HasPrefix(from.Plugin, PluginName) {
		return false
	}
	parameters, err := application.ParseParameters(from.Env[application.VarParameters])
	hasOurParameters := err == nil && !reflect.ValueOf(parameters).IsZero()
	hasPlaceholders := slices.ContainsFunc(rendered.Uses, func(use fill.Use) bool { return use.Variable != fill.AnyVariable })
	// With no name, Argo CD asks each plugin, and ours takes a kustomization.
	isDiscovered := from.Plugin == "" && HasKustomization(from)
	return !hasOurParameters && !hasPlaceholders && !isDiscovered
}

// isChartOfPlugin is true for an Application's source with sourceType helm. Like any Helm source, it needs no flag locally.
func isChartOfPlugin(from appset.Source) bool {
	request, _ := from.Request() // The render reports any fault.
	return from.HasPlugin && request.Parameters.SourceType == application.SourceHelm
}

// HasKustomization reports whether a source is an overlay.
func HasKustomization(in appset.Source) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(file string) bool {
		_, err := in.Tree.Resolve(path.Join(in.Path, file))
		return err == nil
	})
}

// leaveOut moves another plugin's source to those that are not checked.
func (p *Preview) leaveOut(skipped appset.Source) {
	app := &p.Application
	app.NotChecked = append(slices.Clone(app.NotChecked), fmt.Sprintf("the plugin %s in %s", cmp.Or(skipped.Plugin, "with no name"), skipped.Path))
	app.Sources = slices.DeleteFunc(slices.Clone(app.Sources), func(next appset.Source) bool { return reflect.DeepEqual(next, skipped) })
}

// LeftOut names the sources that only Argo CD can render.
func LeftOut(previews []Preview) (skipped []string) {
	for _, next := range previews {
		skipped = append(skipped, next.Application.NotChecked...)
	}
	return skipped
}
