package acceptance

import (
	"strings"
	"testing"
)

func helmCheckout(t *testing.T, more string) command {
	checkout := command{dir: files{
		"set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: previews}
spec:
  goTemplate: true
  generators: [{pullRequest: {github: {owner: acme, repo: shop}}}]
  template:
    metadata: {name: "pr-{{.number}}"}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: "pr-{{.number}}"}
      sources:
      - {repoURL: "https://github.com/acme/shop.git", targetRevision: "{{.head_sha}}", ref: values}
      - repoURL: https://github.com/acme/shop.git
        targetRevision: "{{.head_sha}}"
        path: chart
        helm:
          valueFiles: [$values/envs/preview.yaml]
          parameters: [{name: tag, value: "{{.head_sha}}", forceString: true}]
`,
		"envs/preview.yaml": "tier: preview",
		"chart/Chart.yaml":  "{apiVersion: v2, name: shop, version: 0.1.0}",
		"chart/values.yaml": "{host: shop.example.test, tag: latest, tier: live}",
		"chart/templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data: {namespace: {{ .Release.Namespace }}, tag: {{ quote .Values.tag }}, tier: {{ .Values.tier }} }
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: {{ .Release.Name }} }, spec: {rules: [{host: {{ .Values.host }} }]} }
` + more,
	}.write(t)}
	commit(t, checkout.dir)
	checkout.output(t, "git", "remote", "add", "origin", "https://github.com/acme/shop.git")
	return checkout
}

func TestAHelmSourceNeedsNoFlag(t *testing.T) {
	t.Parallel()
	checkout := helmCheckout(t, "")
	wantAll(t, checkout.render(t, "--appset=set.yaml", "--pr=7", "--sha=abcdef1").succeeded(t), "namespace: pr-7", "tag: abcdef1", "tier: preview", "name: pr-7")
	got := checkout.run(t, program, "check", "--appset=set.yaml")
	if wantAll(t, got.stdout, "error[shared-host]", "shop.example.test"); got.status != 1 {
		t.Errorf("the status is %d", got.status)
	}
	wantAll(t, checkout.run(t, program, "check", "--appset=set.yaml", "--against=chart", "--against-namespace=shop").stdout, "error[takes-from-production]")
}

func TestDiffNotesAChartsRandomValues(t *testing.T) {
	t.Parallel()
	checkout := helmCheckout(t, `---
{apiVersion: v1, kind: Secret, metadata: {name: drawn, annotations: {at: {{ now | unixEpoch | quote }} } }, stringData: {password: {{ randAlphaNum 20 | quote }} } }`)
	diff := []string{program, "diff", "--base=HEAD", "--appset=set.yaml"}
	wantAll(t, checkout.output(t, diff...), "draws random values", "Secret/drawn", "Plan: 0 to add, 0 to change")

	files{"envs/preview.yaml": "tier: changed"}.writeTo(t, checkout.dir)
	got := checkout.run(t, diff...)
	if wantAll(t, got.stdout, "draws random values", `data.tier: "preview" -> "changed"`, "Plan: 0 to add, 1 to change"); got.status != 1 {
		t.Errorf("the status is %d", got.status)
	}
}

func TestAnInvalidNameIsReportedOnceForAChart(t *testing.T) {
	t.Parallel()
	checkout := helmCheckout(t, "")
	checkout.output(t, "sed", "-i", `s/name: "pr-{{.number}}"/name: "pr-{{.number}}-{{.branch}}"/`, "set.yaml")
	report := checkout.run(t, program, "check", "--appset=set.yaml").stdout
	wantAll(t, report, "error[invalid-name]")
	wantNone(t, report, "render-failed")
}

func TestCheckReportsABranchThatMakesAChartsHostInvalid(t *testing.T) {
	t.Parallel()
	checkout := helmCheckout(t, "")
	checkout.output(t, "sed", "-i", `s/parameters: \[/&{name: host, value: "{{.branch}}.example.test"}, /`, "set.yaml")
	report := checkout.run(t, program, "check", "--appset=set.yaml").stdout
	wantAll(t, report, "invalid-name Ingress/pr-*", `"feature/Foo_bar.example.test", so the preview cannot sync`)
	if count := strings.Count(report, "error[invalid-name]"); count != 1 {
		t.Errorf("the host is reported %d times in:\n%s", count, report)
	}
	summary := func(branch string) string {
		return checkout.run(t, program, "summary", "--appset=set.yaml", "--pr=3", "--branch="+branch).stdout
	}
	wantAll(t, summary("fix/cart"), "invalid-name: Ingress/pr-*: for #3")
	wantNone(t, summary("fix-cart"), "invalid-name")
	// Argo CD renders it too, and only the sync fails.
	rendered := checkout.render(t, "--appset=set.yaml", "--pr=42", "--branch=feature/Foo_bar").succeeded(t)
	wantAll(t, rendered, "host: feature/Foo_bar.example.test")
}

func TestSourceTypeHelmNeedsTheFlagOnlyInTheSidecar(t *testing.T) {
	t.Parallel()
	checkout := helmCheckout(t, "")
	files{"app.yaml": `{kind: Application, metadata: {name: shop}, spec: {destination: {namespace: pr},
  source: {path: chart, plugin: {name: kustomize-preview, parameters: [{name: sourceType, string: helm}]}}}}`}.writeTo(t, checkout.dir)
	wantAll(t, checkout.render(t, "--appset=app.yaml").succeeded(t), "tier: live")
	// Argo CD's stock server calls render in this way.
	checkout.render(t, "chart", "--param=sourceType=helm", "--env=ARGOCD_APP_NAME=shop").refused(t, "--enable-helm")
}

func TestATagInAChartsValuesMayBeTheChartsOwn(t *testing.T) {
	t.Parallel()
	checkout := helmCheckout(t, "")
	set := strings.NewReplacer("goTemplate: true", "goTemplate: false", "{{.", "{{").Replace(read(t, checkout.dir+"/set.yaml"))
	for values, isLeft := range map[string]bool{`{{ if eq . 1 }}{{ .Release.Name }}{{ end }}`: false, `{{ .Release.Name }}-{{ .number }}`: true} {
		files{"set.yaml": set + "          valuesObject: {note: '" + values + "'}\n"}.writeTo(t, checkout.dir)
		if report := checkout.run(t, program, "check", "--appset=set.yaml").stdout; strings.Contains(report, "unfilled-template") != isLeft {
			t.Errorf("for %s:\n%s", values, report)
		}
	}
}
