package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// This file is for code that lives in another repository than its manifests. Argo CD's ARGOCD_APP_REVISION is then the
// manifests' commit, and only the generator knows the code's.

// ManifestsCommit is the revision to render with. Learn knows it again, whole or shortened.
const ManifestsCommit = "fedcba9876543210fedcba9876543210fedcba98"

// commitVariable carries the code's commit into a placeholder that no template can replace.
const commitVariable = "HEAD_SHA"

var (
	revisionName = regexp.MustCompile(application.VarRevision + `(_SHORT_8|_SHORT)?\b`)
	// plainRevision is a placeholder for the commit, or for its first digits.
	plainRevision = regexp.MustCompile(`\$\{` + application.VarRevision + `(_SHORT_8|_SHORT|:0:\d+)?\}`)
)

// Manifests is the repository that Argo CD renders, where the pull requests are another's.
type Manifests struct{ URL, Branch string }

// ReadManifestsFrom has the previews render a branch of the repository at address, and returns a name for them.
// The name tells the code's repository from others that share those manifests.
func (p *Previews) ReadManifestsFrom(address, branch string) (name string, err error) {
	at, err := locate(address, repoURLFlag)
	if err != nil {
		return "", err
	}
	if gitrepo.Same(at.Clone, p.Repository.URL) {
		// It is one repository after all, and its manifests follow the pull request.
		p.Repository.URL = at.Clone
		return p.Repository.Name, nil
	}
	p.Manifests = &Manifests{URL: at.Clone, Branch: branch}
	// Argo CD does not clone the code, so only an alias in the manifests' address matters.
	p.Repository.Alias = at.Alias()
	code, err := locate(p.Repository.URL, pullsFlag)
	if err != nil {
		return "", err
	}
	own, shared := code.Groups(), at.Groups()
	for len(own) > 0 && len(shared) > 0 && strings.EqualFold(own[0], shared[0]) {
		own, shared = own[1:], shared[1:]
	}
	return strings.Join(append(own, p.Repository.Name), "-"), nil
}

// SourceURL returns the repository that Argo CD renders.
func (p *Previews) SourceURL() string {
	if p.Manifests != nil {
		return p.Manifests.URL
	}
	return p.Repository.URL
}

// headCommit returns a template for the first digits of the pull request's commit.
func headCommit(length int) string {
	switch {
	case length >= len(ManifestsCommit):
		return "{{.head_sha}}"
	case length == 8:
		return "{{.head_short_sha}}"
	case length == 7:
		return "{{.head_short_sha_7}}"
	}
	return fmt.Sprintf("{{trunc %d .head_sha}}", length)
}

// revisionLength returns how many digits a placeholder gives, by what follows ARGOCD_APP_REVISION in it.
func revisionLength(suffix string) int {
	if length, err := strconv.Atoi(strings.TrimPrefix(suffix, ":0:")); err == nil {
		return length
	}
	return cmp.Or(map[string]int{"_SHORT": 7, "_SHORT_8": 8}[suffix], len(ManifestsCommit))
}

// withCodeCommit has the placeholders in a tag give the code's commit.
func (p *Previews) withCodeCommit(tag string) string {
	if p.Manifests == nil {
		return tag
	}
	tag = plainRevision.ReplaceAllStringFunc(tag, func(found string) string {
		return headCommit(revisionLength(plainRevision.FindStringSubmatch(found)[1]))
	})
	return revisionName.ReplaceAllStringFunc(tag, func(found string) string {
		suffix := strings.TrimPrefix(found, application.VarRevision)
		p.Variables[commitVariable+suffix] = headCommit(revisionLength(suffix))
		return placeholder.EnvPrefix + commitVariable + suffix
	})
}

// withManifestsCommit returns a tag of the kustomization as it was rendered.
func withManifestsCommit(tag string) string {
	return plainRevision.ReplaceAllStringFunc(tag, func(found string) string {
		length := revisionLength(plainRevision.FindStringSubmatch(found)[1])
		return ManifestsCommit[:min(length, len(ManifestsCommit))]
	})
}

// cutCommit finds the longest start of ManifestsCommit in text. Length is 0 if there is none.
func cutCommit(text string) (before, after string, length int) {
	const shortest = 6
	for length := len(ManifestsCommit); length >= shortest; length-- {
		if before, after, found := strings.Cut(text, ManifestsCommit[:length]); found {
			return before, after, length
		}
	}
	return text, "", 0
}

// commitTagIn returns the first of an image's tags that the overlay makes of the commit, with the code's in it, or "".
func (p *Previews) commitTagIn(tags []string) string {
	for _, tag := range tags {
		if before, after, length := cutCommit(tag); length > 0 && p.Manifests != nil {
			return before + headCommit(length) + after
		}
	}
	return ""
}

// learnCodeCommit reports where the overlay would go on getting the manifests' commit. Retagged are the images that will not.
func (p *Previews) learnCodeCommit(objects []manifest.Object, retagged []string) {
	if p.Manifests == nil {
		return
	}
	if len(p.Images) == 0 {
		p.Decisions = append(p.Decisions, "No image is named after "+p.Repository.Name+", so a preview would not run the pull request's code. Give --image NAME.")
	}
	if p.Repository.Provider == bitbucketCloud {
		p.Notes = append(p.Notes, fmt.Sprintf("Bitbucket Cloud gives only %d digits of a commit as head_sha, so CI has to tag images with no more than those.", appset.BitbucketDigits))
	}
	var users []string
	for _, object := range objects {
		manifest.EachText(object, func(path manifest.Path, text string) {
			name, _, _ := util.SplitImageName(text)
			isRetagged := path.Last() == "image" && slices.Contains(retagged, name)
			if _, _, length := cutCommit(text); length > 0 && !isRetagged {
				id := manifest.Identify(object)
				users = append(users, id.Kind+"/"+manifest.WithoutHash(id.Name))
			}
		})
	}
	if len(users) > 0 {
		p.Decisions = append(p.Decisions, fmt.Sprintf("In %s, %s will be the commit of the manifests. For that of %s, write ${%s%s} in its place, and run init again.",
			strings.Join(slices.Compact(users), ", "), application.VarRevision, p.Repository.Name, placeholder.EnvPrefix, commitVariable))
	}
}
