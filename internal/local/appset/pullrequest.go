package appset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// PullRequest is what a provider tells Argo CD.
type PullRequest struct {
	Number                                   int
	Branch, TargetBranch, SHA, Title, Author string
	Labels                                   []string
}

func (p PullRequest) String() string {
	return fmt.Sprintf("#%d (%s)", p.Number, manifest.Shorten(p.Branch, 30))
}

// RequiredLabels returns the labels without which the generator ignores a pull request.
func (s *Set) RequiredLabels() []string {
	var labels []string
	for provider := range s.generator {
		for _, label := range manifest.List(s.generator, provider, "labels") {
			labels = append(labels, fmt.Sprint(label))
		}
	}
	return labels
}

// Ignores says why the generator would make no Application for a pull request, or returns "".
func (s *Set) Ignores(pull PullRequest) string {
	for _, label := range s.RequiredLabels() {
		if !slices.Contains(pull.Labels, label) {
			return "it lacks the label " + label
		}
	}
	filters := manifest.List(s.generator, "filters")
	passes := func(filter any) bool {
		for key, text := range map[string]string{"branchMatch": pull.Branch, "targetBranchMatch": pull.TargetBranch, "titleMatch": pull.Title} {
			if matched, _ := regexp.MatchString(manifest.Text(filter, key), text); !matched {
				return false
			}
		}
		return true
	}
	if len(filters) > 0 && !slices.ContainsFunc(filters, passes) {
		return "it passes none of the filters"
	}
	return ""
}

func shorten(sha string, length int) string { return sha[:min(len(sha), length)] }

func (s *Set) newRenderer(pull PullRequest) (renderer, error) {
	const slugLength = 50
	r := renderer{goTemplate: s.UsesGoTemplate(), parameters: map[string]any{
		"number": strconv.Itoa(pull.Number), "title": pull.Title, "author": pull.Author,
		"branch": pull.Branch, "branch_slug": makeSlug(pull.Branch, slugLength, true),
		"target_branch": pull.TargetBranch, "target_branch_slug": makeSlug(pull.TargetBranch, slugLength, true),
		"head_sha": pull.SHA, "head_short_sha": shorten(pull.SHA, 8), "head_short_sha_7": shorten(pull.SHA, 7),
	}}
	for _, option := range manifest.List(s.object, "spec", "goTemplateOptions") {
		if !slices.Contains([]any{"missingkey=error", "missingkey=zero", "missingkey=default", "missingkey=invalid"}, option) {
			return r, fmt.Errorf("goTemplateOptions has the unknown option %q; the usual one is missingkey=error", option)
		}
		r.options = append(r.options, fmt.Sprint(option))
	}
	if r.goTemplate {
		r.parameters["labels"] = pull.Labels
		r.functions = functions()
	}
	rendered, err := r.value(manifest.Map(s.generator, "values"), manifest.Path{"pullRequest", "values"})
	values := map[string]string{}
	for key, value := range manifest.Map(rendered) {
		values[key] = fmt.Sprint(value)
		if r.goTemplate {
			r.parameters["values"] = values
		} else {
			r.parameters["values."+key] = values[key]
		}
	}
	return r, err
}
