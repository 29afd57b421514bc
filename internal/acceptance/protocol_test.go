package acceptance

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/server/pluginpb"
)

const withMetrics = "--metrics-address=127.0.0.1:0"

func simple() files {
	return files{"kustomization.yaml": "configMapGenerator: [{name: c, literals: ['v=pr-${ARGOCD_ENV_PR}']}]"}
}

// pluginConfig returns the flag for a plugin.yaml with that spec.
func pluginConfig(t *testing.T, spec string) string {
	return "--config-dir-path=" + files{"plugin.yaml": "{kind: ConfigManagementPlugin, metadata: {name: kustomize-preview}, spec: {" + spec + "}}"}.write(t)
}

// gate is a trusted function that runs until the test lets it end.
type gate struct {
	t   *testing.T
	dir string
}

func newGate(t *testing.T) gate { return gate{t, tempDir(t)} }

func (g gate) upload() upload {
	return generator("cd " + g.dir + "; touch entered; until [ -e open ]; do sleep 0.02; done; echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: through}}'").upload(g.t)
}

func (g gate) awaitEntry() {
	eventually(g.t, "the function to start", func() bool { _, err := os.Stat(g.dir + "/entered"); return err == nil })
}

func (g gate) open() { files{"open": ""}.writeTo(g.t, g.dir) }

func TestEveryRefusalWaitsForTheWholeStream(t *testing.T) {
	t.Parallel()
	// Far more than gRPC buffers, so that an early reply makes a Send fail.
	noise := make([]byte, 4<<20)
	rand.Read(noise)
	server, large := serve(t, nil, "--max-files=2"), files{"a": "", "b": "", "c": "", "noise": string(noise)}.upload(t)
	wantAll(t, server.render(large).failure, "--max-files")
	wantAll(t, server.render(upload{archive: noise}).failure, "damaged")
	if reply, err := call(t.Context(), server.MatchRepository, large); err != nil || reply.GetIsSupported() || reply.GetIsDiscoveryEnabled() {
		t.Errorf("without discovery, the match is %v, %v", reply, err)
	}
	reply, err := call(t.Context(), server.GetParametersAnnouncement, large)
	must(t, err)
	wantAll(t, reply.String(), "ownNamespace", "boolean", "array", "map")
}

func TestDamagedStreamsRenderNothing(t *testing.T) {
	t.Parallel()
	server, good := serve(t, nil), simple().upload(t, "ARGOCD_ENV_PR=1")
	wrongSum, cut, outside := good, good, good
	wrongSum.checksum, cut.archive, outside.path = "00", good.archive[:len(good.archive)-6], "../x"
	for want, request := range map[string]upload{
		"checksum": wrongSum, "cut short": cut, "is outside the repository": outside,
		`"../evil" is outside`: files{"../evil": ""}.upload(t), `"a" twice`: files{"a": "", "a/b": ""}.upload(t),
	} {
		wantAll(t, server.render(request).failure, want)
	}
	wantAll(t, server.render(good).succeeded(t), "pr-1")
}

func TestLargeMessagesAndLongErrors(t *testing.T) {
	t.Parallel()
	server := serve(t, nil)
	value := strings.Repeat("x", 5<<20)
	if got := server.render(simple().upload(t, "ARGOCD_ENV_PR="+value)).succeeded(t); !strings.Contains(got, value) {
		t.Error("the value is missing")
	}
	var literals []string
	for i := range 500 {
		literals = append(literals, fmt.Sprintf("'k%d=${ARGOCD_ENV_V%d:?未設定}'", i, i))
	}
	failure := server.render(files{"kustomization.yaml": "configMapGenerator: [{name: c, literals: [" + strings.Join(literals, ",") + "]}]"}.upload(t)).failure
	if wantAll(t, failure, "ARGOCD_ENV_V0 at kustomization.yaml:1: 未設定"); len(failure) > 7<<10 {
		t.Errorf("the error has %d bytes", len(failure))
	}
}

func TestTheReasonArrivesBeforeTheCallersDeadline(t *testing.T) {
	t.Parallel()
	server := serve(t, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	wantAll(t, server.renderWithin(ctx, generator("sleep 600").upload(t)).failure, "function ./fn.sh", "--repo-server-timeout-seconds")
}

func TestWorkersBoundTheWorkAndDeadlinesTheWait(t *testing.T) {
	t.Parallel()
	server, gate := serve(t, nil, "--exec=trusted", "--workers=1", withMetrics), newGate(t)
	server.render(simple().upload(t, "ARGOCD_ENV_PR=1")).succeeded(t)
	running := server.start(t.Context(), gate.upload())
	gate.awaitEntry()
	wantAll(t, server.render(simple().upload(t, "ARGOCD_ENV_PR=2")).succeeded(t), "pr-2")

	other := files{"kustomization.yaml": "configMapGenerator: [{name: other}]"}.upload(t)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	wantAll(t, server.renderWithin(ctx, other).failure, "waiting for one of the 1 --workers")
	patient := server.start(t.Context(), other)
	eventually(t, "a queue", func() bool { return strings.Contains(server.metrics(), "kustomize_preview_queue_length 1") })
	gate.open()
	wantAll(t, (<-running).succeeded(t)+(<-patient).succeeded(t), "through", "other")
}

func TestSIGTERMFinishesRunningRenders(t *testing.T) {
	t.Parallel()
	server, gate := serve(t, nil, "--exec=trusted"), newGate(t)
	running := server.start(t.Context(), gate.upload())
	gate.awaitEntry()
	must(t, server.cmd.Process.Signal(syscall.SIGTERM))
	eventually(t, "the socket to go", func() bool { _, err := os.Stat(server.socket); return err != nil })
	gate.open()
	wantAll(t, (<-running).succeeded(t), "through")
	must(t, server.cmd.Wait())
	if left, err := os.ReadDir(server.tmp); err != nil || len(left) > 0 {
		t.Errorf("it left %v, %v", left, err)
	}
}

func TestAKilledServersSocketAndFilesAreReplaced(t *testing.T) {
	t.Parallel()
	first := serve(t, nil)
	pod := command{env: []string{"ARGOCD_PLUGINSOCKFILEPATH=" + filepath.Dir(first.socket)}}
	pod.run(t, program, "probe").succeeded(t)
	pod.run(t, program, "serve").refused(t, "another server is listening")
	wantAll(t, fmt.Sprint(first.stop(syscall.SIGKILL)), "killed")
	pod.run(t, program, "probe").refused(t, "no server answers")

	second := serveOn(t, first.socket, first.tmp, nil)
	wantAll(t, second.render(simple().upload(t, "ARGOCD_ENV_PR=1")).succeeded(t), "pr-1")
	if dirs, err := os.ReadDir(second.tmp); err != nil || len(dirs) != 1 {
		t.Errorf("its tmp holds %v, %v", dirs, err)
	}
}

func TestPluginYAMLNamesTheSocket(t *testing.T) {
	t.Parallel()
	server := serveOn(t, tempDir(t)+"/kustomize-preview-v2.sock", tempDir(t), nil, pluginConfig(t, "version: v2, provideGitCreds: true"))
	if reply, err := server.CheckPluginConfiguration(t.Context(), &pluginpb.Empty{}); err != nil || !reply.GetProvideGitCreds() || reply.GetIsDiscoveryConfigured() {
		t.Errorf("got %v, %v", reply, err)
	}
}

func TestDiscovery(t *testing.T) {
	t.Parallel()
	request := files{"yes/kustomization.yaml": "", "yes/deep/er/marker.yml": "", "no/other.txt": ""}.upload(t, "ARGOCD_APP_NAME=shop")
	for _, form := range []string{
		`fileName: "./kustom*.yaml"`, `find: {glob: "**/marker.{yaml,yml}"}`,
		`find: {command: [sh, -c, 'test "$ARGOCD_APP_NAME" = shop && find . -name marker.yml']}`,
	} {
		server := serve(t, nil, pluginConfig(t, "discover: {"+form+"}"))
		for _, request.path = range []string{"yes", "no"} {
			if reply, err := call(t.Context(), server.MatchRepository, request); err != nil || !reply.GetIsDiscoveryEnabled() || reply.GetIsSupported() != (request.path == "yes") {
				t.Errorf("%s in %s: got %v, %v", form, request.path, reply, err)
			}
		}
	}
}

func TestSidecarGivesDefaultsAndRequestsCannotLoosenIt(t *testing.T) {
	t.Parallel()
	server := serve(t, []string{"ARGOCD_ENV_PR=default"}, "--exec=off")
	wantAll(t, server.render(simple().upload(t)).succeeded(t), "pr-default")
	wantAll(t, server.render(simple().upload(t, "ARGOCD_ENV_PR=own")).succeeded(t), "pr-own")
	wantAll(t, server.render(generator("").upload(t, "KUSTOMIZE_PREVIEW_EXEC=trusted", "ARGOCD_ENV_KUSTOMIZE_PREVIEW_EXEC=trusted")).failure, "--exec=off")
}

func TestLogsAndMetricsHoldOutcomesAndNoValues(t *testing.T) {
	t.Parallel()
	server := serve(t, nil, withMetrics, "--log-level=debug")
	identity := []string{"ARGOCD_APP_NAME=shop-pr-1", "ARGOCD_APP_REVISION=abc123", "ARGOCD_ENV_PR=" + canary}
	for _, tree := range []files{simple(), simple(), {"kustomization.yaml": "resources: ['${PR}']"}, crashes()["exit"]} {
		server.render(tree.upload(t, identity...))
	}
	var got []string
	for _, line := range server.logged("render") {
		_, timed := line["duration"].(float64)
		got = append(got, fmt.Sprint(line["application"], " ", line["revision"], " ", line["outcome"], " ", line["cache"], " ", timed))
	}
	wantAll(t, strings.Join(got, ","), "shop-pr-1 abc123 ok miss true,shop-pr-1 abc123 ok hit true,shop-pr-1 abc123 error miss true,shop-pr-1 abc123 crash miss true")
	wantAll(t, server.metrics(), `renders_total{outcome="ok"} 2`, `renders_total{outcome="crash"} 1`, `cache_lookups_total{result="hit"} 1`,
		`stage_duration_seconds_count{stage="build"} 3`, "worker_restarts_total 1", "queue_length 0")
	wantNone(t, server.log()+server.metrics(), canary, "cache_bytes 0")
	wantNone(t, serve(t, nil).log(), "metrics")
}

// crashes are the inputs on which kustomize exits, panics or never returns.
func crashes() map[string]files {
	const configMap = "apiVersion: v1\nkind: ConfigMap\n"
	prefixed := "namePrefix: p-\nresources: [c.yaml]"
	return map[string]files{
		"exit": {
			"kustomization.yaml": "resources: [c.yaml]\nconfigMapGenerator: [{name: c, behavior: merge, literals: [a=b]}]",
			"c.yaml":             configMap + "metadata: {name: c}\ndata: {'': x}",
		},
		"anchor":      {"kustomization.yaml": prefixed, "c.yaml": configMap + "metadata: {name: c}\ndata: &a {b: *a}"},
		"comma":       {"kustomization.yaml": prefixed, "c.yaml": configMap + "metadata: {name: 'a,b'}"},
		"annotations": {"kustomization.yaml": prefixed, "c.yaml": configMap + "metadata: {name: c, annotations: [a]}"},
		"number key":  {"kustomization.yaml": prefixed, "c.yaml": configMap + "metadata: {name: c}\ndata: {8080: x}"},
		"schema": {
			"kustomization.yaml": prefixed + "\nopenapi: {path: schema.json}\npatches: [{path: c.yaml}]",
			"c.yaml":             configMap + "metadata: {name: c}", "schema.json": "{]",
		},
	}
}
