package worker

import (
	"context"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/settemplate"
)

// Task is a render for a worker: a build, and the preview of it.
type Task struct {
	Job build.Job
	// Cached, if set, stands in for the build, and Settings are those of its preview.
	Cached   *cache.Build
	Settings preview.Settings
	// Template, if set, is all of the task. Its result is the one manifest.
	Template *settemplate.Text
	// CacheRoom is the largest build that is worth sending back.
	CacheRoom limit.Size
	// Without Explain, an outcome has only manifests. With it, it has the uses, cuts and settings too.
	preview.Mode
}

// Outcome is what a task gave. Built and Uses may be set after a failure too.
type Outcome struct {
	Preview preview.Result
	Uses    []fill.Use
	// Built is true when kustomize succeeded. Build is its output, unless that is over the task's CacheRoom.
	Built bool
	Build *cache.Build
	// MayVary is true when a function ran, or a chart used chance.
	MayVary bool
}

// TargetOf returns the part of the settings that a build depends on.
func TargetOf(s preview.Settings) build.Target {
	return build.Target{Namespace: s.Namespace, Detaches: len(s.DetachFrom) > 0, HasHosts: len(s.Hosts) > 0}
}

// perform runs in the worker, which the server kills when the render's context ends.
func (t Task) perform(builder *build.Builder) (outcome Outcome, err error) {
	if t.Template != nil {
		filled, err := t.Template.Fill()
		return Outcome{Preview: preview.Result{Manifests: []string{filled}}}, err
	}
	unfilled, settings := t.Cached, t.Settings
	if unfilled == nil {
		result, err := builder.Run(t.Job, func(r *application.Reader) build.Target {
			settings = preview.ReadSettings(t.Job.Application, r)
			return TargetOf(settings)
		})
		if t.Explain {
			outcome.Uses = result.Uses
		}
		if err != nil {
			return outcome, err
		}
		unfilled = result.Build
		unfilled.Uses = outcome.Uses
		outcome.Built, outcome.MayVary = true, unfilled.Facts.Varies
		if limit.Size(unfilled.Size()) <= t.CacheRoom {
			outcome.Build = unfilled
		}
	}
	settings.Mode = t.Mode
	limits := t.Job.Limits
	built, err := unfilled.Fill(fill.NewScope(t.Job.Application.Variables, limits), limits.ReplySize)
	if err != nil {
		return outcome, err
	}
	finished, err := preview.Run(context.Background(), built, settings, builder.Schemas())
	if err != nil {
		return outcome, err
	}
	if err := limits.CheckReply(finished.Manifests); err != nil {
		return outcome, err
	}
	outcome.Preview.Manifests = finished.Manifests
	if t.Explain {
		outcome.Preview = finished
	}
	return outcome, nil
}
