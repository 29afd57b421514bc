package build_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// countingHost counts the runs of kustomize, each of which reads r.yaml once.
type countingHost struct {
	fakeHost
	inFlight *cache.InFlightBuild
	runs     int
}

func (h *countingHost) ReadFile(name string) ([]byte, error) {
	if name == "r.yaml" {
		h.runs++
	}
	_ = h.inFlight.Tree().CopyFile(io.Discard, name) // The read below has the error.
	return h.fakeHost.ReadFile(name)
}

func (h *countingHost) Uncacheable(reason cache.Reason) { h.inFlight.Abandon(reason) }

// runsFor renders with V and W, which stand in values with a space between them, and returns how often kustomize ran.
func runsFor(t *testing.T, c *cache.Cache, files tree, values string) int {
	opened := openTree(t, files)
	v, w, _ := strings.Cut(values, " ")
	app, err := application.New(application.Env{"ARGOCD_ENV_V": v, "ARGOCD_ENV_W": w})
	must(t, err)
	job := build.Job{Path: ".", Application: app, Limits: limit.Defaults(), Tokenize: true}
	inFlight, err := c.Get(t.Context(), cache.Query{
		Tree: opened, Variables: app.Variables,
		Use: func(build *cache.Build, _ limit.Size) error {
			return build.Fits(fill.NewScope(app.Variables, job.Limits))
		},
	})
	must(t, err)
	if inFlight == nil {
		return 0
	}
	job.NoTokens = inFlight.NoTokens()
	host := &countingHost{fakeHost: fakeHost{opened}, inFlight: inFlight}
	result, err := build.NewBuilder(t.TempDir(), host).Run(job, targetOf(job))
	if err != nil && inFlight.Reason() != cache.Function {
		t.Fatal(values, err)
	}
	if err == nil {
		inFlight.Complete(result.Build)
	}
	return host.runs
}

func TestATreeThatCannotTakeTokensIsBuiltOnce(t *testing.T) {
	toName := replacing(copyTo(fromValue, "ConfigMap", "metadata.name", ""))
	split := with(valueMap, replacing(copyTo("{kind: ConfigMap, fieldPath: data.d, options: {delimiter: .}}", "ConfigMap", "data.fixed", "")))
	byComponent := with(valueMap, "components: ['${W}']").and("plain/k", "{kind: Component, namePrefix: p-}").and("odd/k", "kind: Component\n"+toName)
	testsItsValue := with(valueMap, jsonPatch(`{"op": "test", "path": "/data/d", "value": "${W}"}`))
	function := transformed(valueMap, "", "{apiVersion: x/v1, kind: F, metadata: {name: f, annotations: {config.kubernetes.io/function: 'exec: {path: ./f}'}}}")
	type render struct {
		files  tree
		values string
	}
	for name, c := range map[string]struct {
		renders []render
		want    string
	}{
		"a feature":              {[]render{{with(valueMap, toName), "a"}, {nil, "b"}, {nil, "c"}, {nil, "b"}}, "[2 1 1 0]"},
		"until the tree changes": {[]render{{with(valueMap, toName), "a"}, {with(valueMap, ""), "b"}, {nil, "c"}}, "[2 1 0]"},
		"values that never fit":  {[]render{{split, "a.1"}, {nil, "a.2"}, {nil, "a.3"}}, "[2 1 1]"},
		"one author's value":     {[]render{{split, "a.1"}, {nil, "b"}, {nil, "c"}}, "[2 1 0]"},
		"one author's component": {[]render{{byComponent, "a odd"}, {nil, "b plain"}, {nil, "c plain"}, {nil, "d plain"}}, "[2 1 1 0]"},
		"a failure with tokens":  {[]render{{testsItsValue, "a a"}, {nil, "b b"}}, "[2 1]"},
		"a function":             {[]render{{function, "a"}, {nil, "b"}, {nil, "c"}}, "[2 1 1]"},
	} {
		kept, files := cache.NewCache(limit.MiB), tree{}
		var runs []int
		for _, next := range c.renders {
			if next.files != nil {
				files = next.files
			}
			runs = append(runs, runsFor(t, kept, files, next.values))
		}
		if got := fmt.Sprint(runs); got != c.want {
			t.Errorf("%s: kustomize ran %s times, want %s", name, got, c.want)
		}
	}
}

func TestAFailureWithTokensHoldsOnlyForTheSameBuiltInValues(t *testing.T) {
	files := with(valueMap, "namePrefix: ${W}\n"+jsonPatch(`{"op": "test", "path": "/data/d", "value": "${V}${W:+}"}`))
	kept := cache.NewCache(limit.MiB)
	if got := fmt.Sprint(runsFor(t, kept, files, "a x"), runsFor(t, kept, files, "b x"), runsFor(t, kept, files, "c y")); got != "2 1 2" {
		t.Errorf("kustomize ran %s times", got)
	}
}

func TestTokensGetAnotherTryNowAndThen(t *testing.T) {
	files, kept := with(valueMap, replacing(copyTo(fromValue, "ConfigMap", "metadata.name", ""))), cache.NewCache(limit.MiB)
	var twice []int
	for i := range 40 {
		if runsFor(t, kept, files, fmt.Sprint("v", i)) == 2 {
			twice = append(twice, i)
		}
	}
	if fmt.Sprint(twice) != "[0 33]" {
		t.Errorf("these renders were built twice: %v", twice)
	}
}
