package check

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const (
	wrongCommit = "wrong-commit"
	// A tag has at least this much of a commit.
	shortCommit = 7
)

// wrongCommits finds a commit of one repository that is used for another, where the manifests are not in the pull request's.
func wrongCommits(c *checker) []problem {
	s := c.all[0]
	return append(wrongRevisions(s), wrongTags(s)...)
}

func wrongRevisions(s *side) []problem {
	var problems []problem
	for _, source := range s.Application.WrittenSources() {
		address := manifest.Text(source, "repoURL")
		if appset.IsInGit(source) && s.Application.IsElsewhere(address) && s.Pull.IsCommit(manifest.Text(source, "targetRevision")) {
			repository := gitrepo.Name(address)
			problems = append(problems, problem{
				subject: repository, near: "targetRevision",
				message: fmt.Sprintf("the targetRevision for %s is the commit of a pull request in %s, which that repository does not have", repository, gitrepo.Name(s.Application.Pulls)),
				remedy:  "Set it to a branch of that repository, such as main, and use head_sha only in the images' tags.",
			})
		}
	}
	return problems
}

func wrongTags(s *side) []problem {
	var problems []problem
	for _, source := range s.Application.Sources {
		address, commit := source.Env[application.VarRepoURL], source.Env[application.VarRevision]
		if source.IsChart || !s.Application.IsElsewhere(address) || s.Pull.IsCommit(commit) || len(commit) < shortCommit {
			continue
		}
		for _, image := range imagesOf(s.Objects) {
			if name, tag, _ := util.SplitImageName(image); strings.Contains(tag, commit[:shortCommit]) {
				problems = append(problems, problem{
					subject: name, near: application.VarRevision,
					message: fmt.Sprintf("the tag of the image %s is a commit of %s, which has the manifests, but the pull requests are from %s",
						name, gitrepo.Name(address), gitrepo.Name(s.Application.Pulls)),
					remedy: "Write the generator's head_sha in place of ARGOCD_APP_REVISION, as in {{.head_sha}} (or {{head_sha}} without goTemplate).",
				})
			}
		}
	}
	return problems
}
