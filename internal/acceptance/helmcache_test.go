package acceptance

import (
	"maps"
	"testing"
)

// chartRequests returns the two ways to render the chart in charts/web, with the values in a.yaml.
func chartRequests(t *testing.T, tree files) map[string]upload {
	tree = maps.Clone(tree)
	tree["kustomization.yaml"] = "namePrefix: ${PREFIX}\nhelmCharts: [{name: web, releaseName: '${ARGOCD_APP_NAME}', namespace: '${ARGOCD_APP_NAMESPACE}', valuesFile: a.yaml}]"
	listed := tree.upload(t, "ARGOCD_ENV_PREFIX=p", "ARGOCD_ENV_PR=1", "ARGOCD_ENV_A=a", "ARGOCD_APP_NAME=shop", "ARGOCD_APP_NAMESPACE=one", "KUBE_VERSION=1.31.0")
	source := listed.with(`ARGOCD_APP_PARAMETERS=[{"name":"sourceType","string":"helm"},{"name":"helmValueFiles","array":["../../a.yaml"]},` +
		`{"name":"nameSuffix","string":"${PREFIX}"}]`)
	source.path = "charts/web"
	return map[string]upload{"helmCharts": listed, "sourceType": source}
}

func TestAPureChartIsCachedByAllThatHelmSees(t *testing.T) {
	t.Parallel()
	tree := chart("charts/web", "1.0.0")
	tree["a.yaml"] = "a: ${A}"
	edited := maps.Clone(tree)
	edited["charts/web/values.yaml"] = "b: edited"
	for name, request := range chartRequests(t, tree) {
		t.Run(name, func(t *testing.T) {
			server := serve(t, nil, enableHelm)
			server.expect(request, "first-build", "a,default,default")
			server.expect(request, "hit", "a,default,default")
			// These change the build, and nothing that helm sees.
			server.expect(request.with("ARGOCD_ENV_PR=2"), "chart", "printed-2")
			server.expect(request.with("ARGOCD_ENV_PREFIX=q"), "chart", "a,default,default")
			for change, want := range map[string]string{
				"ARGOCD_ENV_A=other": "other,default", "ARGOCD_APP_NAME=other": "other", "ARGOCD_APP_NAMESPACE=two": `"namespace":"two"`,
				"KUBE_VERSION=1.32.0": "v1.32.0", "KUBE_API_VERSIONS=example.test/v1": "v1.31.0 true",
			} {
				server.expect(request.with(change), "chart", want)
			}
			server.expect(chartRequests(t, edited)[name], "files-changed", "a,edited")
		})
	}
}

func TestValuesThatFillAlikeAreStillApart(t *testing.T) {
	t.Parallel()
	request := chart(".", "1.0.0").upload(t, "ARGOCD_APP_NAME=shop", `ARGOCD_APP_PARAMETERS=[{"name":"sourceType","string":"helm"},{"name":"helmParameters","map":{"a":"{${X},${Y}}"}}]`)
	server := serve(t, nil, enableHelm)
	server.expect(request.with("ARGOCD_ENV_X=a,b", "ARGOCD_ENV_Y=c"), "first-build", "[a,b c]")
	server.expect(request.with("ARGOCD_ENV_X=a", "ARGOCD_ENV_Y=b,c"), "chart", "[a b,c]")
}

func TestOnlyAChartThatCallsNothingImpureIsCached(t *testing.T) {
	t.Parallel()
	secret := func(action string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {v: {{ " + action + " | quote }} }}"
	}
	packed := func(template string) string {
		return string(files{"lib/Chart.yaml": "{apiVersion: v2, name: lib, version: 1.0.0}", "lib/templates/_h.tpl": template}.upload(t).archive)
	}
	const library = `{{ define "password" }}{{ if .Values.given }}{{ tpl .Values.given . }}{{ else }}{{ randAlphaNum 20 }}{{ end }}{{ end }}`
	usesLibrary := secret(`include "password" .`)
	server := serve(t, nil, enableHelm)
	for name, c := range map[string]struct {
		files files
		// pure is what a pure chart prints.
		values, pure string
	}{
		"a template":           {files: files{"templates/s.yaml": secret("randAlphaNum 20")}},
		"a key":                {files: files{"templates/s.yaml": secret(`genPrivateKey "ed25519"`)}},
		"the clock":            {files: files{"templates/s.yaml": secret("now.UnixNano")}},
		"a subchart":           {files: files{"charts/sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}", "charts/sub/templates/s.yaml": secret("uuidv4")}},
		"a packed library":     {files: files{"charts/lib.tgz": packed(library), "templates/s.yaml": usesLibrary}},
		"tpl on values":        {files: files{"charts/lib.tgz": packed(library), "templates/s.yaml": usesLibrary}, values: "given: '{{ uuidv4 }}'"},
		"tpl on a file":        {files: files{"f": "{{ uuidv4 }}", "templates/s.yaml": secret(`tpl (.Files.Get "f") .`)}},
		"tpl on computed text": {files: files{"templates/s.yaml": secret(`tpl (b64dec "e3sgdXVpZHY0IH19") .`)}},
		"keys":                 {files: files{"templates/s.yaml": secret(`keys (dict "c" 1 "a" 1 "b" 1) | join ""`)}, pure: `"abc"`},
		"a call never reached": {files: files{"charts/lib.tgz": packed(library), "templates/s.yaml": usesLibrary}, values: "given: 'now {{ upper .Release.Name }}'", pure: `"now SHOP"`},
		"a file of templates":  {files: files{"f/templates/a": "{{ now }}", "templates/s.yaml": secret(`tpl "{{ .Files.Get \"f/templates/a\" }}" .`)}, pure: `"{{ now }}"`},
	} {
		tree := chart("charts/web", "1.0.0")
		tree["a.yaml"] = "a: a\n" + c.values
		for path, text := range c.files {
			tree["charts/web/"+path] = text
		}
		for way, request := range chartRequests(t, tree) {
			first, second := server.render(request).succeeded(t), server.render(request).succeeded(t)
			if isPure := c.pure != ""; server.cached() != isPure || (first == second) != isPure {
				t.Errorf("%s, by %s: cached is %v for\n%s\n%s", name, way, server.cached(), first, second)
			}
			wantAll(t, second, c.pure)
		}
	}

	tree := chart("charts/web", "1.0.0")
	tree["kustomization.yaml"] = "helmCharts: [{name: web, nameTemplate: 'n{{ randNumeric 20 }}'}]"
	wantNone(t, server.expect(tree.upload(t), "chart"), server.expect(tree.upload(t), "chart"))

	tree["kustomization.yaml"] = "helmCharts: [{name: web}]"
	tree["charts/web/templates/s.yaml"] = `{{ tpl "a" . }}{{ required "give a licence" .Values.licence }}`
	failure := server.render(tree.upload(t)).failure
	wantAll(t, failure, "give a licence", "s.yaml:1:18")
}

func TestALocalCommandFetchesOnceAndStillNoticesARandomChart(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	packs := h.countPacks(t)
	h.push(t, "repo.git", files{"kustomization.yaml": "configMapGenerator: [{name: base}]"})
	tree := chart("app/charts/web", "1.0.0")
	tree["app/charts/web/templates/s.yaml"] = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {v: {{ tpl .Values.a . }} }}"
	tree["app/kustomization.yaml"] = "resources: ['" + h.URL + "/repo.git?ref=main']\nhelmCharts: [{name: web, releaseName: web, valuesInline: {a: '{{ uuidv4 }}'}}]"
	tree["appset.yaml"] = appsetOfApp
	local := command{tree.write(t), h.trust}
	commit(t, local.dir)
	wantAll(t, local.output(t, program, "diff", "--base=HEAD", "--appset", "appset.yaml", enableHelm, "--allow-remote=127.0.0.1"), "#   Secret/s", "0 to change")
	wantCount(t, "packs", packs(), 1)
}
