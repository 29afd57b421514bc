package check

import (
	"fmt"

	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// ownWork says what a resource does with nobody asking, and how to stop that. Both are "" for one that does nothing.
func ownWork(s *side, object manifest.Object) (does, remedy string) {
	const drop = "Drop it from the previews with a $patch: delete in the parameter patches."
	detach := "Set the parameter detachFrom, which stops it unless the parameter keep lists it."
	if len(s.settings.DetachFrom) > 0 {
		detach = "Take it out of the parameter keep, or remove its annotation " + preview.KeepAnnotation + ", so that detachFrom stops it. " +
			"A hook that prepares the preview's own data belongs in the parameter setup."
	}
	switch role := manifest.KindFor(object).Role; {
	case !manifest.Runs(object):
		return "", ""
	case len(manifest.HookOf(object)) > 0 && manifest.RunsPods(object):
		return "runs as a hook", detach
	case role == manifest.Schedule || role == manifest.Trigger:
		return "starts work by itself", detach
	case role == manifest.NodeAgent:
		return "runs on every node", drop
	case role == manifest.Alerts && len(manifest.Texts(object, "spec.groups.*.rules.*.alert")) > 0:
		return "raises alerts", drop
	case role == manifest.Deployer:
		return "deploys other manifests", drop
	}
	return "", ""
}

func runsOnItsOwn(c *checker, s *side) []problem {
	var problems []problem
	for _, object := range s.Objects {
		if does, remedy := ownWork(s, object); does != "" && s.twinIn(c.production, object) != nil && c.production.byID[s.live(object)] == nil {
			problems = append(problems, problem{
				subject: subjectOf(object), near: "plugin", remedy: remedy, message: fmt.Sprintf("%s %s for each preview, as it does for production", subjectOf(object), does),
			})
		}
	}
	return problems
}

func (s *side) droppedHooks() (hooks []manifest.Object) {
	for _, cut := range s.cuts {
		if cut.Change == preview.DroppedHook {
			hooks = append(hooks, cut.Object)
		}
	}
	return hooks
}

// droppedHooks does not offer keep for a hook with pods, which would then run on its own.
func droppedHooks(c *checker, s *side) []problem {
	var problems []problem
	for _, cut := range s.cuts {
		if cut.Change != preview.DroppedHook || !manifest.HookOf(cut.Object).Deploys() {
			continue
		}
		needed := s.keepFix(cut.Object)
		if id := manifest.Identify(cut.Object); id.Is("batch", "Job") || id.Is("", "Pod") {
			needed = listFix("setup", "{job: "+infer.Quote(infer.StepName(cut.Object, infer.Input{Objects: s.droppedHooks(), Again: c.rendered[len(c.rendered)-1].droppedHooks(), Move: s.move}))+"}", supply.Kinds()...)
		}
		likely := harmless
		if infer.MayPrepareData(manifest.NameOrStem(cut.Object)) {
			likely = mayStop
		}
		problems = append(problems, problem{
			subject: subjectOf(cut.Object), near: cut.Parameter, effect: likely,
			message: fmt.Sprintf("the parameter %s dropped the hook %s; if it migrates or seeds a database, the preview's own may need it", cut.Parameter, subjectOf(cut.Object)),
			remedy:  c.remedy(s, "If it touches only what is in the preview, add to the parameters:", needed),
		})
	}
	return problems
}
