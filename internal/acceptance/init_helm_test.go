package acceptance

import (
	"maps"
	"testing"
)

func chartCheckout(t *testing.T, more files) command {
	all := files{
		"envs/live.yaml":    "{host: shop.example.test, replicas: 4}",
		"chart/Chart.yaml":  "{apiVersion: v2, name: shop, version: 0.1.0}",
		"chart/values.yaml": "{host: local.example.test, replicas: 1, image: 'registry.example.test/acme/shop:sha-0a1b2c3'}",
		"chart/templates/all.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: {{ quote .Values.image }}, args: ["http://{{ .Release.Name }}.{{ .Release.Namespace }}.svc"]}]}
---
{apiVersion: v1, kind: Service, metadata: {name: {{ .Release.Name }} }, spec: {selector: {app: web}, ports: [{port: 80}]} }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {rules: [{host: {{ .Values.host }} }, {host: {{ .Release.Namespace }}.inside.example.test}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: drawn}, stringData: {key: {{ randAlphaNum 20 | quote }} } }
`,
	}
	maps.Copy(all, more)
	checkout := command{dir: all.write(t)}
	commit(t, checkout.dir)
	checkout.output(t, "git", "remote", "add", "origin", "https://github.com/acme/shop.git")
	return checkout
}

const initCommit = "1234567890123456789012345678901234567890"

func TestInitTakesAChart(t *testing.T) {
	t.Parallel()
	checkout := chartCheckout(t, files{"live.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: store}
spec:
  destination: {namespace: live}
  source: {repoURL: "https://github.com/acme/shop.git", path: chart, helm: {valueFiles: [../envs/live.yaml]}}
`})
	got := checkout.run(t, program, "init", "chart", "--values=envs/live.yaml", "--release-name=store", "--against-namespace=live")
	wantAll(t, got.stderr, "The sidecar needs --enable-helm")
	wantNone(t, got.stderr, "needs a decision", "was taken to")
	files{"previews.yaml": got.succeeded(t)}.writeTo(t, checkout.dir)
	checkout.run(t, program, "check", "--appset=previews.yaml", "--against=live.yaml", "--strict").succeeded(t)
	wantAll(t, checkout.render(t, "--appset=previews.yaml", "--pr=7", "--sha="+initCommit).succeeded(t),
		"name: store\n", "replicas: 1", "acme/shop:sha-1234567", "http://store.shop-pr-7.svc", "host: shop-pr-7.example.test", "host: shop-pr-7.inside.example.test")

	got = checkout.run(t, program, "init", "chart")
	wantAll(t, got.stderr, "release was taken to be chart", "give --values FILE", "If that is not shop, give --against-namespace")
	files{"previews.yaml": got.succeeded(t)}.writeTo(t, checkout.dir)
	checkout.run(t, program, "check", "--appset=previews.yaml", "--against=chart", "--against-namespace=shop", "--strict").succeeded(t)
}

func helmSet(goTemplate, namespace, options string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: previews}
spec:
  goTemplate: ` + goTemplate + `
  generators: [{pullRequest: {github: {owner: acme, repo: shop}}}]
  template:
    metadata: {name: the-application}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: "` + namespace + `"}
      sources:
      - {repoURL: "git@github.com:acme/shop.git", targetRevision: main, ref: values}
      - repoURL: https://github.com/acme/shop.git
        targetRevision: main
        path: chart
        helm:
` + options
}

func TestInitFromKeepsWhatAChartGets(t *testing.T) {
	t.Parallel()
	for name, set := range map[string]string{
		"an object": helmSet("true", "previews", `
          valueFiles: [$values/envs/live.yaml]
          values: "ignored: true"
          valuesObject:
            # Not {{ a tag
            replicas: null
            number: "{{.number}}"
            title: "{{.title}}"
            typed: {count: 3, switch: yes, text: "007", list: [a, "{{.branch_slug}}"]}
            "key-{{.number}}": $ARGOCD_APP_NAME
          parameters:
          - {name: typed.count, value: "{{.number}}", forceString: true}
          - {name: typed.count, value: "1"}
          - {name: 'notes.a\.b', value: "true", forceString: true}
          - {name: short, value: $ARGOCD_APP_REVISION_SHORT, forceString: true}
          - {name: branch, value: "{{.branch}}", forceString: true}
          - {name: commit, value: "{{.head_sha}}", forceString: true}
          - {name: plain, value: "{{.number}}"}
          - {name: dollars, value: "$$5,$HOME ${ARGOCD_APP_NAMESPACE}"}
          - {name: "list[0]", value: "{a,b}"}
`),
		"a text": helmSet("false", "previews", `
          releaseName: "store-{{number}}"
          version: v3
          values: |
            number: "{{number}}"
            text: ${ARGOCD_APP_NAME} and $${ARGOCD_ENV_X}
            tpl: "{{ .Release.Name }}"
          parameters:
          - {name: forced, value: "{{number}}", forceString: true}
`),
		"control structures": helmSet("true", "previews", `
          values: |
            {{- range $i, $n := list "a" "b" }}
            {{ $n }}: {{ $i }}
            {{- end }}
`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkout := chartCheckout(t, files{
				"set.yaml": set,
				// Without the annotation, no chart may print a value that looks like a placeholder.
				"chart/templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, annotations: {kustomize-preview/substitute: disabled} }
data: {values: {{ toJson .Values | quote }} }`,
			})
			got := checkout.run(t, program, "init", "--from=set.yaml")
			wantNone(t, got.stderr, "Source 2 stays")
			wantAll(t, got.succeeded(t), "name: sourceType")
			files{"moved.yaml": got.stdout}.writeTo(t, checkout.dir)
			pull := []string{"--pr=7", "--sha=" + initCommit, "--branch=2024", `--title=fix: "it's" $5, #1`}
			native := checkout.render(t, append(pull, "--appset=set.yaml")...).succeeded(t)
			if moved := checkout.render(t, append(pull, "--appset=moved.yaml")...).succeeded(t); moved != native {
				t.Errorf("Argo CD renders\n%s\nand the plugin\n%s\nfrom\n%s", native, moved, got.stdout)
			}
		})
	}
}

func TestInitFromPreviewsAChartThatDrawsRandomValues(t *testing.T) {
	t.Parallel()
	checkout := chartCheckout(t, files{"set.yaml": helmSet("false", "pr-{{number}}", "          valueFiles: [../envs/live.yaml]\n")})
	got := checkout.run(t, program, "init", "--from=set.yaml", "--against-namespace=live")
	wantAll(t, got.stderr, "needs --enable-helm", "gets ownNamespace, detachFrom (live), shrink, hosts")
	files{"moved.yaml": got.succeeded(t)}.writeTo(t, checkout.dir)
	wantAll(t, checkout.render(t, "--appset=moved.yaml", "--pr=7").succeeded(t),
		"kind: Namespace", "replicas: 1", "host: shop-pr-7.example.test", "host: pr-7.inside.example.test")
}

func TestInitFromLeavesAChartThatPrintsAPlaceholder(t *testing.T) {
	t.Parallel()
	set := helmSet("false", "pr-{{number}}", "          valuesObject: {image: 'web:$ARGOCD_APP_REVISION'}\n")
	got := chartCheckout(t, files{"set.yaml": set}).run(t, program, "init", "--from=set.yaml")
	wantAll(t, got.stderr, "Source 2 stays as it is", "ARGOCD_APP_REVISION")
	if got.succeeded(t) != set {
		t.Errorf("it became\n%s", got.stdout)
	}
}
