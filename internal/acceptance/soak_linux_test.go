package acceptance

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var soakRequests = flag.Int("soak-requests", 240, "requests that TestSoak sends") //nolint:gochecknoglobals // go test reads flags before any test runs.

// processesIn lists the live processes whose working directory is below dir, with their command lines.
// That is every worker and every program of a server whose tmp it is.
func processesIn(dir string) map[int]string {
	found := map[int]string{}
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir+"/") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			line, _ := os.ReadFile(filepath.Dir(link) + "/cmdline")
			found[pid] = strings.ReplaceAll(string(line), "\x00", " ")
		}
	}
	return found
}

func (s *sidecar) workers() (pids []int) {
	for pid, line := range processesIn(s.tmp) {
		if strings.Contains(line, program+" "+s.tmp) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (s *sidecar) programs() int { return len(processesIn(s.tmp)) - len(s.workers()) }

func TestNoProgramOutlivesItsRender(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--exec=sandboxed", "--exec=trusted"} {
		server := serve(t, nil, mode)
		server.render(generator("sleep 600 >/dev/null 2>&1 &\necho '{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}'").upload(t)).succeeded(t)
		eventually(t, "the background job to end", func() bool { return server.programs() == 0 })

		ctx, cancel := context.WithCancel(t.Context())
		server.start(ctx, generator("trap '' TERM; sleep 600 & sleep 600 & wait").upload(t))
		eventually(t, "the function's children", func() bool { return server.programs() >= 4 })
		cancel()
		eventually(t, "them to end", func() bool { return server.programs() == 0 && strings.Contains(server.log(), "cancelled") })
	}
}

// customSchema changes how a list merges, and would spoil the next build in the same process.
func customSchema(with bool) files {
	tree := files{
		"kustomization.yaml": "resources: [r.yaml]\npatches: [{path: patch.yaml}]\n",
		"r.yaml":             "{apiVersion: example.test/v1, kind: Fleet, metadata: {name: f}, spec: {ships: [{name: a}, {name: b}]}}",
		"patch.yaml":         "{apiVersion: example.test/v1, kind: Fleet, metadata: {name: f}, spec: {ships: [{name: a, pr: ${PR}}]}}",
		"schema.json": `{"definitions": {"Fleet": {"x-kubernetes-group-version-kind": [{"group": "example.test", "kind": "Fleet", "version": "v1"}], "properties": {"spec":
			{"properties": {"ships": {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}}}`,
	}
	if with {
		tree["kustomization.yaml"] += "openapi: {path: schema.json}"
	}
	return tree
}

func TestSoak(t *testing.T) {
	const clients, pulls, longSoak = 16, 4, 1000
	shop := upload{archive: packDirectory(t, repository+"/examples")}
	var good []upload
	for number := range pulls {
		value := fmt.Sprint("ARGOCD_ENV_PR=", number)
		for _, shop.path = range []string{"shop/preview", "ingress/replacements", "template"} {
			good = append(good, shop.with(fmt.Sprint("ARGOCD_ENV_PR_NUMBER=", number)))
		}
		good = append(good, customSchema(true).upload(t, value), customSchema(false).upload(t, value),
			generator(`echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: c$ARGOCD_ENV_PR}}"`).upload(t, value))
	}
	// Only the long soak has the time for heavy requests at their full size.
	// The cache holds few of the largest builds, so that builds are dropped and made again throughout.
	percent, cacheSize := 2, "40KiB"
	if *soakRequests >= longSoak {
		percent, cacheSize = 100, "14MiB"
	}
	server, serial := serve(t, nil, "--workers=4", "--cache-size="+cacheSize, "--timeout=10m"), serve(t, nil, "--cache-size=0")
	var want []string
	for _, request := range good {
		want = append(want, serial.render(request).succeeded(t))
	}
	if !strings.Contains(want[3], `"b"`) || strings.Contains(want[4], `"b"`) {
		t.Fatalf("the custom schema makes no difference, or leaks: %s %s", want[3], want[4])
	}
	bad := []upload{aliasBomb().upload(t), generator("exit 1").upload(t), {archive: shop.archive[:900]}, {archive: shop.archive, checksum: "00"}, {archive: []byte("no gzip")}}
	for _, name := range slices.Sorted(maps.Keys(crashes())) {
		bad = append(bad, crashes()[name].upload(t))
	}

	s := soak{sidecar: server, good: good, want: want, bad: bad, heavy: heavyRequests(t, percent), hang: generator("sleep 600 & sleep 600").upload(t)}
	var group sync.WaitGroup
	for client := range uint64(clients) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, client))
			for range (*soakRequests + clients - 1) / clients {
				s.step(random)
			}
		})
	}
	group.Wait()
	t.Logf("%d renders were logged; %d workers were killed, which failed %d good ones", len(server.logged("render")), s.kills, s.lost)
	if s.lost > s.kills {
		t.Errorf("%d good renders failed for %d killed workers", s.lost, s.kills)
	}
	t.Logf("the server took %d MiB", server.peakMiB())
	if percent == 100 {
		server.wantPeakBelow(500)
	}
	checkNothingIsLeft(t, server, serial)
}

type soak struct {
	*sidecar
	good, bad []upload
	want      []string
	heavy     []heavy
	hang      upload

	mutex       sync.Mutex
	kills, lost int
}

func (s *soak) step(random *rand.Rand) {
	switch choice := random.IntN(100); {
	case choice < 6:
		s.sendHeavy(s.heavy[random.IntN(len(s.heavy))])
	case choice < 65:
		at := random.IntN(len(s.good))
		got := s.render(s.good[at])
		if got.manifests == "" && strings.Contains(got.failure, "signal: killed") {
			s.count(&s.lost)
		} else if got.manifests != s.want[at] {
			s.t.Errorf("request %d gave %s\nand alone %s", at, got, s.want[at])
		}
	case choice < 85:
		if got := s.render(s.bad[random.IntN(len(s.bad))]); got.failure == "" || strings.Contains(got.failure, "EOF") && !strings.Contains(got.failure, "damaged") {
			s.t.Errorf("a bad request gave %s", got)
		}
	case choice < 91:
		ctx, cancel := context.WithTimeout(s.t.Context(), time.Duration(random.IntN(1000))*time.Millisecond)
		defer cancel()
		if got := s.renderWithin(ctx, s.hang); got.failure == "" {
			s.t.Errorf("a hanging function gave %s", got)
		}
	case choice < 97:
		ctx, cancel := context.WithCancel(s.t.Context())
		defer cancel()
		if stream, err := s.GenerateManifest(ctx); err != nil || sendAll(stream, upload{archive: s.good[0].archive[:2000]}) != nil {
			s.t.Errorf("a stream did not open: %v", err)
		}
	default:
		if workers := s.workers(); len(workers) > 0 && syscall.Kill(workers[0], syscall.SIGKILL) == nil {
			s.count(&s.kills)
		}
	}
}

func (s *soak) sendHeavy(next heavy) {
	ctx, cancel := context.WithTimeout(s.t.Context(), cmp.Or(next.patience, time.Hour))
	defer cancel()
	got := s.renderWithin(ctx, next.request)
	if strings.Contains(got.failure, "signal: killed") {
		s.count(&s.lost)
	} else if !strings.Contains(got.manifests+got.failure, next.want) {
		s.t.Errorf("%s gave %.300s", next.name, got)
	}
}

func (s *soak) count(counter *int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	*counter++
}

// holdings counts a server's descriptors and files, less those that each worker has.
func (s *sidecar) holdings() string {
	const descriptorsPerWorker, filesPerWorker = 4, 6
	workers, _ := filepath.Glob(s.tmp + "/*/worker-*")
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.cmd.Process.Pid))
	must(s.t, err)
	entries := 0
	must(s.t, filepath.WalkDir(s.tmp, func(string, fs.DirEntry, error) error { entries++; return nil }))
	return fmt.Sprintf("%d descriptors, %d files, %d programs, %d dead workers",
		len(descriptors)-descriptorsPerWorker*len(workers), entries-filesPerWorker*len(workers), s.programs(), len(workers)-len(s.workers()))
}

func checkNothingIsLeft(t *testing.T, server, calm *sidecar) {
	defer func() {
		if t.Failed() && server.cmd.ProcessState == nil {
			t.Logf("the server holds %s, and a calm one %s", server.holdings(), calm.holdings())
		}
	}()
	eventually(t, "the server to hold what a calm one does", func() bool { return server.holdings() == calm.holdings() })
	if workers := server.workers(); len(workers) > 4 {
		t.Errorf("there are %d workers", len(workers))
	}
	must(t, server.stop(syscall.SIGTERM))
	if left, err := os.ReadDir(server.tmp); err != nil || len(left) > 0 || len(processesIn(server.tmp)) > 0 {
		t.Errorf("it left %v and %v: %v", left, processesIn(server.tmp), err)
	}
}
