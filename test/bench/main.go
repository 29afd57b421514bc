// Command bench measures kustomize-preview beside Argo CD's own kustomize, the envsubst recipe and the limit for any
// plugin, and prints Markdown tables. Its arguments pick parts: repo-server, socket, commands, burst, large and scale.
//
// Each service is a base with five resources, which the overlay patches twice. The workload small has 2 services, shop 30
// and large 200, and the monorepo is shop beside 10,000 files. Each of 12 pull requests changes a source file of 4 kB.
// Contenders take turns, and the benchmark stops if two that should agree give different manifests.
//
//   - repo-server: each request checks out another commit, with Argo CD's own cache off and .git/* excluded. Ours and the
//     limit have 60 samples each, and the others 12. On the two slowest workloads they have 20 and 4.
//   - socket: Argo CD's client sends a ready tarball over a new connection. Processor time is the mean of 30 builds.
//   - burst: the sidecar has rendered nothing before, and each request has Argo CD's deadline of 60 s.
//   - large: the sidecar is shown a container of 2 GiB, which the kernel does not enforce. Meanwhile another process
//     asks for a small cached render every 100 ms.
//   - commands: each runs 12 times, on the ApplicationSet that init prints.
//
// Memory is the resident size of the server and its workers, sampled every 10 ms. Idle is 8 s after the last request.
package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

func main() { os.Exit(stack.Isolate(run)) }

func run() int {
	parts := map[string]func(*scope){
		"repo-server": throughRepoServer, "socket": atTheSocket, "commands": localCommands, "burst": burst, "large": largeReplies, "scale": scale,
	}
	names := os.Args[1:]
	if len(names) == 2 && names[0] == bystanderArgument {
		new(scope).run(func(s *scope) { standBy(s, names[1]) })
		return 0
	}
	if len(names) == 0 {
		names = []string{"repo-server", "socket", "commands", "burst", "large", "scale"}
	}
	for _, name := range names {
		if parts[name] == nil {
			fmt.Fprintf(os.Stderr, "%s is no part; choose from repo-server, socket, commands, burst, large and scale\n", name)
			return 2
		}
		new(scope).run(parts[name])
		fmt.Println()
	}
	return 0
}

// scope stands in for a test: it stops what was started.
type scope struct {
	parent   *scope
	cleanups []func()
	failed   bool
}

func (s *scope) run(part func(*scope)) {
	child := &scope{parent: s}
	part(child)
	child.close()
}

func (s *scope) close() {
	cleanups := s.cleanups
	s.cleanups = nil
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}

func (*scope) Helper()                {}
func (s *scope) Cleanup(clean func()) { s.cleanups = append(s.cleanups, clean) }
func (s *scope) Failed() bool         { return s.failed }

func (*scope) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (s *scope) Fatalf(format string, args ...any) {
	s.Logf(format, args...)
	for ; s != nil; s = s.parent {
		s.failed = true
		s.close()
	}
	os.Exit(1)
}

// samples are times in milliseconds.
type samples []float64

func (s *samples) measure(work func()) {
	start := time.Now()
	work()
	*s = append(*s, time.Since(start).Seconds()*1000)
}

func (s samples) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

// String gives the median for a table, and nothing for a contender that did not run.
func (s samples) String() string {
	if len(s) == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f ms", s.median())
}
