package build_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

var errOffline = errors.New("the test has no network and no programs")

type fakeHost struct{ source.Reader }

func (fakeHost) Fetch(remote.Request) (remote.Response, error) { return remote.Response{}, errOffline }
func (fakeHost) Clone(remote.Base) error                       { return errOffline }
func (fakeHost) Run(external.Call) ([]byte, error)             { return nil, errOffline }
func (fakeHost) DependOn(...string)                            {}
func (fakeHost) Recall(store.Key) ([]byte, bool)               { return nil, false }
func (fakeHost) Keep(store.Key, []byte)                        {}
func (fakeHost) Uncacheable(cache.Reason)                      {}

// tree is files by path. "k" is short for kustomization.yaml.
type tree map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBuilder(t *testing.T, files tree) *build.Builder {
	return build.NewBuilder(t.TempDir(), fakeHost{openTree(t, files)})
}

func openTree(t *testing.T, files tree) *source.Tree {
	dir := t.TempDir()
	for name, text := range files {
		if filepath.Base(name) == "k" {
			name += "ustomization.yaml"
		}
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	opened, err := source.OpenDirectory(dir, limit.Defaults())
	must(t, err)
	t.Cleanup(func() { must(t, opened.Close()) })
	return opened
}

// job sets the variable V, and the destination, to value.
func job(t *testing.T, parameters, value string, tokenize bool) build.Job {
	app, err := application.New(application.Env{"ARGOCD_ENV_V": value, application.VarNamespace: value, application.VarParameters: parameters})
	must(t, err)
	return build.Job{Path: ".", Application: app, Limits: limit.Defaults(), Tokenize: tokenize}
}

func fillWith(cached *cache.Build, job build.Job) (string, error) {
	built, err := cached.Fill(fill.NewScope(job.Application.Variables, job.Limits), job.Limits.ReplySize)
	return strings.Join(built.Manifests, "\n"), err
}

// targetOf reads the preview's parameters, as a worker does.
func targetOf(job build.Job) build.ReadTarget {
	return func(r *application.Reader) build.Target {
		settings := preview.ReadSettings(job.Application, r)
		return build.Target{Namespace: settings.Namespace, Detaches: len(settings.DetachFrom) > 0, HasHosts: len(settings.Hosts) > 0}
	}
}

// answer returns a job's manifests, or its error's message.
func answer(t *testing.T, builder *build.Builder, job build.Job) string {
	result, err := builder.Run(job, targetOf(job))
	if err != nil {
		return err.Error()
	}
	manifests, err := fillWith(result.Build, job)
	must(t, err)
	return manifests
}

func TestAnUnsetVariableIsATypedError(t *testing.T) {
	builder := newBuilder(t, tree{"k": "namePrefix: ${ARGOCD_ENV_U}\nconfigMapGenerator: [{name: c}]"})
	result, err := builder.Run(job(t, "", "a", true), targetOf(job(t, "", "a", true)))
	missing, ok := errors.AsType[*fill.MissingError](err)
	if !ok || !slices.Equal(missing.Variables, []string{"ARGOCD_ENV_U at kustomization.yaml:1 (the nearest that is set: ARGOCD_ENV_V)"}) {
		t.Errorf("got %v", err)
	}
	if len(result.Uses) != 1 || result.Build != nil {
		t.Errorf("got %+v", result)
	}
}

func TestABuildEndsAtKustomizesOutput(t *testing.T) {
	builder := newBuilder(t, tree{"k": "configMapGenerator: [{name: c, literals: [a=shop.test]}]"})
	request := job(t, `[{"name": "hosts", "map": {"shop.test": "${V}.test"}}]`, "pr-1", true)
	result, err := builder.Run(request, targetOf(request))
	must(t, err)
	if got := answer(t, builder, request); !strings.Contains(got, "shop.test") || len(result.Build.Substitutions) > 0 {
		t.Errorf("got %s with %+v", got, result)
	}
}

func TestReleaseIsThatOfTheLibrary(t *testing.T) {
	module, err := os.ReadFile("../../go.mod")
	must(t, err)
	libraries := map[string]string{"v5.8.2": "v0.21.2"}
	if !strings.Contains(string(module), "sigs.k8s.io/kustomize/api "+libraries[build.Release]+"\n") {
		t.Errorf("go.mod does not have the library of kustomize %s", build.Release)
	}
}
