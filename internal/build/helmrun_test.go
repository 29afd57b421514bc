package build_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// keepingHost has a helm whose guarded runs fail while draws is true, and notes each run.
type keepingHost struct {
	fakeHost
	kept  map[store.Key][]byte
	draws bool
	runs  string
}

func (*keepingHost) UseHelm(...string) string             { return "helm" }
func (h *keepingHost) Keep(key store.Key, content []byte) { h.kept[key] = content }

func (h *keepingHost) Recall(key store.Key) ([]byte, bool) {
	content, found := h.kept[key]
	return content, found
}

func (h *keepingHost) Run(call external.Call) ([]byte, error) {
	if !call.Pure {
		h.runs += "plain "
		return []byte(plainMap), nil
	}
	h.runs += "guarded "
	if h.draws {
		return nil, errors.New("impure")
	}
	return []byte(plainMap), nil
}

func TestAGuardedCopyNeverTakesABuildOverItsLimits(t *testing.T) {
	files := tree{"Chart.yaml": "name: web"}
	for i := range 20 {
		files[fmt.Sprint("templates/", i)] = "{{ if false }}{{ now }}{{ end }}"
	}
	for want, limits := range map[string][]func(*limit.Limits){
		"guarded ": {func(*limit.Limits) {}},
		"plain ":   {func(l *limit.Limits) { l.RemoteSize = limit.MiB }, func(l *limit.Limits) { l.Disk = 4 * limit.MiB }},
	} {
		for _, lower := range limits {
			host := &keepingHost{fakeHost: fakeHost{openTree(t, files)}, kept: map[store.Key][]byte{}}
			dir := t.TempDir()
			must(t, os.Mkdir(filepath.Join(dir, "tmp"), 0o700))
			must(t, os.WriteFile(filepath.Join(dir, "tmp", "fetched"), bytes.Repeat([]byte("a"), 1000<<10), 0o600))
			request := job(t, `[{"name": "sourceType", "string": "helm"}, {"name": "helmReleaseName", "string": "web"}]`, "pr-1", false)
			request.Options.EnableHelm = true
			lower(&request.Limits)
			_, err := build.NewBuilder(dir, host).Run(request, targetOf(request))
			must(t, err)
			if host.runs != want {
				t.Errorf("with %v, it ran %q", request.Limits, host.runs)
			}
		}
	}
}

func TestAnImpureChartRunsOnceForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := tree{"Chart.yaml": "name: web", "templates/a": "{{ if .Values.a }}{{ now }}{{ end }}"}
		host := &keepingHost{fakeHost: fakeHost{openTree(t, files)}, kept: map[store.Key][]byte{}}
		dir := t.TempDir()
		must(t, os.Mkdir(filepath.Join(dir, "tmp"), 0o700))
		request := job(t, `[{"name": "sourceType", "string": "helm"}, {"name": "helmReleaseName", "string": "web"}]`, "pr-1", false)
		request.Options.EnableHelm = true
		for i, step := range []struct {
			after time.Duration
			draws bool
			want  string
		}{
			{0, true, "guarded plain "}, {time.Minute, true, "plain "}, {time.Hour, false, "guarded "}, {time.Hour, false, ""},
		} {
			time.Sleep(step.after)
			host.draws, host.runs = step.draws, ""
			_, err := build.NewBuilder(dir, host).Run(request, targetOf(request))
			must(t, err)
			if host.runs != step.want {
				t.Errorf("build %d ran %q", i, host.runs)
			}
		}
	})
}
