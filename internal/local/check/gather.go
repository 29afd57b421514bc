package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
)

// Gather renders made-up pull requests, and production if against names it.
func Gather(ctx context.Context, w *workspace.Workspace, against, namespace string) (in Input, err error) {
	previewsCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	var running sync.WaitGroup
	running.Go(func() { in = MadeUp(previewsCtx, w) })
	production, err := w.Production(ctx, against, namespace)
	if err != nil {
		cancel()
	}
	running.Wait()
	in.Production = production
	return in, cmp.Or(err, ctx.Err())
}

// MadeUp renders the previews of PullRequests and NextPush. A failure is a finding, so it stays in its preview.
func MadeUp(ctx context.Context, w *workspace.Workspace) Input {
	in := Input{Set: w.Set, Others: w.Set.Others}
	if w.Set.IsApplication() {
		in.Previews = w.PreviewsOf(ctx, w.Pull)
		if workspace.MayVary(in.Previews) {
			in.Again = w.PreviewsOf(ctx, w.Pull)
		}
		return in
	}
	pulls := PullRequests(w.Pull)
	// The first goes ahead, so that the others find its builds in the cache.
	in.Previews = w.PreviewsOf(ctx, pulls[0])
	others := slices.Concat(pulls[1:], []appset.PullRequest{NextPush(w.Pull)})
	if workspace.MayVary(in.Previews) {
		others = append(others, pulls[0])
	}
	later := w.PreviewsOfEach(ctx, others)
	in.Pushed, in.Again = later[len(pulls)-1], slices.Concat(later[len(pulls):]...)
	in.Previews = append(in.Previews, slices.Concat(later[:len(pulls)-1]...)...)
	if len(in.Previews) == 0 {
		err := fmt.Errorf("%w; its generators' selectors, or what they find, leave none", workspace.ErrNoApplication)
		in.Previews = w.Labelled(pulls[0], []workspace.Preview{{Err: err}})
	}
	return in
}
