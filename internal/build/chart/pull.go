package chart

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/external/reading"
	fetching "github.com/kustomize-preview/kustomize-preview/internal/external/remote"

	"github.com/Masterminds/semver/v3"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// A registry has a chart as a layer of one of these types.
const (
	chartLayer      = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	olderChartLayer = "application/tar+gzip"
)

// Reference names a chart. Version may be a range, or empty for the newest.
type Reference struct {
	Repo, Name, Version string
	Devel               bool
	// IsSource is true for a source's own chart. Argo CD finds that one's version itself, and takes more than Helm does.
	IsSource bool
}

// Puller fetches charts.
type Puller struct {
	// Registry gets the tokens that a registry asks for.
	Registry *http.Client
	Download func(fetching.Request) ([]byte, error)
	Memory   Memory
	Limits   limit.Limits
}

// Pull unpacks a chart as dir.
func (p Puller) Pull(chart Reference, dir string) error {
	fetch := p.fromRepository
	if strings.HasPrefix(chart.Repo, "oci://") {
		fetch = p.fromRegistry
	}
	archive, err := fetch(chart)
	if err != nil {
		return err
	}
	limits := p.Limits
	limits.UnpackedSize = min(limits.UnpackedSize, limits.RemoteSize)
	tree, err := source.ReadArchive(context.Background(), bytes.NewReader(archive), limits, source.Room{})
	if _, tooLarge := errors.AsType[*limit.Error](err); tooLarge {
		return limit.Exceeded("its unpacked size", limits.RemoteSize, limit.FlagRemoteSize)
	}
	if err != nil {
		return err
	}
	defer tree.Close()
	top, err := tree.ReadDir(".")
	if err != nil || len(top) != 1 {
		return errors.New("its archive does not hold exactly one chart")
	}
	return unpack(tree, top[0], dir)
}

// unpack writes no links: helm itself unpacks none.
func unpack(tree *source.Tree, name, target string) error {
	entry, err := tree.Resolve(name)
	if err != nil || entry.Path != name {
		return fmt.Errorf("its archive holds the link %s", name)
	}
	if !entry.Dir {
		data, err := tree.ReadFile(name)
		return errors.Join(err, os.WriteFile(target, data, 0o600))
	}
	children, err := tree.ReadDir(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(target, 0o700); err != nil {
		return err
	}
	for _, child := range children {
		if err := unpack(tree, name+"/"+child, filepath.Join(target, child)); err != nil {
			return err
		}
	}
	return nil
}

// choose picks a version as helm does: the exact one, or else the highest in the range.
func (r Reference) choose(versions []string) (int, error) {
	if at := slices.Index(versions, r.Version); at >= 0 {
		return at, nil
	}
	wanted := r.versionRange()
	at, found := highest(versions, wanted)
	if !found {
		return 0, fmt.Errorf("its repository has no version %q of it; check the name and the version", wanted)
	}
	return at, nil
}

func (r Reference) versionRange() string {
	switch {
	case r.Version != "":
		return r.Version
	case r.Devel:
		return ">0.0.0-0"
	}
	return "*"
}

func highest(versions []string, versionRange string) (at int, found bool) {
	constraint, err := semver.NewConstraint(versionRange)
	if err != nil {
		return 0, false
	}
	var best *semver.Version
	for i, text := range versions {
		version, err := semver.NewVersion(text)
		if err != nil || !constraint.Check(version) {
			continue
		}
		if best == nil || version.GreaterThan(best) {
			best, at = version, i
		}
	}
	return at, best != nil
}

func (p Puller) fromRepository(chart Reference) ([]byte, error) {
	base, err := url.Parse(chart.Repo)
	if err != nil || base.Host == "" {
		return nil, errors.New("its repo must be an https://, http:// or oci:// URL")
	}
	base = base.JoinPath("index.yaml")
	text, err := p.Download(fetching.Request{URL: base.String(), Kind: reading.File})
	if err != nil {
		return nil, err
	}
	entries, err := p.entriesOf(text, chart.Name)
	if err != nil {
		return nil, err
	}
	var versions []string
	for _, entry := range entries {
		versions = append(versions, entry.Version)
	}
	at, err := chart.choose(versions)
	if err != nil {
		return nil, err
	}
	address, err := base.Parse(entries[at].URLs[0])
	if err != nil {
		return nil, errors.New("its repository's index gives no valid URL for it")
	}
	if address.Scheme == "oci" {
		return p.fetchLayer(strings.TrimPrefix(address.String(), "oci://"), Reference{Version: versions[at]})
	}
	// The query may be a token, which is for this repository alone.
	if written, _ := url.Parse(entries[at].URLs[0]); !written.IsAbs() && written.Host == "" {
		address.RawQuery = base.RawQuery
	}
	return p.Download(fetching.Request{URL: address.String(), Kind: reading.Archive, Digest: strings.TrimPrefix(entries[at].Digest, "sha256:")})
}

func (p Puller) fromRegistry(chart Reference) ([]byte, error) {
	return p.fetchLayer(strings.TrimPrefix(chart.Repo, "oci://")+"/"+chart.Name, chart)
}

func (p Puller) fetchLayer(name string, chart Reference) ([]byte, error) {
	ctx := context.Background() // The worker is killed when the render ends.
	repository, err := remote.NewRepository(name)
	if err != nil {
		return nil, err
	}
	repository.Client = p.Registry
	tag, err := chart.tagIn(ctx, repository)
	if err != nil {
		return nil, err
	}
	_, text, err := oras.FetchBytes(ctx, repository, tag, oras.DefaultFetchBytesOptions)
	if err != nil {
		return nil, err
	}
	var described oci.Manifest
	if err := json.Unmarshal(text, &described); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(described.Layers, func(layer oci.Descriptor) bool {
		return layer.MediaType == chartLayer || layer.MediaType == olderChartLayer
	})
	switch {
	case at < 0:
		return nil, errors.New("what the registry has there is no chart; check the name")
	case limit.Size(described.Layers[at].Size) > p.Limits.FileSize:
		return nil, limit.Exceeded("its archive", p.Limits.FileSize, limit.FlagFileSize)
	}
	return content.FetchAll(ctx, repository, described.Layers[at])
}

// tagIn takes what reads as one version, such as 1.2, for that very tag. A tag has _ for the + of a version.
func (r Reference) tagIn(ctx context.Context, repository *remote.Repository) (string, error) {
	if _, err := semver.NewVersion(r.Version); err == nil || r.IsSource && strings.HasPrefix(r.Version, "sha256:") {
		return strings.ReplaceAll(r.Version, "+", "_"), nil
	}
	tags, err := registry.Tags(ctx, repository)
	if err != nil {
		return "", err
	}
	var versions []string
	for _, tag := range tags {
		version := strings.ReplaceAll(tag, "_", "+")
		if _, err := semver.StrictNewVersion(version); err == nil || r.IsSource {
			versions = append(versions, version)
		}
	}
	at, err := r.choose(versions)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(versions[at], "+", "_"), nil
}
