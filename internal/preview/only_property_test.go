package preview_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// callGraph is a made-up application. Workload i is named wI, and its Service, if it has one, sI.
type callGraph struct {
	calls                       [][]int
	hasService, isEntry, listed []bool
	resources                   []string
}

func newCallGraph(random *rand.Rand) callGraph {
	size := 2 + random.IntN(12)
	g := callGraph{calls: make([][]int, size)}
	for i := range size {
		g.hasService = append(g.hasService, random.IntN(5) > 0)
		g.isEntry = append(g.isEntry, g.hasService[i] && random.IntN(5) == 0)
		g.listed = append(g.listed, i == size-1 || random.IntN(8) == 0)
	}
	for from := range size {
		for to := range size {
			if to != from && g.hasService[to] && random.IntN(size) == 0 {
				g.calls[from] = append(g.calls[from], to)
			}
		}
		g.write(random, from)
	}
	random.Shuffle(len(g.resources), func(a, b int) { g.resources[a], g.resources[b] = g.resources[b], g.resources[a] })
	return g
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// write adds a workload's resources. Each call is a host between <// and >, wherever it stands.
func (g *callGraph) write(random *rand.Rand, at int) {
	var containers, volumes []string
	for _, to := range g.calls[at] {
		host := strings.ReplaceAll(pick(random, "s#", "s#.pr-7", "s#.pr-7.svc", "s#.pr-7.svc.cluster.local", "w#-0.s#", "w#-1.s#.pr-7.svc"), "#", fmt.Sprint(to))
		text, name := "<//"+host+">", fmt.Sprintf("d%d-%d", at, to)
		switch random.IntN(5) {
		case 0:
			containers = append(containers, fmt.Sprintf("{env: [{name: A, value: %q}]}", text))
		case 1:
			containers = append(containers, fmt.Sprintf("{args: [%q]}", text))
		case 2:
			containers = append(containers, fmt.Sprintf("{envFrom: [{configMapRef: {name: %s}}]}", name))
			g.resources = append(g.resources, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {A: %q}}", name, text))
		case 3:
			containers = append(containers, fmt.Sprintf("{env: [{name: A, valueFrom: {secretKeyRef: {name: %s, key: a}}}]}", name))
			g.resources = append(g.resources, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {a: %q}}", name, text))
		default:
			volumes = append(volumes, fmt.Sprintf("{secret: {secretName: %s}}", name))
			encoded := base64.StdEncoding.EncodeToString([]byte("# a file\nto = " + text))
			g.resources = append(g.resources, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {a: %q}}", name, encoded))
		}
	}
	workload := deployed(fmt.Sprint("w", at), "containers: ["+strings.Join(containers, ", ")+"], volumes: ["+strings.Join(volumes, ", ")+"]")
	g.resources = append(g.resources, strings.Replace(workload, "Deployment", pick(random, "Deployment", "StatefulSet", "DaemonSet"), 1))
	if g.hasService[at] {
		g.resources = append(g.resources, serviceFor(fmt.Sprint("s", at), fmt.Sprint("w", at)))
	}
	if g.isEntry[at] {
		g.resources = append(g.resources, strings.ReplaceAll(pick(random,
			"{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: e#}, spec: {defaultBackend: {service: {name: s#}}}}",
			"{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: e#}, spec: {rules: [{backendRefs: [{name: s#}]}]}}",
			"{apiVersion: v1, kind: Service, metadata: {name: e#}, spec: {type: LoadBalancer, selector: {app: w#}}}",
		), "#", fmt.Sprint(at)))
	}
}

// leadsToListed tries every path.
func (g *callGraph) leadsToListed(at int, path []int) bool {
	return g.listed[at] || slices.ContainsFunc(g.calls[at], func(next int) bool {
		return !slices.Contains(path, next) && g.leadsToListed(next, append(path, next))
	})
}

func (g *callGraph) only() string {
	var names []string
	for at, isListed := range g.listed {
		if isListed {
			names = append(names, fmt.Sprint("w", at))
		}
	}
	return strings.Join(names, ",")
}

// cluster has a preview in pr-7, and answers as DNS does. The baseline has every Service and pod.
type cluster map[string]manifest.Object

func newCluster(objects []manifest.Object) cluster {
	c := cluster{}
	for _, object := range objects {
		c[manifest.Identify(object).Name] = object
	}
	return c
}

// hostsOf reads what a workload is given, and fails if any of that is missing.
func (c cluster) hostsOf(t *testing.T, workload manifest.Object) []string {
	sources := []manifest.Object{workload}
	for _, reference := range manifest.References(workload) {
		if c[reference.Name] == nil {
			t.Errorf("%s is gone", reference)
		}
		sources = append(sources, c[reference.Name])
	}
	var hosts []string
	for _, source := range sources {
		manifest.EachText(source, func(path manifest.Path, text string) {
			if source["kind"] == "Secret" && path[0] == "data" {
				text = manifest.DecodeData(text)
			}
			if _, rest, found := strings.Cut(text, "<//"); found {
				hosts = append(hosts, strings.TrimSuffix(rest, ">"))
			}
		})
	}
	return hosts
}

// resolve returns the workload that a host leads to, as NAMESPACE/NAME, or "".
func (c cluster) resolve(host string) string {
	labels := strings.Split(host, ".")
	isPod := strings.HasPrefix(host, "w")
	if isPod {
		labels = labels[1:]
	}
	workload, service := "w"+labels[0][1:], c[labels[0]]
	switch target := manifest.Text(service, "spec", "externalName"); {
	case isPod && !strings.HasPrefix(host, workload+"-"):
		return ""
	case strings.Join(labels[1:], ".") == "staging.svc.cluster.local":
		return "staging/" + workload
	case target != "" && !isPod:
		return c.resolve(target)
	case manifest.Text(service, "spec", "selector", "app") == workload && c[workload] != nil:
		return "pr-7/" + workload
	}
	return ""
}

func TestEveryPathToAListedWorkloadStaysInThePreview(t *testing.T) {
	const seeds = 300
	dropped := 0
	for seed := range uint64(seeds) {
		g := newCallGraph(rand.New(rand.NewPCG(seed, 1)))
		c := newCluster(runOnly(t, output.Built{}, documents(g.resources...), g.only(), "shrink=true"))
		for at := range g.calls {
			name := fmt.Sprint("w", at)
			if want := g.listed[at] || g.isEntry[at] || g.hasService[at] && g.leadsToListed(at, nil); want != (c[name] != nil) {
				t.Fatalf("seed %d: should %s run? %v", seed, name, want)
			}
			if c[name] == nil {
				dropped++
				continue
			}
			var got, want []string
			for _, host := range c.hostsOf(t, c[name]) {
				got = append(got, c.resolve(host))
			}
			for _, to := range g.calls[at] {
				namespace := "staging"
				if g.isEntry[to] || g.leadsToListed(to, nil) {
					namespace = "pr-7"
				}
				want = append(want, fmt.Sprint(namespace, "/w", to))
			}
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Fatalf("seed %d: %s reaches %q, want %q", seed, name, got, want)
			}
		}
	}
	if dropped < seeds {
		t.Errorf("only %d workloads were left to the baseline, which tests little", dropped)
	}
}

func TestTheSelectionHasTheCallsAndTheReasons(t *testing.T) {
	for seed := range uint64(50) {
		g := newCallGraph(rand.New(rand.NewPCG(seed, 2)))
		built := output.Built{Manifests: manifesttest.JSON(t, documents(g.resources...))}
		settings := preview.Settings{Only: strings.Split(g.only(), ","), Baseline: "staging", Destination: "pr-7", Mode: preview.Mode{Explain: true}}
		result, err := preview.Run(t.Context(), built, settings, schema.Builtin())
		if err != nil {
			t.Fatal(err)
		}
		var got, want []string
		workloads := result.Selection.Workloads
		for _, call := range result.Selection.Calls {
			got = append(got, workloads[call.From].Name+" calls "+workloads[call.To].Name)
		}
		for _, workload := range workloads {
			got = append(got, workload.Name+" "+string(workload.Reason))
		}
		for at, callees := range g.calls {
			for _, to := range callees {
				want = append(want, fmt.Sprintf("w%d calls w%d", at, to))
			}
			want = append(want, fmt.Sprintf("w%d %s", at, g.reason(at)))
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

func (g *callGraph) reason(at int) preview.Reason {
	switch {
	case g.listed[at]:
		return preview.Listed
	case g.isEntry[at]:
		return preview.BehindEntry
	case g.hasService[at] && g.leadsToListed(at, nil):
		return preview.Caller
	}
	return preview.InBaseline
}
