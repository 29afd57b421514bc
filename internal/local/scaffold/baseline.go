package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// LabelPrefix stands before a workload's name in a pull request's label.
const LabelPrefix = "preview/"

// OnlyTemplate gives the parameter only: each label's workload, and a comma. Any character that no name has becomes _,
// so a label such as preview/${X} is an unknown workload, and never a placeholder or a second name.
const OnlyTemplate = `{{range .labels}}{{if hasPrefix "` + LabelPrefix + `" .}}` +
	`{{regexReplaceAll "[^A-Za-z0-9.-]" (trimPrefix "` + LabelPrefix + `" .) "_"}},{{end}}{{end}}`

// GivesLabels reports whether a provider's generator gives the template a pull request's labels.
// That does not depend on Argo CD's version: Gitea's generator gave them before it could filter by them.
func GivesLabels(provider string) bool {
	return provider != bitbucketCloud && provider != bitbucketServer
}

// CheckBaseline refuses a Baseline that the previews could not use.
func (p *Previews) CheckBaseline() error {
	switch {
	case p.Baseline == "":
		return nil
	case !GivesLabels(p.Repository.Provider):
		return fmt.Errorf("--baseline needs labels such as %scart, and Bitbucket's pull requests have none; leave it out", LabelPrefix)
	case strings.HasPrefix(p.Baseline, p.Name+"-pr-"):
		return fmt.Errorf("--baseline %s is among the previews' own namespaces, %s-pr-*, which a pull request may change or delete; give another, such as staging", p.Baseline, p.Name)
	}
	return nil
}

// Labels returns the label for each workload of one source's render. Like only, it goes by the name with no prefix, suffix or hash.
func Labels(sample workspace.Preview) []string {
	if len(sample.Results) == 0 {
		return nil
	}
	labels := map[string]bool{}
	for _, object := range sample.Objects {
		if manifest.RunsPods(object) && !supply.IsResettable(object) {
			labels[LabelPrefix+sample.Results[0].Move.BaseName(manifest.Identify(object).Name)] = true
		}
	}
	return slices.Sorted(maps.Keys(labels))
}

// BaselineComment stands above the parameters baseline and only. It has no # yet.
func BaselineComment(baseline string, labels []string) []string {
	lines := []string{
		"With labels, a preview runs only those workloads, their callers and its entries. With none, it runs everything.",
		"The other Services lead to " + baseline + ", where a copy has to run. Its NetworkPolicies have to admit",
		"namespaces with the label " + preview.PreviewLabel + ".",
	}
	if len(labels) == 0 {
		return lines
	}
	return slices.Concat(lines, []string{"The labels, one for each workload:"}, columns(labels))
}

// columns puts words on indented lines.
func columns(words []string) (lines []string) {
	const width = 100
	for _, word := range words {
		if len(lines) == 0 || len(lines[len(lines)-1])+len(word) >= width {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + word
	}
	return lines
}

// BaselineNotes say what previews with a baseline need.
func BaselineNotes(baseline string, labels []string) []string {
	const longestOnGitHub = 50
	notes := []string{
		"The baseline needs a running copy of the application in the namespace " + baseline + ", whose data previews then share. " +
			"Its NetworkPolicies have to admit namespaces with the label " + preview.PreviewLabel + ".",
		"A workload that runs gets the same tag whether it changed or not. " +
			"So CI has to push the commit's tag for each image that takes it, also for one that it did not rebuild.",
	}
	if len(labels) > 0 {
		notes = append(notes, "A pull request with none of these labels runs everything:\n"+strings.Join(columns(labels), "\n"))
	}
	for _, label := range labels {
		if len(label) > longestOnGitHub {
			notes = append(notes, fmt.Sprintf("GitHub takes no label of more than %d characters, such as %s. Leave a change to that workload without labels.", longestOnGitHub, label))
			break
		}
	}
	return notes
}
