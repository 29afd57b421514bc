package scaffold

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
)

var (
	commitTag = regexp.MustCompile(`^(?:(.*)([-_.]))?([0-9a-f]{7,40})(-[g-z][a-z0-9.]*)?$`)
	plainWord = regexp.MustCompile(`^[a-z]+$`)
)

// tagScheme returns the tag that CI would give a pull request's image, judging by production's.
func tagScheme(tag string) string {
	const fullLength = 40
	whole := "${" + application.VarRevision + "}"
	match := commitTag.FindStringSubmatch(tag)
	if match == nil {
		return whole
	}
	word, separator, hash, suffix := match[1], match[2], match[3], match[4]
	// Digits alone are more likely a date or the number of a build.
	if !strings.ContainsAny(hash, "abcdef") && !slices.Contains([]string{"sha", "git", "commit"}, word) {
		return whole
	}
	// A pull request has another branch and no version.
	if !plainWord.MatchString(word) || slices.Contains([]string{"main", "master", "prod", "production", "release", "stable"}, word) {
		word, separator = "", ""
	}
	if len(hash) < fullLength {
		whole = fmt.Sprintf("${%s:0:%d}", application.VarRevision, len(hash))
	}
	return word + separator + whole + suffix
}

// looksOwn is true for an image whose path has the repository's owner, its name, or its name and a suffix.
func (p *Previews) looksOwn(image string) bool {
	owner, name := strings.ToLower(p.Repository.Owner), strings.ToLower(p.Repository.Name)
	return slices.ContainsFunc(strings.Split(strings.ToLower(image), "/"), func(segment string) bool {
		return segment == owner || segment == name || strings.HasPrefix(segment, name+"-")
	})
}

// learnImages sorts the images into those that CI builds and the others. Renames are the overlay's own images entries.
func (p *Previews) learnImages(images []string, renames []types.Image) {
	chosen := map[string]string{}
	for _, flag := range p.BuiltImages {
		name, tag, _ := strings.Cut(flag, "=")
		chosen[name] = tag
		images = append(images, name)
	}
	var seen []string
	for _, image := range images {
		name, tag, _ := util.SplitImageName(image)
		if slices.Contains(seen, name) {
			continue
		}
		seen = append(seen, name)
		given, isChosen := chosen[name]
		list := &p.OtherImages
		if isChosen || len(chosen) == 0 && p.looksOwn(name) {
			list = &p.Images
		}
		if given == "" {
			given = tagScheme(tag)
		}
		*list = append(*list, imageEntries(Literal(name), given, renames)...)
	}
}

// imageEntries has to repeat the overlay's renames, since an entry replaces the overlay's of the same name.
func imageEntries(name, tag string, renames []types.Image) []string {
	var entries []string
	for _, rename := range renames {
		if rename.NewName == name && rename.Name != name {
			entries = append(entries, Literal(rename.Name)+"="+name+":"+tag)
		}
	}
	if len(entries) == 0 {
		return []string{name + ":" + tag}
	}
	return entries
}

// CheckImages refuses an item of --image that is not NAME or NAME=TAG.
func CheckImages(flags []string) error {
	for _, flag := range flags {
		image, _, _ := strings.Cut(flag, "=")
		if name, _, _ := util.SplitImageName(image); name != image || name == "" {
			return fmt.Errorf("%q must be a name with no tag, or NAME=TAG as in shop=sha-${%s:0:7}", flag, application.VarRevision)
		}
	}
	return nil
}
