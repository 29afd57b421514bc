package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

const (
	workflowToken = "dummy-workflow-token"
	workflowLogin = "github-actions[bot]"
	actionSet     = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop}
spec:
  goTemplate: true
  generators: [{pullRequest: {github: {owner: acme, repo: shop, labels: [preview]}}}]
  template:
    metadata: {name: "shop-{{.number}}"}
    spec:
      destination: {server: "https://kubernetes.default.svc", namespace: "pr-{{.number}}"}
      source:
        repoURL: https://git.example.test/acme/shop.git
        targetRevision: "{{.head_sha}}"
        path: deploy/production
        plugin:
          name: kustomize-preview
          parameters:
          - {name: ownNamespace, string: "true"}
          - {name: hosts, map: {shop.example.test: "pr-{{.number}}.example.test"}}
          - {name: images, array: ["web:{{.head_sha}}", "mail:{{.head_sha}}"]}
          - {name: baseline, string: staging}
          - {name: only, string: '{{range .labels}}{{if hasPrefix "preview/" .}}{{trimPrefix "preview/" .}},{{end}}{{end}}'}
`
	actionKustomization = "namespace: shop\nresources: [r.yaml]\n"
	actionResources     = `{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: web}, spec: {host: shop.example.test}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c, image: web}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: mail}, spec: {containers: [{name: c, image: mail, args: [plain]}]}}
`
	setFile, kustomizationFile, resourcesFile = "deploy/previews.yaml", "deploy/production/kustomization.yaml", "deploy/production/r.yaml"
)

type texts = map[string]string

// review is pull request 42 of acme/shop, checked out at its head.
type review struct {
	t                   *testing.T
	github              *stack.GitHub
	repository          *stack.Repository
	base, title, branch string
	labels              []string
	// env is added to each job's.
	env texts
}

func newReview(t *testing.T) *review {
	r := &review{t: t, github: stack.StartGitHubAt(t, "127.0.0.1:0"), repository: stack.NewRepository(t), title: "Fix", branch: "fix", labels: []string{"preview"}}
	r.github.AddToken(workflowToken, stack.Account{Login: workflowLogin})
	r.base = r.repository.Commit(texts{
		setFile: actionSet, kustomizationFile: actionKustomization, resourcesFile: actionResources, "services/web/main": "", "services/mail/main": "",
	})
	r.repository.Commit(nil)
	return r
}

func (r *review) newRunner() *runner {
	type object = map[string]any
	labels := []object{}
	for _, name := range r.labels {
		labels = append(labels, object{"name": name})
	}
	event, err := json.Marshal(object{"pull_request": object{
		"number": 42, "title": r.title, "user": object{"login": "author"}, "labels": labels,
		"head": object{"ref": r.branch, "sha": r.repository.Git("rev-parse", "main")}, "base": object{"ref": "trunk", "sha": r.base},
	}})
	stack.Must(r.t, err)
	dir := stack.TempDir(r.t)
	stack.WriteFiles(r.t, dir, texts{"event.json": string(event)})
	env := texts{
		"GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"), "GITHUB_API_URL": r.github.URL, "GITHUB_REPOSITORY": "acme/shop",
		"GITHUB_SERVER_URL": "https://github.example.test", "GITHUB_RUN_ID": "1", "GITHUB_SHA": strings.Repeat("f", 40),
	}
	maps.Copy(env, r.env)
	return &runner{t: r.t, workspace: r.repository.Dir, env: env, values: texts{"github.token": workflowToken, "github.event.pull_request.base.sha": r.base}}
}

// act runs the action in a new job, and expects it to pass or to fail.
func (r *review) act(passes bool, with texts) (*runner, texts) {
	r.t.Helper()
	inputs := texts{"appset": setFile, "against": "deploy/production", "binary": stack.Binary()}
	maps.Copy(inputs, with)
	job := r.newRunner()
	outputs, succeeded := job.runAction(inputs)
	if succeeded != passes {
		r.t.Fatalf("the action's success is %v:\n%s\n%s", succeeded, job.log, job.page)
	}
	if strings.Contains(job.log+job.page, workflowToken) {
		r.t.Errorf("the token shows in:\n%s\n%s", job.log, job.page)
	}
	return job, outputs
}

func (r *review) commentsBy(login string) []stack.Comment {
	return slices.DeleteFunc(r.github.Comments("acme/shop", 42), func(comment stack.Comment) bool { return comment.Author != login })
}

func (r *review) onlyComment() stack.Comment {
	r.t.Helper()
	comments := r.commentsBy(workflowLogin)
	if len(comments) != 1 {
		r.t.Fatalf("got %d comments, want 1: %v", len(comments), comments)
	}
	return comments[0]
}

func TestActionKeepsOneComment(t *testing.T) {
	r := newReview(t)
	const marker = "<!-- kustomize-preview summary of deploy/previews.yaml -->\n"
	// They fill more than a page, and each has copied the marker.
	for range 120 {
		r.github.AddComment(stack.Comment{Repository: "acme/shop", Number: 42, Author: "stranger", Body: marker + "Mine"})
	}
	job, outputs := r.act(true, nil)
	wantAll(t, job.page, "<http://pr-42.example.test/>", "2 of 2 run", "| Production |")
	if got := r.onlyComment().Body; got != marker+job.page || outputs["changed"] != "[]" {
		t.Errorf("got the outputs %v and the comment:\n%s", outputs, got)
	}

	head := r.repository.Commit(texts{resourcesFile: strings.Replace(actionResources, "plain", "html", 1)})
	r.labels = append(r.labels, "preview/mail")
	_, outputs = r.act(true, texts{"appset": "./" + setFile})
	wantAll(t, r.onlyComment().Body, "`mail:"+head+"`", "1 of 2 run", "1 to replace")
	if outputs["changed"] != `["mail"]` {
		t.Errorf("got the outputs %v", outputs)
	}
	wantAll(t, stack.Run(t, "", "cat", outputs["summary"]), `"commit": "`+head)
	if slices.ContainsFunc(r.commentsBy("stranger"), func(comment stack.Comment) bool { return comment.Edits > 0 }) {
		t.Error("it has edited a stranger's comment")
	}

	r.repository.Commit(texts{"deploy/other.yaml": actionSet})
	r.act(true, texts{"appset": "deploy/other.yaml", "labels": "[]"})
	comments := r.commentsBy(workflowLogin)
	if len(comments) != 2 || comments[0].Edits != 1 {
		t.Fatalf("another ApplicationSet needs a comment of its own; got %v", comments)
	}
	wantAll(t, comments[1].Body, "it lacks the label preview")
}

func TestActionFindsItsCommentWithOtherTokens(t *testing.T) {
	r := newReview(t)
	for login, author := range (texts{"maintainer": workflowLogin, stack.AppLogin: stack.AppLogin}) {
		r.github.AddToken("dummy-other", stack.Account{Login: login})
		for range 2 {
			r.act(true, texts{"token": "dummy-other", "comment-author": author})
		}
		if got := r.commentsBy(login); len(got) != 1 || got[0].Edits != 1 {
			t.Errorf("as %s, got %v", login, got)
		}
	}
	r.github.AddToken("dummy-other", stack.Account{Login: "unnamed[bot]"})
	job, _ := r.act(false, texts{"token": "dummy-other"})
	wantAll(t, job.log, "comment-author")
	job, _ = r.act(false, texts{"token": "dummy-expired"})
	wantAll(t, job.log, "status 401", "Bad credentials")
}

func TestActionGivesAForkThePageOnly(t *testing.T) {
	r := newReview(t)
	r.github.AddToken("dummy-fork", stack.Account{Login: workflowLogin, ReadOnly: true})
	for _, token := range []string{"", "dummy-fork"} {
		job, _ := r.act(true, texts{"token": token})
		wantAll(t, job.page, "<http://pr-42.example.test/>")
		wantAll(t, job.log, "on the job's page only")
	}
	if got := r.github.Comments("acme/shop", 42); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestActionCommentsOnAFailureAndThenFails(t *testing.T) {
	for name, row := range map[string]struct {
		files, with  texts
		comment, log string
	}{
		"check":  {files: texts{setFile: strings.Replace(actionSet, "pr-{{.number}}.example", "all.example", 1)}, comment: "shared-host", log: "::error file=deploy/previews.yaml"},
		"strict": {files: texts{setFile: strings.ReplaceAll(actionSet, `:{{.head_sha}}"`, `:1"`)}, with: texts{"strict": "true"}, comment: "stale-image", log: "::warning file="},
		"render": {files: texts{resourcesFile: "{"}, comment: "`shop-42` does not render", log: "r.yaml"},
		"set":    {files: texts{setFile: "{"}, comment: "\n    kustomize-preview: deploy/previews.yaml", log: "previews.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReview(t)
			r.repository.Commit(row.files)
			job, _ := r.act(false, row.with)
			wantAll(t, job.log, row.log)
			wantAll(t, job.page, row.comment, "The check failed")
			wantAll(t, r.onlyComment().Body, job.page)
		})
	}
}

func TestActionTakesHostileTextAsText(t *testing.T) {
	const hostile = "$(touch pwned) `touch pwned` \"; touch pwned; '; touch pwned ##[add-mask]x\n::add-mask::x\r::add-mask::x"
	quoted, err := json.Marshal(hostile)
	stack.Must(t, err)
	for name, row := range map[string]struct {
		files  texts
		passes bool
	}{
		"unused": {passes: true},
		// The title and the branch become a name that an error quotes.
		"in a finding": {files: texts{setFile: strings.Replace(actionSet, `{name: baseline, string: staging}`, `{name: baseline, string: "{{.title}}{{.branch}}"}`, 1)}},
		"in an error":  {files: texts{kustomizationFile: "resources: [" + string(quoted) + "]"}},
		"in a kind":    {files: texts{resourcesFile: actionResources + "---\n{apiVersion: a.test/v1, kind: 'A##[add-mask]x', metadata: {name: a}}"}, passes: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReview(t)
			r.repository.Commit(row.files)
			r.title, r.branch, r.labels = hostile, "--help"+hostile, []string{"preview", "--help", hostile}
			job, _ := r.act(row.passes, nil)
			if slices.Contains(job.commands(), "add-mask") {
				t.Errorf("the log has a command of the author's:\n%s", job.log)
			}
			if made := r.repository.Git("status", "--porcelain"); made != "" {
				t.Errorf("a shell has run the text: %s", made)
			}
			if name != "unused" {
				wantAll(t, r.onlyComment().Body, "add-mask")
			}
		})
	}
}

func TestActionKeepsTheTokenFromFunctions(t *testing.T) {
	r := newReview(t)
	seen := filepath.Join(stack.TempDir(t), "seen")
	r.repository.Commit(texts{
		kustomizationFile:            actionKustomization + "transformers: [f.yaml]\n",
		"deploy/production/f.yaml":   `{apiVersion: a.test/v1, kind: F, metadata: {name: f, annotations: {config.kubernetes.io/function: "exec: {path: ./function}"}}}`,
		"deploy/production/function": "#!/bin/sh\nenv >>" + seen + "\ncat\n",
	})
	r.env = texts{"GITHUB_TOKEN": workflowToken, "GH_TOKEN": workflowToken}
	// With no sandbox, it has all the variables of its step.
	r.act(true, texts{"args": "--exec=trusted\r\n\n"})
	if got := stack.Run(t, "", "cat", seen); !strings.Contains(got, "GITHUB_API_URL") || strings.Contains(got, workflowToken) {
		t.Errorf("the function saw:\n%s", got)
	}
	r.onlyComment()

	for key, value := range (texts{
		"http.https://git.example.test/.extraheader": "AUTHORIZATION: basic " + workflowToken,
		"remote.origin.url":                          "https://ci:" + workflowToken + "@git.example.test/acme/shop.git",
		"remote.mirror.url":                          "https://" + workflowToken + "@git.example.test/acme/shop.git",
	}) {
		r.repository.Git("config", key, value)
		job, _ := r.act(false, nil)
		wantAll(t, job.log, "persist-credentials: false")
		r.repository.Git("config", "--unset", key)
	}
}

func TestActionReadsNoFileThatAnotherStepLeft(t *testing.T) {
	r := newReview(t)
	r.repository.Commit(texts{kustomizationFile: actionKustomization + "configMapGenerator: [{name: left, envs: [login.env]}]\n"})
	stack.WriteFiles(t, r.repository.Dir, texts{"deploy/production/login.env": "LOGIN=dummy-login\n"})
	r.act(false, nil)
	wantAll(t, r.onlyComment().Body, "login.env is not tracked by git")
}

func TestActionSaysWhatIsWrongWithAWorkflow(t *testing.T) {
	r := newReview(t)
	for input, remedy := range (texts{"binary": "give its path", "labels": "JSON array", "strict": "true or false", "working-directory": "names no directory"}) {
		job, _ := r.act(false, texts{input: "nonsense"})
		wantAll(t, job.log, remedy)
	}
	r.base = strings.Repeat("e", 40)
	job, outputs := r.act(true, texts{"report": "false"})
	wantAll(t, job.log, "fetch-depth: 0")
	if outputs["changed"] != "null" || job.page != "" || len(r.commentsBy(workflowLogin)) > 0 {
		t.Errorf("got the outputs %v and the page %q", outputs, job.page)
	}
	// This is what actions/checkout takes by default.
	r.repository.Git("checkout", "--quiet", "-b", "merge")
	r.env = texts{"GITHUB_SHA": r.repository.Commit(nil)}
	job, _ = r.act(false, nil)
	wantAll(t, job.log, "set the ref of actions/checkout")
}

func TestActionBuildsItsBinary(t *testing.T) {
	r := newReview(t)
	// There is no network, so it has this machine's Go with its caches. The last two are a job's settings for its own code.
	r.env = texts{"PATH": stack.Run(t, "", "go", "env", "GOROOT") + "/bin:" + os.Getenv("PATH"), "GOOS": "windows", "GOFLAGS": "-mod=vendor"}
	for _, name := range []string{"GOMODCACHE", "GOCACHE"} {
		r.env[name] = stack.Run(t, "", "go", "env", name)
	}
	r.act(true, texts{"binary": ""})
	wantAll(t, r.onlyComment().Body, "2 of 2 run")
}

func exampleSteps(t *testing.T, job string) []step {
	var workflow struct {
		Jobs map[string]struct{ Steps []step }
	}
	stack.Must(t, yaml.Unmarshal([]byte(stack.ReadFile(t, "examples/github/preview.yml")), &workflow))
	return workflow.Jobs[job].Steps
}

func TestActionsExampleReplacesOldLabels(t *testing.T) {
	// This gh answers with the pull request, and prints a request that would change it.
	programs := stack.TempDir(t)
	stack.WriteFiles(t, programs, texts{"gh": `#!/bin/sh
case "$*" in
*PUT*) jq -c . ;;
*) echo '{"head": {"sha": "new"}, "labels": [{"name": "bug"}, {"name": "preview"}, {"name": "preview/gone"}]}' ;;
esac`})
	for commit, want := range (texts{"new": `{"labels":["bug","preview","preview/web"]}` + "\n", "old": ""}) {
		job := &runner{
			t: t, env: texts{"PATH": programs + ":" + os.Getenv("PATH"), "HEAD_SHA": commit},
			values: texts{"github.token": workflowToken, "github.event.pull_request.number": "42", "needs.check.outputs.labels": `["preview","preview/web"]`},
		}
		if succeeded := job.run(exampleSteps(t, "labels")[0]); !succeeded || job.log != want {
			t.Errorf("the run for the %s commit sent %q, want %q", commit, job.log, want)
		}
	}
}

func TestActionsExampleChoosesLabels(t *testing.T) {
	steps := exampleSteps(t, "check")
	choose := steps[slices.IndexFunc(steps, func(next step) bool { return next.ID == "choose" })]
	changed := strings.Replace(actionResources, "plain", "html", 1)
	for _, row := range []struct {
		files texts
		want  string
	}{
		{texts{"services/web/é main": "new"}, `["preview","preview/web"]`},
		{texts{"services/web/main": "new", resourcesFile: changed}, `["preview","preview/mail","preview/web"]`},
		{texts{"services/web/main": "new", "library/main": "new"}, `["preview"]`},
		{texts{"services/web/main": "new", "services/go.work": "new"}, `["preview"]`},
		{texts{"services/web/main": "new", resourcesFile: "{"}, `["preview"]`},
		{texts{resourcesFile: strings.Replace(actionResources, "name: mail", "name: "+strings.Repeat("m", 43), 1)}, `["preview"]`},
	} {
		r := newReview(t)
		r.repository.Commit(row.files)
		r.labels = []string{"preview", "preview/gone"}
		job, outputs := r.act(true, texts{"labels": `["preview"]`, "report": "false", "against": ""})
		job.values["steps.manifests.outputs.changed"] = outputs["changed"]
		job.run(choose)
		if got := job.values["steps.choose.outputs.labels"]; got != row.want || job.values["steps.choose.outputs.services"] != `["mail","web"]` {
			t.Errorf("for %v, got %s, want %s:\n%s", slices.Collect(maps.Keys(row.files)), got, row.want, job.log)
		}
	}
}
