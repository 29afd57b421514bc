package acceptance

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const enableHelm = "--enable-helm"

func chart(dir, version string) files {
	return files{
		dir + "/Chart.yaml":  "{apiVersion: v2, name: web, version: " + version + "}",
		dir + "/values.yaml": "{a: default, b: default, c: default}",
		dir + "/templates/c.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
data:
  values: {{ printf "%v,%v,%v" .Values.a .Values.b .Values.c | quote }}
  facts: {{ .Chart.Version }} {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "example.test/v1" }}
  helm: helm-{{ .Capabilities.HelmVersion.Version }}
  printed: printed-${ARGOCD_ENV_PR:-none}`,
	}
}

func TestChartInTheRepository(t *testing.T) {
	t.Parallel()
	tree := chart("charts/web", "1.0.0")
	tree["kustomization.yaml"] = "helmCharts: [{name: web, releaseName: 'web-${PR}', valuesFile: a.yaml, valuesInline: {b: 'b${PR}'}, additionalValuesFiles: [c.yaml]}]"
	tree["a.yaml"], tree["c.yaml"] = "a: a${PR}", "c: ${TITLE}"
	env := []string{"ARGOCD_ENV_PR=42", "ARGOCD_ENV_TITLE=x: #y", "KUBE_VERSION=1.31.2", "KUBE_API_VERSIONS=v1,example.test/v1", "ARGOCD_APP_NAMESPACE=pr-42"}
	server := serve(t, nil, enableHelm)
	wantAll(t, server.render(tree.upload(t, env...)).succeeded(t), `"name":"web-42"`, "a42,b42,x: #y", "1.0.0 v1.31.2 true", "printed-42", "helm-v4.3.3")
	wantAll(t, server.render(tree.upload(t, env...).with("KUBE_VERSION=1.32+", `ARGOCD_APP_PARAMETERS=[{"name":"ownNamespace","string":"true"}]`)).succeeded(t),
		"v1.32", `"namespace":"pr-42"`)
	wantAll(t, server.render(tree.upload(t, env...).with("ARGOCD_ENV_TITLE=${ARGOCD_APP_NAMESPACE}")).failure, "never expanded again")

	tree["charts/web/charts/sub/Chart.yaml"], tree["charts/web/charts/sub/values.yaml"] = "{apiVersion: v2, name: sub, version: 1.0.0}", "a: x${PR}"
	tree["charts/web/charts/sub/templates/c.yaml"] = "{apiVersion: v1, kind: Secret, metadata: {name: sub}, data: {a: {{ b64enc .Values.a }}}}"
	wantAll(t, server.render(tree.upload(t, env...).with("ARGOCD_ENV_UNUSED=${PR}")).succeeded(t), `"a":"eDQy"`)

	tree["charts/web/templates/c.yaml"] = `{{ fail "no licence" }}`
	wantAll(t, server.render(tree.upload(t, env...)).failure, "chart web", "no licence")
}

func TestChartCannotRunOrReadAnything(t *testing.T) {
	t.Parallel()
	marker, tree := tempDir(t)+"/ran", chart("charts/web", "1.0.0")
	tree["run.sh"] = "#!/bin/sh\ntouch " + marker + "\ncat"
	tree["home/.data/plugins/p/plugin.yaml"] = "{name: p, version: 1.0.0, downloaders: [{command: ../../../../run.sh, protocols: [evil]}]}"
	dir := tree.write(t)
	render := func(kustomization string) result {
		files{"kustomization.yaml": strings.ReplaceAll(kustomization, "DIR", dir)}.writeTo(t, dir)
		return command{dir: dir}.render(t, enableHelm, "--exec=trusted")
	}
	render("helmCharts: [{name: web, releaseName: --post-renderer=DIR/run.sh}]").refused(t, "no name may start with -")
	render("helmCharts: [{name: --post-renderer=DIR/run.sh}]").refused(t, "no name may start with -")
	render("helmGlobals: {configHome: DIR/home}\nhelmCharts: [{name: other, repo: 'evil://x'}]").refused(t, "evil://x")
	render("helmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: web}]").refused(t, "outside the repository")
	must(t, os.Symlink(files{"secret": canary}.write(t)+"/secret", dir+"/charts/web/link"))
	render("helmCharts: [{name: web}]").refused(t, "outside the repository")
	if _, err := os.Stat(marker); err == nil {
		t.Error("helm ran the repository's script")
	}
}

func TestChartOptions(t *testing.T) {
	t.Parallel()
	hook := func(name, event string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {helm.sh/hook: %s}}}", name, event)
	}
	tree := chart("charts/web", "1.0.0")
	tree["charts/web/templates/hook.yaml"] = hook("a-hook", "pre-install")
	tree["charts/web/templates/test.yaml"] = hook("a-test", "test")
	tree["charts/web/crds/crd.yaml"] = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a-crd}}"
	tree["charts/web/values.schema.json"] = `{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a": {"type": "string"}}}`
	render := func(options string) result {
		tree["kustomization.yaml"] = "helmCharts: [{name: web, " + options + "}]"
		return command{dir: tree.write(t)}.render(t, enableHelm)
	}
	for _, c := range []struct{ options, want, not string }{
		{"namespace: shop", "namespace: shop", "a-crd"},
		{"nameTemplate: named", "name: named", "release-name"},
		{"includeCRDs: true", "a-crd", "namespace: shop"},
		{"skipTests: true", "a-hook", "a-test"},
		{"skipHooks: true", "printed-none", "a-hook"},
		{"debug: true, devel: true", "a-test", "level="},
		{"kubeVersion: 1.30.2, apiVersions: [example.test/v1]", "v1.30.2 true", "false"},
		{"valuesInline: {a: inline}, valuesMerge: replace", "inline,default,default", "default,default,default"},
	} {
		out := render(c.options).succeeded(t)
		wantAll(t, out, c.want)
		wantNone(t, out, c.not)
	}
	render("valuesInline: {a: 1}").refused(t, "chart web", "schema")
	// Nothing reads what a schema refers to.
	tree["charts/web/values.schema.json"] = `{"$ref": "file://` + files{"schema.json": "false"}.write(t) + `/schema.json"}`
	render("valuesInline: {a: 1}").succeeded(t)
}

func nativeApplication(source string) string {
	return `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop},
spec: {project: default, destination: {server: "https://kubernetes.default.svc", namespace: shop}, source: {` + source + `}}}`
}

func TestHelmsErrorShowsNoSecret(t *testing.T) {
	t.Parallel()
	tree := chart("charts/web", "1.0.0")
	tree["kustomization.yaml"] = `secretGenerator: [{name: s, literals: ["p=${PASSWORD}"]}]
helmCharts: [{name: web, valuesInline: {a: "${PASSWORD}"}}]`
	tree["charts/web/templates/c.yaml"] = `{{ fail (printf "refused: %s, %s and %s" .Values.a (toYaml .Values.a) (toJson .Values.a)) }}`
	server := serve(t, nil, enableHelm)
	for _, value := range awkwardSecrets() {
		failure := server.render(tree.upload(t, "ARGOCD_ENV_PASSWORD="+value)).failure
		wantAll(t, failure, "chart web", "refused")
		wantNone(t, strings.ToLower(failure), telltale)
	}
}
