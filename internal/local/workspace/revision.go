package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Comparison is the plan from a revision to the working tree, with the previews of both.
type Comparison struct {
	Before []Preview
	Plan   plan.Plan
}

// Compare renders the chosen Applications at a revision, without the named parameters, and compares the working tree's
// previews with those. The plan leaves out what differs at each render.
func (w *Workspace) Compare(ctx context.Context, revision string, apps []appset.Application, after []Preview, without ...string) (c Comparison, err error) {
	err = w.atRevision(ctx, revision, func(earlier *Workspace) error {
		oldApps, err := earlier.existing(ctx)
		if err := cmp.Or(err, FirstError(after)); err != nil {
			return err
		}
		oldApps, _ = WithoutParameters(oldApps, without...)
		c.Before = earlier.RenderAll(ctx, oldApps)
		c.Plan.Steps = Steps(c.Before, after)
		compared := slices.Concat(c.Before, after)
		if FirstError(c.Before) == nil && len(c.Plan.Steps) > 0 && MayVary(compared) {
			compared = append(compared, w.leaveOutChance(ctx, &c.Plan, earlier, oldApps, apps, after)...)
		}
		var objects []manifest.Object
		for _, next := range compared {
			objects = append(objects, next.Objects...)
		}
		c.Plan.Hide(ctx, plan.SecretValues(objects))
		return FirstError(compared)
	})
	return c, err
}

// MayVary reports whether another render of any of them may differ.
func MayVary(previews []Preview) bool {
	return slices.ContainsFunc(previews, func(next Preview) bool { return next.MayVary })
}

// leaveOutChance compares renders in which charts draw the same values, at the same time. What still differs, such as a
// function's output or a certificate, shows in a second render of each side. It returns all that it has rendered.
func (w *Workspace) leaveOutChance(ctx context.Context, p *plan.Plan, earlier *Workspace, oldApps, apps []appset.Application, given []Preview) []Preview {
	old, now := *earlier, *w
	// It is far from the real time, so that whatever reads the clock shows.
	old.stoppedAt = time.Date(2001, time.February, 3, 4, 5, 6, 0, time.UTC)
	now.stoppedAt = old.stoppedAt
	before, after := old.RenderAll(ctx, oldApps), now.RenderAll(ctx, apps)
	rendered := slices.Concat(before, after)
	var noise []plan.Step
	if MayVary(rendered) {
		// A function may read the clock, which has to have moved.
		time.Sleep(time.Second)
		beforeAgain, afterAgain := old.RenderAll(ctx, oldApps), now.RenderAll(ctx, apps)
		noise, rendered = slices.Concat(Steps(before, beforeAgain), Steps(after, afterAgain)), slices.Concat(rendered, beforeAgain, afterAgain)
	}
	p.Steps, p.Random = plan.WithoutRandom(Steps(before, after), noise)
	for _, step := range Steps(after, given) {
		if step.Action != plan.Destroy && !slices.Contains(p.Random, step.ID) {
			p.Random = append(p.Random, step.ID)
		}
	}
	return rendered
}

// Steps matches Applications by name. One that only one side has is added or destroyed whole.
func Steps(before, after []Preview) []plan.Step {
	side := func(p Preview) plan.Side {
		return plan.Side{Objects: p.Objects, Destination: p.Application.Destination}
	}
	// A change of the template's name is a change of resources, as far as they differ.
	if len(before) == 1 && len(after) == 1 {
		return plan.New(side(before[0]), side(after[0]))
	}
	left := slices.Clone(before)
	var all []plan.Step
	for _, next := range after {
		var old Preview
		if at := slices.IndexFunc(left, func(p Preview) bool { return p.Application.Name == next.Application.Name }); at >= 0 {
			old = left[at]
			left = slices.Delete(left, at, at+1)
		}
		all = append(all, plan.New(side(old), side(next))...)
	}
	for _, gone := range left {
		all = append(all, plan.New(side(gone), plan.Side{})...)
	}
	return all
}

// atRevision calls use with a revision's files, and with that revision's ApplicationSet if it has the file.
func (w *Workspace) atRevision(ctx context.Context, revision string, use func(*Workspace) error) (err error) {
	spare, err := os.MkdirTemp("", PluginName+"-base-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.RemoveAll(spare)) }()
	earlier := *w
	earlier.isEarlier = true
	earlier.Top, err = w.Git.Export(ctx, revision, spare)
	if err != nil {
		return err
	}
	earlier.Tree, err = source.OpenDirectory(earlier.Top, w.engine.Limits())
	if err != nil {
		return err
	}
	defer earlier.Tree.Close()
	if file, err := w.Relative(w.SetFile); w.Set != nil && w.SetFile != StandardInput && err == nil {
		if data, err := earlier.Tree.ReadFile(file); err == nil {
			if err := earlier.LoadSet(data); err != nil {
				return err
			}
		}
	}
	return use(&earlier)
}

// existing returns what a revision has of the chosen Applications. An Application or a directory that is new had no resources.
func (w *Workspace) existing(ctx context.Context) ([]appset.Application, error) {
	apps, err := w.Chosen(ctx)
	if errors.Is(err, ErrNoApplication) {
		return nil, nil
	}
	for i := range apps {
		apps[i].Sources = slices.DeleteFunc(apps[i].Sources, func(next appset.Source) bool {
			_, err := next.Tree.Resolve(next.Path)
			return errors.Is(err, source.ErrMissing)
		})
	}
	return apps, err
}
