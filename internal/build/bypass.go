package build

// Kustomize takes longer over a chart's output than the chart took, and its time grows with the square of the resources.
// Often the parameters ask nothing of it but to set images. Then what it would hand back unchanged goes around it, and
// what only needs its images goes through it a few at a time. So does all, where each resource can be treated alone with
// those that it names.

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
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

// setAside returns what kustomize has to see last and at once, what it can see in batches, and what it need not see.
func (s *session) setAside(objects []manifest.Object) (rest []manifest.Object, batches [][]manifest.Object, aside bypass) {
	given, onlyImages := s.job.Application.Parameters, s.setsOnlyImages()
	// Each of these has to match some resource.
	needsAll := given.Patches != "" || len(given.Replicas)+len(given.Components) > 0
	if !onlyImages && (needsAll || len(objects) <= batchSize) {
		return objects, nil, nil
	}
	count := map[manifest.ID]int{}
	for _, object := range objects {
		id := manifest.Identify(object)
		if !hasPlainID(object) || reachesOthers(object) || strings.Contains(id.Name, keeperName) {
			return objects, nil, nil
		}
		count[manifest.ID{Kind: id.Kind, Name: id.Name}]++
	}
	aside = bypass{}
	keepPlace := func(object manifest.Object) {
		if id := keeperOf(object); aside[id] == nil {
			aside[id] = []manifest.Object{}
			rest = append(rest, manifest.Object{"apiVersion": id.APIVersion, "kind": id.Kind, "metadata": map[string]any{"name": keeperName}})
		}
	}
	var groups [][]manifest.Object
	if !onlyImages {
		// A move gives all Namespaces one name, which kustomize has to notice.
		isNamespace := func(object manifest.Object) bool { return manifest.Identify(object).Kind == "Namespace" }
		for _, group := range linkedGroups(objects) {
			if slices.ContainsFunc(group, isNamespace) {
				rest = append(rest, group...)
				continue
			}
			for _, object := range group {
				keepPlace(object)
			}
			groups = append(groups, group)
		}
		return rest, inBatches(groups), aside
	}
	for _, object := range objects {
		id := manifest.Identify(object)
		// Kustomize judges whether two of one name are the same resource.
		if count[manifest.ID{Kind: id.Kind, Name: id.Name}] > 1 || !comesBackUnchanged(object) {
			rest = append(rest, object)
			continue
		}
		keepPlace(object)
		if len(given.Images) > 0 && id.Kind != "CustomResourceDefinition" && !isOnlyCarried(object, true) {
			groups = append(groups, []manifest.Object{object})
		} else {
			aside.add(object)
		}
	}
	return rest, inBatches(groups), aside
}

func keeperOf(object manifest.Object) manifest.ID {
	id := manifest.Identify(object)
	return manifest.ID{APIVersion: id.APIVersion, Kind: id.Kind, Name: keeperName}
}

func (b bypass) add(objects ...manifest.Object) {
	for _, object := range objects {
		b[keeperOf(object)] = append(b[keeperOf(object)], object)
	}
}

// rejoin puts the objects into kustomize's output, where it would have put them.
func (b bypass) rejoin(built []manifest.Object) []manifest.Object {
	if len(b) == 0 {
		return built
	}
	var objects []manifest.Object
	for _, object := range built {
		if strings.Contains(manifest.Identify(object).Name, keeperName) {
			objects = append(objects, b[keeperOf(object)]...)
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
		Images: given.Images, KubeVersion: given.KubeVersion, APIVersions: given.APIVersions, SourceType: given.SourceType, DirectoryRecurse: given.DirectoryRecurse,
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

// comesBackUnchanged does not count images.
func comesBackUnchanged(object manifest.Object) bool {
	annotations, hasAnnotations := manifest.Map(object, "metadata")["annotations"]
	return (!hasAnnotations || arePlainAnnotations(annotations)) && isOnlyCarried(object, false) && hasPlainReferences(object)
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
