package move

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// samplePulls are valid in any name, and easy to know again in a host. The first one's short commit is all digits, so a
// value that stops being a string shows.
func samplePulls(set *appset.Set) [2]appset.PullRequest {
	pulls := [2]appset.PullRequest{
		{Number: 90417, Branch: "add-search", Title: "Add a search", SHA: "52718364" + strings.Repeat("c0de", 8)},
		{Number: 731, Branch: "fix-cart", Title: "Fix the cart", SHA: "b7e1d09a" + strings.Repeat("f00d", 8)},
	}
	for i := range pulls {
		pulls[i].TargetBranch = "main"
		pulls[i].Author = "author"
		pulls[i].Labels = set.RequiredLabels()
	}
	return pulls
}

// pair is one source of one Application, rendered for each sample pull request.
type pair struct{ first, second workspace.Preview }

func (p pair) source() appset.Source { return p.first.Application.Sources[0] }

// renders has a pair for each Application that a pull request makes.
type renders []pair

func (all renders) failure() error {
	for _, next := range all {
		if next.first.Err != nil {
			return next.first.Err
		}
		if next.second.Err != nil {
			return next.second.Err
		}
	}
	return nil
}

// renderSource fails for a source that cannot be read. One that does not render has that in its previews.
func (m *mover) renderSource(text string, index int) (renders, error) {
	all, err := m.renderInPlace(text, index)
	missing, isMissing := errors.AsType[*appset.MissingCheckoutError](err)
	if !isMissing || index == 0 || gitrepo.Same(missing.URL, textAt(m.original.sources()[index], "repoURL")) {
		return all, err
	}
	// Sources are read in order, and it may be an earlier one that needs that checkout.
	reordered, err := readDocument(text)
	if err != nil {
		return nil, err
	}
	sources := reordered.sources()
	sources[0], sources[index] = sources[index], sources[0]
	text, err = reordered.text()
	if err != nil {
		return nil, err
	}
	return m.renderInPlace(text, 0)
}

func (m *mover) renderInPlace(text string, index int) (renders, error) {
	set, err := appset.Parse(m.File, []byte(text))
	if err != nil {
		return nil, err
	}
	var previews [2][]workspace.Preview
	for i, pull := range samplePulls(set) {
		apps, err := m.files.WithSet(set).Evaluate(m.ctx, pull)
		if err != nil {
			return nil, stay("%w", err)
		}
		for _, app := range apps {
			alone, err := onlySource(app, index)
			if err != nil {
				return nil, err
			}
			rendered := m.files.Render(m.ctx, alone)
			rendered.Application = alone
			rendered.Pull = pull
			previews[i] = append(previews[i], rendered)
		}
	}
	if len(previews[0]) == 0 || len(previews[0]) != len(previews[1]) {
		return nil, stay("the generators' selectors leave no Application, or not the same ones, for made-up pull requests")
	}
	var all renders
	for i := range previews[0] {
		all = append(all, pair{previews[0][i], previews[1][i]})
	}
	return all, nil
}

// onlySource returns the Application with just the source that has this place in the template.
func onlySource(app appset.Application, index int) (appset.Application, error) {
	written := manifest.Maps(app.Object, "spec.sources.*")
	if len(written) == 0 {
		written = manifest.Maps(app.Object, "spec.source")
	}
	// Sources and NotChecked are in that order, up to the first that failed. Neither has those that only lend their files.
	read, skipped := app.Sources, app.NotChecked
	for place, raw := range written {
		isOnlyRef := manifest.Text(raw, "ref") != "" && manifest.Text(raw, "path") == "" && manifest.Text(raw, "chart") == ""
		isRead := len(read) > 0 && isReadFrom(read[0], raw)
		switch {
		case isOnlyRef:
		case isRead && place == index:
			return appset.Application{Generated: app.Generated, Name: app.Name, Destination: app.Destination, Sources: read[:1]}, nil
		case isRead:
			read = read[1:]
		case len(skipped) > 0 && place == index:
			return app, stay("only Argo CD can render %s", skipped[0])
		case len(skipped) > 0:
			skipped = skipped[1:]
		}
	}
	return app, stay("%w", cmp.Or(app.Err, errors.New("the Application does not have it as the template writes it")))
}

func isReadFrom(from appset.Source, raw map[string]any) bool {
	return from.Env[application.VarRepoURL] == manifest.Text(raw, "repoURL") && from.Env[application.VarSourcePath] == manifest.Text(raw, "path")
}

// compare returns why the moved source is not the same as before, or nil.
func (m *mover) compare(index int, before renders, moved string) error {
	after, err := m.renderSource(moved, index)
	if err != nil {
		return err
	}
	if err := after.failure(); err != nil {
		return stay("on the plugin it would not render: %w", err)
	}
	steps := differences(before, after)
	if len(steps) == 0 {
		return nil
	}
	// A chart may draw random values.
	again, err := m.renderSource(m.text, index)
	if err != nil {
		return err
	}
	noise := differences(before, again)
	steps, _ = plan.WithoutRandom(steps, noise)
	steps = slices.DeleteFunc(steps, func(step plan.Step) bool { return hasRandomName(step, noise) })
	if len(steps) == 0 {
		return nil
	}
	place := steps[0].ID.String()
	if len(steps[0].Fields) > 0 {
		place += " at " + steps[0].Fields[0].Path.String()
	}
	return stay("on the plugin, %s would differ; if it has ${ARGOCD_...} as text, give it the annotation kustomize-preview/substitute: disabled", place)
}

// hasRandomName is true for a new resource of a kind that gets a new name in every render.
func hasRandomName(step plan.Step, noise []plan.Step) bool {
	return step.Action == plan.Add && slices.ContainsFunc(noise, func(drawn plan.Step) bool { return drawn.Action == plan.Add && drawn.ID.Kind == step.ID.Kind })
}

func differences(before, after renders) []plan.Step {
	var steps []plan.Step
	for i := range min(len(before), len(after)) {
		steps = append(steps, workspace.Steps([]workspace.Preview{before[i].first}, []workspace.Preview{after[i].first})...)
		steps = append(steps, workspace.Steps([]workspace.Preview{before[i].second}, []workspace.Preview{after[i].second})...)
	}
	return steps
}

// sampleApplications returns those that the file, as it is now, makes for the first sample pull request.
func (m *mover) sampleApplications() ([]appset.Application, error) {
	set, err := appset.Parse(m.File, []byte(m.text))
	if err != nil {
		return nil, err
	}
	return m.files.WithSet(set).Evaluate(m.ctx, samplePulls(set)[0])
}
