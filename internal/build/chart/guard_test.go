package chart

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// execute runs a template as helm does. Each function in impureFunctions only notes its call, unless its order is all
// that is impure about it.
func execute(text string, values map[string]any) (out string, calledImpure bool, err error) {
	root := template.New("root").Funcs(sprig.TxtFuncMap())
	run := func(t *template.Template, data any) (string, error) {
		var printed strings.Builder
		err := t.Execute(&printed, data)
		return printed.String(), err
	}
	functions := template.FuncMap{
		"include": func(name string, data any) (string, error) { return run(root.Lookup(name), data) },
		"tpl": func(text string, data any) (string, error) {
			parsed, err := template.Must(root.Clone()).New("tpl").Parse(text)
			if err != nil {
				return "", err
			}
			return run(parsed, data)
		},
	}
	for name := range setOf(impureFunctions) {
		if name != "keys" {
			functions[name] = func(...any) map[string]any {
				calledImpure = true
				return map[string]any{"Unix": 1}
			}
		}
	}
	if _, err := root.Funcs(functions).Parse(text); err != nil {
		return "", false, err
	}
	out, err = run(root, values)
	return out, calledImpure, err
}

func guarded(c contents) (Chart, bool, error) {
	var chart Chart
	for name, text := range c {
		chart.files = append(chart.files, file{name, []byte(text)})
	}
	guards, err := chart.Guards(limit.Defaults())
	return chart.With(guards), len(guards) > 0, err
}

// checkGuard has the guarded text fail if it is impure, and otherwise print what the text does.
func checkGuard(t *testing.T, text, value string, isPure bool) {
	t.Helper()
	values := map[string]any{"text": value, "now": "field", "map": map[string]any{"b": 1, "a": 2}}
	want, _, err := execute(text, values)
	if err != nil {
		t.Fatalf("%s with %s: %v", text, value, err)
	}
	chart, _, err := guarded(contents{"templates/a": text})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	got, calledImpure, err := execute(string(chart.files[0].data), values)
	if calledImpure || (err == nil) != isPure || isPure && got != want {
		t.Errorf("%s with %s: got %q, %v; an impure function ran: %v", text, value, got, err, calledImpure)
	}
}

func TestAGuardedTemplateFailsWhereItWouldBeImpure(t *testing.T) {
	impure := []string{
		`{{ now }}`, `{{now.Unix}}`, `{{- 1 | randInt 0 -}}`, `{{ print "a" uuidv4 }}`, `{{ print (print (now)) }}`, `{{ $a := now }}`,
		`{{ if now }}{{ end }}`, `{{ if false }}{{ else if now }}{{ end }}`, `{{ with 1 }}{{ now }}{{ end }}`, `{{ range list }}{{ else }}{{ now }}{{ end }}`,
		`{{ define "a" }}{{ now }}{{ end }}{{ template "a" }}`, `{{ define "a" }}{{ end }}{{ template "a" now }}`, `{{ block "a" . }}{{ now }}{{ end }}`,
		"é\r\n{{ print\r\n\t'}' `}}` \"\\\"}}/\" now }}", `{{ "a" }}{{/* " */}}{{ 1|now }}`, `{{ keys .map }}`, `{{ keys .map | first | sortAlpha }}`,
		`{{define "a"}}{{end}}{{template "a"now}}`, `{{ keys now | sortAlpha }}`, `{{ tpl "{{ now }}" . }}`, `{{ tpl (print "{{ n" "ow }}") . }}`, `{{ tpl "a" now }}`,
	}
	for name := range setOf(impureFunctions) {
		impure = append(impure, "{{ "+name+" .map }}")
	}
	for _, text := range impure {
		checkGuard(t, text, "", false)
		checkGuard(t, `{{ tpl .text . }}`, text, false)
	}
}

func TestAGuardedTemplatePrintsTheSameWhereItIsPure(t *testing.T) {
	for _, text := range []string{
		`now, randInt`, `{{ .now }} now {{ $now := "now" }}{{ $now }} {{ $.now | upper }} {{ (.).now }}`, "{{/* now */}}{{- /* now */ -}} {{ `now` }}",
		`{{ if eq 1e3 1000.0 }}{{ print nil true 'n' }}{{ end }}`, `<no value> {{ "<no value>" }}`,
	} {
		checkGuard(t, text, "", true)
		checkGuard(t, `{{ tpl .text . }}`, text, true)
	}
	for _, text := range []string{
		`{{ if false }}{{ now }}{{ end }}{{ define "a" }}{{ randAlpha 3 }}{{ end }}`, `{{ or "a" uuidv4 }}`,
		`{{ keys .map | sortAlpha }} {{ keys .map .map | uniq | sortAlpha }}`,
		`{{ . | tpl .text}} {{ . | tpl $.text|upper }} {{ (. | tpl .text) }} {{- . | tpl .text -}} `, "{{ tpl\n(print \") \" `(` ')' .text) . }}",
		`{{ tpl (dict "a" .text).a . }} {{ tpl (tpl .text .) . }} {{ tpl hello . }} {{ tpl "" . }} {{ tpl "a | b" . }}`,
	} {
		checkGuard(t, text, "{{ .now }}", true)
	}
}

func TestTheCheckerFindsEachFunctionThatTheParserDoes(t *testing.T) {
	pieces := []string{
		"{{", "}}", "}}{{", "-", " ", " ", "\n", "now", "now", "template", "if", "end", `"a"`, "`a`", "'a'", `"`, "`", "'", `\`, `"}}"`,
		"/*", "*/", "(", ")", "|", ".", "$", "$a", ":=", ",", "1", "é", "{", "}",
	}
	g, finder := guard{pure: setOf(pureFunctions), impure: setOf(impureFunctions), name: "checker"}, regexp.MustCompile(namesFunction)
	pure := regexp.MustCompile(`\b(?:template|if|end)\b`)
	random, found := rand.New(rand.NewPCG(1, 1)), 0
	for range 200_000 {
		text := "{{"
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		text += "}}"
		if edits, _ := g.edits(text); len(edits) == 0 { // Most texts do not parse.
			continue
		}
		found++
		if !finder.MatchString(pure.ReplaceAllString(text, "0")) {
			t.Fatalf("it missed %q", text)
		}
	}
	if found < 1000 {
		t.Errorf("only %d texts had a call", found)
	}
}

func TestWhatGetsNoProof(t *testing.T) {
	for name, files := range map[string]contents{
		"an unknown function":  {"templates/a": "{{ if false }}{{ randSomething }}{{ end }}"},
		"a broken template":    {"templates/a": "{{ if }}"},
		"a broken archive":     {"charts/a.tgz": "text"},
		"a directory as a tgz": {"charts/a.tgz/a": ""},
	} {
		if _, _, err := guarded(files); err == nil {
			t.Errorf("%s was guarded", name)
		}
	}
	chart, _, err := guarded(contents{"templates/a": "{{ tpl .text . }}"})
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := execute(string(chart.files[0].data), map[string]any{"text": `{{ env "HOME" }}`}); err == nil {
		t.Error("tpl ran an unknown function")
	}
}

func TestOnlyTemplatesAreGuarded(t *testing.T) {
	for name, isTemplate := range map[string]bool{
		"templates/a": true, "templates/tests/_a.txt": true, "charts/a/templates/a": true, "charts/a/charts/b/templates/a": true,
		"values.yaml": false, "files/templates/a": false, "charts/a/files/templates/a": false, "charts/a/templates/a.prov": false, "charts/templates": false,
	} {
		files := contents{name: "{{ now }}"}
		once := contents{"charts/a.tgz": files.packed(t)}
		for _, c := range []contents{files, once, {"charts/b/charts/c.tgz": once.packed(t)}} {
			if _, differs, err := guarded(c); differs != isTemplate || err != nil {
				t.Errorf("%s in %v: got %v, %v", name, slices.Collect(maps.Keys(c)), differs, err)
			}
		}
	}
	for entry, want := range map[string]string{`a\templates\b`: "templates/b", "a/./x/../templates//b": "templates/b", `a/x\templates/b`: "templates/b"} {
		if got := nameInChart(entry); got != want {
			t.Errorf("%s is %s", entry, got)
		}
	}
}

func TestEveryFunctionOfSprigIsJudged(t *testing.T) {
	pure, impure, hermetic := setOf(pureFunctions), setOf(impureFunctions), sprig.HermeticTxtFuncMap()
	for name := range sprig.TxtFuncMap() {
		// Helm has no env, and these two need a time, which nothing pure can take from the clock.
		switch {
		case name == "env" || name == "expandenv" || name == "dateModify" || name == "date_modify":
		case pure[name] == impure[name], pure[name] && hermetic[name] == nil:
			t.Errorf("%s: pure is %v, impure is %v", name, pure[name], impure[name])
		}
	}
}

// Helm refuses a file of more than 5 MiB in a chart's directory, and takes an archive that unpacks to more.
func TestAGuardedDependencyStaysCompressed(t *testing.T) {
	dependency := contents{"templates/a": "{{ now }}", "crds/a": strings.Repeat("a", 1<<20)}
	chart, differs, err := guarded(contents{"charts/a.tgz": dependency.packed(t)})
	if size := len(chart.files[0].data); !differs || err != nil || size > 1<<16 {
		t.Errorf("got %d bytes, %v, %v", size, differs, err)
	}
}
