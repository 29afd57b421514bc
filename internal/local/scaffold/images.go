package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
)

var (
	commitTag = regexp.MustCompile(`^(.*[-_.])?([0-9a-f]{7,40})((?:-[a-z][a-z0-9.]*)*)$`)
	// A prefix that ends so says that a commit follows.
	commitWord = regexp.MustCompile(`(?:^|[-_.])((?:sha|git|commit)[-_.])$`)
	plainWords = regexp.MustCompile(`^([a-z]+[-_.])*$`)
	// These name production's branch or stage, which a pull request does not share.
	stageWord = regexp.MustCompile(`(^|[-_.])(main|master|trunk|develop|prod|production|staging|release|stable|latest)([-_.]|$)`)
	// A tag from --image may hold placeholders and the generator's parameters.
	givenTag = regexp.MustCompile(`^([\w.-]|\$\{.+\}|\{\{.+\}\})+$`)
)

// tagScheme returns the tag that CI would give a pull request's image, judging by production's.
func tagScheme(tag string) string {
	const fullLength = 40
	commit := "${" + application.VarRevision + "}"
	match := commitTag.FindStringSubmatch(tag)
	if match == nil {
		return commit
	}
	prefix, hash, suffix := match[1], match[2], match[3]
	word := ""
	if found := commitWord.FindStringSubmatch(prefix); found != nil {
		word = found[1]
	}
	// Digits alone are more likely a date or the number of a build.
	if word == "" && !strings.ContainsAny(hash, "abcdef") {
		return commit
	}
	// A pull request has another branch and no version.
	if !plainWords.MatchString(prefix) || stageWord.MatchString(prefix) {
		prefix = word
	}
	if stageWord.MatchString(suffix) {
		suffix = ""
	}
	if len(hash) < fullLength {
		commit = fmt.Sprintf("${%s:0:%d}", application.VarRevision, len(hash))
	}
	return prefix + commit + suffix
}

// looksOwn is true for an image whose path has the repository's name, also with a suffix. Another image of its owner
// counts only if the repository builds it: with a tag that CI never pushes, its pod would never start.
func (p *Previews) looksOwn(image string) bool {
	path := strings.Split(strings.ToLower(image), "/")
	// A registry such as shop-mirror.example.com holds other people's images too.
	if len(path) > 1 && strings.ContainsAny(path[0], ".:") {
		path = path[1:]
	}
	name := strings.ToLower(p.Repository.Name)
	return slices.ContainsFunc(path, func(segment string) bool {
		isOwner := slices.ContainsFunc(p.Repository.Owners, func(owner string) bool { return strings.EqualFold(owner, segment) })
		return isOwner && p.Manifests == nil && p.isBuiltHere != nil && p.isBuiltHere(image) || segment == name || strings.HasPrefix(segment, name+"-")
	})
}

// learnImages sorts the images into those that CI builds and the others. Renames are the overlay's own images entries.
// It returns the names of the first sort.
func (p *Previews) learnImages(images []string, renames []types.Image) (built []string) {
	tags := map[string][]string{}
	for _, image := range images {
		if name, tag, _ := util.SplitImageName(image); name != "" {
			tags[name] = append(tags[name], tag)
		}
	}
	chosen := map[string]string{}
	for _, flag := range p.BuiltImages {
		name, tag, _ := strings.Cut(flag, "=")
		if tags[name] == nil {
			name = renamed(name, renames)
		}
		if tags[name] == nil {
			// It is listed all the same, and check then says that it matches nothing.
			tags[name] = []string{""}
		}
		chosen[name] = tag
	}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		given, isChosen := chosen[name]
		ofCommit := p.commitTagIn(tags[name])
		tag := p.withCodeCommit(cmp.Or(given, ofCommit, tagScheme(tags[name][0])))
		entries := imageEntries(name, tag, tags[name], renames)
		if isChosen || ofCommit != "" || len(chosen) == 0 && p.looksOwn(name) {
			built = append(built, name)
			p.Images = append(p.Images, entries...)
		} else {
			p.OtherImages = append(p.OtherImages, entries...)
		}
	}
	return built
}

// renamed returns the name that the overlay gives an image.
func renamed(name string, renames []types.Image) string {
	for _, rename := range renames {
		if rename.Name == name {
			return cmp.Or(rename.NewName, name)
		}
	}
	return name
}

// imageEntries has to repeat the overlay's renames, since an entry replaces the overlay's of the same name.
func imageEntries(name, tag string, oldTags []string, renames []types.Image) []string {
	target := Literal(name) + ":" + tag
	var entries, renamedTags []string
	isWrittenOut := false
	for _, rename := range renames {
		switch {
		case rename.Name == name:
			isWrittenOut = true
		case rename.NewName == name:
			entries = append(entries, Literal(rename.Name)+"="+target)
			renamedTags = append(renamedTags, withManifestsCommit(rename.NewTag))
		}
	}
	// A tag that no rename gave may be that of a container with the new name written out.
	hasOtherTag := slices.ContainsFunc(oldTags, func(old string) bool { return !slices.Contains(renamedTags, old) })
	if isWrittenOut || hasOtherTag {
		entries = append(entries, target)
	}
	return entries
}

// CheckImages refuses an item of --image that is not NAME or NAME=TAG.
func CheckImages(flags []string) error {
	for _, flag := range flags {
		image, tag, hasTag := strings.Cut(flag, "=")
		name, _, _ := util.SplitImageName(image)
		if name != image || name == "" || strings.ContainsAny(name, ", ") || hasTag && !givenTag.MatchString(tag) {
			return fmt.Errorf("%q must be one name with no tag, or NAME=TAG as in 'shop=sha-${%s:0:7}'", flag, application.VarRevision)
		}
	}
	return nil
}
