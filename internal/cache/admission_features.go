package cache

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Kustomize keeps a resource's earlier identities in these annotations.
const (
	previousNames      = "internal.config.kubernetes.io/previousNames"
	previousNamespaces = "internal.config.kubernetes.io/previousNamespaces"
)

var (
	// Kustomize takes an image's name as a pattern. One of this form cannot match into a tag.
	plainImageName = regexp.MustCompile(`^([\w.:/-]*/)?[\w-]*$`)
	// One of this form can, but has no wildcard but the dot.
	dottedImageName = regexp.MustCompile(`^[\w.:/@-]*$`)
	// A selector's pattern of this form matches only what it spells out.
	plainPattern = regexp.MustCompile(`^[\w:|-]*$`)
	selectorWord = regexp.MustCompile(`[^\s,()=!<>]+`)
	foldedBlock  = regexp.MustCompile(`(?m)(^|\s)>[-+0-9]*[ \t]*(#.*)?\r?$`)
	// What follows a key, up to its value: comments, a tag, an anchor, a block's header or a quote.
	valueOfKey = regexp.MustCompile(`\A["']?(?:\s|#.*)*:(?:\s|#.*|[!&|>]\S*)*["']?\s*([\w-]+)`)
)

// Kustomization is told of each kustomization but the application's own, once it is filled.
func (r *Recording) Kustomization(k *types.Kustomization) { r.kustomization(k, false) }

// RootKustomization is told of the application's own, once it has the parameters in it.
func (r *Recording) RootKustomization(k *types.Kustomization) {
	r.flow.moves = r.flow.moves || k.Namespace != ""
	r.kustomization(k, true)
}

func (r *Recording) kustomization(k *types.Kustomization, isRoot bool) {
	if len(k.HelmCharts) > 0 {
		r.Stop(Chart)
	}
	for _, patch := range k.Patches {
		r.patch(patch, false)
	}
	for _, patch := range k.PatchesJson6902 {
		r.patch(patch, isRoot)
	}
	for _, label := range k.Labels {
		r.labelFields(label.FieldSpecs, LabelFields)
	}
	for _, replica := range k.Replicas {
		r.comparesWithNamespace(replica.Name, isRoot)
	}
	for _, image := range k.Images {
		// Image transformers run before the replacements, but each one sees the tags that earlier ones have set.
		r.flow.all.matchesImages = true
		r.imageName(image.Name, isRoot)
	}
	for _, replacement := range k.Replacements {
		r.replacement(replacement.Replacement, isRoot)
	}
	for _, variable := range k.Vars {
		r.variable(variable, isRoot)
	}
}

func (r *Recording) imageName(name string, late bool) {
	switch {
	case plainImageName.MatchString(name):
	case dottedImageName.MatchString(name) && len(name) <= longestPattern:
		r.flow.note(late, func(f *features) { f.imageNames = append(f.imageNames, name) })
	default:
		r.flow.note(late, func(f *features) { f.imagePattern = true })
	}
}

// PatchesAfterMove is told of the patches that meet resources in their final namespace, and the Namespace by its final name.
func (r *Recording) PatchesAfterMove(patches []types.Patch) {
	for _, patch := range patches {
		r.patch(patch, true)
	}
}

// NamespaceIsPatchedByName is told of a patch that applies only if the destination has the name that it spells out.
func (r *Recording) NamespaceIsPatchedByName() { r.Stop(PatchSelector) }

func (r *Recording) patch(patch types.Patch, late bool) {
	if patch.Options != nil && patch.Options.AllowKindChange {
		r.flow.retypes, r.flow.changesKind = true, true
	}
	r.selector(patch.Target, late, PatchSelector)
}

func (r *Recording) selector(selector *types.Selector, late bool, why Reason) {
	if selector == nil {
		return
	}
	for _, key := range selectorKeys(selector.LabelSelector + "," + selector.AnnotationSelector) {
		// A label that is called 0 has the key of its mapping.
		r.compares(cmp.Or(keyOf(key), "labels"), late, why)
		r.compares(cmp.Or(keyOf(key), "annotations"), late, why)
		r.compares(keyOf(key), late, why)
	}
	if !late {
		return
	}
	r.namespacePattern(selector.Namespace, why)
	if manifest.SelectsKind(selector.Kind, "Namespace") {
		r.namespacePattern(selector.Name, why)
	}
}

// selectorKeys returns the keys whose values a label selector compares. One that stands alone only has to be there, or not.
func selectorKeys(selector string) []string {
	var keys []string
	for term := range strings.SplitSeq(selector, ",") {
		if words := selectorWord.FindAllString(term, 2); len(words) > 1 || len(words) == 1 && strings.ContainsAny(term, "=<>") {
			keys = append(keys, words[0])
		}
	}
	return keys
}

// namespacePattern is for a pattern that meets the namespace. It has to match every value as it does the token.
func (r *Recording) namespacePattern(pattern string, why Reason) {
	switch {
	case plainPattern.MatchString(pattern):
		for choice := range strings.SplitSeq(pattern, "|") {
			r.SpellsNamespace(choice)
		}
	case pattern == ".*" || pattern == ".+":
	case r.tokens.In(pattern):
		// The pattern followed the move, so it has the new namespace as one more choice.
	case len(pattern) <= longestPattern && !strings.Contains(pattern, "{"):
		r.flow.namespacePatterns = append(r.flow.namespacePatterns, condition{Test: unmatched, Text: pattern, Why: why})
	default:
		r.flow.patternDoubt = cmp.Or(r.flow.patternDoubt, why)
	}
}

func (r *Recording) comparesWithNamespace(name string, late bool) {
	if late {
		r.SpellsNamespace(name)
	}
}

// SpellsNamespace is told of each text that kustomize may compare with the namespace. It remembers each resource's first
// one, and looks for the target of a reference among those that began in the namespace which the reference names.
func (r *Recording) SpellsNamespace(text string) {
	if r.judges() && namespaceForm.MatchString(text) {
		r.namespaces[text] = true
	}
}

func (r *Recording) compares(key string, late bool, why Reason) {
	r.flow.note(late, func(f *features) { f.compared[key] = cmp.Or(f.compared[key], why) })
}

// ReplacementFile is told of each file of replacements, as kustomize gets it.
func (r *Recording) ReplacementFile(content []byte, inRoot bool) {
	if !r.judges() {
		return
	}
	var list []types.Replacement
	if yaml.Unmarshal(content, &list) != nil {
		list = make([]types.Replacement, 1)
		if yaml.Unmarshal(content, &list[0]) != nil {
			r.Stop(Replacements)
		}
	}
	for _, replacement := range list {
		r.replacement(replacement, inRoot)
	}
}

func (r *Recording) replacement(replacement types.Replacement, late bool) {
	c := copying{why: Replacements}
	fromKind := ""
	if source := replacement.Source; source != nil {
		c.from, fromKind = replacementSpot(cmp.Or(source.FieldPath, types.DefaultReplacementFieldPath)), source.Kind
		c.split = cmp.Or(source.Options, &types.FieldOptions{}).Delimiter
		r.comparesWithNamespace(source.Name, late && mayBeNamespace(source.Kind))
		if c.from.key == "" {
			r.Stop(Replacements)
		}
	}
	for _, target := range replacement.Targets {
		if target == nil || target.Select == nil {
			continue // Kustomize fails.
		}
		for _, selector := range append([]*types.Selector{target.Select}, target.Reject...) {
			r.selector(selector, late, Replacements)
		}
		options := cmp.Or(target.Options, &types.FieldOptions{})
		c.join, c.creates = options.Delimiter, options.Create
		paths := target.FieldPaths
		if len(paths) == 0 {
			paths = []string{types.DefaultReplacementFieldPath}
		}
		for _, path := range paths {
			c.to = replacementSpot(path)
			r.copies(c, fromKind, target.Select.Kind, late)
		}
	}
}

// mayBeNamespace is for a kind that is no pattern.
func mayBeNamespace(kind string) bool { return kind == "" || kind == "Namespace" }

// copies records a copy. The kind of its target is a pattern.
func (r *Recording) copies(c copying, fromKind, toKind string, late bool) {
	r.writes(c.to, c.why)
	if c.to.is("metadata") {
		r.Stop(c.why)
	}
	for _, key := range slices.Concat(c.from.picksBy, c.to.picksBy) {
		r.compares(key, late, c.why)
	}
	if c.to.is("metadata", "namespace") && (!c.from.is("metadata", "namespace") || c.split+c.join != "") {
		r.flow.namespaceDoubt = cmp.Or(r.flow.namespaceDoubt, c.why)
	}
	sources, targets := []string{c.from.key}, []string{c.to.key}
	switch {
	case !mayBeNamespace(fromKind):
	case c.from.is("metadata", "name"):
		sources = append(sources, namespaceName)
	case c.from.is("metadata"):
		r.compares(namespaceName, late, c.why)
	}
	if c.to.is("metadata", "name") && manifest.SelectsKind(toKind, "Namespace") {
		targets = append(targets, namespaceName)
		if toKind == "Namespace" {
			c.to.key = namespaceName
		}
	}
	r.flow.note(late, func(f *features) { f.add(c, sources, targets) })
}

func (f *features) add(c copying, sources, targets []string) {
	f.rearranges = cmp.Or(f.rearranges, c.why)
	f.writesHashed = f.writesHashed || c.to.isHashed()
	for _, key := range sources {
		if key != "" {
			f.from[key] = append(f.from[key], c)
		}
	}
	for _, key := range targets {
		f.into[key] = append(f.into[key], c)
	}
	f.deepest[c.to.key] = max(f.deepest[c.to.key], c.to.indexes)
	for _, key := range c.to.above {
		f.deepest[key] = math.MaxInt
	}
}

// writes looks for a change to what a resource is.
func (r *Recording) writes(to spot, why Reason) {
	switch {
	case to.key == "" || to.is("kind"):
		r.Stop(why)
	case to.is("apiVersion"):
		r.flow.retypes = true
	}
}

func (r *Recording) variable(variable types.Var, inRoot bool) {
	f := r.flow
	from := varSpot(cmp.Or(variable.FieldRef.FieldPath, types.DefaultReplacementFieldPath))
	kind := variable.ObjRef.Kind
	f.varNames[variable.Name] = true
	f.varKeys[from.key] = true
	for _, key := range from.picksBy {
		r.compares(key, true, Vars)
	}
	r.comparesWithNamespace(variable.ObjRef.Name, inRoot && kind == "Namespace")
	if !from.is("metadata", "name") {
		f.varFields[from.key] = true
		return
	}
	f.varKeys[namespaceName] = f.varKeys[namespaceName] || kind == "Namespace"
	f.varReadsHash = f.varReadsHash || kind == "ConfigMap" || kind == "Secret"
}

// JSONPatchDoes is told of each operation of a JSON patch. A test needs no rule: it fails on a token.
func (r *Recording) JSONPatchDoes(verb string, from, to manifest.Path, value string) {
	c := copying{from: spotAt(from), to: spotAt(to), why: PatchOperation}
	switch {
	case verb == "test":
	case verb == "copy" || verb == "move":
		r.writes(c.from, c.why)
		// Nothing says here whose patch it is, so it may be a late one.
		r.copies(c, "", "", true)
	case c.to.is("kind"):
		r.flow.retypes, r.flow.changesKind = true, true
		r.patchHasKind(value)
	default:
		r.writes(c.to, c.why)
	}
}

func (r *Recording) patchHasKind(kind string) {
	r.flow.patchesNamespace = r.flow.patchesNamespace || kind == "Namespace"
}

// MergePatchWrites looks for a scalar that depends on the quotes of the one that it replaces, which may be a token.
// Kustomize gives it those quotes, and a real value may need them where a token does not.
func (r *Recording) MergePatchWrites(path manifest.Path, text string, isString bool) {
	if path.Is("kind") {
		r.patchHasKind(text)
	}
	if !r.judges() || isString && (text == "" || survivesYAML(text)) {
		return
	}
	key := spotAt(path).key
	r.flow.quoted[key] = r.flow.quoted[key] || mayHaveToken(path)
}

// Unparsed stops tokens, because the document may be a patch that does any of the above.
func (r *Recording) Unparsed() { r.Stop(UnparsedFile) }

// GeneratorFile is told of the key of each file of a generator.
func (r *Recording) GeneratorFile(key string) {
	r.flow.fileKeys[spotAt(manifest.Path{"data", key}).key] = true
}

// File is told of each YAML file as it was written.
func (r *Recording) File(data []byte) {
	if !r.judges() {
		return
	}
	r.around.HasFoldedBlock = r.around.HasFoldedBlock || hasFoldedBlock(data)
	// The filler reports the namespaces of a file that it parses. Any other has no escapes and no aliases.
	for {
		_, after, found := bytes.Cut(data, []byte("namespace"))
		if !found {
			return
		}
		if match := valueOfKey.FindSubmatch(after); match != nil {
			r.SpellsNamespace(string(match[1]))
		}
		data = after
	}
}

func hasFoldedBlock(data []byte) bool {
	for line := range bytes.Lines(data) {
		if bytes.IndexByte(line, '>') >= 0 && foldedBlock.Match(line) {
			return true
		}
	}
	return false
}

// TemplateSaw is told of the variables that a Template can read, and of the resources that it asked for.
// It can do anything with those, so the values are built in, and the resources must have no token.
func (r *Recording) TemplateSaw(variables map[string]string, resources []manifest.Object) {
	maps.Copy(r.variables, variables)
	if r.tokens.anyIn(resources) {
		r.Stop(Template)
	}
}
