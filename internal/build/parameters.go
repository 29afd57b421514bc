package build

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// editor changes the application's kustomization as Argo CD does with `kustomize edit`.
type editor struct {
	*application.Reader
	listingFile listingFile
	filler      *fill.Filler
	k           *types.Kustomization
	given       application.Parameters
}

// inRoot names a field of the application's own kustomization.
func inRoot(path ...string) fill.Field {
	return fill.Field{In: fill.InRootKustomization, Path: manifest.Path(path)}
}

func applyParameters(l listingFile, k *types.Kustomization) error {
	s := l.session
	e := editor{Reader: s.reader(fill.Field{}), listingFile: l, filler: s.filler, k: k, given: s.job.Application.Parameters}
	e.affixes()
	e.images()
	e.replicas()
	e.labels()
	e.annotations()
	e.namespace()
	e.patches()
	e.components()
	if invalid, ok := errors.AsType[*application.InvalidError](e.Err); ok && s.job.Native != nil {
		return fmt.Errorf("the source's kustomize.%s: %s", invalid.Name, invalid.Problem)
	}
	return e.Err
}

// textAt fills a parameter that goes into that field of the kustomization.
func (e editor) textAt(name, source string, field fill.Field) string {
	text, err := e.filler.Parameter(name, source, field)
	e.Fail(err)
	return text
}

func (e editor) affixes() {
	move := output.Move{OverlayPrefix: e.k.NamePrefix, OverlaySuffix: e.k.NameSuffix}
	move.Prefix = cmp.Or(e.Text("namePrefix", e.given.NamePrefix), move.OverlayPrefix)
	move.Suffix = cmp.Or(e.Text("nameSuffix", e.given.NameSuffix), move.OverlaySuffix)
	e.k.NamePrefix, e.k.NameSuffix = move.Prefix, move.Suffix
	if root := &e.listingFile.session.root; !root.addsNamespace {
		root.move = move
	}
}

func (e editor) namespace() {
	s := e.listingFile.session
	root := &s.root
	e.k.Namespace = cmp.Or(e.textAt("namespace", e.given.Namespace, inRoot("namespace")), e.k.Namespace)
	if root.addsNamespace || root.namespace == "" {
		return
	}
	root.move.From = e.k.Namespace
	switch {
	case s.onlyNamespace != nil:
		root.move.From = *s.onlyNamespace
	case root.move.From == "" && s.target.Detaches:
		// The resources may be in several namespaces, and detachFrom has to know which was where.
		root.move.Pending = true
		return
	}
	e.k.Namespace = root.namespace
	e.Fail(e.listingFile.move().followInKustomization(e.k))
}

// imageText fills an image. A tag that is written apart from the name is a field of its own.
func (e editor) imageText(source string) string {
	template, _ := e.filler.Scope().Parse(source) // Filling reports a fault.
	colons := template.Indexes(':')
	if len(colons) == 0 {
		return e.Text("images", source)
	}
	at := colons[len(colons)-1] + 1
	name := e.Text("images", source[:at])
	lastPart := name[strings.LastIndexAny(name, "/=")+1:]
	if strings.Contains(name, "@") || strings.Count(lastPart, ":") > 1 {
		return name + e.Text("images", source[at:])
	}
	return name + e.textAt("images", source[at:], inRoot("images", "*", "newTag"))
}

func (e editor) images() {
	if len(e.given.Images) == 0 {
		return
	}
	before := map[string]types.Image{}
	for _, image := range slices.Backward(e.k.Images) {
		before[image.Name] = image
	}
	images := maps.Clone(before)
	for _, source := range e.given.Images {
		text := e.imageText(source)
		image := ParseImage(text)
		// Argo CD takes an entry whose tag is a variable that it does not know, and so is empty.
		isCutShort := e.listingFile.session.job.Native == nil && (strings.HasSuffix(text, ":") || strings.HasSuffix(text, "="))
		if image.Name == text || cmp.Or(image.NewName, image.Name) == "" || isCutShort {
			e.Refuse("images", text, "needs a new name, a tag or a digest")
		}
		kept := before[image.Name]
		image.NewName = unlessStar(image.NewName, kept.NewName)
		image.NewTag = unlessStar(image.NewTag, kept.NewTag)
		image.Digest = unlessStar(image.Digest, kept.Digest)
		images[image.Name] = image
	}
	e.k.Images = slices.SortedFunc(maps.Values(images), func(a, b types.Image) int { return strings.Compare(a.Name, b.Name) })
}

// ParseImage reads an entry of the images parameter: [OLD=]NAME[:TAG][@DIGEST].
func ParseImage(text string) types.Image {
	old, value, renames := strings.Cut(text, "=")
	if !renames {
		value = text
	}
	var image types.Image
	image.Name, image.NewTag, image.Digest = util.SplitImageName(value)
	if renames && old != "" && image.Name != "" {
		image.Name, image.NewName = old, image.Name
	}
	return image
}

func unlessStar(part, previous string) string {
	if part == "*" {
		return previous
	}
	return part
}

func (e editor) replicas() {
	for _, key := range slices.Sorted(maps.Keys(e.given.Replicas)) {
		name := e.Text("replicas", key)
		text := e.Text("replicas", e.given.Replicas[key])
		count, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			e.Refuse("replicas", text, "is not a count")
		}
		e.k.Replicas = slices.DeleteFunc(e.k.Replicas, func(replica types.Replica) bool { return replica.Name == name })
		e.k.Replicas = append(e.k.Replicas, types.Replica{Name: name, Count: int64(count)})
	}
}

// pairs is a parameter that adds labels or annotations, with the switch that lets it replace one.
type pairs struct {
	name, forceName string
	given           map[string]string
	force           bool
}

func (e editor) labels() {
	labels := pairs{name: "commonLabels", forceName: "forceCommonLabels", given: e.given.CommonLabels}
	labels.force = e.On(labels.forceName, e.given.ForceCommonLabels)
	withoutSelector := e.On("labelWithoutSelector", e.given.LabelWithoutSelector)
	templates := e.On("labelIncludeTemplates", e.given.LabelIncludeTemplates)
	switch {
	case len(labels.given) == 0:
	case templates && !withoutSelector:
		e.Fail(application.Invalid("labelWithoutSelector", "labelIncludeTemplates needs it to be true"))
	case !withoutSelector:
		e.k.CommonLabels = e.add(e.k.CommonLabels, labels)
	default:
		at := slices.IndexFunc(e.k.Labels, func(label types.Label) bool { return !label.IncludeSelectors && label.IncludeTemplates == templates })
		if at < 0 {
			at = len(e.k.Labels)
			e.k.Labels = append(e.k.Labels, types.Label{IncludeTemplates: templates})
		}
		e.k.Labels[at].Pairs = e.add(e.k.Labels[at].Pairs, labels)
	}
}

func (e editor) annotations() {
	annotations := pairs{name: "commonAnnotations", forceName: "forceCommonAnnotations", given: e.given.CommonAnnotations}
	annotations.force = e.On(annotations.forceName, e.given.ForceCommonAnnotations)
	e.k.CommonAnnotations = e.add(e.k.CommonAnnotations, annotations)
}

// add merges labels or annotations into the kustomization's own.
func (e editor) add(existing map[string]string, added pairs) map[string]string {
	for _, source := range slices.Sorted(maps.Keys(added.given)) {
		key, value := e.Text(added.name, source), added.given[source]
		if _, taken := existing[key]; taken && !added.force {
			e.Refuse(added.forceName, key, "is in the kustomization's "+added.name+" already, and only this parameter lets it be replaced")
		}
		if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
			value = value[1 : len(value)-1]
		}
		if existing == nil {
			existing = map[string]string{}
		}
		existing[key] = e.textAt(added.name, value, inRoot(added.name, key))
	}
	return existing
}

func (e editor) patches() {
	if strings.TrimSpace(string(e.given.Patches)) == "" {
		return
	}
	e.listingFile.session.recording.File([]byte(e.given.Patches))
	text, err := e.filler.Patches(string(e.given.Patches))
	if err != nil && !errors.Is(err, fill.ErrNoList) {
		e.Fail(err)
		return
	}
	var parsed types.Kustomization
	if err != nil || parsed.Unmarshal(text) != nil {
		e.Fail(application.Invalid("patches", "it must be a YAML list whose items have patch or path, and may have target and options"))
		return
	}
	for _, patch := range parsed.Patches {
		e.k.Patches = append(e.k.Patches, aimAtNamespace(e.listingFile, patch))
	}
}

func (e editor) components() {
	l, workspace := e.listingFile, e.listingFile.session.workspace
	ignoreMissing := e.On("ignoreMissingComponents", e.given.IgnoreMissingComponents)
	tree, _, dir := workspace.locate(l.dir)
	for _, pattern := range e.Texts("components", e.given.Components) {
		matches, err := source.Glob(tree, dir, pattern)
		e.Fail(err)
		switch {
		case ignoreMissing:
			matches = slices.DeleteFunc(matches, func(match string) bool { return !workspace.hasKustomization(l.dir + "/" + match) })
		case len(matches) == 0 && remoteBase.MatchString(pattern):
			matches = []string{pattern}
		case len(matches) == 0 || pattern == "":
			e.Refuse("components", pattern, "matches nothing in the repository; correct it, or set ignoreMissingComponents")
		}
		for _, match := range matches {
			if !slices.ContainsFunc(e.k.Components, func(listed string) bool { return listed == match || l.find(listed) == l.find(match) }) {
				e.k.Components = append(e.k.Components, match)
			}
		}
	}
}
