package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

func imagesOf(objects []manifest.Object) []string {
	var images []string
	for _, object := range objects {
		images = append(images, manifest.Images(object)...)
	}
	slices.Sort(images)
	return slices.Compact(images)
}

// imageEntries returns the items of the images parameter, filled.
func imageEntries(s *side) []string {
	var entries []string
	for _, source := range s.Application.Sources {
		if source.Native != nil {
			entries = append(entries, source.Native.Images...)
		}
		app, _ := source.Request() // It has rendered, so neither this nor filling fails.
		for _, entry := range app.Parameters.Images {
			value, _ := fill.NewScope(app.Variables, limit.Defaults()).Expand(entry)
			entries = append(entries, value.Text)
		}
	}
	return entries
}

func unusedImages(_ *checker, s *side) []problem {
	objects := slices.Clone(s.Objects)
	for _, cut := range s.cuts {
		if cut.Change.Drops {
			objects = append(objects, cut.Object)
		}
	}
	var names []string
	for _, image := range imagesOf(objects) {
		name, _, _ := util.SplitImageName(image)
		names = append(names, name)
	}
	var problems []problem
	for _, entry := range imageEntries(s) {
		image := build.ParseImage(entry)
		if showsIn(objects, cmp.Or(image.NewName, image.Name), image.NewTag, image.Digest) {
			continue
		}
		if written := withUnreadTag(objects, image.Name); written != "" {
			problems = append(problems, problem{
				subject: image.Name, near: "images", effect: stops,
				message: fmt.Sprintf("the entry for %s in images cannot match %s: kustomize passes over an image whose name or tag is not valid", image.Name, written),
				remedy:  "Write a plain name there, with a tag such as latest, which CI and the parameter images can both replace. Or replace that image with the parameter patches.",
			})
			continue
		}
		remedy := "Correct the name, or remove the entry. If the overlay renames the image, write OLD=NEW:TAG with the name that the manifests have."
		if nearest, likely := suggest.Nearest(image.Name, names); likely && nearest != image.Name {
			remedy = "Did you mean " + nearest + "? " + remedy
		}
		problems = append(problems, problem{
			subject: image.Name, near: "images", remedy: remedy,
			message: fmt.Sprintf("the entry for %s in images matches nothing, so previews run the images that the overlay has", image.Name),
		})
	}
	return problems
}

func isUnfilled(image string) bool {
	return strings.ContainsAny(image, "$<%{") || strings.Contains(image, ":__")
}

// withUnreadTag returns an image of that name that is written for envsubst or the like, or "".
func withUnreadTag(objects []manifest.Object, name string) string {
	for _, image := range imagesOf(objects) {
		if strings.HasPrefix(image+":", name+":") && isUnfilled(image) {
			return manifest.Shorten(image, 200)
		}
	}
	return ""
}

// showsIn looks at every field, since a kustomization can teach kustomize where a custom resource has its image.
func showsIn(objects []manifest.Object, name, tag, digest string) (found bool) {
	fits := func(wanted, got string) bool { return wanted == "" || wanted == "*" || wanted == got }
	for _, object := range objects {
		manifest.EachText(object, func(_ manifest.Path, text string) {
			gotName, gotTag, gotDigest := util.SplitImageName(text)
			found = found || text != "" && fits(name, gotName) && fits(tag, gotTag) && fits(digest, gotDigest)
		})
	}
	return found
}

func staleImages(c *checker) []problem {
	if c.pushed == nil || !c.all[0].isWhole() || !c.pushed.isWhole() {
		return nil
	}
	// An entry that matches nothing, or the wrong commit, is the cause and has been reported.
	if c.all[0].family.hasWrongImage() {
		return nil
	}
	before := c.all[0].family.images()
	if len(before) == 0 || !slices.Equal(before, c.pushed.family.images()) {
		return nil
	}
	remedy := "Have CI tag each image with the head commit, and list it in the parameter images as NAME:${ARGOCD_APP_REVISION}."
	if !c.pushed.followsPull() {
		remedy = "Have CI tag each image with the head commit, and put the generator's head_sha into the tag: in images, or in the chart's values."
	}
	return []problem{{
		subject: c.set.Subject(), near: "plugin",
		message: "no image changes with the commit, so a preview does not run what was pushed to it; it has " + Listed(before),
		remedy:  remedy,
	}}
}

// applicationImages leaves out those that the parameters add.
func (s *side) applicationImages(objects []manifest.Object) []string {
	isServer := func(object manifest.Object) bool { return supply.IsResettable(object) && object["kind"] != "Job" }
	return slices.DeleteFunc(imagesOf(slices.DeleteFunc(slices.Clone(objects), isServer)), func(image string) bool { return image == s.settings.Helper() })
}

// followsPull reports whether the plugin renders a source at the pull request's own commit.
func (s *side) followsPull() bool {
	return slices.ContainsFunc(s.Application.Sources, func(source appset.Source) bool {
		return source.Native == nil && s.Pull.IsCommit(source.Env[application.VarRevision])
	})
}

func immutableOnPush(c *checker) []problem {
	if c.pushed == nil {
		return nil
	}
	before, after := c.all[0], c.pushed
	var problems []problem
	for _, step := range plan.New(plan.Side{Objects: before.Objects, Destination: before.Application.Destination},
		plan.Side{Objects: after.Objects, Destination: after.Application.Destination}) {
		object := after.byID[step.ID]
		if step.Action != plan.Replace || isRecreated(after, object) {
			continue
		}
		field := step.Fields[slices.IndexFunc(step.Fields, func(field plan.Field) bool { return field.Immutable })]
		found := problem{subject: c.stableSubject(subjectOf(object)), near: "plugin", remedy: "Keep the commit out of that field. For commonLabels, set the parameter labelWithoutSelector."}
		found.message = fmt.Sprintf("the next push changes %s of %s, which cannot change, so that sync fails", field.Path, found.subject)
		if step.ID.Kind == "Job" {
			found.remedy = "Set the parameter detachFrom, which names a Job by its spec unless keep lists it. Or make it a hook."
		}
		problems = append(problems, found)
	}
	return problems
}

// isRecreated is true for what Argo CD deletes and makes again, in place of changing it.
func isRecreated(s *side, object manifest.Object) bool {
	if len(manifest.HookOf(object)) > 0 {
		policy := manifest.Annotation(object, manifest.ArgoHook+"-delete-policy") + manifest.Annotation(object, manifest.HelmHook+"-delete-policy")
		return policy == "" || !strings.EqualFold(strings.ReplaceAll(policy, "-", ""), "HookFailed")
	}
	options := append(manifest.Items(manifest.Annotation(object, manifest.SyncOptions)), syncOptions(s)...)
	return manifest.IsNeverApplied(object) || slices.Contains(options, "Force=true")
}

func syncOptions(s *side) []string {
	return manifest.Texts(s.Application.Object, "spec.syncPolicy.syncOptions.*")
}
