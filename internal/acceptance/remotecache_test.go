package acceptance

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	rightHeader = "ARGOCD_GIT_AUTH_HEADER=Authorization: " + dummyHeader
	wrongHeader = "ARGOCD_GIT_AUTH_HEADER=Authorization: Basic d3Jvbmc6d3Jvbmc="
)

// appsetOfApp previews the directory app.
const appsetOfApp = `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: shop}, spec: {goTemplate: true,
generators: [{pullRequest: {github: {owner: acme, repo: shop}}}], template: {metadata: {name: "shop-{{.number}}"}, spec: {project: default,
destination: {server: "https://kubernetes.default.svc", namespace: "pr-{{.number}}"},
source: {repoURL: "https://git.example.test/shop.git", path: app, plugin: {name: kustomize-preview, env: [{name: PR, value: "{{.number}}"}]}}}}}}`

// expect renders, and checks what the log says of the cache, "hit" or the reason, and what the answer holds.
func (s *sidecar) expect(request upload, cache string, wanted ...string) string {
	s.t.Helper()
	got := s.render(request)
	lines := s.logged("render")
	if reason := cmp.Or(fmt.Sprint(lines[len(lines)-1]["reason"]), "hit"); reason != cache {
		s.t.Errorf("render %d: got %s, want %s %s", len(lines), reason, cache, got.failure)
	}
	wantAll(s.t, got.manifests+got.failure, wanted...)
	return got.manifests
}

// listing returns a request for a kustomization with that resource. Requests of two variants share no build.
func (h *host) listing(t *testing.T, path, variant string) upload {
	tree := files{"kustomization.yaml": "resources: ['" + h.URL + path + "'] # " + variant}
	return tree.upload(t, "ARGOCD_ENV_PR=1", "ARGOCD_APP_PROJECT_NAME=", "ARGOCD_APP_SOURCE_REPO_URL="+h.URL+"/app.git")
}

func (h *host) git(t *testing.T, repository, script string) {
	command{dir: filepath.Join(h.dir, repository)}.output(t, "sh", "-ec", script)
}

// countPacks counts how often git sends a repository's files. It comes before the first request.
func (h *host) countPacks(t *testing.T) func() int {
	var packs atomic.Int64
	next := h.Config.Handler
	h.Config.Handler = http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			t.Error(err)
		}
		if strings.Contains(string(body), "want ") && strings.Contains(string(body), "0009done") {
			packs.Add(1)
		}
		request.Body = io.NopCloser(strings.NewReader(string(body)))
		next.ServeHTTP(out, request)
	})
	return func() int { return int(packs.Swap(0)) }
}

func wantCount(t *testing.T, what string, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("got %d %s, want %d", got, what, want)
	}
}

func TestABaseIsCachedByTheCommitThatItsRefNamesNow(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		ref, move string
		// before sees each request first. Git itself has to ask a server that it changes.
		before func(*http.Request)
	}{
		"a tag":              {ref: "?ref=v1", move: "git tag -f v1"},
		"an annotated tag":   {ref: "?ref=v1", move: "git tag -f -a -m Release v1"},
		"a branch":           {ref: "?ref=stable", move: "git branch -f stable"},
		"a full name":        {ref: "?ref=refs/pull/1/head", move: "git update-ref refs/pull/1/head HEAD"},
		"no ref":             {move: "true"},
		"a tag and a branch": {ref: "?ref=v1", move: "git branch v1 || git tag v1"},
		"an old protocol":    {ref: "?ref=v1", move: "git tag -f -a -m Release v1", before: func(r *http.Request) { r.Header.Del("Git-Protocol") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			packs := h.countPacks(t)
			if next := h.Config.Handler; c.before != nil {
				h.Config.Handler = http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
					c.before(request)
					next.ServeHTTP(out, request)
				})
			}
			h.push(t, "repo.git", base("old"))
			h.git(t, "repo.git", c.move)
			server := serve(t, h.trust)
			request := h.listing(t, "/repo.git//base"+c.ref, "a")
			server.expect(request, "first-build", "old-1")
			h.requests()
			server.expect(request.with("ARGOCD_ENV_PR=2"), "hit", "old-2")
			if seen := h.requests(); c.before == nil && seen != "/repo.git/git-upload-pack " {
				t.Errorf("a hit asked for %s", seen)
			}
			server.expect(h.listing(t, "/repo.git//base"+c.ref, "b"), "files-changed", "old-1")
			wantCount(t, "packs", packs(), 1)

			h.push(t, "repo.git", base("new"))
			h.git(t, "repo.git", c.move)
			server.expect(request, "remote-content", "new-1")
			server.expect(request.with("ARGOCD_ENV_PR=2"), "hit", "new-2")
			wantCount(t, "packs", packs(), 1)

			must(t, os.RemoveAll(h.dir+"/repo.git"))
			server.expect(request, "failed", "fetching "+h.URL+"/repo.git")
		})
	}
}

func TestAPrivateBaseIsCachedOnlyForThoseWhoseCredentialsOpenIt(t *testing.T) {
	t.Parallel()
	for _, pinned := range []bool{false, true} {
		h := newHost(t)
		var revoked atomic.Bool
		packs, next := h.countPacks(t), h.Config.Handler
		h.Config.Handler = http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
			if revoked.Load() {
				request.Header.Del("Authorization")
			}
			next.ServeHTTP(out, request)
		})
		ref := h.push(t, "private/repo.git", base("private"))
		if !pinned {
			ref = "main"
		}
		server := serve(t, h.trust, "--allow-remote="+h.URL+"/private")
		// As before Argo CD 3.0, no request names its project.
		request, variant := h.listing(t, "/private/repo.git//base?ref="+ref, "a"), h.listing(t, "/private/repo.git//base?ref="+ref, "b")
		server.expect(request.with(rightHeader), "first-build", "private-1")
		server.expect(request.with(rightHeader, "ARGOCD_ENV_PR=2"), "hit", "private-2")
		for _, stranger := range []upload{request, request.with(wrongHeader), variant, variant.with(wrongHeader)} {
			server.expect(stranger, "failed", "fetching "+h.URL+"/private/repo.git")
		}
		server.expect(request.with(rightHeader, "ARGOCD_APP_PROJECT_NAME=b"), "other-project", "private-1")
		wantCount(t, "packs", packs(), 1)
		revoked.Store(true)
		server.expect(request.with(rightHeader), "failed", "fetching "+h.URL+"/private/repo.git")
		server.expect(variant.with(rightHeader), "failed", "fetching "+h.URL+"/private/repo.git")
	}
}

// A server may let a caller into a repository, and still hide a commit.
func TestABaseByCommitIsFetchedAgainForOtherCredentials(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	packs := h.countPacks(t)
	request := h.listing(t, "/repo.git//base?ref="+h.push(t, "repo.git", base("v")), "a")
	server := serve(t, h.trust, "--allow-remote="+h.URL+"/")
	server.expect(request.with(rightHeader), "first-build", "v-1")
	server.expect(request.with(wrongHeader), "credentials", "v-1")
	wantCount(t, "packs", packs(), 2)
}

// Git would check out the commit that the tag leads to, under a name that is taken never to change.
func TestABasePinnedToATagsObjectIsRefused(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.push(t, "repo.git", base("v"))
	tag := command{dir: filepath.Join(h.dir, "repo.git")}.output(t, "sh", "-ec", "git tag -a -m Release v1; git rev-parse v1")
	h.render(t, "resources: ['HOST/repo.git//base?ref="+strings.TrimSpace(tag)+"']").refused(t, "is not a commit there")
}

func TestAPublicBaseByCommitNeedsNoServer(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	pinned := h.push(t, "repo.git", base("v"))
	h.redirect("/moved/", h.URL+"/")
	server := serve(t, h.trust)
	direct, moved := h.listing(t, "/repo.git//base?ref="+pinned, "a"), h.listing(t, "/moved/repo.git//base?ref="+pinned, "a")
	server.expect(direct, "first-build", "v-1")
	server.expect(moved, "files-changed", "v-1")
	h.Close()
	server.expect(direct, "hit", "v-1")
	server.expect(moved, "hit", "v-1")
	server.expect(h.listing(t, "/repo.git//base?ref="+pinned, "b"), "files-changed", "v-1")
	server.expect(h.listing(t, "/moved/repo.git//base?ref="+pinned, "b"), "files-changed", "v-1")
}

func TestACommitThatHasMovedIsCachedOnlyForThoseWhoMayFollowIt(t *testing.T) {
	t.Parallel()
	h, former := newHost(t), newHost(t)
	packs := h.countPacks(t)
	former.redirect("/moved/", h.URL+"/")
	server := serve(t, h.trust, "--allow-remote=self,"+former.Listener.Addr().String()+","+h.URL+"/listed")
	own := "ARGOCD_APP_SOURCE_REPO_URL=" + h.URL + "/app.git"

	public := former.listing(t, "/moved/repo.git//base?ref="+h.push(t, "repo.git", base("public")), "a")
	server.expect(public.with(own), "first-build", "public-1")
	server.expect(public, "failed", h.Listener.Addr().String()+" to --allow-remote")

	packs()
	listed := former.listing(t, "/moved/listed/repo.git//base?ref="+h.push(t, "listed/repo.git", base("listed")), "a")
	wantAll(t, server.render(listed.with(rightHeader)).succeeded(t), "listed-1")
	server.expect(listed.with(wrongHeader), "credentials", "listed-1")
	wantCount(t, "packs", packs(), 2)
}

func TestALocalCommandFetchesEachFileOnce(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	bodies := h.serveFile("/c.yaml", func(http.Header) string { return "file" })
	local := command{files{
		"app/kustomization.yaml": "resources: ['" + h.URL + "/c.yaml']\nnameSuffix: '-${PR}'",
		"appset.yaml":            appsetOfApp,
	}.write(t), h.trust}
	commit(t, local.dir)
	local.output(t, program, "check", "--appset", "appset.yaml", "--allow-remote=127.0.0.1")
	wantCount(t, "bodies", bodies(), 1)
}

func TestCachedContentIsCheckedAgainstTheAllowList(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	pinned := h.push(t, "repo.git", base("v"))
	h.redirect("/moved/", h.URL+"/")
	h.serveFile("/c.yaml", func(header http.Header) string {
		header.Set("ETag", `"1"`)
		return "v-1"
	})
	server := serve(t, h.trust)
	for _, path := range []string{"/repo.git//base?ref=" + pinned, "/repo.git//base?ref=main", "/moved/repo.git//base", "/c.yaml"} {
		request := h.listing(t, path, "a")
		wantAll(t, server.render(request).succeeded(t), "v-1")
		server.expect(request, "hit", "v-1")
		h.requests()
		server.expect(request.with("ARGOCD_APP_SOURCE_REPO_URL=https://git.example.test/app.git"), "failed", "--allow-remote")
		if seen := h.requests(); seen != "" {
			t.Errorf("%s reached %s", path, seen)
		}
	}
}

func TestACachedBaseHasItsSubmodulesLinksAndPrograms(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	packs := h.countPacks(t)
	pinned := h.push(t, "sub.git", base("sub"))
	tree := generator(`echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: $(cat link)}}"; echo changed >name`)
	maps.Copy(tree, files{"kustomization.yaml": "resources: [sub/base]\ngenerators: [fn.yaml]", "name": "original", ".gitmodules": "[submodule \"sub\"]\npath = sub\nurl = ../sub.git\n"})
	tree.writeTo(t, h.dir+"/super.git")
	h.git(t, "super.git", "ln -s name link; git init -q; git add -A; git update-index --add --cacheinfo 160000,"+pinned+",sub; git commit -qm Start")
	// A trusted function can write to its checkout.
	server := serve(t, h.trust, "--exec=trusted")
	for range 2 {
		server.expect(h.listing(t, "/super.git", "a"), "function", "sub-1", `"name":"original"`)
	}
	wantCount(t, "packs", packs(), 2)

	entries, err := os.ReadDir(server.tmp)
	must(t, err)
	for _, entry := range entries {
		must(t, os.RemoveAll(filepath.Join(server.tmp, entry.Name())))
	}
	server.expect(h.listing(t, "/super.git", "a"), "function", "sub-1", `"name":"original"`)
	wantCount(t, "packs", packs(), 0)
}

func TestEqualFetchesRunOnceUnlessTheCacheIsOff(t *testing.T) {
	t.Parallel()
	const requests = 4
	for size, want := range map[string]int{"64MiB": 1, "0": requests} {
		h := newHost(t)
		packs := h.countPacks(t)
		h.push(t, "repo.git", base("v"))
		server := serve(t, h.trust, "--workers=4", "--cache-size="+size, "--metrics-address=127.0.0.1:0")
		var answers []<-chan answer
		for i := range requests {
			answers = append(answers, server.start(t.Context(), h.listing(t, "/repo.git//base", fmt.Sprint(i))))
		}
		for _, got := range answers {
			wantAll(t, (<-got).succeeded(t), "v-1")
		}
		wantCount(t, "packs", packs(), want)
		if isEmpty := strings.Contains(server.metrics(), "kustomize_preview_cache_disk_bytes 0\n"); isEmpty != (size == "0") {
			t.Errorf("with --cache-size=%s, the disk cache is empty: %v", size, isEmpty)
		}
	}
}

func TestALookupThatHangsNamesItsServer(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.push(t, "repo.git", base("v"))
	server := serve(t, h.trust, "--timeout=10s")
	request := h.listing(t, "/repo.git//base", "a")
	server.expect(request, "first-build", "v-1")
	h.routes.HandleFunc("/repo.git/", func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body) // Only then does the context follow the connection.
		<-request.Context().Done()
	})
	server.expect(request, "failed", "fetching "+h.URL+"/repo.git", "--timeout")
}

// serveFile serves a ConfigMap whose name describe returns, with the headers that it sets. It counts the bodies sent.
func (h *host) serveFile(path string, describe func(http.Header) string) (bodies func() int) {
	var count atomic.Int64
	h.routes.HandleFunc(path, func(out http.ResponseWriter, request *http.Request) {
		content := "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + describe(out.Header()) + "}}"
		modified, _ := http.ParseTime(out.Header().Get("Last-Modified")) // The zero time is none.
		http.ServeContent(bodyCounter{out, &count}, request, path, modified, strings.NewReader(content))
	})
	return func() int { return int(count.Swap(0)) }
}

type bodyCounter struct {
	http.ResponseWriter
	count *atomic.Int64
}

func (b bodyCounter) Write(data []byte) (int, error) {
	b.count.Add(1)
	return b.ResponseWriter.Write(data)
}

func TestARemoteFileIsCachedByItsValidator(t *testing.T) {
	t.Parallel()
	day := func(number int) string {
		return time.Date(2020, 1, number, 0, 0, 0, 0, time.UTC).Format(http.TimeFormat)
	}
	const noTime = "Tue, 01 Jan 1980 00:00:01 GMT"
	type headers map[string]string
	for name, c := range map[string]struct {
		before, after headers
		// bodies is how many three renders of the same file take.
		bodies int
	}{
		"an ETag":             {headers{"ETag": `"1"`}, headers{"ETag": `"2"`}, 1},
		"a date":              {headers{"Last-Modified": day(2)}, headers{"Last-Modified": day(3)}, 1},
		"an older file":       {headers{"Last-Modified": day(2)}, headers{"Last-Modified": day(1)}, 1},
		"twice in one second": {headers{"Last-Modified": day(2), "Date": day(2)}, headers{"Last-Modified": day(2)}, 3},
		"no-store":            {headers{"ETag": `"1"`, "Cache-Control": "no-store"}, headers{"ETag": `"1"`}, 3},
		"no validator":        {nil, nil, 3},
		"a weak ETag":         {headers{"ETag": `W/"1"`, "Last-Modified": day(2)}, headers{"ETag": `W/"2"`}, 1},
		"No-Store":            {headers{"ETag": `"1"`, "Cache-Control": "private, No-Store"}, headers{"ETag": `"1"`}, 3},
		// Nginx makes its ETag of the file's second and size.
		"an ETag of this second": {headers{"ETag": `"1"`, "Last-Modified": day(2), "Date": day(2)}, headers{"ETag": `"1"`}, 3},
		"an ETag of no time":     {headers{"ETag": `"1"`, "Last-Modified": noTime}, headers{"ETag": `"1"`, "Last-Modified": noTime}, 3},
		"a date of no time":      {headers{"Last-Modified": noTime}, headers{"Last-Modified": noTime}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			var mutex sync.Mutex
			content, sent := "old", c.before
			bodies := h.serveFile("/c.yaml", func(header http.Header) string {
				mutex.Lock()
				defer mutex.Unlock()
				for name, value := range sent {
					header.Set(name, value)
				}
				return content
			})
			h.redirect("/moved/", h.URL+"/")
			server, request := serve(t, h.trust), h.listing(t, "/moved/c.yaml", "a")
			server.expect(request, "first-build", "old")
			server.expect(request, "hit", "old")
			server.expect(h.listing(t, "/moved/c.yaml", "b"), "files-changed", "old")
			wantCount(t, "bodies", bodies(), c.bodies)
			mutex.Lock()
			content, sent = "new", c.after
			mutex.Unlock()
			server.expect(request, "remote-content", "new")
			server.expect(request, "hit", "new")
		})
	}
}

func TestAValidatorCountsOnlyForTheURLThatGaveIt(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	for _, name := range []string{"one", "two"} {
		h.serveFile("/"+name+".yaml", func(header http.Header) string {
			header.Set("ETag", `"same"`)
			return name
		})
	}
	var latest atomic.Value
	h.routes.HandleFunc("/latest.yaml", func(out http.ResponseWriter, request *http.Request) {
		http.Redirect(out, request, fmt.Sprint("/", latest.Load(), ".yaml"), http.StatusFound)
	})
	server, request := serve(t, h.trust), h.listing(t, "/latest.yaml", "a")
	latest.Store("one")
	server.expect(request, "first-build", "one")
	latest.Store("two")
	server.expect(request, "remote-content", "two")
}

func TestABaseWhosePageChangesIsCachedUntilItIsAFile(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.push(t, "repo.git", base("git"))
	for _, endpoint := range []string{"info/refs", "git-upload-pack"} {
		h.routes.HandleFunc("/org/repo/"+endpoint, func(out http.ResponseWriter, request *http.Request) {
			request.URL.Path = "/repo.git/" + endpoint
			h.routes.ServeHTTP(out, request)
		})
	}
	var visits atomic.Int64
	h.routes.HandleFunc("/org/repo/base", func(out http.ResponseWriter, _ *http.Request) {
		text := "{apiVersion: v1, kind: ConfigMap, metadata: {name: file}}"
		if visit := visits.Add(1); visit <= 2 {
			text = fmt.Sprint("<html>", visit)
		}
		_, _ = io.WriteString(out, text)
	})
	server, request := serve(t, h.trust), h.listing(t, "/org/repo/base", "a")
	server.expect(request, "first-build", "git-1")
	server.expect(request, "hit", "git-1")
	server.expect(request, "remote-content", `"name":"file"`)
}

func TestTheSidecarsOwnGitSettingsCountForALookup(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.push(t, "private/repo.git", base("v"))
	for name, text := range (files{".netrc": "machine 127.0.0.1 login dummy password dummy", ".gitconfig": "[http]\nextraHeader = Authorization: " + dummyHeader}) {
		server := serve(t, append([]string{"HOME=" + files{name: text}.write(t)}, h.trust...), "--allow-remote="+h.URL+"/private")
		request := h.listing(t, "/private/repo.git//base", "a")
		server.expect(request, "first-build", "v-1")
		server.expect(request, "hit", "v-1")
	}
}
