// Package appset evaluates an ApplicationSet for one pull request, as Argo CD does, without a cluster.
package appset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// Set is an ApplicationSet with a PullRequest generator, or a plain Application.
type Set struct {
	File string
	// Others are the file's other resources, such as an AppProject.
	Others []manifest.Object
	text   string
	object manifest.Object
	// generators are the top-level ones that make previews.
	generators []generator
}

// Parse finds the one ApplicationSet or Application in a file. Of several, it takes the one that makes previews.
func Parse(file string, data []byte) (*Set, error) {
	set := &Set{File: file, text: string(textfile.Clean(data))}
	documents, err := ReadDocuments(file, data)
	if err != nil {
		return nil, err
	}
	var found []manifest.Object
	for _, object := range documents {
		if kind := object["kind"]; kind == "ApplicationSet" || kind == "Application" {
			found = append(found, object)
		} else {
			set.Others = append(set.Others, object)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no document of kind ApplicationSet or Application; give a file that has one, which init can write", file)
	}
	if previews := slices.DeleteFunc(slices.Clone(found), func(object manifest.Object) bool { return !MakesPreviews(object) }); len(previews) == 1 {
		found = previews
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%s has %d ApplicationSets and Applications; give a file in which only one has a pullRequest generator", file, len(found))
	}
	set.object = found[0]
	if set.IsApplication() {
		return set, set.Typo()
	}
	set.generators, err = previewGenerators(manifest.Map(set.object, "spec"))
	if err != nil {
		return nil, cmp.Or(set.Typo(), fmt.Errorf("%s: %w", file, err))
	}
	return set, nil
}

// MakesPreviews reports whether a resource is an ApplicationSet with a pullRequest generator.
func MakesPreviews(object manifest.Object) bool {
	return object["kind"] == "ApplicationSet" && len(pullRequestsIn(readGenerators(manifest.Map(object, "spec"), nil))) > 0
}

// IsApplication reports whether the file holds a plain Application.
func (s *Set) IsApplication() bool { return s.object["kind"] == "Application" }

// UsesGoTemplate tells the two template styles apart.
func (s *Set) UsesGoTemplate() bool { return manifest.Get(s.object, "spec", "goTemplate") == true }

var tplCall = regexp.MustCompile(`\{\{[^"}]*\btpl\s`)

// CallsTpl reports whether one of its templates has that function.
func (s *Set) CallsTpl() (calls bool) {
	manifest.EachText(s.object, func(_ manifest.Path, text string) { calls = calls || s.UsesGoTemplate() && tplCall.MatchString(text) })
	return calls
}

// Subject names the set as Kind/name.
func (s *Set) Subject() string { return manifest.Identify(s.object).String() }

// Annotation returns one of the set's own annotations.
func (s *Set) Annotation(key string) string { return manifest.Annotation(s.object, key) }

// Project returns the name of the AppProject, as the file spells it.
func (s *Set) Project() string {
	return cmp.Or(manifest.Text(s.object, "spec", "template", "spec", "project"), manifest.Text(s.object, "spec", "project"))
}

// HasTemplatedProject is true when that name depends on the generator.
func (s *Set) HasTemplatedProject() bool { return strings.Contains(s.Project(), "{{") }

// SyncPolicy returns the set's own spec.syncPolicy, which says what happens to its Applications.
func (s *Set) SyncPolicy() map[string]any { return manifest.Map(s.object, "spec", "syncPolicy") }

// Line returns the first line of the file on which word stands, or 1.
func (s *Set) Line(word string) int {
	at := regexp.MustCompile(`(?m)^[^#\n]*\b` + regexp.QuoteMeta(word) + `\b`).FindStringIndex(s.text)
	if at == nil {
		return 1
	}
	return lineAt(s.text, at[1])
}

// mergePatch applies a JSON merge patch, and changes neither argument.
func mergePatch(target, patch map[string]any) (manifest.Object, error) {
	before, targetErr := json.Marshal(target)
	changes, patchErr := json.Marshal(patch)
	merged, err := jsonpatch.MergePatch(before, changes)
	if err := cmp.Or(targetErr, patchErr, err); err != nil {
		return nil, err
	}
	return manifest.Decode(string(merged))
}

func decodeYAML(data []byte) (manifest.Object, error) {
	text, err := yaml.YAMLToJSON(textfile.Clean(data))
	if err != nil {
		return nil, err
	}
	return manifest.Decode(string(text))
}
