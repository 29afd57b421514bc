package cache_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// request is a render whose build reads one file, and writes its content and the variable V into a ConfigMap.
type request struct {
	content, value, origin string
	// during is what else the build does.
	during      func(*cache.InFlightBuild)
	spareWorker bool
	// outside is the answer to any question about what is outside the repository. With "", none may be asked.
	outside string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// render returns the reason for the miss, or "hit".
func (r request) render(t *testing.T, c *cache.Cache) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "f"), []byte(r.content), 0o600))
	tree, err := source.OpenDirectory(dir, limit.Defaults())
	must(t, err)
	defer tree.Close()
	scope := fill.NewScope(map[string]string{"ARGOCD_ENV_V": r.value}, limit.Defaults())
	scope.Effort = placeholder.NewEffort(1 << 20)
	var built output.Built
	use := func(build *cache.Build, _ limit.Size) (err error) {
		built, err = build.Fill(scope, limit.MiB)
		return err
	}
	ask := func(question reading.Question) (string, error) {
		if r.outside == "" {
			t.Errorf("it asked %v", question)
		}
		return r.outside, nil
	}
	inFlight, err := c.Get(t.Context(), cache.Query{
		Key: "k", Origin: cache.Origin{Project: r.origin}, Tree: tree, Variables: scope.Variables, Use: use, TakeSpareWorker: func() bool { return r.spareWorker },
		Fits: func(build *cache.Build) error { return build.Fits(scope) }, Ask: ask,
	})
	must(t, err)
	if inFlight == nil {
		if want := `{"data":{"file":"` + r.content + `","value":"` + r.value + `"}}`; built.Manifests[0] != want {
			t.Errorf("got %s, want %s", built.Manifests[0], want)
		}
		return "hit"
	}
	var content strings.Builder
	must(t, inFlight.Tree().CopyFile(&content, "f"))
	if r.during != nil {
		r.during(inFlight)
	}
	recording := cache.NewRecording("")
	token, _ := recording.Filled(fill.Filling{Source: "${V}", Value: placeholder.Value{Text: r.value}, Field: fill.Field{In: fill.InGenerator}})
	objects := []manifest.Object{{"data": map[string]any{"file": content.String(), "value": token}}}
	build, err := recording.Finish(objects, output.Built{}, schema.Builtin)
	must(t, err)
	inFlight.Complete(build)
	return string(inFlight.Reason())
}

func readMuch(inFlight *cache.InFlightBuild) {
	for range 100 {
		_, _ = inFlight.Tree().Resolve("/" + strings.Repeat("x", 100_000))
	}
}

func TestARenderWaitsForAnEqualBuildUnlessThatIsSlowAndAWorkerIsFree(t *testing.T) {
	for name, c := range map[string]struct {
		takes  time.Duration
		second request
		want   string
	}{
		"a quick build":           {time.Second / 2, request{content: "a", value: "2", spareWorker: true}, "hit"},
		"a slow one":              {time.Minute, request{content: "a", value: "2", spareWorker: true}, "first-build"},
		"that, with no worker":    {time.Minute, request{content: "a", value: "2"}, "hit"},
		"that, with equal values": {time.Minute, request{content: "a", value: "1", spareWorker: true}, "hit"},
	} {
		synctest.Test(t, func(t *testing.T) {
			builds := cache.NewCache(limit.MiB)
			var group sync.WaitGroup
			group.Go(func() {
				request{content: "a", value: "1", during: func(*cache.InFlightBuild) { time.Sleep(c.takes) }}.render(t, builds)
			})
			synctest.Wait()
			if got := c.second.render(t, builds); got != c.want {
				t.Errorf("%s: got %s", name, got)
			}
			group.Wait()
		})
	}
}

func TestWhatASecondRequestFinds(t *testing.T) {
	plain := request{content: "a", value: "1"}
	doing := func(during func(*cache.InFlightBuild)) request {
		return request{content: "a", value: "1", origin: "team-a", during: during}
	}
	reads := func(kind reading.Kind, answer string) request {
		r := doing(func(f *cache.InFlightBuild) {
			f.Read(reading.Reading{Question: reading.Question{Kind: kind}, Answer: answer})
		})
		r.outside = answer
		return r
	}
	byCommit, byBranch, withChart := reads(reading.Commit, "a"), reads(reading.Ref, "a"), reads(reading.Variable, "a")
	large := request{content: strings.Repeat("a", 5000), value: "1"}
	for name, c := range map[string]struct {
		first, second request
		want          string
	}{
		"another value":                {plain, request{content: "a", value: "2"}, "first-build hit"},
		"another file":                 {plain, request{content: "b", value: "1"}, "first-build files-changed"},
		"a value that is no token":     {plain, request{content: "a", value: " 2"}, "first-build value"},
		"a huge value":                 {plain, request{content: "a", value: strings.Repeat("2", 2<<20)}, "first-build too-large"},
		"a build that does not fit":    {large, large, "too-large too-large"},
		"a base by commit":             {byCommit, byCommit, "first-build hit"},
		"that, for another project":    {byCommit, plain, "first-build other-project"},
		"a base by branch":             {byBranch, byBranch, "first-build hit"},
		"that, once it has moved":      {byBranch, reads(reading.Ref, "b"), "first-build remote-content"},
		"that, with other files":       {byBranch, request{content: "b", value: "1", origin: "team-a"}, "first-build files-changed"},
		"that, with other values":      {byBranch, request{content: "a", value: " 2", origin: "team-a"}, "first-build value"},
		"other credentials":            {byCommit, reads(reading.Commit, "b"), "first-build credentials"},
		"what cannot be asked again":   {reads(reading.File, ""), plain, "remote-content first-build"},
		"a chart, for another project": {withChart, request{content: "a", value: "1", outside: "a"}, "first-build hit"},
		"another variable":             {withChart, reads(reading.Variable, "b"), "first-build chart"},
		"too many inputs":              {doing(readMuch), plain, "too-large first-build"},
		"a program":                    {doing((*cache.InFlightBuild).RanProgram), plain, "function first-build"},
	} {
		builds := cache.NewCache(4 * limit.KiB)
		if got := c.first.render(t, builds) + " " + c.second.render(t, builds); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAChartSeesNoToken(t *testing.T) {
	recording := cache.NewRecording("")
	recording.Kustomization(&types.Kustomization{HelmCharts: []types.HelmChart{{Name: "web"}}})
	if token, replaced := recording.Filled(fill.Filling{Value: placeholder.Value{Text: "a"}, Field: fill.Field{In: fill.InGenerator}}); replaced {
		t.Errorf("it got %s", token)
	}
}
