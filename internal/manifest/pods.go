package manifest

import "slices"

// DefaultContainer is the annotation that names the container which kubectl takes.
const DefaultContainer = "kubectl.kubernetes.io/default-container"

// Pods returns a resource's pod templates. A Pod is its own.
func Pods(object Object) []Field {
	kind := KindFor(object)
	if kind.IsPod {
		return []Field{{Value: object}}
	}
	return Find(object, kind.Pods)
}

// Selector returns the label selector by which a resource picks pods, or nil.
func Selector(object Object) map[string]any {
	kind := KindFor(object)
	for _, labels := range Maps(object, kind.PlainSelector) {
		if len(labels) > 0 {
			return map[string]any{"matchLabels": labels}
		}
	}
	for _, selector := range Maps(object, kind.Selector) {
		return selector
	}
	return nil
}

// Images lists the images of a resource's containers. Like kustomize, it finds them in any kind.
func Images(object Object) []string {
	var images []string
	EachText(object, func(path Path, text string) {
		if path.Is("**.containers.*.image **.initContainers.*.image") {
			images = append(images, text)
		}
	})
	return images
}

// Containers returns the containers and init containers anywhere in a resource's spec, whatever its kind.
func Containers(object Object) []map[string]any { return appendContainers(nil, object["spec"]) }

func appendContainers(containers []map[string]any, value any) []map[string]any {
	for _, item := range List(value) {
		containers = appendContainers(containers, item)
	}
	mapping := Map(value)
	keys := make([]string, 0, usualDepth)
	for key, child := range mapping {
		if len(Map(child))+len(List(child)) > 0 {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		if key == "containers" || key == "initContainers" {
			containers = append(containers, Maps(mapping[key], "*")...)
		} else {
			containers = appendContainers(containers, mapping[key])
		}
	}
	return containers
}

// Claims returns the specs of a resource's volume claims, those that its pods make included.
func Claims(object Object) []map[string]any {
	claims := Maps(object, KindFor(object).Claims)
	for _, pod := range Pods(object) {
		claims = append(claims, Maps(pod.Value, "spec.volumes.*.ephemeral.volumeClaimTemplate.spec")...)
	}
	return claims
}
