// Package summary describes the preview of one pull request to its reviewers: where it is, what it runs, and what it lacks.
//
// Give New the renders, and print the result with Text, JSON or Markdown.
package summary

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// Input is what a summary is made of.
type Input struct {
	Set  *appset.Set
	Pull appset.PullRequest
	// Previews are the pull request's Applications. Those that failed have their Err.
	Previews []workspace.Preview
	// Production is nil without --against. Uncut may then have the Applications without the parameters that cut.
	Production *workspace.Preview
	Uncut      []workspace.Preview
	// Report is what check finds for this pull request.
	Report check.Report
	// Base is nil without --base.
	Base *Base
}

// Base compares the pull request with an earlier revision. Both sides have all their workloads, whatever only lists.
type Base struct {
	Revision      string
	Before, After []workspace.Preview
	Plan          plan.Plan
	// Err says why the sides cannot be compared.
	Err error
}

// Summary is what the command prints.
type Summary struct {
	// Name is the ApplicationSet's Kind/name.
	Name        string `json:"name"`
	PullRequest int    `json:"pullRequest"`
	Commit      string `json:"commit"`
	// Ignored says why the generator makes no preview of the pull request as it is.
	Ignored string `json:"ignored,omitempty"`
	// Renders is false when an Application fails. The findings then say why, and the rest is about the others.
	Renders      bool          `json:"renders"`
	URLs         []URL         `json:"urls"`
	Images       []string      `json:"images"`
	Size         check.Size    `json:"size"`
	ComparedWith *Comparison   `json:"comparedWith"`
	Applications []Application `json:"applications"`
	// Findings has the errors first. Accepted counts those that the set's annotation lists.
	Findings   []check.Finding `json:"findings"`
	Accepted   int             `json:"accepted"`
	NotChecked []string        `json:"notChecked"`
	Changes    *Changes        `json:"changes"`

	namesNeighbours bool
}

// Comparison is a size to put beside the preview's.
type Comparison struct {
	// What is production or uncut.
	What string     `json:"what"`
	Size check.Size `json:"size"`
}

// The things that a size is compared with.
const (
	production = "production"
	uncut      = "uncut"
)

// Application is one of the pull request's.
type Application struct {
	Name      string     `json:"name"`
	Namespace string     `json:"namespace"`
	Renders   bool       `json:"renders"`
	Workloads []Workload `json:"workloads"`
	Cuts      []Cut      `json:"cuts"`
	Services  []Service  `json:"services"`
	Commands  []Command  `json:"commands"`
}

// Cut is one thing that a parameter did to one resource.
type Cut struct {
	Parameter string `json:"parameter"`
	Resource  string `json:"resource"`
	// Change reads on from the resource's name.
	Change string `json:"change"`
}

// New makes the summary. It marks sensitive fields in the input's plan.
func New(ctx context.Context, in Input) Summary {
	var around []workspace.Preview
	if in.Production != nil {
		around = append(around, *in.Production)
	}
	known := slices.Concat(in.Previews, around)
	if in.Base != nil {
		known = slices.Concat(known, in.Base.Before, in.Base.After)
	}
	secrets := newSecrets(ctx, known)
	s := Summary{
		Name: in.Set.Subject(), PullRequest: in.Pull.Number, Commit: in.Pull.SHA, Renders: true,
		URLs: urlsOf(in.Previews, around, secrets), Images: imagesOf(place(in.Previews)), Size: sizeOf(in.Previews), ComparedWith: comparison(in),
		Applications: []Application{},
		Findings:     append([]check.Finding{}, in.Report.Findings...), Accepted: in.Report.Accepted, NotChecked: append([]string{}, in.Report.NotChecked...),
	}
	if !in.Set.IsApplication() {
		s.Ignored = in.Set.Ignores(in.Pull)
	}
	s.namesNeighbours = slices.ContainsFunc(s.Findings, func(finding check.Finding) bool { return finding.IsShared })
	secrets.hideInFindings(s.Findings)
	for _, next := range in.Previews {
		app := Application{Name: next.Application.Name, Namespace: next.Application.Destination, Workloads: []Workload{}, Cuts: []Cut{}}
		app.Services, app.Commands = suppliesOf(next)
		if next.Err == nil {
			app.Renders, app.Workloads, app.Cuts = true, workloadsOf(ctx, next), cutsOf(next)
		}
		s.Renders = s.Renders && app.Renders
		s.Applications = append(s.Applications, app)
	}
	if in.Base != nil {
		s.Changes = changesOf(ctx, *in.Base, secrets)
	}
	return s
}

// JSON writes a summary for a program. It leaves nothing out for length.
func (s Summary) JSON() string {
	text, _ := json.MarshalIndent(s, "", "  ") // Strings and numbers always encode.
	return string(text) + "\n"
}

// placed is a resource with the identity that it gets in a cluster.
type placed struct {
	object manifest.Object
	id     manifest.ID
}

func place(previews []workspace.Preview) []placed {
	var all []placed
	for _, next := range previews {
		schemas := schema.Builtin().WithDefinitions(next.Objects)
		for _, object := range next.Objects {
			all = append(all, placed{object, manifest.Live(object, schemas, next.Application.Destination)})
		}
	}
	return all
}

// imagesOf leaves out those of what is suspended or never applied.
func imagesOf(objects []placed) []string {
	// Besides containers there are image volumes, and the fields of operators, Argo Workflows and Tekton.
	const others = "**.volumes.*.image.reference spec.image spec.imageName **.container.image **.script.image **.steps.*.image **.sidecars.*.image"
	images := map[string]bool{}
	for _, next := range objects {
		if check.IsIdle(next.object) {
			continue
		}
		for _, image := range manifest.Images(next.object) {
			images[image] = true
		}
		manifest.EachText(next.object, func(path manifest.Path, text string) {
			if path.Is(others) {
				images[text] = true
			}
		})
	}
	delete(images, "")
	return append([]string{}, slices.Sorted(maps.Keys(images))...)
}

func sizeOf(previews []workspace.Preview) check.Size {
	var total check.Size
	for _, next := range previews {
		total = total.Plus(check.SizeOf(next.Objects))
	}
	return total
}

func comparison(in Input) *Comparison {
	switch {
	case in.Production != nil:
		return &Comparison{production, check.SizeOf(in.Production.Objects)}
	case len(in.Uncut) > 0:
		return &Comparison{uncut, sizeOf(in.Uncut)}
	}
	return nil
}

func cutsOf(p workspace.Preview) []Cut {
	cuts := []Cut{}
	for _, result := range p.Results {
		for _, cut := range result.Cuts {
			cuts = append(cuts, Cut{cut.Parameter, manifest.Identify(cut.Object).String(), cut.Text()})
		}
	}
	return cuts
}
