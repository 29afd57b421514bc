package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	helm "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// contents are files by path. One that starts with -> is a link.
type contents map[string]string

func (c contents) open(t *testing.T) *source.Tree {
	t.Helper()
	dir := t.TempDir()
	for name, text := range c {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o700)
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			err = errors.Join(err, os.Symlink(target, name))
		} else {
			err = errors.Join(err, os.WriteFile(name, []byte(text), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	tree, err := source.OpenDirectory(dir, limit.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

func (c contents) packed(t *testing.T) string {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	writer := tar.NewWriter(zipped)
	var errs []error
	for name, text := range c {
		errs = append(errs, writer.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(text))}))
		_, err := writer.Write([]byte(text))
		errs = append(errs, err)
	}
	if err := errors.Join(append(errs, writer.Close(), zipped.Close())...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

const libIndex = "entries: {lib: [{version: 1.0.0, urls: [old.tgz]}, {version: 1.1.0, urls: [new.tgz]}]}"

// stage stages the chart in app. It returns the files' names and then what was fetched, or else the error.
func stage(t *testing.T, c contents, limits limit.Limits) string {
	t.Helper()
	var fetched, names []string
	puller := Puller{Limits: limits, Memory: memory{}, Download: func(request remote.Request) ([]byte, error) {
		address := request.URL
		if strings.HasSuffix(address, "index.yaml") {
			return []byte(libIndex), nil
		}
		fetched = append(fetched, "<"+filepath.Base(address))
		return []byte(contents{metadataFile: "name: lib"}.packed(t)), nil
	}}
	staged, err := (&Loader{Tree: c.open(t), Limits: limits}).Assemble("app", puller)
	if err != nil {
		return err.Error()
	}
	for _, f := range staged.files {
		names = append(names, strings.TrimSuffix(f.name, ".d/"+metadataFile))
	}
	slices.Sort(names)
	return strings.Join(append(names, fetched...), " ")
}

func needing(dependencies string, more contents) contents {
	c := contents{"app/Chart.yaml": "{apiVersion: v2, name: app, dependencies: [" + dependencies + "]}"}
	maps.Copy(c, more)
	return c
}

func TestStage(t *testing.T) {
	const lib, fetched = "{name: lib, version: 1.x, repository: 'https://charts.test'}", "charts/fetched-dependency-0.tgz"
	packedLib := contents{metadataFile: "name: lib"}.packed(t)
	for name, c := range map[string]struct {
		files contents
		want  string
	}{
		"a link is followed": {needing("", contents{"app/a": "->../a", "a": "", "app/.git/HEAD": ""}), "Chart.yaml a"},
		"ignored files":      {needing("", contents{"app/.helmignore": "\uFEFFbig/\r\n*.md\r\n", "app/big/a": "", "app/b/c.md": "->/etc"}), ".helmignore Chart.yaml"},
		"a vendored archive": {needing(lib, contents{"app/charts/any.tgz": packedLib}), "Chart.yaml charts/any.tgz"},
		"a vendored folder":  {needing(lib, contents{"app/charts/x/Chart.yaml": "name: lib"}), "Chart.yaml charts/x/Chart.yaml"},
		"an alias":           {needing(lib+","+lib, nil), "Chart.yaml " + fetched + " <new.tgz"},
		"one missing fetches all": {
			needing(lib+", {name: b, version: 2.x, repository: 'file://../b'}", contents{"app/charts/any.tgz": packedLib, "b/Chart.yaml": "version: 2.1.0"}),
			"Chart.yaml " + fetched + " charts/fetched-dependency-1/Chart.yaml <new.tgz",
		},
		"an old chart's lock": {
			contents{
				"app/Chart.yaml": "apiVersion: v1", "app/requirements.yaml": "dependencies: [" + lib + "]",
				"app/requirements.lock": "dependencies: [" + strings.Replace(lib, "1.x", "1.0.0", 1) + "]",
			},
			"Chart.yaml " + fetched + " requirements.lock requirements.yaml <old.tgz",
		},
	} {
		if got := stage(t, c.files, limit.Defaults()); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestStageRefuses(t *testing.T) {
	for want, files := range map[string]contents{
		`there is no Chart.yaml in "app"`:     {"app/a": ""},
		"app/Chart.yaml: error converting":    {"app/Chart.yaml": "a: ["},
		"app/out is outside the repository":   needing("", contents{"app/out": "->../.."}),
		"more than 64 levels":                 needing("", contents{"app/" + strings.Repeat("a/", 70) + "a": ""}),
		"app/Chart.lock is out of step":       needing("{name: lib}", contents{"app/Chart.lock": "digest: sha256:0"}),
		"it has no repository":                needing("{name: lib}", nil),
		"only Argo CD knows the repository":   needing("{name: lib, repository: '@stable'}", nil),
		"/lib is outside the repository":      needing("{name: lib, repository: 'file:///lib'}", contents{"app/lib/Chart.yaml": "{}"}),
		".helmignore is outside the":          needing("{name: lib, repository: 'file://../..'}", nil),
		`lib has the version "1.0.0", and "2`: needing("{name: lib, version: 2.x, repository: 'file://../lib'}", contents{"lib/Chart.yaml": "version: 1.0.0"}),
	} {
		if got := stage(t, files, limit.Defaults()); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAChartsSizeIsBounded(t *testing.T) {
	limits := limit.Defaults()
	limits.RemoteSize = 64 * limit.KiB
	large := strings.Repeat("a", 128<<10)
	for _, files := range []contents{{"app/a": large}, {"app/charts/a.tgz": contents{"a": large}.packed(t)}} {
		if got := stage(t, needing("", files), limits); !strings.Contains(got, limit.FlagRemoteSize) {
			t.Errorf("got %s", got)
		}
	}
}

func TestASchemaThatLeavesTheChartIsFound(t *testing.T) {
	for schema, want := range map[string]bool{
		`{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/a", "properties": {"$ref": {}}}`: false,
		`{"allOf": [{"$ref": "https://schemas.test/a.json"}]}`:                                              true,
		`{"\u0024ref": "file:///a.json"}`:                                                                   true,
		`{"$schema": "https://schemas.test/draft"}`:                                                         true,
	} {
		root := &helm.Chart{Metadata: &helm.Metadata{Name: "a"}}
		root.AddDependency(&helm.Chart{Metadata: &helm.Metadata{Name: "b"}, Schema: []byte(schema)})
		if got := dropOutsideSchemas(root); slices.Equal(got, []string{"a/charts/b/" + schemaFile}) != want {
			t.Errorf("%s: got %v", schema, got)
		}
	}
}

// A new release of either may bring a function that Chance has to stand in for.
func TestTheLibrariesAreThoseThatWereRead(t *testing.T) {
	modules, err := os.ReadFile("../../../go.mod")
	for _, want := range []string{"helm.sh/helm/v4 " + HelmVersion, "github.com/Masterminds/sprig/v3 v3.3.0"} {
		if !strings.Contains(string(modules), want+"\n") {
			t.Errorf("go.mod lacks %s: %v", want, err)
		}
	}
}
