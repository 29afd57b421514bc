package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/parallel"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Preview is the render of one Application for one pull request, or production's. After a failure it has no resources.
type Preview struct {
	// Label tells it from the others in a message.
	Label       string
	Pull        appset.PullRequest
	Application appset.Application
	// Objects are the resources, and Manifests their JSON.
	Objects   []manifest.Object
	Manifests []string
	// Results has what each source's parameters were, and what they cut.
	Results []preview.Result
	Uses    []fill.Use
	// MayVary is true when another render may differ.
	MayVary bool
	// Repeated are the resources that its sources gave more than once.
	Repeated []manifest.ID
	Err      error
}

// NeedsKey is true for a preview with random values.
func (p Preview) NeedsKey() bool {
	return slices.ContainsFunc(p.Results, func(result preview.Result) bool { return result.NeedsKey })
}

// PreviewsOf renders any pull request. A failure stays in its preview.
func (w *Workspace) PreviewsOf(ctx context.Context, pull appset.PullRequest) []Preview {
	apps, err := w.Evaluate(ctx, pull)
	if err != nil {
		return w.Labelled(pull, []Preview{{Err: err}})
	}
	return w.Labelled(pull, w.renderEach(ctx, apps))
}

// PreviewsOfEach is PreviewsOf for several pull requests at once.
func (w *Workspace) PreviewsOfEach(ctx context.Context, pulls []appset.PullRequest) [][]Preview {
	return parallel.Map(pulls, func(pull appset.PullRequest) []Preview { return w.PreviewsOf(ctx, pull) })
}

// Labelled gives the previews of one pull request their Pull and Label.
func (w *Workspace) Labelled(pull appset.PullRequest, previews []Preview) []Preview {
	counts := map[string]int{}
	for _, next := range previews {
		counts[next.Application.Pulls]++
	}
	for i := range previews {
		app, label := previews[i].Application, pull.String()
		if app.Pulls != "" && len(counts) > 1 {
			label = gitrepo.Name(app.Pulls) + label
		}
		if counts[app.Pulls] > 1 {
			label = manifest.Shorten(app.Name, 100) + " of " + label
		}
		if w.Set.IsApplication() {
			label = "the Application"
		}
		previews[i].Pull, previews[i].Label = pull, label
	}
	return previews
}

// UsageErrorIn returns the fault in the command line that kept a preview from rendering, or nil. That is no finding.
func UsageErrorIn(previews []Preview) error {
	for _, next := range previews {
		_, isMissing := errors.AsType[*appset.MissingCheckoutError](next.Err)
		if _, isUsage := errors.AsType[UsageError](next.Err); isMissing || isUsage {
			return UsageError{next.Err}
		}
	}
	return nil
}

// RenderAll renders Applications. A failure is that preview's Err, and names the Application if there are several.
func (w *Workspace) RenderAll(ctx context.Context, apps []appset.Application) []Preview {
	previews := w.renderEach(ctx, apps)
	for i, next := range previews {
		if next.Err != nil && len(apps) > 1 {
			previews[i].Err = fmt.Errorf("the Application %s: %w", apps[i].Name, next.Err)
		}
	}
	return previews
}

// renderEach renders as many Applications at once as there are workers.
func (w *Workspace) renderEach(ctx context.Context, apps []appset.Application) []Preview {
	return parallel.Map(apps, func(app appset.Application) Preview { return w.Render(ctx, app) })
}

// FirstError returns the first preview's that failed, or nil.
func FirstError(previews []Preview) error {
	for _, next := range previews {
		if next.Err != nil {
			return next.Err
		}
	}
	return nil
}

// Failure returns why previews cannot be shown, or nil.
func Failure(previews []Preview) error {
	if err := FirstError(previews); err != nil {
		return err
	}
	hasSource := func(next Preview) bool { return len(next.Application.Sources) > 0 }
	if skipped := LeftOut(previews); len(skipped) > 0 && !slices.ContainsFunc(previews, hasSource) {
		return fmt.Errorf("only Argo CD can render %s, and there is no other source; run argocd app manifests for it", strings.Join(slices.Compact(skipped), " and "))
	}
	return nil
}

// Render renders one Application, with all its sources.
func (w *Workspace) Render(ctx context.Context, app appset.Application) Preview {
	result := Preview{Application: app, Err: app.Err}
	if app.Err != nil {
		return result
	}
	// To wait for a worker inside a render would count against its --timeout.
	w.turns <- struct{}{}
	defer func() { <-w.turns }()
	var manifests []string
	for _, next := range app.Sources {
		rendered, err := w.engine.Render(ctx, render.Request{
			Tree: next.Tree, Path: next.Path, Env: next.Env, Native: next.Native, EnableHelm: isChartOfPlugin(next), IsEarlier: w.isEarlier,
			Without: next.Without, StoppedAt: w.stoppedAt,
		})
		if ctx.Err() == nil && isAnotherPlugin(next, rendered) {
			result.leaveOut(next)
			continue
		}
		manifests = append(manifests, rendered.Manifests...)
		result.MayVary = result.MayVary || rendered.MayVary
		result.Repeated = append(result.Repeated, rendered.Repeated...)
		result.Uses = append(result.Uses, rendered.Uses...)
		result.Results = append(result.Results, rendered.Result)
		if errors.Is(err, source.ErrOutside) && w.guessed {
			err = fmt.Errorf("%w\nThis is no git checkout, so the repository was taken to be %s; give its top with --root DIR", err, w.Top)
		}
		if err != nil {
			result.Err = err
			return result
		}
	}
	result.Manifests = manifests
	result.Objects, result.Err = manifest.DecodeAll(manifests)
	if len(app.Sources) > 1 || len(app.Sources) == 1 && app.Sources[0].Native != nil {
		result.keepLastOfEach()
	}
	return result
}

// keepLastOfEach does what Argo CD does when its sources give the same resource twice.
func (p *Preview) keepLastOfEach() {
	schemas := schema.Builtin().WithDefinitions(p.Objects)
	seen := map[manifest.ID]bool{}
	for i := len(p.Objects) - 1; i >= 0; i-- {
		id := manifest.Live(p.Objects[i], schemas, p.Application.Destination)
		// Those with a generateName have no name yet.
		if seen[id] && id.Name != "" {
			p.Repeated = append(p.Repeated, id)
			p.Objects = slices.Delete(p.Objects, i, i+1)
			p.Manifests = slices.Delete(p.Manifests, i, i+1)
		}
		seen[id] = true
	}
}
