// Package check finds what previews would take from production, share with each other, or lack, before any of them exists.
//
// Render the previews of PullRequests, and call Run. rules.go has the table of what is looked for.
package check

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// Preview is the render for one pull request, or production's.
type Preview struct {
	Label       string
	Application appset.Application
	Objects     []manifest.Object
	// Results has what each source's parameters were, and what they cut.
	Results []preview.Result
	Uses    []fill.Use
	Err     error
}

// Input is what is checked.
type Input struct {
	Set *appset.Set
	// Previews are those of PullRequests, in order, or a plain Application's one.
	Previews []Preview
	// Pushed is the first preview after another commit. It is nil for a plain Application.
	Pushed *Preview
	// Production is nil without --against.
	Production *Preview
	// Others are resources that come with the set, such as its AppProject.
	Others []manifest.Object
}

// Report is the outcome of a check.
type Report struct {
	Previews int
	// Findings has the errors first. Accepted counts those that the set's annotation lists.
	Findings []Finding
	Accepted int
	// Size is that of one preview, or nil if none renders.
	Size       *Size
	NotChecked []string
}

// PullRequests returns made-up pull requests with the branches and titles that tend to break previews.
// The last has the first one's branch name, as one from another fork may.
func PullRequests(like appset.PullRequest) []appset.PullRequest {
	pulls := []appset.PullRequest{
		{Number: 7, Branch: "fix-cart", Title: "Fix the cart"},
		{Number: 42, Branch: "feature/Foo_bar", Title: `fix: "cart" #7, it's $5 [wip]`},
		{Number: 108, Branch: "2024.10/修正-café", Title: "カートを修正 🎉"},
		{Number: 12345, Branch: "dependabot/npm_and_yarn/services/checkout/frontend/typescript-eslint/eslint-plugin-8.46.0", Title: "Bump a dependency from 8.45.0 to 8.46.0"},
		{Number: 8, Branch: "fix-cart", Title: "Fix the cart in a fork"},
	}
	for i := range pulls {
		pull := &pulls[i]
		pull.SHA = madeUpCommit(pull.Title)
		pull.TargetBranch, pull.Author, pull.Labels = like.TargetBranch, like.Author, like.Labels
	}
	return pulls
}

// NextPush returns the first of PullRequests after one more commit.
func NextPush(like appset.PullRequest) appset.PullRequest {
	pull := PullRequests(like)[0]
	pull.SHA = madeUpCommit(pull.SHA)
	return pull
}

func madeUpCommit(seed string) string {
	digest := sha256.Sum256([]byte(seed))
	return fmt.Sprintf("%x", digest[:20])
}

// checker holds what the rules look at.
type checker struct {
	set    *appset.Set
	others []manifest.Object
	// all has every preview. Rendered has those that did not fail, apart from the fork's.
	all, rendered []*side
	fork, pushed  *side
	// production has no resources without --against.
	production    *side
	hasProduction bool
	// productionNamespaces are those that production runs in, by its render and by detachFrom.
	productionNamespaces []string
	schemas              *schema.Table

	findings []Finding
}

// Run checks the previews.
func Run(in Input) Report {
	c := newChecker(in)
	for _, next := range rules() {
		c.apply(next)
		if next.final && len(c.findings) > 0 && c.set.Typo() != nil {
			return c.reportOfTypo()
		}
	}
	report := Report{Previews: len(in.Previews), NotChecked: c.notChecked()}
	report.Findings, report.Accepted = c.withoutAccepted()
	slices.SortStableFunc(report.Findings, func(a, b Finding) int { return strings.Compare(string(a.Severity), string(b.Severity)) })
	if len(c.rendered) > 0 {
		size := SizeOf(c.rendered[0].Objects)
		report.Size = &size
	}
	return report
}

// reportOfTypo accepts nothing and has no size, since the previews are not those that were meant.
func (c *checker) reportOfTypo() Report {
	return Report{Previews: len(c.all), Findings: c.findings, NotChecked: []string{"the resources, until the ApplicationSet's fields are corrected"}}
}

func newChecker(in Input) *checker {
	c := &checker{set: in.Set, others: in.Others, schemas: schema.Builtin(), hasProduction: in.Production != nil}
	production := Preview{}
	if c.hasProduction {
		production = *in.Production
	}
	for _, next := range append(slices.Clone(in.Previews), production) {
		c.schemas = c.schemas.WithDefinitions(next.Objects)
	}
	c.production = newSide(production, c.schemas)
	c.productionNamespaces = Namespaces(production.Objects, production.Application.Destination)
	for i, next := range in.Previews {
		s := newSide(next, c.schemas)
		c.all = append(c.all, s)
		c.productionNamespaces = append(c.productionNamespaces, s.settings.DetachFrom...)
		switch isFork := i > 0 && i == len(in.Previews)-1; {
		case next.Err != nil:
		case isFork:
			c.fork = s
		default:
			c.rendered = append(c.rendered, s)
		}
	}
	if in.Pushed != nil && in.Pushed.Err == nil && c.all[0].Err == nil {
		c.pushed = newSide(*in.Pushed, c.schemas)
	}
	slices.Sort(c.productionNamespaces)
	c.productionNamespaces = slices.Compact(c.productionNamespaces)
	return c
}

// Namespaces lists those that an overlay runs in. One where it only puts a RoleBinding or a Certificate, such as
// kube-system, is somebody else's. Destination stands for the resources that name none.
func Namespaces(objects []manifest.Object, destination string) []string {
	var running, others []string
	for _, object := range objects {
		id := manifest.Identify(object)
		namespace := id.Namespace
		if id.Is("", "Namespace") {
			namespace = id.Name
		} else if namespace == "" {
			namespace = destination
		}
		switch {
		case namespace == "":
		case id.Is("", "Namespace") || id.Is("", "Service") || manifest.RunsPods(object):
			running = append(running, namespace)
		default:
			others = append(others, namespace)
		}
	}
	if len(running) == 0 {
		running = others
	}
	slices.Sort(running)
	return slices.Compact(running)
}

// notChecked says what the findings cannot speak for.
func (c *checker) notChecked() []string {
	gaps := []string{}
	switch {
	case len(c.rendered) == 0:
		return append(gaps, "the resources, since no preview renders")
	case !c.hasProduction:
		gaps = append(gaps, "what it shares with production (give --against DIR)")
	case len(Namespaces(c.production.Objects, c.production.Application.Destination)) == 0:
		gaps = append(gaps, "production's resources and selectors (give --against-namespace)")
	}
	first := c.rendered[0]
	if c.projectOf(first) == nil {
		gaps = append(gaps, "the AppProject (put it in the file, or give --project FILE)")
	}
	if c.pushed == nil {
		gaps = append(gaps, "what a push changes")
	}
	var unknown []string
	for _, object := range first.Objects {
		if id := manifest.Identify(object); first.isUnknown(id) {
			unknown = append(unknown, id.Kind+"."+id.Group())
		}
	}
	slices.Sort(unknown)
	if len(unknown) > 0 {
		gaps = append(gaps, "kinds that we do not know: "+strings.Join(slices.Compact(unknown), ", "))
	}
	return gaps
}
