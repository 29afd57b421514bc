package build

// A chart runs for each pull request, and kustomize takes longer over its output than helm took to print it. Often
// the parameters ask nothing of kustomize but to set images. Then what it would hand back unchanged goes around it.

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"unicode"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// keeperName is that of a resource which keeps the place of its kind in kustomize's order.
const keeperName = "kustomize-preview-keeps-this-place"

var (
	apiVersionForm = regexp.MustCompile(`^([\w.-]+/)?\w+$`)
	// Any other number may be written differently once it has been YAML.
	smallInteger = regexp.MustCompile(`^(0|-?[1-9][0-9]{0,14})$`)
)

// bypass holds the objects that go around kustomize, by their version and kind.
type bypass map[manifest.ID][]manifest.Object

// setAside returns what kustomize has to see of the objects.
func (s *session) setAside(objects []manifest.Object) ([]manifest.Object, bypass) {
	if s.source.name != application.SourceHelm || !s.setsOnlyImages() {
		return objects, nil
	}
	count := map[manifest.ID]int{}
	for _, object := range objects {
		id := manifest.Identify(object)
		if !hasPlainID(object) || reachesOthers(object) || strings.Contains(id.Name, keeperName) {
			return objects, nil
		}
		count[manifest.ID{Kind: id.Kind, Name: id.Name}]++
	}
	var rest []manifest.Object
	aside := bypass{}
	for _, object := range objects {
		id := manifest.Identify(object)
		// Kustomize judges whether two of one name are the same resource.
		if count[manifest.ID{Kind: id.Kind, Name: id.Name}] > 1 || !s.comesBackUnchanged(object) {
			rest = append(rest, object)
			continue
		}
		keeper := manifest.ID{APIVersion: id.APIVersion, Kind: id.Kind, Name: keeperName}
		if aside[keeper] == nil {
			rest = append(rest, manifest.Object{"apiVersion": id.APIVersion, "kind": id.Kind, "metadata": map[string]any{"name": keeperName}})
		}
		aside[keeper] = append(aside[keeper], object)
	}
	return rest, aside
}

// rejoin puts the objects into kustomize's output, where it would have put them.
func (b bypass) rejoin(built []manifest.Object) []manifest.Object {
	if len(b) == 0 {
		return built
	}
	var objects []manifest.Object
	for _, object := range built {
		if aside, isKeeper := b[manifest.Identify(object)]; isKeeper {
			objects = append(objects, aside...)
		} else {
			objects = append(objects, object)
		}
	}
	manifest.Reorder(objects, manifest.Identify)
	return objects
}

// setsOnlyImages is true when no resource is renamed or moved, so that none depends on another.
func (s *session) setsOnlyImages() bool {
	given := s.job.Application.Parameters.ForKustomize()
	harmless := application.Parameters{
		Images: given.Images, KubeVersion: given.KubeVersion, APIVersions: given.APIVersions, SourceType: given.SourceType,
		HelmValues: given.HelmValues, HelmValueFiles: given.HelmValueFiles, HelmParameters: given.HelmParameters, HelmReleaseName: given.HelmReleaseName,
	}
	// With detachFrom, the move is left to the preview.
	moves := s.root.namespace != "" && (!s.target.Detaches || s.onlyNamespace != nil)
	return !moves && reflect.DeepEqual(given, harmless)
}

// hasPlainID is true when kustomize sorts the object by the same identity as we do.
func hasPlainID(object manifest.Object) bool {
	id := manifest.Identify(object)
	namespace, hasNamespace := manifest.Map(object, "metadata")["namespace"]
	return apiVersionForm.MatchString(id.APIVersion) && id.Name != "" && (!hasNamespace || namespace == id.Namespace)
}

// reachesOthers is true for an object that kustomize has to see beside all others. A List's item may be a second of
// its name, and an internal annotation may rename the object, and so each reference to it.
func reachesOthers(object manifest.Object) bool {
	for name := range manifest.Map(object, "metadata", "annotations") {
		if strings.HasPrefix(name, "internal.config.kubernetes.io/") {
			return true
		}
	}
	return strings.HasSuffix(manifest.Identify(object).Kind, "List")
}

func (s *session) comesBackUnchanged(object manifest.Object) bool {
	id := manifest.Identify(object)
	takesImages := len(s.job.Application.Parameters.Images) > 0 && id.Kind != "CustomResourceDefinition"
	annotations, hasAnnotations := manifest.Map(object, "metadata")["annotations"]
	return (!hasAnnotations || arePlainAnnotations(annotations)) && isOnlyCarried(object, takesImages) && hasPlainReferences(object)
}

// arePlainAnnotations is false for what kustomize obeys, removes or rewrites.
func arePlainAnnotations(value any) bool {
	annotations, _ := value.(map[string]any)
	for name, value := range annotations {
		text, isText := value.(string)
		if !isText || strings.Contains(text, "\n") || strings.Contains(name, "config.kubernetes.io") || strings.Contains(name, "config.k8s.io") {
			return false
		}
	}
	return len(annotations) > 0
}

// isOnlyCarried is false for a value that YAML could alter or kustomize refuse, and for a place that may get an image.
func isOnlyCarried(value any, takesImages bool) bool {
	const longestKey = 128
	switch typed := value.(type) {
	case map[string]any:
		for key, child := range typed {
			getsImage := takesImages && (key == "containers" || key == "initContainers" || key == "volumes")
			if getsImage || key == "<<" || len(key) > longestKey || !isPrintable(key) || !isOnlyCarried(child, takesImages) {
				return false
			}
		}
	case []any:
		for _, child := range typed {
			if child == nil || !isOnlyCarried(child, takesImages) {
				return false
			}
		}
	case string:
		return isPrintable(typed)
	case json.Number:
		return smallInteger.MatchString(string(typed))
	}
	return true
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' })
}
