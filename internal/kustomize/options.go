package kustomize

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// editor changes the application's kustomization as Argo CD does with `kustomize edit`.
type editor struct {
	*reader
	k     *types.Kustomization
	given application.Parameters
}

func (l lister) applyParameters(k *types.Kustomization) error {
	e := editor{&reader{filler: l.filler}, k, l.job.Application.Parameters}
	k.NamePrefix = cmp.Or(e.text("namePrefix", e.given.NamePrefix, cache.Pinned), k.NamePrefix)
	k.NameSuffix = cmp.Or(e.text("nameSuffix", e.given.NameSuffix, cache.Pinned), k.NameSuffix)
	e.images()
	e.replicas()
	e.labels()
	k.CommonAnnotations = e.add("commonAnnotations", k.CommonAnnotations, e.given.CommonAnnotations, e.on("forceCommonAnnotations", e.given.ForceCommonAnnotations))
	k.Namespace = cmp.Or(e.text("namespace", e.given.Namespace, cache.Namespace), k.Namespace)
	if l.ownNamespace != "" {
		l.move, k.Namespace = move{k.Namespace, k.NamePrefix, k.NameSuffix}, l.ownNamespace
		e.fail(l.followMoveInKustomization(k))
	}
	e.patches()
	e.components(l)
	return e.err
}

// imageText fills an image. A tag that is written apart from the name can be filled after the build.
func (e editor) imageText(source string) string {
	if template, err := e.filler.Scope().Parse(source); err == nil {
		if colons := template.Indexes(':'); len(colons) > 0 {
			at := colons[len(colons)-1] + 1
			name := e.text("images", source[:at], cache.Pinned)
			if strings.Contains(name, "@") || strings.Count(name[strings.LastIndexAny(name, "/=")+1:], ":") > 1 {
				return name + e.text("images", source[at:], cache.Pinned)
			}
			return name + e.text("images", source[at:], cache.Tag)
		}
	}
	return e.text("images", source, cache.Pinned)
}

func (e editor) images() {
	if len(e.given.Images) == 0 {
		return
	}
	before, images := map[string]types.Image{}, map[string]types.Image{}
	for _, image := range slices.Backward(e.k.Images) {
		before[image.Name], images[image.Name] = image, image
	}
	for _, source := range e.given.Images {
		text := e.imageText(source)
		old, value, renames := strings.Cut(text, "=")
		if !renames {
			value = text
		}
		var image types.Image
		image.Name, image.NewTag, image.Digest = util.SplitImageName(value)
		if image.Name == text || image.Name == "" || strings.HasSuffix(text, ":") {
			e.invalid("images", text, "needs a new name, a tag or a digest")
		}
		if renames && old != "" {
			image.Name, image.NewName = old, image.Name
		}
		kept := before[image.Name]
		for part, previous := range map[*string]string{&image.NewName: kept.NewName, &image.NewTag: kept.NewTag, &image.Digest: kept.Digest} {
			if *part == "*" {
				*part = previous
			}
		}
		images[image.Name] = image
	}
	e.k.Images = slices.SortedFunc(maps.Values(images), func(a, b types.Image) int { return strings.Compare(a.Name, b.Name) })
}

func (e editor) replicas() {
	for _, key := range slices.Sorted(maps.Keys(e.given.Replicas)) {
		name, text := e.text("replicas", key, cache.Pinned), e.text("replicas", e.given.Replicas[key], cache.Pinned)
		count, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			e.invalid("replicas", text, "is not a count")
		}
		e.k.Replicas = slices.DeleteFunc(e.k.Replicas, func(replica types.Replica) bool { return replica.Name == name })
		e.k.Replicas = append(e.k.Replicas, types.Replica{Name: name, Count: int64(count)})
	}
}

func (e editor) labels() {
	force := e.on("forceCommonLabels", e.given.ForceCommonLabels)
	withoutSelector := e.on("labelWithoutSelector", e.given.LabelWithoutSelector)
	templates := e.on("labelIncludeTemplates", e.given.LabelIncludeTemplates)
	switch {
	case len(e.given.CommonLabels) == 0:
	case templates && !withoutSelector:
		e.fail(application.Invalid("labelWithoutSelector", "labelIncludeTemplates needs it to be true"))
	case !withoutSelector:
		e.k.CommonLabels = e.add("commonLabels", e.k.CommonLabels, e.given.CommonLabels, force)
	default:
		at := slices.IndexFunc(e.k.Labels, func(label types.Label) bool { return !label.IncludeSelectors && label.IncludeTemplates == templates })
		if at < 0 {
			at, e.k.Labels = len(e.k.Labels), append(e.k.Labels, types.Label{IncludeTemplates: templates})
		}
		e.k.Labels[at].Pairs = e.add("commonLabels", e.k.Labels[at].Pairs, e.given.CommonLabels, force)
	}
}

// add merges labels or annotations into the kustomization's own.
func (e editor) add(name string, existing, given map[string]string, force bool) map[string]string {
	for _, source := range slices.Sorted(maps.Keys(given)) {
		key, value := e.text(name, source, cache.Pinned), given[source]
		if _, taken := existing[key]; taken && !force {
			e.invalid("forceC"+name[1:], key, "is in the kustomization's "+name+" already, and only this parameter lets it be replaced")
		}
		if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
			value = value[1 : len(value)-1]
		}
		if existing == nil {
			existing = map[string]string{}
		}
		existing[key] = e.text(name, value, fill.ClassOfAnnotation(key))
	}
	return existing
}

func (e editor) patches() {
	if strings.TrimSpace(e.given.Patches) == "" {
		return
	}
	var parsed types.Kustomization
	text, err := e.filler.Patches(e.given.Patches)
	if err != nil && strings.HasPrefix(err.Error(), "parameter patches") {
		e.fail(err)
	} else if err != nil || parsed.Unmarshal(text) != nil {
		e.fail(application.Invalid("patches", "it must be a YAML list whose items have patch or path, and may have target and options"))
	}
	e.k.Patches = append(e.k.Patches, parsed.Patches...)
}

func (e editor) components(l lister) {
	ignoreMissing := e.on("ignoreMissingComponents", e.given.IgnoreMissingComponents)
	tree, _, dir := l.locate(l.dir)
	for _, given := range e.given.Components {
		pattern := e.text("components", given, cache.Pinned)
		matches, err := source.Glob(tree, dir, pattern, false)
		e.fail(err)
		switch {
		case ignoreMissing:
			matches = slices.DeleteFunc(matches, func(match string) bool { return !l.hasKustomization(l.dir + "/" + match) })
		case len(matches) == 0 && remoteBase.MatchString(pattern):
			matches = []string{pattern}
		case len(matches) == 0 || pattern == "":
			e.invalid("components", pattern, "matches nothing in the repository; correct it, or set ignoreMissingComponents")
		}
		for _, match := range matches {
			if !slices.ContainsFunc(e.k.Components, func(listed string) bool { return listed == match || l.find(listed) == l.find(match) }) {
				e.k.Components = append(e.k.Components, match)
			}
		}
	}
}
