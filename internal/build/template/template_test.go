package template_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/build/template"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

func run(t *testing.T, source string) (template.Output, error) {
	resources, err := manifest.DecodeAll([]string{
		`{"kind":"Service","metadata":{"name":"pr-web","annotations":{"own":"1","internal.config.kubernetes.io/previousNames":"a,web"}},"port":80}`,
		`{"kind":"Secret","metadata":{"name":"twin","namespace":"a"}}`,
		`{"kind":"Secret","metadata":{"name":"twin","namespace":"b"}}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	scope := placeholder.Scope{MaxNesting: 4, MaxSize: 200, Variables: map[string]string{
		"ARGOCD_ENV_PR": "42", "ARGOCD_ENV_TITLE": "${ARGOCD_ENV_PR}", "ARGOCD_APP_NAME": "shop",
	}}
	config := manifest.Object{"metadata": map[string]any{"name": "t"}, "template": source}
	return template.Run(config, template.Input{Scope: scope, Resources: resources})
}

func TestRun(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{`{{.Env.PR}} {{.App.name}} {{.App.Name}}`, "42 shop shop"},
		{`{{if true}}${PR} $5{{end}}`, "${PR} $5"},
		{`{{slug "Feat/A_b"}}`, "feat-a-b"},
		{`{{$d := dict "b" 2 "c" 3 "a" 1}}{{keys $d}} {{values $d}}`, "[a b c] [1 2 3]"},
		{`{{$v := fromYaml "[10000000, 0.5]"}}{{index $v 0}} {{lt (index $v 1) 1.0}}`, "10000000 true"},
		{`{{eq (getResource "Service" "pr-web").port 80}}`, "true"},
		{`{{(getResource "Service" "web").metadata.annotations | toYaml}}`, `own: "1"`},
	} {
		if got, err := run(t, c.source); err != nil || string(got.Text) != c.want {
			t.Errorf("%s gave %q, %v", c.source, got.Text, err)
		}
	}
}

func TestRunRefuses(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"\n{{.Env.NONE}}", `Template t, line 2: at <.Env.NONE>: map has no entry for key "NONE"; set it, or test for it with hasKey`},
		{`{{index .Env "NONE"}}`, `no entry for key "NONE"`},
		{`{{index (list 1) 1}}`, "no entry for key 1"},
		{`{{slug 5 "a"}}`, "a length of 6 or more"},
		{`{{getResource "Service" "db"}}`, "there is no Service db"},
		{`{{getResource "Secret" "twin"}}`, "2 resources are Secret twin"},
		{"\n{{with 1}}{{print \"${PR}\"}}{{end}}", "line 2: a placeholder inside {{ }}"},
		{`{{.Env.TITLE}}`, "a value is never expanded again"},
		{`{{repeat 201 "x"}}`, "--max-file-size"},
	} {
		if _, err := run(t, c.source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v", c.source, err)
		}
	}
}

func TestNoFunctionMakesRendersDiffer(t *testing.T) {
	for _, name := range strings.Fields("now ago env expandenv getHostByName uuidv4 randInt genCA bcrypt shuffle") {
		_, err := run(t, "{{if false}}{{"+name+"}}{{end}}")
		if err == nil || !strings.Contains(err.Error(), "not defined") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestRunReportsEveryVariableThatItCanRead(t *testing.T) {
	const pr, name, all = "ARGOCD_ENV_PR", "ARGOCD_APP_NAME", "ARGOCD_APP_NAME ARGOCD_ENV_PR ARGOCD_ENV_TITLE"
	for source, want := range map[string]string{
		`${TITLE}`:                                           "",
		`{{if false}}{{.Env.PR | quote}}{{end}}`:             pr,
		`{{hasKey .Env "PR"}}{{index $.Env "PR"}}`:           pr,
		`{{range list 1}}{{.}}{{$.App.Name}}{{end}}`:         name,
		`{{with 0}}{{.}}{{else}}{{.Env.PR}}{{end}}`:          pr,
		`{{with .App}}{{.name}}{{end}}`:                      name,
		`{{(dict "a" (.Env.PR)).a}}`:                         pr,
		`{{"PR" | get .Env}}`:                                "ARGOCD_ENV_PR ARGOCD_ENV_TITLE",
		`{{$all := .}}{{$all.Env.PR}}`:                       all,
		`{{(index . "Env").PR}}`:                             all,
		`{{define "a"}}{{.Env.PR}}{{end}}{{template "a" $}}`: all,
	} {
		output, err := run(t, source)
		if got := strings.Join(slices.Sorted(maps.Keys(output.Readable)), " "); err != nil || got != want {
			t.Errorf("%s gave %q, %v", source, got, err)
		}
	}
}

func TestRunReportsWhatTheTemplateUsed(t *testing.T) {
	got, err := run(t, `{{.Env.PR}}{{hasKey .Env "DEBUG"}}{{$_ := getResource "Service" "web"}}`)
	if err != nil || !slices.Equal(got.Variables, []string{"ARGOCD_ENV_PR", "ARGOCD_ENV_DEBUG"}) {
		t.Errorf("got %v, %v", got.Variables, err)
	}
	if len(got.Resources) != 1 || manifest.Identify(got.Resources[0]).Name != "pr-web" {
		t.Errorf("got %v", got.Resources)
	}
}
