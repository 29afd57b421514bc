package scaffold

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/text/textfile"
)

// Write learns what it needs from the workspace's directory. It returns the file, and the advice that goes with it.
func (p *Previews) Write(ctx context.Context, w *workspace.Workspace) (text, advice string, err error) {
	production, err := p.learn(ctx, w)
	if err != nil {
		return "", "", err
	}
	set, _, err := p.asSet()
	if err != nil {
		return "", "", err
	}
	// The file has the variables now, and is checked as Argo CD would render it.
	written := w.WithSet(set)
	written.Overrides = w.Overrides.Only("KUBE_")
	input := check.MadeUp(ctx, written)
	if err := ctx.Err(); err != nil {
		return "", "", err
	}
	p.allow(input.Previews, production)
	if p.Baseline != "" {
		p.Labels = Labels(input.Previews[0])
		p.Notes = append(p.Notes, BaselineNotes(p.Baseline, p.Labels)...)
	}
	if p.Notifications {
		p.Notes = append(p.Notes, p.NotificationNotes()...)
	}
	input.Set, text, err = p.asSet()
	if err != nil {
		return "", "", err
	}
	input.Others, input.Production, input.IsForInit = input.Set.Others, production, true
	advice = p.Advice(input.Previews[0], check.Run(input))
	if p.usesFile = p.ParametersFile != ""; p.usesFile {
		text, err = p.YAML()
	}
	return text, advice, err
}

// allow takes the preview whose number is least likely to stand in a host for another reason.
func (p *Previews) allow(previews []workspace.Preview, production *workspace.Preview) {
	pulls := check.PullRequests(appset.PullRequest{})
	chosen := 0
	for i, pull := range pulls {
		if previews[i].Err == nil && pull.Number > pulls[chosen].Number {
			chosen = i
		}
	}
	p.Allow(previews[chosen].Objects, pulls[chosen].Number)
	p.ListCutAddresses(previews[chosen])
	if previews[chosen].Err != nil && production != nil {
		p.Allow(production.Objects, 0)
	}
}

func (p *Previews) asSet() (*appset.Set, string, error) {
	text, err := p.YAML()
	if err != nil {
		return nil, "", err
	}
	set, err := appset.Parse("the ApplicationSet", []byte(text))
	return set, text, err
}

// learn renders the overlay for two pull requests, and sets the variables that it turns out to use.
// It returns the render as production's, or nil for an overlay that is written for previews.
func (p *Previews) learn(ctx context.Context, w *workspace.Workspace) (*workspace.Preview, error) {
	// A file of variables for render has some number, which must not become every preview's.
	w.Overrides = p.given.With(w.Overrides)
	delete(w.Overrides, placeholder.EnvPrefix+NumberVariable)
	p.dropMissingValueFiles(w.Tree)
	for name, value := range w.Overrides.Only(placeholder.EnvPrefix) {
		p.Variables[strings.TrimPrefix(name, placeholder.EnvPrefix)] = Literal(value)
	}
	// Digits are a valid number, branch, title and commit alike.
	first, err := p.renderSample(ctx, w, "1111111")
	if err != nil {
		return nil, err
	}
	second := first
	// A chart reads its namespace with no placeholder.
	if len(first.Uses) > 0 || p.Source.IsChart() {
		second, err = p.renderSample(ctx, w, "2222222")
		if err != nil {
			return nil, err
		}
	}
	p.isBuiltHere = builtIn(w.Tree)
	p.Learn(first, second, p.renames(w.Tree))
	production, err := p.renderProduction(ctx, w, first, second)
	if production == nil {
		p.learnSupplies(w, first, second)
	} else if err == nil {
		p.learnSupplies(w, *production, second)
	}
	return production, err
}

func (p *Previews) renderProduction(ctx context.Context, w *workspace.Workspace, first, second workspace.Preview) (*workspace.Preview, error) {
	switch {
	case p.Source.IsChart():
		return p.productionChart(ctx, w, first)
	case !slices.Equal(first.Manifests, second.Manifests):
		return nil, nil
	}
	first.Label = "production"
	first.Application.Destination = p.Namespace
	return &first, nil
}

// renderSample renders with one text for every variable, again and again while that reveals more variables.
func (p *Previews) renderSample(ctx context.Context, w *workspace.Workspace, sample string) (workspace.Preview, error) {
	env := application.Env{}
	for _, name := range []string{
		application.VarName, application.VarNamespace, application.VarProject, application.VarRevision, application.VarRevisionShort,
		application.VarRevisionShort8, application.VarTargetRevision, application.VarRepoURL, application.VarSourcePath,
	} {
		env[name] = "a" + sample
	}
	if p.Manifests != nil {
		// The manifests' commit is the same for every pull request.
		env[application.VarRevision] = ManifestsCommit
		env[application.VarRevisionShort] = ManifestsCommit[:7]
		env[application.VarRevisionShort8] = ManifestsCommit[:8]
	}
	for {
		for _, name := range append(slices.Collect(maps.Keys(p.Variables)), NumberVariable) {
			env[placeholder.EnvPrefix+name] = sample
		}
		rendered := p.renderSource(ctx, w, env.With(w.Overrides))
		if !p.guessVariables(rendered.Uses) {
			return rendered, rendered.Err
		}
	}
}

// guessVariables reports whether it found any that are new.
func (p *Previews) guessVariables(uses []fill.Use) (found bool) {
	for _, use := range uses {
		name := strings.TrimPrefix(use.Variable, placeholder.EnvPrefix)
		if use.Variable == fill.AnyVariable {
			name = NumberVariable
		}
		_, known := p.Variables[name]
		if guess := p.Guess(name); guess != "" && !known && !strings.HasPrefix(name, placeholder.AppPrefix) {
			p.Variables[name] = guess
			found = true
		}
	}
	return found
}

// renames returns the images entries of the overlay's own kustomization, and of production's Application.
func (p *Previews) renames(tree *source.Tree) []types.Image {
	var own types.Kustomization
	for _, file := range konfig.RecognizedKustomizationFileNames() {
		if data, err := tree.ReadFile(path.Join(p.Path, file)); err == nil {
			_ = own.Unmarshal(textfile.Clean(data)) // With placeholders it may not parse, and then tells nothing of renamed images.
		}
	}
	for _, entry := range p.Source.Images {
		image := build.ParseImage(entry)
		own.Images = append(slices.DeleteFunc(own.Images, func(other types.Image) bool { return other.Name == image.Name }), image)
	}
	return own.Images
}

// renderSource renders the directory with no preview parameter.
func (p *Previews) renderSource(ctx context.Context, w *workspace.Workspace, env application.Env) workspace.Preview {
	app := appset.Application{Sources: []appset.Source{{Tree: w.Tree, Path: p.Path, Env: env}}}
	options := p.Source.parameters()
	if len(options.Entries()) == 0 {
		return w.Render(ctx, app)
	}
	// The plugin's own error for an empty render has a remedy that init does not offer.
	options.AllowEmpty = "true"
	parameters, err := json.Marshal(options.Entries())
	if err != nil {
		return workspace.Preview{Err: err}
	}
	app.Destination = env[application.VarNamespace]
	app.Sources[0].HasPlugin = true
	app.Sources[0].Plugin = workspace.PluginName
	app.Sources[0].Env = env.With(application.Env{application.VarParameters: string(parameters)})
	rendered := w.Render(ctx, app)
	switch {
	case rendered.Err != nil && p.Source.IsChart():
		rendered.Err = fmt.Errorf("%w\n%s", rendered.Err, "If production has other values, give the file of its Application in place of the directory, or --values FILE and --set NAME=VALUE.")
	case rendered.Err != nil || len(rendered.Objects) > 0:
	case p.Source.IsChart():
		rendered.Err = fmt.Errorf("the chart in %q renders no resources; give production's values with --values FILE", p.Path)
	default:
		rendered.Err = fmt.Errorf("there is no kustomization.yaml in %q, no Chart.yaml and no manifest; give the directory that has one, or --recurse for manifests below it", p.Path)
	}
	return rendered
}

// productionChart renders the chart in production's namespace. It returns nil for a chart that is written for previews.
func (p *Previews) productionChart(ctx context.Context, w *workspace.Workspace, sample workspace.Preview) (*workspace.Preview, error) {
	if slices.ContainsFunc(sample.Uses, func(use fill.Use) bool { return use.Variable != fill.AnyVariable }) {
		return nil, nil
	}
	namespace := cmp.Or(p.Namespace, cmp.Or(p.DetachFrom...))
	rendered := p.renderSource(ctx, w, w.Overrides.With(application.Env{application.VarNamespace: namespace}))
	rendered.Label = "production"
	return &rendered, rendered.Err
}
