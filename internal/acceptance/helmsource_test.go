//go:build tools

package acceptance

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

func TestToolHelmSourcesFromServers(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	publisher := command{dir: h.dir, env: []string{"HOME=" + tempDir(t)}}
	publisher.output(t, "helm", "package", chart("web", "1.2.0").write(t)+"/web")
	publisher.output(t, "helm", "repo", "index", ".")
	serveRegistry(h, "1.2.0", read(t, h.dir+"/web-1.2.0.tgz"))
	address := h.Listener.Addr().String()
	tree := files{
		"oci/Chart.yaml":  "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: web, version: 1.x, repository: 'oci://HOST/charts'}]}",
		"http/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: web, version: 1.x, repository: 'https://HOST'}]}",
	}
	for _, source := range []string{
		"repoURL: 'https://HOST', chart: web, targetRevision: 1.2.0",
		"repoURL: 'HOST/charts', chart: web, targetRevision: 1.x",
		"repoURL: 'oci://HOST/charts/web', path: ., targetRevision: 1.2.0, helm: {}",
		"repoURL: 'https://git.example.test/shop.git', path: oci",
		"repoURL: 'https://git.example.test/shop.git', path: http",
	} {
		tree["application.yaml"] = nativeApplication(source)
		for name, text := range tree {
			tree[name] = strings.ReplaceAll(text, "HOST", address)
		}
		local := command{tree.write(t), h.trust}
		h.requests()
		local.render(t, "--appset", "application.yaml").refused(t, address, "--allow-remote")
		if seen := h.requests(); seen != "" {
			t.Errorf("%s: it reached %s", source, seen)
		}
		wantAll(t, local.render(t, "--appset", "application.yaml", "--allow-remote", address).succeeded(t), "facts: 1.2.0", "printed-${ARGOCD_ENV_PR:-none}")
	}
}

// serveRegistry offers a packaged chart as the OCI artifact charts/web.
func serveRegistry(h *host, version, archive string) {
	serveTags(h, "application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive, version)
}

// serveTags has the archive under the first tag, and returns its manifest's digest.
func serveTags(h *host, layerType, archive string, tags ...string) string {
	digest := func(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
	const mediaType = "application/vnd.oci.image.manifest.v1+json"
	described := fmt.Sprintf(`{"schemaVersion":2,"layers":[{"mediaType":%q,"digest":%q,"size":%d}]}`, layerType, digest(archive), len(archive))
	for path, body := range map[string]string{
		"tags/list": `{"tags":["` + strings.Join(tags, `","`) + `"]}`, "manifests/" + tags[0]: described, "manifests/" + digest(described): described, "blobs/" + digest(archive): archive,
	} {
		h.routes.HandleFunc("/v2/charts/web/"+path, func(out http.ResponseWriter, request *http.Request) {
			if request.Header.Get("Authorization") != "Bearer anonymous" {
				out.Header().Set("WWW-Authenticate", `Bearer realm="`+h.URL+`/token"`)
				out.WriteHeader(http.StatusUnauthorized)
				return
			}
			out.Header().Set("Content-Type", mediaType)
			out.Header().Set("Content-Length", fmt.Sprint(len(body)))
			out.Header().Set("Docker-Content-Digest", digest(body))
			_, _ = io.WriteString(out, body)
		})
	}
	h.routes.HandleFunc("/token", func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, `{"token":"anonymous"}`) })
	return digest(described)
}

func TestToolChartsFromServers(t *testing.T) {
	t.Parallel()
	h, other := newHost(t), newHost(t)
	publisher := command{dir: h.dir, env: []string{"HOME=" + tempDir(t)}}
	for _, version := range []string{"1.0.0", "1.2.0", "2.0.0-rc.1"} {
		publisher.output(t, "helm", "package", chart("web", version).write(t)+"/web")
	}
	publisher.output(t, "sh", "-ec", "helm repo index .; mkdir away; cp *.tgz away; helm repo index away --url "+other.URL)
	serveRegistry(h, "1.2.0", read(t, h.dir+"/web-1.2.0.tgz"))
	registry := "oci://" + h.Listener.Addr().String() + "/charts"
	for entry, want := range map[string]string{
		"repo: HOST, version: 1.0.0": "1.0.0", "repo: HOST": "1.2.0", "repo: HOST/, version: '~1.0'": "1.0.0", "repo: HOST, devel: true": "2.0.0-rc.1",
		"repo: " + registry + ", version: 1.2.0": "1.2.0", "repo: " + registry: "1.2.0",
	} {
		wantAll(t, h.render(t, "helmCharts: [{name: web, releaseName: web, "+entry+"}]", enableHelm).succeeded(t), "facts: "+want, "printed-42", "helm-v4.3.3")
	}
	h.render(t, "helmCharts: [{name: web, repo: HOST, version: 9.0.0}]", enableHelm).refused(t, `no version "9.0.0"`)
	for _, repo := range []string{other.URL, "HOST/away", "oci://" + other.Listener.Addr().String()} {
		h.render(t, "helmCharts: [{name: web, repo: "+repo+"}]", enableHelm).refused(t, "--allow-remote")
	}
	if seen := other.requests(); seen != "" {
		t.Errorf("it reached %s", seen)
	}
}

func TestToolAChartFromAServerIsCachedByItsDigest(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	var current atomic.Pointer[http.ServeMux]
	publish := func(text string) string {
		tree := chart("web", "1.3.0")
		tree["web/values.yaml"] = "b: " + text
		command{dir: h.dir, env: []string{"HOME=" + tempDir(t)}}.output(t, "sh", "-ec", "helm package "+tree.write(t)+"/web; helm repo index .")
		registry := &host{Server: h.Server, routes: http.NewServeMux()}
		serveRegistry(registry, "1.3.0", read(t, h.dir+"/web-1.3.0.tgz"))
		current.Store(registry.routes)
		return text
	}
	for _, path := range []string{"/v2/", "/token"} {
		h.routes.HandleFunc(path, func(out http.ResponseWriter, request *http.Request) {
			current.Load().ServeHTTP(out, request)
		})
	}
	for repo, archive := range map[string]string{h.URL: "/web-1.3.0.tgz", "oci://" + h.Listener.Addr().String() + "/charts": "/blobs/"} {
		for _, version := range []string{"1.3.0", "1.x"} {
			server := serve(t, h.trust, enableHelm)
			tree := files{"kustomization.yaml": fmt.Sprintf("helmCharts: [{name: web, releaseName: web, repo: %s, version: %s, valuesInline: {a: '${A}'}}]", repo, version)}
			request := tree.upload(t, "ARGOCD_ENV_A=one", "ARGOCD_APP_SOURCE_REPO_URL="+h.URL+"/app.git")
			server.expect(request, "first-build", "one,"+publish("old"))
			wantAll(t, h.requests(), archive)
			server.expect(request, "hit", "one,old")
			server.expect(request.with("ARGOCD_ENV_A=two"), "chart", "two,old")
			wantNone(t, h.requests(), archive)
			server.expect(request.with("ARGOCD_APP_SOURCE_REPO_URL=https://git.example.test/app.git"), "failed", "--allow-remote")
			server.expect(request.with("ARGOCD_ENV_A=two"), "remote-content", "two,"+publish("new"))
		}
	}
}

func TestToolChartsAreFetchedAsHelmDoes(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	command{dir: h.dir, env: []string{"HOME=" + tempDir(t)}}.output(t, "helm", "package", chart("web", "1.2.0").write(t)+"/web")
	archive := read(t, h.dir+"/web-1.2.0.tgz")
	for name, body := range map[string]string{"index.yaml": "entries: {web: [{version: 1.2.0, urls: [web.tgz]}]}", "web.tgz": archive} {
		h.routes.HandleFunc("/signed/"+name, func(out http.ResponseWriter, request *http.Request) {
			if request.URL.RawQuery != "sig=abc" {
				out.WriteHeader(http.StatusForbidden)
			} else if name == "web.tgz" {
				out.Header().Set("Content-Encoding", "gzip")
			}
			_, _ = io.WriteString(out, body)
		})
	}
	wantAll(t, h.render(t, "helmCharts: [{name: web, repo: 'HOST/signed?sig=abc'}]", enableHelm).succeeded(t), "facts: 1.2.0")

	// Only 1.2.0 is there. Argo CD would choose v1.9.0, and Helm does not.
	digest := serveTags(h, "application/tar+gzip", archive, "1.2.0", "v1.9.0", "20240101")
	address := h.Listener.Addr().String()
	for version, want := range map[string]string{"''": "", "1.x": "", "'1.2'": "1.2: not found"} {
		got := h.render(t, "helmCharts: [{name: web, repo: 'oci://"+address+"/charts', version: "+version+"}]", enableHelm)
		if want == "" {
			got.succeeded(t)
		} else {
			got.refused(t, want)
		}
	}
	source := func(revision string) result {
		tree := files{"a.yaml": nativeApplication("repoURL: 'oci://" + address + "/charts/web', path: ., helm: {}, targetRevision: '" + revision + "'")}
		return command{tree.write(t), h.trust}.render(t, "--appset", "a.yaml", "--allow-remote", address)
	}
	source("1.x").refused(t, "v1.9.0: not found")
	source(digest).succeeded(t)
}

// oracleChart has much of what Helm does besides running a template.
func oracleChart() files {
	const dump = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Chart.Name }}}, data: {all: {{ omit .Values \"lib\" | toJson | quote }}, " +
		"facts: {{ list .Release .Template .Capabilities.KubeVersion.Minor (.Files.Glob \"**.txt\").AsConfig (lookup \"v1\" \"Pod\" \"\" \"\") (getHostByName \"localhost\") | toJson | quote }} }}"
	sub := files{"sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}", "sub/values.yaml": "{own: 1, exports: {data: {out: 2}}}", "sub/templates/c.yaml": dump}
	tree := files{
		"Chart.yaml": `{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: sub, version: 1.x, alias: one, import-values: [data]},
  {name: sub, version: 1.x, alias: two, condition: two.enabled}, {name: sub, version: 1.x, alias: three, tags: [more]}]}`,
		"values.yaml": "{global: {g: 1}, two: {enabled: false}, gone: 1, big: 12345678901, list: [a]}", "a.txt": "a", "ignored.txt": "b", ".helmignore": "ignored*",
		"templates/values.yaml": dump, "templates/NOTES.txt": "no: [yaml", "templates/_h.tpl": "{{ define \"x\" }}{{ end }}",
		"templates/hooks.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {helm.sh/hook: test}}}\n---\n" +
			"{apiVersion: v1, kind: Pod, metadata: {name: b, annotations: {helm.sh/hook: crd-install}}}",
		"crds/c.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: c}}",
	}
	for name, text := range sub {
		tree["charts/"+name] = text
	}
	return tree
}

func TestToolAChartGivesWhatHelmDoes(t *testing.T) {
	t.Parallel()
	tree := oracleChart()
	tree["a.yaml"] = nativeApplication("repoURL: 'https://git.example.test/shop.git', path: ., helm: {kubeVersion: 1.31.0, values: '{gone: null, one: {own: 3}}', " +
		"parameters: [{name: 'list[1]', value: '7'}, {name: text, value: 'true', forceString: true}], fileParameters: [{name: file, path: a.txt}]}")
	tree["more.yaml"] = "{gone: null, one: {own: 3}}"
	local := command{tree.write(t), []string{"HOME=" + tempDir(t)}}
	want := manifesttest.JSON(t, local.output(t, "helm-v4", "template", "shop", ".", "--namespace=shop", "--kube-version=1.31.0", "--include-crds",
		"--values=more.yaml", "--set=list[1]=7", "--set-string=text=true", "--set-file=file=a.txt"))
	if got := manifesttest.JSON(t, local.render(t, "--appset", "a.yaml").succeeded(t)); !slices.Equal(got, want) || len(want) != 5 {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
