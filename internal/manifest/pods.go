package manifest

// Pods returns a resource's pod templates. A Pod is its own.
func Pods(object Object) []Field {
	kind := KindOf(Identify(object))
	if kind.IsPod {
		return []Field{{Value: object}}
	}
	return Find(object, kind.Pods)
}

// Selector returns the label selector by which a resource picks pods, or nil.
func Selector(object Object) map[string]any {
	kind := KindOf(Identify(object))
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
