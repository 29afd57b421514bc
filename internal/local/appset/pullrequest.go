package appset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/settemplate"
)

// BitbucketDigits is how much of a commit Bitbucket Cloud lists a pull request with.
const BitbucketDigits = 12

// PullRequest is what a provider tells Argo CD.
type PullRequest struct {
	Number                                   int
	Branch, TargetBranch, SHA, Title, Author string
	Labels                                   []string
}

func (p PullRequest) String() string {
	return fmt.Sprintf("#%d (%s)", p.Number, manifest.Shorten(p.Branch, 30))
}

// RequiredLabels returns the labels with which no generator ignores a pull request, apart from those that a matrix fills.
func (s *Set) RequiredLabels() []string {
	var labels []string
	for _, g := range pullRequestsIn(s.generators) {
		labels = appendNew(labels, g.requiredLabels()...)
	}
	return labels
}

func (g generator) requiredLabels() []string {
	var labels []string
	for _, field := range manifest.Find(g.spec, "*.labels.*") {
		if label := fmt.Sprint(field.Value); !hasTag(label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// PullRepositories returns the repositories whose pull requests the set watches, as in Generated.Pulls.
// It leaves out those that a matrix fills, and those that the generator does not name.
func (s *Set) PullRepositories() []string {
	var names []string
	for _, g := range pullRequestsIn(s.generators) {
		if name := g.repository(); name != "" {
			names = appendNew(names, name)
		}
	}
	return names
}

// repository returns its path, or its URL at GitLab, where groups nest below the server's own path. It is "" if unknown.
func (g generator) repository() string {
	owner := manifest.Texts(g.spec, "github.owner gitea.owner bitbucket.owner bitbucketServer.project azuredevops.project")
	repo := manifest.Texts(g.spec, "github.repo gitea.repo bitbucket.repo bitbucketServer.repo azuredevops.repo")
	name := strings.Join(slices.Concat(owner, repo, manifest.Texts(g.spec, "gitlab.project")), "/")
	// A brace is a tag's, or that of a UUID at Bitbucket. GitLab takes a number too.
	if strings.Contains(name, "{") || !strings.Contains(strings.Trim(name, "/"), "/") {
		return ""
	}
	if gitLab := manifest.Map(g.spec, "gitlab"); gitLab != nil {
		site := strings.TrimSuffix(strings.TrimSuffix(cmp.Or(manifest.Text(gitLab, "api"), "https://gitlab.com"), "/"), "/api/v4")
		if parsed, isURL := gitrepo.Parse(site + "/" + strings.Trim(name, "/")); isURL {
			return parsed.Clone
		}
	}
	return gitrepo.Name(name)
}

// Ignores says why no generator would make an Application for a pull request, or returns "".
// It goes by labels and filters, and takes those that a matrix fills as met.
func (s *Set) Ignores(pull PullRequest) string {
	var reasons []string
	for _, g := range s.generators {
		reason := g.ignores(pull)
		if reason == "" {
			return ""
		}
		reasons = appendNew(reasons, reason)
	}
	return strings.Join(reasons, ", and for another generator ")
}

func (g generator) ignores(pull PullRequest) string {
	for _, child := range g.children {
		reason := child.ignores(pull)
		// A matrix needs both its generators. In a merge, the later ones only change what is there.
		if reason != "" || g.kind == "merge" && child.makesPreviews() {
			return reason
		}
	}
	if g.kind != "pullRequest" {
		return ""
	}
	for _, label := range g.requiredLabels() {
		if !slices.Contains(pull.Labels, label) {
			return "it lacks the label " + label
		}
	}
	filters := manifest.List(g.spec, "filters")
	if len(filters) > 0 && !slices.ContainsFunc(filters, pull.passes) {
		return "it passes none of the filters"
	}
	return ""
}

func (p PullRequest) passes(filter any) bool {
	for key, text := range map[string]string{"branchMatch": p.Branch, "targetBranchMatch": p.TargetBranch, "titleMatch": p.Title} {
		pattern := manifest.Text(filter, key)
		matched, _ := regexp.MatchString(pattern, text) // Faults reports one that does not compile.
		if !matched && !hasTag(pattern) {
			return false
		}
	}
	return true
}

func (run generation) pullRequest(g generator) ([]row, error) {
	const slugLength = 50
	pull := run.PullRequest
	if g.spec["bitbucket"] != nil {
		pull.SHA = shorten(pull.SHA, BitbucketDigits)
	}
	parameters := map[string]any{
		"number": strconv.Itoa(pull.Number), "title": pull.Title, "author": pull.Author,
		"branch": pull.Branch, "branch_slug": settemplate.Slug(pull.Branch, slugLength, true),
		"target_branch": pull.TargetBranch, "target_branch_slug": settemplate.Slug(pull.TargetBranch, slugLength, true),
		"head_sha": pull.SHA, "head_short_sha": shorten(pull.SHA, 8), "head_short_sha_7": shorten(pull.SHA, 7),
	}
	if run.style.goTemplate {
		parameters["labels"] = slices.Clone(pull.Labels)
	}
	if err := run.addValues(g, parameters); err != nil {
		return nil, err
	}
	return []row{{parameters: parameters, isPreview: true, pulls: g.repository()}}, nil
}

func shorten(sha string, length int) string { return sha[:min(len(sha), length)] }

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
