package summary

import (
	"context"
	"errors"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Request has the flags --against, --against-namespace and --base, and the resources of --project.
type Request struct {
	Against, AgainstNamespace, Base string
	Projects                        []manifest.Object
}

// Gather renders all that a summary speaks of. A preview that fails is a part of the summary, and no error.
func Gather(ctx context.Context, w *workspace.Workspace, request Request) (in Input, err error) {
	in = Input{Set: w.Set, Pull: w.Pull}
	apps, err := w.Chosen(ctx)
	if errors.Is(err, workspace.ErrNoApplication) && w.App == "" {
		return in, nil
	}
	own := []workspace.Preview{{Err: err}}
	if err == nil {
		own = w.RenderAll(ctx, apps)
	}
	in.Previews = w.Labelled(w.Pull, own)
	if err := workspace.UsageErrorIn(own); err != nil {
		return in, err
	}
	checked := check.Input{Set: w.Set, Previews: own, Others: slices.Concat(request.Projects, w.Set.Others)}
	if workspace.FirstError(own) != nil {
		// Production and the base would most likely fail for the same reason.
		in.Report = check.RunForOne(ctx, w, checked)
		return in, nil
	}
	if err := workspace.Failure(own); err != nil {
		return in, err
	}
	in.Production, err = w.Production(ctx, request.Against, request.AgainstNamespace)
	if err != nil {
		return in, err
	}
	if in.Production == nil {
		in.Uncut = renderUncut(ctx, w, apps)
	}
	checked.Production = in.Production
	in.Report = check.RunForOne(ctx, w, checked)
	if request.Base != "" {
		in.Base, err = since(ctx, w, request.Base, apps, own)
	}
	return in, err
}

// renderUncut leaves out the parameters that make a preview smaller. It returns nil if the Applications have none, or need them.
func renderUncut(ctx context.Context, w *workspace.Workspace, apps []appset.Application) []workspace.Preview {
	apps, differs := workspace.WithoutParameters(apps, "detachFrom", "allow", "shrink", "maxRequests", "tlsSecret", "only", "baseline",
		"services", "set", "setup", "generateMissing")
	if !differs {
		return nil
	}
	previews := w.RenderAll(ctx, apps)
	if workspace.FirstError(previews) != nil {
		return nil
	}
	return previews
}

// since compares the working tree with a revision. It leaves the parameter only out of both: that would hide the changes
// to each workload that has no label yet, and the revision may lack one that it lists.
func since(ctx context.Context, w *workspace.Workspace, revision string, apps []appset.Application, after []workspace.Preview) (*Base, error) {
	if whole, differs := workspace.WithoutParameters(apps, "only"); differs {
		apps, after = whole, w.RenderAll(ctx, whole)
	}
	compared, err := w.Compare(ctx, revision, apps, after, "only")
	if err != nil && w.Git.Commit(ctx, revision) == "" {
		return nil, workspace.Usagef("--base %s: %w", revision, err)
	}
	// A pull request that repairs its base still gets a summary.
	return &Base{Revision: revision, Before: compared.Before, After: after, Plan: compared.Plan, Err: err}, nil
}
