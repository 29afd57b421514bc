// Package check finds what previews would take from production, share with each other, or lack, before any of them exists.
//
// Gather renders the previews, and Run checks them. rules.go has the table of what is looked for.
package check

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/parallel"
)

// Input is what is checked.
type Input struct {
	Set *appset.Set
	// Previews are those of PullRequests, in order, or a plain Application's one.
	Previews []workspace.Preview
	// Pushed are those of NextPush. A plain Application has none.
	Pushed []workspace.Preview
	// Again are the first pull request's once more, where a program had a part in them.
	Again []workspace.Preview
	// Production is nil without --against.
	Production *workspace.Preview
	// Others are resources that come with the set, such as its AppProject.
	Others []manifest.Object
	// IsForInit is true when the report is for init, which lacks some of check's flags.
	IsForInit bool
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
	// IsEmpty is true when no source could be rendered, so that a lack of findings says nothing.
	IsEmpty bool
	// NeedsKey is true for previews with random values.
	NeedsKey bool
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

// checker holds what the rules look at, for one Application of the set.
type checker struct {
	set    *appset.Set
	others []manifest.Object
	// all has every preview. Rendered has those that did not fail, apart from the fork's.
	all, rendered []*side
	fork, pushed  *side
	// again is a second render of the first, or nil.
	again *workspace.Preview
	// production has no resources without --against.
	production    *side
	hasProduction bool
	// productionNamespaces are those that production runs in, by its render and by detachFrom.
	productionNamespaces []string
	schemas              *schema.Table
	credentials          func() map[string]bool
	// give starts the advice to use a flag of check's.
	give string

	findings []Finding
}

// Run checks the previews.
func Run(in Input) Report {
	var checkers []*checker
	for _, own := range splitByApplication(in) {
		checkers = append(checkers, newChecker(own))
	}
	introduce(checkers)
	report := Report{Previews: countPulls(in.Previews)}
	compared := rivals(checkers)
	for i, c := range checkers {
		found := parallel.Map(rules(), c.problems)
		for at, next := range rules() {
			c.report(next, found[at])
			// With a typo, the previews are not those that were meant. So nothing is accepted, and there is no size.
			if next.final && len(c.findings) > 0 && c.set.Typo() != nil {
				report.Findings, report.NotChecked = c.findings, []string{"the resources, until the ApplicationSet's fields are corrected"}
				return report
			}
		}
		for _, earlier := range compared[i] {
			c.compareWith(earlier)
		}
	}
	// The report speaks of one pull request: the first that renders.
	lead := checkers[max(0, slices.IndexFunc(checkers, func(c *checker) bool { return len(c.rendered) > 0 }))]
	report.NotChecked = notChecked(checkers, lead)
	report.Findings, report.Accepted = lead.withoutAccepted(mergeFindings(checkers))
	slices.SortStableFunc(report.Findings, func(a, b Finding) int { return strings.Compare(string(a.Severity), string(b.Severity)) })
	report.NeedsKey = slices.ContainsFunc(in.Previews, workspace.Preview.NeedsKey)
	report.IsEmpty = len(lead.rendered) == 0
	if !report.IsEmpty {
		size := SizeOf(lead.rendered[0].family.objects())
		report.Size = &size
	}
	return report
}

func countPulls(previews []workspace.Preview) int {
	numbers := map[int]bool{}
	for _, next := range previews {
		numbers[next.Pull.Number] = true
	}
	return len(numbers)
}

func newChecker(in Input) *checker {
	c := &checker{set: in.Set, others: in.Others, schemas: schema.Builtin(), hasProduction: in.Production != nil, give: "give"}
	if in.IsForInit {
		c.give = "run check with"
	}
	production := workspace.Preview{}
	if c.hasProduction {
		production = *in.Production
	}
	for _, next := range append(slices.Clone(in.Previews), production) {
		c.schemas = c.schemas.WithDefinitions(next.Objects)
	}
	c.production, c.credentials = newSide(production, c.schemas), sync.OnceValue(c.productionsCredentials)
	c.productionNamespaces = Namespaces(production.Objects, production.Application.Destination)
	for i, next := range in.Previews {
		s := newSide(next, c.schemas)
		c.all = append(c.all, s)
		c.productionNamespaces = append(c.productionNamespaces, s.settings.DetachFrom...)
		switch isFork := i > 0 && next.Pull.Branch == in.Previews[0].Pull.Branch; {
		case next.Err != nil, len(next.Application.Sources) == 0:
		case isFork:
			c.fork = s
		default:
			c.rendered = append(c.rendered, s)
		}
	}
	if len(in.Pushed) > 0 && in.Pushed[0].Err == nil && slices.Contains(c.rendered, c.all[0]) {
		c.pushed = newSide(in.Pushed[0], c.schemas)
	}
	for _, again := range in.Again {
		if first := in.Previews[0]; again.Err == nil && first.Err == nil && again.Application.Key == first.Application.Key && again.Pull.Number == first.Pull.Number {
			c.again = &again
		}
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
