package appset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
)

func setWith(t *testing.T, sources ...string) *appset.Set {
	var listed []string
	for _, next := range sources {
		repository, revision, _ := strings.Cut(next, "@")
		listed = append(listed, fmt.Sprintf("{repoURL: 'https://git.test/acme/%s.git', targetRevision: '%s', path: app, plugin: {}}", repository, revision))
	}
	set, err := appset.Parse("set.yaml", []byte("{kind: ApplicationSet, spec: {generators: [{pullRequest: {github: {owner: acme, repo: code}}}], "+
		"template: {spec: {sources: ["+strings.Join(listed, ", ")+"]}}}}"))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestEachSourceGetsItsOwnCheckoutAndCommit(t *testing.T) {
	const pull = "1234567890abcdef"
	for _, c := range []struct {
		sources       []string
		remote, other string
		want          string
	}{
		{sources: []string{"code@{{head_sha}}", "code@{{branch}}", "code@refs/pull/42/head"}, remote: "code", want: strings.Repeat(pull+" ", 3)},
		// Under sources, Argo CD passes a shortened commit on as it is.
		{sources: []string{"code@{{head_short_sha}}"}, remote: "code", want: pull[:8] + " "},
		{sources: []string{"code@main", "code@"}, remote: "code", want: "working working "},
		{sources: []string{"config@main", "config@{{branch}}"}, remote: "config", want: "working working "},
		{sources: []string{"config@main"}, remote: "fork", want: "working "},
		{sources: []string{"config@main"}, remote: "code", other: "config", want: "other "},
		{sources: []string{"config@main", "code@{{head_sha}}"}, remote: "code", other: "config", want: "other " + pull + " "},
		{sources: []string{"config@main", "code@main"}, remote: "code", want: "--repo https://git.test/acme/config.git=DIR"},
		{sources: []string{"config@main", "code@main"}, remote: "fork", want: "--repo https://git.test/acme/code.git=DIR"},
	} {
		repositories := appset.Repositories{
			Working: checkoutOf(t, "working", nil), Remotes: []string{"git@alias:ACME/" + c.remote},
			Others: map[string]appset.Checkout{"acme/" + c.other: checkoutOf(t, "other", nil)},
		}
		apps, err := setWith(t, c.sources...).Evaluate(appset.Context{PullRequest: pullRequest(), Repositories: repositories})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, source := range apps[0].Sources {
			got += source.Env[application.VarRevision] + " "
		}
		if failed := apps[0].Err; failed == nil && got != c.want || failed != nil && !strings.HasSuffix(failed.Error(), c.want) {
			t.Errorf("%+v gave %q, %v", c, got, failed)
		}
	}
}

func TestWithNoGitAnotherRepositoryStillHasAnotherCommit(t *testing.T) {
	apps, err := setWith(t, "config@main").Evaluate(appset.Context{PullRequest: pullRequest(), Repositories: appset.Repositories{Working: checkoutOf(t, "", nil)}})
	if err != nil || apps[0].Err != nil {
		t.Fatal(err, apps)
	}
	if got := apps[0].Sources[0].Env[application.VarRevision]; len(got) != 40 || got == pullRequest().SHA {
		t.Errorf("got %s", got)
	}
}

func TestReadsOnlyElsewhere(t *testing.T) {
	for remotes, want := range map[string]bool{"config": true, "config code": false, "code": false, "fork": false} {
		var addresses []string
		for name := range strings.FieldsSeq(remotes) {
			addresses = append(addresses, "https://git.test/acme/"+name)
		}
		if got := setWith(t, "config@main").ReadsOnlyElsewhere(addresses); got != want {
			t.Errorf("%s gave %v", remotes, got)
		}
	}
}
