package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"

	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

func TestChoose(t *testing.T) {
	versions := []string{"1.2.0", "1.10.0", "2.0.0", "3.0.0-rc.1", "nightly", "1.9.0"}
	for _, c := range []struct {
		chart Reference
		want  string
	}{
		{Reference{}, "2.0.0"},
		{Reference{Devel: true}, "3.0.0-rc.1"},
		{Reference{Version: "1.2.0"}, "1.2.0"},
		{Reference{Version: "^1"}, "1.10.0"},
		{Reference{Version: "nightly"}, "nightly"},
		{Reference{Version: "4.x"}, ""},
		{Reference{Version: "no range"}, ""},
	} {
		got := ""
		if at, err := c.chart.choose(versions); err == nil {
			got = versions[at]
		}
		if got != c.want {
			t.Errorf("%+v chose %q, want %q", c.chart, got, c.want)
		}
	}
}

// pull unpacks an archive with those entries, which a repository in memory serves. Each file is all x.
func pull(t *testing.T, entries ...tar.Header) (string, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	var errs []error
	for _, entry := range entries {
		errs = append(errs, writer.WriteHeader(&entry))
		_, err := io.WriteString(writer, strings.Repeat("x", int(entry.Size)))
		errs = append(errs, err)
	}
	if err := errors.Join(append(errs, writer.Close(), zipped.Close())...); err != nil {
		t.Fatal(err)
	}
	puller := Puller{Limits: limit.Defaults(), Memory: memory{}, Download: func(request remote.Request) ([]byte, error) {
		address := request.URL
		switch address {
		case "https://charts.test/stable/index.yaml":
			return []byte("entries: {web: [{version: 2.0.0}, {version: 1.0.0, urls: [web-1.tgz]}]}"), nil
		case "https://charts.test/stable/web-1.tgz":
			return archive.Bytes(), nil
		}
		return nil, fmt.Errorf("there is no %s", address)
	}}
	puller.Limits.RemoteSize = 100
	dir := filepath.Join(t.TempDir(), "chart")
	return dir, puller.Pull(Reference{Repo: "https://charts.test/stable", Name: "web"}, dir)
}

type memory map[store.Key][]byte

func (m memory) Keep(key store.Key, content []byte) { m[key] = content }

func (m memory) Recall(key store.Key) ([]byte, bool) {
	content, found := m[key]
	return content, found
}

func TestAnIndexIsKeptByItsContentAndTheChartsName(t *testing.T) {
	puller := Puller{Memory: memory{}}
	const first = "entries: {a: [{version: 1.0.0, urls: [a.tgz], digest: abc}], b: [{version: 2.0.0, urls: [b.tgz]}]}"
	for _, c := range []struct{ index, name, want string }{
		{first, "a", "[{1.0.0 abc [a.tgz]}]"},
		{first, "a", "[{1.0.0 abc [a.tgz]}]"},
		{first, "b", "[{2.0.0  [b.tgz]}]"},
		{strings.Replace(first, "1.0.0", "1.0.1", 1), "a", "[{1.0.1 abc [a.tgz]}]"},
	} {
		if entries, err := puller.entriesOf([]byte(c.index), c.name); fmt.Sprint(entries) != c.want {
			t.Errorf("got %v, %v; want %s", entries, err, c.want)
		}
	}
}

func TestPull(t *testing.T) {
	dir, err := pull(t, tar.Header{Name: "web/templates/a.yaml", Size: 3})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(filepath.Join(dir, "templates/a.yaml")); string(got) != "xxx" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPullRefuses(t *testing.T) {
	for want, entries := range map[string][]tar.Header{
		"exactly one chart":    {{Name: "web/a"}, {Name: "db/a"}},
		"holds the link web/b": {{Name: "web/a"}, {Name: "web/b", Typeflag: tar.TypeSymlink, Linkname: "a"}},
		"is outside":           {{Name: "../a"}},
		"--max-remote-size":    {{Name: "web/a", Size: 101}},
	} {
		if _, err := pull(t, entries...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
