package check

import (
	"context"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
)

// neighboursOf returns the made-up pull requests to render beside a real one. They show what it would share with others,
// and which part of a subject differs between previews, so that the lines that accept a finding match.
func neighboursOf(pull appset.PullRequest) []appset.PullRequest {
	all := PullRequests(pull)
	// The last is a fork of the first, which says nothing about this one.
	return slices.DeleteFunc(all[:len(all)-1], func(other appset.PullRequest) bool {
		return other.Number == pull.Number || other.Branch == pull.Branch
	})
}

// RunForOne checks the workspace's own pull request, whose previews are in.Previews, beside made-up ones.
// It leaves out what only a neighbour's branch breaks, and the accepting lines that match nothing here.
func RunForOne(ctx context.Context, w *workspace.Workspace, in Input) Report {
	var neighbours []workspace.Preview
	if !in.Set.IsApplication() && workspace.FirstError(in.Previews) == nil {
		pushed := w.Pull
		pushed.SHA = madeUpCommit(pushed.SHA)
		rendered := w.PreviewsOfEach(ctx, append([]appset.PullRequest{pushed}, neighboursOf(w.Pull)...))
		in.Pushed, neighbours = rendered[0], slices.Concat(rendered[1:]...)
	}
	isOwn := map[string]bool{}
	for _, own := range in.Previews {
		isOwn[own.Application.Key] = own.Err == nil
	}
	in.Previews = slices.Clone(in.Previews)
	for _, next := range neighbours {
		if isOwn[next.Application.Key] && isSound(next) {
			in.Previews = append(in.Previews, withoutInvalidNames(next))
		}
	}
	report := Run(in)
	report.Findings = slices.DeleteFunc(report.Findings, func(f Finding) bool { return f.Code == unusedAccept })
	return report
}

// isSound is true for a preview that renders, and whose Application can be made.
func isSound(p workspace.Preview) bool {
	s := &side{Preview: p}
	return p.Err == nil && len(invalidApplicationNames(s)) == 0 && len(invalidLabels(&checker{all: []*side{s}})) == 0
}

// withoutInvalidNames keeps a neighbour that cannot sync, since it still shows what previews share.
func withoutInvalidNames(p workspace.Preview) workspace.Preview {
	p.Results = slices.Clone(p.Results)
	for i := range p.Results {
		p.Results[i].InvalidNames = nil
	}
	return p
}
