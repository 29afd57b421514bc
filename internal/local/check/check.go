// Package check finds what would go wrong between previews, before any of them exists.
package check

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// Severity says whether a finding fails the check.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault, with what to do about it.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Message  string   `json:"message"`
	Remedy   string   `json:"remedy"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
}

// Preview is the render for one pull request, or production's.
type Preview struct {
	Label       string
	Application appset.Application
	Objects     []manifest.Object
	Uses        []fill.Use
	Err         error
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
		digest := sha256.Sum256([]byte(pulls[i].Title))
		pulls[i].SHA, pulls[i].TargetBranch, pulls[i].Author, pulls[i].Labels = fmt.Sprintf("%x", digest[:20]), like.TargetBranch, like.Author, like.Labels
	}
	return pulls
}

type checker struct {
	set      *appset.Set
	schemas  *schema.Table
	findings []Finding
	reported map[string]bool
}

// report adds a finding, once for each subject. Near is a word in the ApplicationSet that it points to.
func (c *checker) report(severity Severity, code, subject, near, message, remedy string) {
	if !c.reported[code+subject] {
		c.reported[code+subject] = true
		c.findings = append(c.findings, Finding{severity, code, message, remedy, c.set.File, c.set.Line(near)})
	}
}

// Run returns the findings, errors first. Previews are those of PullRequests, in order, or a plain Application's one.
// Production may be nil.
func Run(set *appset.Set, previews []Preview, production *Preview) []Finding {
	c := &checker{set: set, schemas: schema.Builtin(), reported: map[string]bool{}, findings: []Finding{}}
	var fork *Preview
	if last := len(previews) - 1; last > 0 {
		previews, fork = previews[:last], &previews[last]
	}
	for _, preview := range previews {
		c.schemas = c.schemas.WithDefinitions(preview.Objects)
		c.failure(preview)
		c.names(preview)
		c.template(preview)
	}
	for i, preview := range previews {
		for _, other := range previews[i+1:] {
			c.betweenPreviews(preview, other)
		}
		if production != nil {
			c.againstProduction(preview, *production)
		}
	}
	if fork != nil {
		c.failure(*fork)
	}
	if fork != nil && Errors(c.findings) == 0 {
		c.sameBranch(previews[0], *fork)
	}
	c.unusedVariables(previews)
	c.leftNamespaces(previews)
	slices.SortStableFunc(c.findings, func(a, b Finding) int { return strings.Compare(string(a.Severity), string(b.Severity)) })
	return c.findings
}

func isUnset(err error) bool {
	_, missing := errors.AsType[*fill.MissingError](err)
	return missing
}

func (c *checker) failure(p Preview) {
	if p.Err == nil {
		return
	}
	text := p.Err.Error()
	code, near, remedy := "render-failed", "source", "Correct that; render --appset with this --branch shows the result."
	if missing, ok := errors.AsType[*fill.MissingError](p.Err); ok {
		code, near, text, remedy = "unset-variable", "plugin", missing.Problem(), fill.MissingRemedy
	} else if _, ok := errors.AsType[*preview.InvalidNamesError](p.Err); ok {
		code, remedy = "invalid-name", "Name things after the pull request's number, or pass the branch through |slug:N."
	}
	c.report(Error, code, text, near, fmt.Sprintf("%s does not render: %s", p.Label, text), remedy)
}

func (c *checker) names(preview Preview) {
	app := preview.Application
	for _, field := range []manifest.Name{
		{Path: manifest.Path{"metadata", "name"}, Form: manifest.Subdomain, Text: app.Name},
		{Path: manifest.Path{"destination", "namespace"}, Form: manifest.DNSLabel, Text: app.Destination},
	} {
		if problem := field.Form.Problem(field.Text); problem != "" && field.Text != "" {
			c.report(Error, "invalid-name", field.Path.String(), map[string]string{"metadata": "template", "destination": "destination"}[field.Path[0]],
				fmt.Sprintf("for %s, the Application's %s is %q: %s", preview.Label, field.Path, field.Text, problem),
				"Build it from {{.number}} (or {{number}} without goTemplate), which is always short and valid.")
		}
	}
}

func (c *checker) unusedVariables(previews []Preview) {
	declared, used := map[string]bool{}, map[string]bool{}
	for _, preview := range previews {
		// After any other failure, the build may not have reached the place where a variable is used.
		if preview.Err != nil && !isUnset(preview.Err) {
			continue
		}
		for _, source := range preview.Application.Sources {
			app, _ := application.New(source.Env) // It has been read once without fault.
			for name := range app.Variables.Only(placeholder.EnvPrefix) {
				declared[name] = true
			}
		}
		for _, use := range preview.Uses {
			used[use.Variable] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if short := strings.TrimPrefix(name, placeholder.EnvPrefix); !used[name] && !used[fill.AnyVariable] {
			c.report(Warning, "unused-variable", name, short, fmt.Sprintf("the variable %s is set and never used", short),
				fmt.Sprintf("Remove it, or write ${%s} where it was meant to go.", name))
		}
	}
}

func (c *checker) leftNamespaces(previews []Preview) {
	if setting := c.set.Preserver(); setting != "" {
		c.report(Warning, "namespace-outlives", "", setting, "syncPolicy."+setting+" keeps every preview's resources and namespace after its pull request closes", "Remove that setting.")
	}
	users, removed := map[string]map[string]bool{}, map[string]bool{}
	rendered := 0
	for _, preview := range previews {
		if preview.Err == nil {
			rendered++
		}
		for _, object := range preview.Objects {
			id := manifest.Live(object, c.schemas, preview.Application.Destination)
			if id.Kind == "Namespace" {
				removed[id.Name] = !strings.Contains(manifest.Text(object, "metadata", "annotations", "argocd.argoproj.io/sync-options"), "Delete=false")
			} else if id.Namespace != "" {
				if users[id.Namespace] == nil {
					users[id.Namespace] = map[string]bool{}
				}
				users[id.Namespace][preview.Label] = true
			}
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(users)) {
		if len(users[namespace]) == 1 && rendered > 1 && !removed[namespace] {
			c.report(Warning, "namespace-outlives", "", "destination",
				fmt.Sprintf("the namespace %s is one preview's alone, and will outlive its pull request: Argo CD deletes only a Namespace that is among the manifests", namespace),
				"Set the parameter ownNamespace to true, in place of CreateNamespace=true.")
		}
	}
}
