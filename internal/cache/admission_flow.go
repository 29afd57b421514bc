package cache

// A token is followed by the key of its field, whatever resource that is in. A copy of a scalar takes it to the target's
// key, and a copy of a mapping keeps its key. So a token is only ever at a key that is reached here.
//
// A token may not reach a name, a reference, a merge key, an image that is matched later, a label that selects, or a key
// by which a path picks an item. Other copies put conditions on the value:
//
//   - any replacement: it is one line. With a delimiter, it does not overlap that, as shop-pr-7 does with -;
//   - create: true, or a tag split from its image: it is no possible part of a number, a date or a boolean;
//   - a list's index, or YAML inside a string: the same, and it is one word;
//   - any var in the build: it has no $. As a var itself, it is no part of "false", which would keep a local resource.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// These bound what the server does for each value of a hit.
const (
	mostConditions   = 64
	longestDelimiter = 128
	longestPattern   = 192
	mostVarNameBytes = 16 << 10
)

// namespaceName is a key of its own for the name of a Namespace, which is the only name that has a token.
const namespaceName = "\x00name"

// features are what a build does to values, as far as it has been read.
type features struct {
	// compared has the keys whose values a feature compares or rewrites, and that feature.
	compared map[string]Reason
	// from and into have each copy by the key of its source, and of its target.
	from, into map[string][]copying
	// deepest has how far below each key a target lies: its indexes, or deeper than any for a key on the way.
	deepest map[string]int
	// rearranges is the first feature of the build that copies fields or redefines them. With one, a label that is called
	// name may be copied to where name is a reference, so its value can have no token.
	rearranges Reason
	// matchesImages is true once images are matched by name. With imagePattern, a name may match into any tag.
	matchesImages, imagePattern bool
	// imageNames are those that may match into a tag that they spell out.
	imageNames []string
	// writesHashed is true once a feature writes into the data of what may be a generated resource.
	writesHashed bool
}

// copying is a replacement's source with one of its target fields, or a JSON patch's copy or move.
type copying struct {
	// from has no key for a value that is written out.
	from, to spot
	// split and join are the delimiters of the source and of the target.
	split, join string
	creates     bool
	why         Reason
}

func newFeatures() *features {
	return &features{compared: map[string]Reason{}, from: map[string][]copying{}, into: map[string][]copying{}, deepest: map[string]int{}}
}

// flow is all that decides where a token may go.
type flow struct {
	// late are the features that run after the application's own namespace is set. All has those too.
	all, late *features
	// namespaceKeys and imageKeys are those that the namespace and an image are written to, with the feature that adds each.
	namespaceKeys, imageKeys map[string]Reason
	// moves is true when the application's kustomization sets a namespace.
	moves bool
	// namespaceDoubt is a feature that may compare the namespace with text that we cannot list, and patternDoubt one that
	// matches it against a pattern that is too costly for namespacePatterns.
	namespaceDoubt, patternDoubt Reason
	namespacePatterns            []condition
	// retypes is true once a resource may change its apiVersion or kind, and with that the types of its fields.
	retypes bool
	// With both of these, a resource that replacements know by another kind may have become a Namespace.
	changesKind, patchesNamespace bool
	// quoted are the keys at which a merge patch writes a scalar that depends on the quotes of the one that it replaces.
	// Such a key is true if that field itself may have a token.
	quoted map[string]bool
	// fileKeys are those of the generators' files.
	fileKeys map[string]bool
	// varKeys are the keys that vars read, and varNames their names. VarFields leaves out a resource's own name.
	varKeys, varFields, varNames map[string]bool
	// varReadsHash is true when a var reads the name of what may be a generated resource.
	varReadsHash bool
}

func newFlow() *flow {
	return &flow{
		all: newFeatures(), late: newFeatures(), namespaceKeys: map[string]Reason{}, imageKeys: map[string]Reason{"image": "", "reference": ""},
		quoted: map[string]bool{}, fileKeys: map[string]bool{}, varKeys: map[string]bool{}, varFields: map[string]bool{}, varNames: map[string]bool{},
	}
}

// note records a feature. One that is late meets every token, and another only those that are there before the move.
func (f *flow) note(late bool, record func(*features)) {
	record(f.all)
	if late {
		record(f.late)
	}
}

// start is where a token enters the resources.
type start struct {
	class Class
	key   string
	// late is true for the namespace and the tags of the application's own kustomization. No base and no patch meets those.
	late bool
	// inFile is true for a generator's file, whose key is any of fileKeys. A Secret's generator encodes its token.
	inFile, encoded bool
}

// verdict is what the features ask of the value of one start.
type verdict struct {
	refusal    Reason
	conditions []condition
	// holders are the keys of scalars that may hold YAML with the token in it.
	holders map[string]bool
	hashed  bool
}

// trail follows one start.
type trail struct {
	*flow
	start
	verdict
	meets *features
	keys  map[string]bool
	queue []string
	// split is true once the token's scalar may have been cut up, or joined with other text.
	split bool
}

func (f *flow) follow(from start) verdict {
	t := &trail{flow: f, start: from, meets: f.all, keys: map[string]bool{}, verdict: verdict{holders: map[string]bool{}}}
	if from.late {
		t.meets = f.late
	}
	t.hashed = t.meets.writesHashed || from.class != Namespace && from.class != Tag
	t.enter()
	for next := 0; next < len(t.queue) && t.refusal == ""; next++ {
		t.visit(t.queue[next])
	}
	for _, key := range t.queue {
		t.checkScalar(key)
	}
	for _, key := range slices.Sorted(maps.Keys(t.holders)) {
		t.checkHolder(key)
	}
	t.checkVars()
	return t.verdict
}

func (t *trail) refuse(reason Reason) { t.refusal = cmp.Or(t.refusal, reason) }

func (t *trail) need(wanted condition) {
	switch {
	case slices.Contains(t.conditions, wanted):
	case len(t.conditions) >= mostConditions:
		t.refuse(wanted.Why)
	default:
		t.conditions = append(t.conditions, wanted)
	}
}

func (t *trail) reach(key string) {
	if !t.keys[key] {
		t.keys[key] = true
		t.queue = append(t.queue, key)
	}
}

// enter reaches the keys that kustomize itself writes the token to.
func (t *trail) enter() {
	switch {
	case t.class == Namespace:
		t.enterAsNamespace()
	case t.class == Tag:
		t.enterAsTag()
	case t.inFile:
		for _, key := range slices.Sorted(maps.Keys(t.fileKeys)) {
			t.enterAt(key)
		}
	default:
		t.enterAt(t.key)
	}
}

func (t *trail) enterAsNamespace() {
	t.refuse(t.patternDoubt)
	for _, wanted := range t.namespacePatterns {
		t.need(wanted)
	}
	// The Namespace that we add has the token even where the resources stay in their own namespaces.
	t.reach(namespaceName)
	if !t.moves {
		return
	}
	t.refuse(t.namespaceDoubt)
	if t.changesKind && t.patchesNamespace {
		t.refuse(PatchOperation)
	}
	for _, key := range []string{"namespace", previousNames, previousNamespaces} {
		t.reach(key)
	}
	for _, key := range slices.Sorted(maps.Keys(t.namespaceKeys)) {
		if key != "namespace" && t.isRead(key) {
			t.refuse(t.namespaceKeys[key])
		}
		t.reach(key)
	}
}

func (t *trail) enterAsTag() {
	if t.meets.imagePattern {
		t.refuse(ImagePattern)
	}
	for _, name := range t.meets.imageNames {
		t.need(condition{Test: noTagOf, Text: name, Why: ImagePattern})
	}
	for _, key := range slices.Sorted(maps.Keys(t.imageKeys)) {
		if isAlwaysRead(key) {
			t.refuse(t.imageKeys[key])
		}
		t.reach(key)
	}
}

func (t *trail) enterAt(key string) {
	if t.retypes {
		t.refuse(PatchOperation)
	}
	// A label may be called name, and its mapping may be copied to where that is a reference.
	// One that is called 0 has the key of whatever mapping it is in.
	if t.isRead(key) || key == "" {
		t.refuse(t.meets.rearranges)
	}
	t.reach(key)
}

// isRead is true for a key whose value kustomize compares in some place.
func (t *trail) isRead(key string) bool {
	return isAlwaysRead(key) || key == namespaceName || t.isImage(key) && t.meets.matchesImages
}

func (t *trail) isImage(key string) bool {
	_, found := t.imageKeys[key]
	return found
}

func (t *trail) visit(key string) {
	t.refuse(t.meets.compared[key])
	for _, c := range t.meets.from[key] {
		t.copy(key, c)
	}
	for _, c := range t.meets.into[key] {
		if c.join != "" {
			t.join(key, c)
		}
	}
}

func (t *trail) copy(key string, c copying) {
	if t.encoded || t.isRead(c.to.key) && !t.staysWhatItIs(key, c) {
		t.refuse(c.why)
	}
	t.need(condition{Test: oneLine, Why: c.why})
	t.splitAt(c.split, c.why)
	// Any key on the way to a target may be a scalar that holds YAML, and kustomize then writes into that.
	for _, above := range c.to.above {
		t.holders[above] = true
	}
	t.reach(c.to.key)
}

// staysWhatItIs is true for a whole namespace that is copied to a namespace, and a whole image to an image.
// The rules of those classes hold wherever such a field is.
func (t *trail) staysWhatItIs(key string, c copying) bool {
	isNamespace := func(key string) bool { return key == "namespace" || key == namespaceName }
	switch {
	case c.split != "":
		return false
	case t.class == Namespace:
		return isNamespace(key) && isNamespace(c.to.key)
	}
	return t.class == Tag && t.isImage(key) && t.isImage(c.to.key)
}

// join is for a target that is split at a delimiter, and put together again with a new part.
func (t *trail) join(key string, c copying) {
	// Joined with other text, the token may be a key in YAML that a deeper target has kustomize parse and sort.
	if t.encoded || t.isRead(key) || t.meets.deepest[key] > c.to.indexes {
		t.refuse(c.why)
	}
	t.need(condition{Test: oneLine, Why: c.why})
	t.splitAt(c.join, c.why)
}

func (t *trail) splitAt(delimiter string, why Reason) {
	if delimiter == "" {
		return
	}
	if len(delimiter) > longestDelimiter {
		t.refuse(why)
	}
	t.split = true
	t.need(condition{Test: clearOf, Text: delimiter, Why: why})
}

// checkScalar is for the type and the style of the scalars at a key that the token has reached.
func (t *trail) checkScalar(key string) {
	// With its name and a colon in front, every tag is a plain string.
	if t.class == Tag && !t.split {
		return
	}
	if inOwnField, patched := t.quoted[key]; inOwnField || patched && t.meets.rearranges != "" {
		// The length of base64 decides its style.
		if t.encoded {
			t.refuse(PatchQuotes)
		}
		t.need(condition{Test: unquoted, Why: PatchQuotes})
	}
	for _, c := range t.meets.into[key] {
		// A new scalar has no YAML tag. Nor has an image that kustomize has changed, when a part of it replaces a mapping.
		if c.creates || t.class == Tag {
			t.need(condition{Test: noNumber, Why: c.why})
		}
		// What an index leads into may be a scalar that holds a list.
		if c.to.indexes > 0 && (t.keys[c.from.key] || c.join != "") {
			t.need(condition{Test: word, Why: c.why})
		}
	}
}

// checkHolder refuses to follow a token that is inside the YAML of a scalar.
func (t *trail) checkHolder(key string) {
	isSplit := slices.ContainsFunc(t.meets.into[key], func(c copying) bool { return c.join != "" })
	if isSplit || len(t.meets.from[key]) > 0 || t.varKeys[key] {
		t.refuse(Replacements)
	}
	t.refuse(t.meets.compared[key])
}

// checkVars is short because vars come last: nothing compares a copy of theirs but the checks of admission_output.go.
func (t *trail) checkVars() {
	if len(t.varNames) == 0 || len(t.queue) == 0 {
		return
	}
	isCopied := slices.ContainsFunc(t.queue, func(key string) bool { return t.varKeys[key] })
	// A var writes base64 or a hash into the middle of a text, where we would not find it.
	if isCopied && t.encoded || t.hashed && t.varMayReadHash() {
		t.refuse(Vars)
	}
	// Kustomize expands $(NAME) and $$ in the value.
	t.need(condition{Test: clearOf, Text: "$", Why: Vars})
	if isCopied {
		// A resource whose annotation local-config is anything else is dropped.
		t.need(condition{Test: noPartOf, Text: "false", Why: Vars})
	}
	if !t.split && t.class != Tag {
		return
	}
	// With the text around it, the value could make up a $(NAME).
	names := strings.Join(slices.Sorted(maps.Keys(t.varNames)), "\x00")
	if len(names) > mostVarNameBytes {
		t.refuse(Vars)
	}
	t.need(condition{Test: clearOf, Text: "(", Why: Vars})
	t.need(condition{Test: clearOf, Text: ")", Why: Vars})
	t.need(condition{Test: noPartOf, Text: names, Why: Vars})
}

func (t *trail) varMayReadHash() bool {
	for key := range t.varFields {
		if isAmong(key, referenceKeys) || isReadByKustomize(key) || t.all.compared[key] != "" {
			return true
		}
	}
	return t.varReadsHash
}
