package scaffold

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// learnSupplies guesses what production gets from outside.
func (p *Previews) learnSupplies(w *workspace.Workspace, production, again workspace.Preview) {
	in := infer.Input{
		Objects: production.Objects, Again: again.Objects, OwnHost: p.mainHost,
		Namespaces: append([]string{production.Application.Destination}, p.DetachFrom...),
		// A function may have decrypted what the repository does not show.
		HidesSecrets: production.MayVary && !p.Source.IsChart(),
	}
	if len(production.Results) > 0 {
		in.Move = production.Results[0].Move
	}
	if p.Manifests == nil {
		in.ReadFile, in.OwnImages = w.Tree.ReadFile, p.ownImages
	}
	if p.Source.IsChart() {
		values, _ := w.Tree.ReadFile(path.Join(p.Path, "values.yaml")) // A chart needs none.
		in.IsChart, in.ChartValues = true, string(values)
	}
	p.Supplies = infer.From(in)
	p.Decisions = append(p.Decisions, p.Supplies.Doubts...)
	providers := manifest.NewProviders(production.Objects)
	for _, object := range production.Objects {
		for _, reference := range manifest.References(object) {
			isPlain := slices.ContainsFunc(providers.Of("Secret", reference.Name), func(maker manifest.Object) bool { return maker["kind"] == "Secret" })
			if reference.Pull && !isPlain && !slices.Contains(p.PullSecrets, reference.Name) {
				p.PullSecrets = append(p.PullSecrets, reference.Name)
			}
		}
	}
}

// givenLines says what each preview gets.
func (p *Previews) givenLines(sample workspace.Preview) (lines []string) {
	for _, result := range sample.Results {
		for _, service := range result.Settings.Services {
			lines = append(lines, fmt.Sprintf("its own %s, as the Service %s", service.Type, service.Name))
		}
		var random []string
		for _, cut := range result.Cuts {
			if cut.Change == preview.GotRandomValue {
				random = append(random, cut.Key)
			}
		}
		if len(random) > 0 {
			lines = append(lines, "random values for "+check.Listed(slices.Compact(slices.Sorted(slices.Values(random)))))
		}
		for _, step := range result.Settings.Setup {
			what := "Job/" + step.Job
			if step.Job == "" {
				what = "a command in " + step.In
			}
			lines = append(lines, "a run of "+what+", once its servers answer")
		}
	}
	if p.Link != "" {
		lines = append(lines, "a link such as "+strings.ReplaceAll(p.Link, "{{.number}}", "42"))
	}
	return lines
}

func (p *Previews) questions() int {
	count := 0
	for _, entry := range slices.Concat(p.Supplies.Services, p.Supplies.Setup) {
		if entry.IsQuestion {
			count++
		}
	}
	return count
}
