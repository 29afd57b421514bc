package appset_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
)

func pullsWith(fields string) string { return "{pullRequest: {" + fields + "}}" }

func TestPullsIsTheNameOfTheCloneURL(t *testing.T) {
	for provider, cloneURL := range map[string]string{
		"github: {owner: Acme, repo: Shop}":                               "git@github.com:Acme/Shop.git",
		"gitea: {owner: acme, repo: shop}":                                "https://git.test/gitea/acme/shop.git",
		"gitlab: {project: acme/team/shop}":                               "https://gitlab.com/acme/team/shop.git",
		"bitbucket: {owner: acme, repo: shop}":                            "https://me@bitbucket.org/acme/shop.git",
		"bitbucketServer: {project: ACME, repo: shop}":                    "https://git.test/scm/acme/shop.git",
		"azuredevops: {organization: acme, project: A Team, repo: shop}":  "https://dev.azure.com/acme/A%20Team/_git/shop",
		"gitlab: {api: 'https://git.test/lab/api/v4', project: a/b/shop}": "git@git.test:a/b/shop.git",
		"gitlab: {project: '123'}":                                        "",
		"bitbucket: {owner: '{0b1e}', repo: shop}":                        "",
		"github: {owner: acme}":                                           "",
		"":                                                                "",
	} {
		set := parse(t, setOf(pullsWith(provider), "shop", ""))
		want := gitrepo.Name(cloneURL)
		all, err := set.Generate(appset.Inputs{})
		if err != nil || len(all) != 1 || !gitrepo.Same(all[0].Pulls, cloneURL) {
			t.Errorf("%s gave %v, %v; want %q", provider, all, err, want)
		}
		if got := strings.Join(set.PullRepositories(), " "); !gitrepo.Same(got, cloneURL) {
			t.Errorf("%s has the repositories %q, want %q", provider, got, want)
		}
	}
}

func TestPullsThatAMatrixFills(t *testing.T) {
	generators := shopPulls + ", " + matrixOf(twoEnvs, pullsWith("github: {owner: acme, repo: '{{env}}'}")) + ", " + matrixOf(shopPulls, twoEnvs)
	set := parse(t, setOf(generators, "shop", ""))
	all, err := set.Generate(appset.Inputs{})
	var pulls []string
	for _, app := range all {
		pulls = append(pulls, app.Pulls)
	}
	if got := strings.Join(pulls, " "); err != nil || got != "acme/shop acme/a acme/b acme/shop acme/shop" {
		t.Errorf("got %q, %v", got, err)
	}
	if got := strings.Join(set.PullRepositories(), " "); got != "acme/shop" {
		t.Errorf("without generating, got %q", got)
	}
}

func TestLabelsAndFiltersOfSeveralGenerators(t *testing.T) {
	ready := pullsWith("github: {labels: [preview, ready]}")
	preview := pullsWith("gitlab: {labels: [preview]}")
	fixes := pullsWith("filters: [{branchMatch: ^fix}]")
	filled := pullsWith("github: {labels: ['{{env}}', preview]}, filters: [{branchMatch: '{{env}}'}]")
	for _, c := range []struct{ generators, labels, reason string }{
		{matrixOf(twoEnvs, matrixOf(twoEnvs, ready)), "preview ready", "it lacks the label ready"},
		{ready + ", " + preview, "preview ready", ""},
		{ready + ", " + ready + ", " + fixes, "preview ready", "it lacks the label ready, and for another generator it passes none of the filters"},
		{matrixOf(preview, fixes), "preview", "it passes none of the filters"},
		{mergeOf("number", preview, fixes), "preview", ""},
		{mergeOf("branch", twoEnvs, fixes), "", "it passes none of the filters"},
		{matrixOf(twoEnvs, filled), "preview", ""},
	} {
		set := parse(t, setOf(c.generators, "shop", ""))
		labels := strings.Join(set.RequiredLabels(), " ")
		reason := set.Ignores(appset.PullRequest{Branch: "feat/a", Labels: []string{"preview"}})
		if labels != c.labels || reason != c.reason {
			t.Errorf("%s gave %q and %q", c.generators, labels, reason)
		}
	}
}
