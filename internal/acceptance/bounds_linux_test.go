package acceptance

import (
	"archive/tar"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// peakMiB returns the most memory that the server's own process has had.
func (s *sidecar) peakMiB() int {
	status := read(s.t, fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	kibibytes, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status)[1])
	must(s.t, err)
	return kibibytes >> 10
}

func (s *sidecar) wantPeakBelow(mebibytes int) {
	s.t.Helper()
	if peak := s.peakMiB(); peak >= mebibytes {
		s.t.Errorf("the server took %d MiB", peak)
	}
}

// burst sends requests all at once, each over its own connection as Argo CD does, and has each answer checked.
func (s *sidecar) burst(count int, request func(number int) upload, check func(number int, got answer)) {
	var group sync.WaitGroup
	for number := range count {
		client := s.connect()
		group.Go(func() { check(number, client.render(request(number))) })
	}
	group.Wait()
}

func wantManifests(t *testing.T, got answer, text string) {
	t.Helper()
	if !strings.Contains(got.manifests, text) {
		t.Errorf("%q is missing from %.200q: %s", text, got.manifests, got.failure)
	}
}

func numbered(request upload) func(int) upload {
	return func(number int) upload { return request.with(fmt.Sprint("ARGOCD_ENV_PR=", number)) }
}

func wantNumber(t *testing.T) func(int, answer) {
	return func(number int, got answer) { wantManifests(t, got, fmt.Sprintf(`"pr-%d"`, number)) }
}

// withValue returns a tree whose ConfigMap has that text, beside the pull request's number.
func withValue(text string) files {
	return files{"kustomization.yaml": "configMapGenerator: [{name: c, files: [value], literals: ['v=pr-${ARGOCD_ENV_PR}']}]", "value": text}
}

// largeReply returns a tree that renders to that many megabytes.
func largeReply(megabytes int) files {
	tree := simple()
	tree["kustomization.yaml"] += "\nresources:\n"
	for i := range megabytes {
		name := fmt.Sprintf("large%d", i)
		tree["kustomization.yaml"] += "- " + name + "\n"
		tree[name] = fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: %s}}", name, strings.Repeat("x", 1e6))
	}
	return tree
}

// slowPatterns takes minutes for a long value of T, and no time for a short one.
func slowPatterns() files {
	return withValue(strings.Repeat("${ARGOCD_ENV_T##"+strings.Repeat("*a", 400)+"b|sha256}", 300))
}

// withEmptyFiles adds files whose paths are about that long.
func withEmptyFiles(t testing.TB, tree files, count, length int) upload {
	return upload{path: ".", archive: pack(t, func(entries *tar.Writer) error {
		tree.addTo(t, entries)
		for i := range count {
			name := fmt.Sprintf("%s%d/%s%d", strings.Repeat("d", length*3/5), i/1000, strings.Repeat("f", length/3), i)
			if err := entries.WriteHeader(&tar.Header{Name: name, Mode: 0o644}); err != nil {
				return err
			}
		}
		return nil
	})}
}

// The tests in this file are not parallel, since each fills the machine by itself.

func TestAHugeValueIsLeftToAWorker(t *testing.T) {
	server, request := serve(t, nil), withValue("x${ARGOCD_ENV_T//a/}y").upload(t, "ARGOCD_ENV_PR=1")
	wantManifests(t, server.render(request.with("ARGOCD_ENV_T=ab")), `"xby"`)
	wantManifests(t, server.render(request.with("ARGOCD_ENV_T=c"+strings.Repeat("a", 30e6))), `"xcy"`)
	if !server.cached() {
		t.Error("it was built again")
	}
	server.wantPeakBelow(300)
}

func TestHugeValuesArriveOneAtATime(t *testing.T) {
	server := serve(t, nil)
	request := simple().upload(t, "ARGOCD_ENV_UNUSED="+strings.Repeat("a", 20e6))
	server.burst(24, numbered(request), wantNumber(t))
	server.wantPeakBelow(450)
}

func TestAHugeDefaultIsLeftToAWorker(t *testing.T) {
	server := serve(t, nil)
	request := withValue("${ARGOCD_ENV_PR:-" + strings.Repeat("text ", 600_000) + "}").upload(t)
	server.render(request.with("ARGOCD_ENV_PR=1")).succeeded(t)
	server.burst(12, numbered(request), wantNumber(t))
	server.wantPeakBelow(200)
}

func TestSlowPatternsEndWithTheTimeout(t *testing.T) {
	server, request := serve(t, nil, "--timeout=10s"), slowPatterns().upload(t, "ARGOCD_ENV_PR=1")
	server.render(request.with("ARGOCD_ENV_T=a")).succeeded(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	wantAll(t, server.renderWithin(ctx, request.with("ARGOCD_ENV_T="+strings.Repeat("a", 100_000))).failure, "not finished within 10s")
	must(t, server.stop(syscall.SIGTERM))
}

func TestAQuickValueDoesNotWaitForASlowOne(t *testing.T) {
	server, request := serve(t, nil, "--workers=2", "--timeout=10m"), slowPatterns().upload(t, "ARGOCD_ENV_PR=1")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	slow := server.start(ctx, request.with("ARGOCD_ENV_T="+strings.Repeat("a", 100_000)))
	eventually(t, "the slow build to start", func() bool { return server.busyWorkers() > 0 })
	wantManifests(t, server.renderWithin(ctx, request.with("ARGOCD_ENV_T=a")), "pr-1")
	if len(slow) > 0 {
		t.Errorf("the slow build ended first: %v", <-slow)
	}
}

func TestASmallCachedBuildWaitsForNoBuild(t *testing.T) {
	server := serve(t, nil, "--workers=1", "--timeout=10m")
	small := files{"kustomization.yaml": "configMapGenerator: [{name: c, literals: ['a=pr-${PR}']}]"}.upload(t)
	server.expect(small.with("ARGOCD_ENV_PR=1"), "first-build", "pr-1")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	slow := server.start(ctx, slowPatterns().upload(t, "ARGOCD_ENV_PR=1", "ARGOCD_ENV_T="+strings.Repeat("a", 100_000)))
	eventually(t, "the slow build to start", func() bool { return server.busyWorkers() > 0 })
	wantManifests(t, server.renderWithin(ctx, small.with("ARGOCD_ENV_PR=2")), "pr-2")
	if len(slow) > 0 {
		t.Errorf("the slow build ended first: %v", <-slow)
	}
}

func TestASmallCachedBuildMayGiveALargePreview(t *testing.T) {
	server := serve(t, nil)
	tree := files{"kustomization.yaml": "configMapGenerator: [{name: c, files: [hosts]}]", "hosts": strings.Repeat("a.test ", 40_000)}
	host := strings.Repeat(strings.Repeat("a", 50)+".", 3) + "test"
	request := tree.upload(t, `ARGOCD_APP_PARAMETERS=[{"name": "hosts", "map": {"a.test": "pr-${PR}.`+host+`"}}]`)
	server.expect(request.with("ARGOCD_ENV_PR=1"), "first-build", "pr-1."+host)
	server.expect(request.with("ARGOCD_ENV_PR=2"), "hit", "pr-2."+host)
}

// busyWorkers counts those that have used more processor time than it takes to start.
func (s *sidecar) busyWorkers() (count int) {
	const userTime, ticksToStart = 11, 100
	for _, pid := range s.workers() {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // It may have ended.
		_, afterName, _ := strings.Cut(string(stat), ") ")
		if fields := strings.Fields(afterName); len(fields) > userTime {
			if ticks, _ := strconv.Atoi(fields[userTime]); ticks > ticksToStart {
				count++
			}
		}
	}
	return count
}

func TestABurstOfLargeRepliesIsAnswered(t *testing.T) {
	server := serve(t, nil, "--timeout=10m")
	server.burst(40, numbered(largeReply(10).upload(t)), wantNumber(t))
	server.wantPeakBelow(400)
}

func TestWhatFunctionsPrintPassesThroughTheServer(t *testing.T) {
	server := serve(t, nil, "--workers=4")
	server.burst(4, numbered(generator("head -c 105906176 /dev/zero").upload(t)), func(_ int, got answer) {
		wantAll(t, got.failure, "function ./fn.sh", "--max-reply-size")
	})
	for _, line := range server.logged("render") {
		if line["outcome"] != "limit" {
			t.Errorf("it logged %v", line)
		}
	}
	server.wantPeakBelow(100)
}

func TestPathsTakeNoMemory(t *testing.T) {
	server := serve(t, nil)
	server.burst(2, numbered(withEmptyFiles(t, simple(), 200_000, 240)), wantNumber(t))
	server.wantPeakBelow(100)
}

func TestUploadsWaitForDisk(t *testing.T) {
	const manyFiles, largeFiles = 20, 10
	server, gate := serve(t, nil, "--exec=trusted", "--workers=1", "--max-disk=32MiB", withMetrics), newGate(t)
	server.render(simple().upload(t, "ARGOCD_ENV_PR=1")).succeeded(t)
	running := server.start(t.Context(), gate.upload())
	gate.awaitEntry()

	large := withValue("")
	large["padding"] = strings.Repeat("x", 3<<20)
	var group sync.WaitGroup
	group.Go(func() { server.burst(manyFiles, numbered(withEmptyFiles(t, withValue(""), 3000, 10)), wantNumber(t)) })
	group.Go(func() { server.burst(largeFiles, numbered(large.upload(t)), wantNumber(t)) })
	eventually(t, "uploads to wait", func() bool { return t.Failed() || !strings.Contains(server.metrics(), "budget_queue_length 0") })
	wantManifests(t, server.render(simple().upload(t, "ARGOCD_ENV_PR=2")), "pr-2")

	// This is far more than gRPC buffers, so the caller is still sending when its time is up.
	noise := make([]byte, 3<<20)
	rand.Read(noise)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	wantAll(t, server.connect().renderWithin(ctx, files{"noise": string(noise)}.upload(t)).failure, "waiting for disk space", "--max-disk")
	gate.open()
	group.Wait()
	(<-running).succeeded(t)
}

func TestAFunctionCannotHoldAllTheDisk(t *testing.T) {
	server := serve(t, nil, "--max-disk=16MiB")
	wantAll(t, server.render(generator(`head -c 15000000 /dev/urandom >"$TMPDIR/large"; sleep 600`).upload(t)).failure, "--max-disk")
}

func TestABuildDoesNotAnswerForTheLastOnesMemory(t *testing.T) {
	const configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: fits}}`
	server := serve(t, nil, "--workers=1", "--max-memory=500MiB")
	wantManifests(t, server.render(template(`{{$s := "x"}}{{range 26}}{{$s = print $s $s}}{{end}}`+configMap).upload(t)), "fits")
	hungry := generator(`{ head -c 370000000 /dev/zero; sleep 1; } | tail >/dev/null; echo '` + configMap + `'`)
	wantManifests(t, server.render(hungry.upload(t)), "fits")
}

func TestUnreadRepliesHoldNeitherMemoryNorAStop(t *testing.T) {
	server, request := serve(t, nil, withMetrics), numbered(largeReply(10).upload(t))
	server.render(simple().upload(t, "ARGOCD_ENV_PR=1")).succeeded(t)
	server.render(request(0)).succeeded(t)
	const unread = 8
	for number := range unread {
		stream, err := server.connect().GenerateManifest(t.Context())
		must(t, err)
		must(t, sendAll(stream, request(number)))
		must(t, stream.CloseSend())
	}
	eventually(t, "replies to wait for memory", func() bool { return !strings.Contains(server.metrics(), "budget_queue_length 0") })
	wantManifests(t, server.render(simple().upload(t, "ARGOCD_ENV_PR=2")), "pr-2")

	stopped := make(chan error, 1)
	go func() { stopped <- server.stop(syscall.SIGTERM) }()
	eventually(t, "the server to stop", func() bool { return len(stopped) > 0 })
	must(t, <-stopped)
}

func TestARemovedScratchDirectoryIsMadeAgain(t *testing.T) {
	t.Parallel()
	tmp := filepath.Join(tempDir(t), "tmp")
	must(t, os.Mkdir(tmp, 0o700))
	server := serveOn(t, filepath.Join(tempDir(t), program+".sock"), tmp, nil)
	pod := command{env: []string{"ARGOCD_PLUGINSOCKFILEPATH=" + filepath.Dir(server.socket)}}
	request := generator("echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: built}}'").upload(t)
	for _, pattern := range []string{"/*/worker-*/bin/*", "/*/worker-*", "/*", ""} {
		wantManifests(t, server.render(request), "built")
		paths, err := filepath.Glob(tmp + pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			must(t, os.RemoveAll(path))
		}
	}
	must(t, os.WriteFile(tmp, nil, 0o600))
	pod.run(t, program, "probe").refused(t, "cannot build", "the temporary directory must be writable")
	must(t, os.Remove(tmp))
	pod.run(t, program, "probe").succeeded(t)
	wantManifests(t, server.render(request), "built")
}
