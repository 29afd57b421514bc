package check_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
	"github.com/kustomize-preview/kustomize-preview/internal/worker"
)

// The comments are where a story adds to it.
const usualSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
  #metadata
spec:
  #spec
  generators: [{pullRequest: {github: {owner: acme, repo: shop}}}]
  template:
    metadata:
      name: "shop-{{number}}"
      #template.metadata
    spec:
      project: previews
      #template.spec
      destination: {server: "https://kubernetes.default.svc", namespace: "pr-{{number}}"}
      source:
        repoURL: https://git.example.test/acme/shop.git
        targetRevision: "{{head_sha}}"
        path: previews
        plugin:
          name: kustomize-preview
          #plugin
          parameters: [PARAMETERS]
`

// Parameters that many stories have.
const (
	own     = `{name: ownNamespace, string: "true"}`
	detach  = own + `, {name: detachFrom, array: [shop]}`
	suffix  = `{name: nameSuffix, string: "-{{number}}"}`
	newHost = `{name: hosts, map: {shop.example.test: "pr-{{number}}.example.test"}}`
)

// password is in no report, whatever the story.
const password = "s3cr3tw0rd"

type (
	list  = []string
	edits = map[string]string
)

// story is a repository, with production in the namespace shop, and what check finds in it.
type story struct {
	name string
	// production has the resources. The previews have the same, unless previews is set.
	production, previews list
	// parameters are own, unless they are set.
	parameters string
	// set maps a piece of usualSet to what takes its place, and beside has the file's other documents.
	set    edits
	beside list
	// in is the one namespace of all previews, if they have none of their own.
	in string
	// alone leaves out --against.
	alone bool
	// want has each finding of the code under test: its subject, and after " | " words of its message or remedy.
	want list
	// never are codes that must not be reported beside it.
	never list
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tell runs the stories, and compares their findings of one code.
func tell(t *testing.T, code string, stories []story) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			report := s.check(t)
			var found []check.Finding
			for _, finding := range report.Findings {
				if finding.Code == code {
					found = append(found, finding)
				}
				// A story that does not render would pass as one with no finding.
				failed := finding.Code != code && strings.Contains(finding.Message, "does not render")
				if failed || slices.Contains(s.never, finding.Code) {
					t.Errorf("there is also %s: %s", finding.Code, finding.Message)
				}
			}
			if !slices.EqualFunc(found, s.want, isWanted) {
				t.Errorf("want %s for %q, got:\n%s", code, s.want, report.Text(terminal.Plain))
			}
		})
	}
}

func isWanted(finding check.Finding, want string) bool {
	subject, words, _ := strings.Cut(want, " | ")
	return finding.Subject == subject && strings.Contains(finding.Message+" "+finding.Remedy, words)
}

// check returns the story's report, after testing what holds for every report.
func (s story) check(t *testing.T) check.Report {
	t.Helper()
	report := check.Run(s.input(t))
	numberOrHash := regexp.MustCompile(`-(7|8|42|108|12345|[2456789bcdfghkmt]{10})\b`)
	for _, finding := range report.Findings {
		if finding.Subject == "" || !strings.Contains(finding.Message, finding.Subject) || numberOrHash.MatchString(finding.Subject) {
			t.Errorf("%s has the subject %q and the message %q", finding.Code, finding.Subject, finding.Message)
		}
		if finding.Remedy == "" {
			t.Errorf("%s has no remedy", finding.Code)
		}
	}
	if all := report.Text(terminal.Plain) + report.JSON() + report.GitHub(); strings.Contains(all, password) {
		t.Errorf("the password shows in:\n%s", report.Text(terminal.Plain))
	}
	return report
}

func (s story) setFile(t *testing.T) string {
	parameters, text := cmp.Or(s.parameters, own), usualSet
	if s.in != "" {
		parameters = s.parameters
		text = strings.Replace(text, `"pr-{{number}}"`, s.in, 1)
	}
	text = strings.Replace(text, "PARAMETERS", parameters, 1)
	for old, replacement := range s.set {
		if !strings.Contains(text, old) {
			t.Fatalf("the ApplicationSet has no %q", old)
		}
		text = strings.ReplaceAll(text, old, replacement)
	}
	return documents(append(list{text}, s.beside...))
}

func documents(resources list) string { return strings.Join(resources, "\n---\n") + "\n" }

// input renders as the command does, but in this process. Kustomize keeps global state, so no story runs in parallel.
func (s story) input(t *testing.T) check.Input {
	if s.production == nil {
		s.production = list{configMap("A: b")}
	}
	if s.previews == nil {
		s.previews = s.production
	}
	tree := writeTree(t, map[string]string{
		"production/kustomization.yaml": "{namespace: shop, resources: [r.yaml]}", "production/r.yaml": documents(s.production),
		"previews/kustomization.yaml": "{resources: [r.yaml]}", "previews/r.yaml": documents(s.previews),
	})
	set, err := appset.Parse("set.yaml", []byte(s.setFile(t)))
	must(t, err)
	r := renderer{build.NewBuilder(t.TempDir(), offline{tree}), schema.Builtin()}
	previewOf := func(pull appset.PullRequest) workspace.Preview {
		working := appset.Checkout{Tree: tree, Commit: func(string) string { return "" }}
		apps, err := set.Evaluate(appset.Context{PullRequest: pull, Repositories: appset.Repositories{Working: working}})
		if err == nil {
			err = apps[0].Err
		}
		if err != nil {
			return workspace.Preview{Label: pull.String(), Pull: pull, Err: err}
		}
		rendered := r.render(pull.String(), apps[0])
		rendered.Pull = pull
		return rendered
	}
	input := check.Input{Set: set, Others: set.Others}
	for _, pull := range check.PullRequests(appset.PullRequest{}) {
		input.Previews = append(input.Previews, previewOf(pull))
	}
	input.Pushed = []workspace.Preview{previewOf(check.NextPush(appset.PullRequest{}))}
	if !s.alone {
		production := r.render("production", appset.Application{Sources: []appset.Source{{Path: "production"}}})
		must(t, production.Err)
		input.Production = &production
	}
	return input
}

func writeTree(t *testing.T, files map[string]string) *source.Tree {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	tree, err := source.OpenDirectory(dir, limit.Defaults())
	must(t, err)
	t.Cleanup(func() { must(t, tree.Close()) })
	return tree
}

type renderer struct {
	builder *build.Builder
	schemas *schema.Table
}

func (r renderer) render(label string, app appset.Application) workspace.Preview {
	rendered := workspace.Preview{Label: label, Application: app}
	rendered.Err = r.renderInto(&rendered, app.Sources[0])
	return rendered
}

func (r renderer) renderInto(rendered *workspace.Preview, from appset.Source) error {
	app, err := application.New(from.Env)
	if err != nil {
		return err
	}
	app.Random = random.Key("a key for tests, which is long enough").For(app.Variables[application.VarName], "")
	limits := limit.Defaults()
	var settings preview.Settings
	unfilled, err := r.builder.Run(build.Job{Path: from.Path, Application: app, Limits: limits}, func(reader *application.Reader) build.Target {
		settings = preview.ReadSettings(app, reader)
		return worker.TargetOf(settings)
	})
	rendered.Uses = unfilled.Uses
	if err != nil {
		return err
	}
	built, err := unfilled.Build.Fill(fill.NewScope(app.Variables, limits), limits.ReplySize)
	if err != nil {
		return err
	}
	settings.Explain = true
	result, err := preview.Run(context.Background(), built, settings, r.schemas)
	if err != nil {
		return err
	}
	rendered.Results = []preview.Result{result}
	rendered.Objects, err = manifest.DecodeAll(result.Manifests)
	return err
}

var errOffline = errors.New("the test has no network and no programs")

type offline struct{ source.Reader }

func (offline) Fetch(remote.Request) (remote.Response, error) { return remote.Response{}, errOffline }
func (offline) Clone(remote.Base) error                       { return errOffline }
func (offline) Run(external.Call) ([]byte, error)             { return nil, errOffline }
func (offline) DependOn(...string)                            {}
func (offline) Recall(store.Key) ([]byte, bool)               { return nil, false }
func (offline) Keep(store.Key, []byte)                        {}
func (offline) Uncacheable(cache.Reason)                      {}
