// Package chart downloads Helm charts through an HTTP client of the caller's choosing.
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

	"github.com/Masterminds/semver/v3"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// Reference names a chart. Version may be a range, or empty for the newest.
type Reference struct {
	Repo, Name, Version string
	Devel               bool
}

// Puller fetches charts.
type Puller struct {
	// Registry gets the tokens that a registry asks for.
	Registry *http.Client
	// Download gets the SHA-256 that an index gives for the content, or "".
	Download func(address, digest string) ([]byte, error)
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
	text, err := p.Download(base.String(), "")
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
	return p.Download(address.String(), strings.TrimPrefix(entries[at].Digest, "sha256:"))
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
	// A tag cannot hold the + of a version.
	tag := strings.ReplaceAll(chart.Version, "+", "_")
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(chart.Version, "v")); err != nil {
		tags, err := registry.Tags(ctx, repository)
		if err != nil {
			return nil, err
		}
		var versions []string
		for _, tag := range tags {
			versions = append(versions, strings.ReplaceAll(tag, "_", "+"))
		}
		at, err := chart.choose(versions)
		if err != nil {
			return nil, err
		}
		tag = tags[at]
	}
	_, text, err := oras.FetchBytes(ctx, repository, tag, oras.DefaultFetchBytesOptions)
	if err != nil {
		return nil, err
	}
	var described oci.Manifest
	if err := json.Unmarshal(text, &described); err != nil {
		return nil, err
	}
	for _, layer := range described.Layers {
		if layer.MediaType == chartLayer && limit.Size(layer.Size) <= p.Limits.FileSize {
			return content.FetchAll(ctx, repository, layer)
		}
	}
	return nil, fmt.Errorf("the registry has no chart there that is within --%s", limit.FlagFileSize)
}
