// Package appset evaluates an ApplicationSet for one pull request, as Argo CD does, without a cluster.
package appset

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

var (
	documentBreak = regexp.MustCompile(`(?m)^---[ \t]*(#.*)?$`)
	bareTag       = regexp.MustCompile(`(?m)^[^#"'\n]*[:-] +\{\{`)
	errorLine     = regexp.MustCompile(`line (\d+)`)
)

// Set is an ApplicationSet with one PullRequest generator, or a plain Application.
type Set struct {
	File      string
	text      string
	object    manifest.Object
	generator map[string]any
}

// Parse finds the one ApplicationSet or Application in a file.
func Parse(file string, data []byte) (*Set, error) {
	set := &Set{File: file, text: string(textfile.Clean(data))}
	var found []manifest.Object
	line := 0
	for _, document := range documentBreak.Split(set.text, -1) {
		// The padding makes the parser's line numbers those of the file.
		text, err := yaml.YAMLToJSON([]byte(strings.Repeat("\n", line) + document))
		if err != nil {
			return nil, set.explainSyntax(err)
		}
		line += strings.Count(document, "\n")
		object, _ := manifest.Decode(string(text)) // What is no mapping is no ApplicationSet either.
		for _, item := range append(manifest.List(object, "items"), any(object)) {
			if kind := manifest.Text(item, "kind"); kind == "ApplicationSet" || kind == "Application" {
				found = append(found, manifest.Map(item))
			}
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no document of kind ApplicationSet or Application; give a file that has one, which init can write", file)
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%s has %d ApplicationSets and Applications; give a file that has exactly one", file, len(found))
	}
	set.object = found[0]
	if err := set.checkSpelling(set.object, nil); err != nil {
		return nil, err
	}
	if !set.IsApplication() {
		if err := set.findGenerator(); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return set, nil
}

func (s *Set) explainSyntax(err error) error {
	if at := bareTag.FindStringIndex(s.text); at != nil && strings.Contains(err.Error(), " map key") {
		return fmt.Errorf("%s:%d: a value that starts with {{ needs quotes around it", s.File, s.lineAt(at[1]))
	}
	line := 1
	if match := errorLine.FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1]) // It is all digits.
	}
	if odd, found := textfile.FindOddSpace(s.text, line); found {
		return fmt.Errorf("%s: %w; line %d %s", s.File, err, odd.Line, odd.Problem)
	}
	return fmt.Errorf("%s: %w; check the indentation there, and that values with {{ are quoted", s.File, err)
}

func (s *Set) lineAt(offset int) int { return 1 + strings.Count(s.text[:offset], "\n") }

func (s *Set) findGenerator() error {
	generators := manifest.List(s.object, "spec", "generators")
	for _, generator := range generators {
		if manifest.Map(generator, "pullRequest") != nil && s.generator != nil {
			return errors.New("it has several pullRequest generators, and which one finds a pull request cannot be evaluated offline; give a copy that has one")
		} else if manifest.Map(generator, "pullRequest") != nil {
			s.generator = manifest.Map(generator, "pullRequest")
		}
	}
	switch {
	case s.generator != nil:
		return nil
	case len(generators) == 0:
		return errors.New("it has no spec.generators; add a pullRequest generator")
	}
	return fmt.Errorf("its %s generator cannot be evaluated offline; give a copy with only a pullRequest generator, or one of its Applications",
		strings.Join(slices.Sorted(maps.Keys(manifest.Map(generators[0]))), "/"))
}

// IsApplication reports whether the file holds a plain Application.
func (s *Set) IsApplication() bool { return s.object["kind"] == "Application" }

// UsesGoTemplate tells the two template styles apart.
func (s *Set) UsesGoTemplate() bool { return manifest.Get(s.object, "spec", "goTemplate") == true }

// Preserver returns the setting by which closing a pull request leaves its resources, or "".
func (s *Set) Preserver() string {
	policy := manifest.Map(s.object, "spec", "syncPolicy")
	switch {
	case policy["applicationsSync"] == "create-only" || policy["applicationsSync"] == "create-update":
		return "applicationsSync"
	case policy["preserveResourcesOnDeletion"] == true && len(manifest.List(s.object, "spec", "template", "metadata", "finalizers")) == 0:
		return "preserveResourcesOnDeletion"
	}
	return ""
}

// Line returns the first line of the file on which word stands, or 1.
func (s *Set) Line(word string) int {
	at := regexp.MustCompile(`(?m)^[^#\n]*\b` + regexp.QuoteMeta(word) + `\b`).FindStringIndex(s.text)
	if at == nil {
		return 1
	}
	return s.lineAt(at[1])
}

// mergePatch applies a JSON merge patch, and changes neither argument.
func mergePatch(target, patch any) any {
	changes, isMap := patch.(map[string]any)
	if !isMap {
		return patch
	}
	merged := map[string]any{}
	maps.Copy(merged, manifest.Map(target))
	for key, change := range changes {
		if change == nil {
			delete(merged, key)
		} else {
			merged[key] = mergePatch(merged[key], change)
		}
	}
	return merged
}

func decodeYAML(data []byte) (manifest.Object, error) {
	text, err := yaml.YAMLToJSON(textfile.Clean(data))
	if err != nil {
		return nil, err
	}
	return manifest.Decode(string(text))
}
