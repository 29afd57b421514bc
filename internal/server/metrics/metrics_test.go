package metrics_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/render"
	"github.com/kustomize-preview/kustomize-preview/internal/server/metrics"
)

func scrape(t *testing.T, m *metrics.Metrics) string {
	server, err := m.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	response, err := http.Get("http://" + server.Addr + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestObserve(t *testing.T) {
	engine, err := render.New(render.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	m := metrics.New(engine)
	m.Observe(metrics.Rendered, time.Second, render.Result{})
	m.Observe(metrics.Rendered, time.Second, render.Result{Miss: cache.FirstBuild, Stages: render.Stages{Build: 3 * time.Second}})
	m.Observe(metrics.Rendered, 0, render.Result{Miss: cache.Function})
	m.Observe(metrics.Failed, 0, render.Result{Miss: cache.Function})
	text := scrape(t, m)
	for name, want := range map[string][]string{
		"cache_misses_total":         {`{reason="first-build"} 1`, `{reason="function"} 2`},
		"cache_lookups_total":        {`{result="hit"} 1`, `{result="miss"} 3`},
		"stage_duration_seconds_sum": {`{stage="build"} 3`, `{stage="receive"} 2`},
		"renders_total": {
			`{outcome="cancelled"} 0`, `{outcome="crash"} 0`, `{outcome="error"} 1`, `{outcome="limit"} 0`, `{outcome="ok"} 3`, `{outcome="timeout"} 0`,
		},
	} {
		var got []string
		for line := range strings.SplitSeq(text, "\n") {
			if series, found := strings.CutPrefix(line, "kustomize_preview_"+name); found {
				got = append(got, series)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
