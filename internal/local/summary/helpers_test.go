package summary_test

import (
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/local/summary"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// rendered returns the preview that has those resources, which are YAML documents.
func rendered(t *testing.T, resources string) workspace.Preview {
	t.Helper()
	manifests := manifesttest.JSON(t, resources)
	objects, err := manifest.DecodeAll(manifests)
	if err != nil {
		t.Fatal(err)
	}
	return workspace.Preview{
		Application: appset.Application{Name: "shop-42", Destination: "pr-42"}, Objects: objects, Results: []preview.Result{{Manifests: manifests}},
	}
}

func inputOf(t *testing.T, previews ...workspace.Preview) summary.Input {
	t.Helper()
	set, err := appset.Parse("set.yaml", []byte("{kind: ApplicationSet, metadata: {name: shop}, spec: {generators: [{pullRequest: {github: {}}}]}}"))
	if err != nil {
		t.Fatal(err)
	}
	return summary.Input{Set: set, Pull: appset.PullRequest{Number: 42, SHA: "1234567890"}, Previews: previews}
}

// changeOf returns the input for a pull request that turns one render into another.
func changeOf(t *testing.T, before, after workspace.Preview) summary.Input {
	t.Helper()
	side := func(p workspace.Preview) plan.Side {
		return plan.Side{Objects: p.Objects, Destination: p.Application.Destination}
	}
	in := inputOf(t, after)
	in.Base = &summary.Base{
		Revision: "main", Before: []workspace.Preview{before}, After: []workspace.Preview{after}, Plan: plan.Plan{Steps: plan.New(side(before), side(after))},
	}
	return in
}
