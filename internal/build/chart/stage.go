package chart

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Chart is all that helm template needs of a chart.
type Chart struct {
	files []file
	// OutsideSchema is true when helm would have to leave the chart in order to validate its values.
	OutsideSchema bool
}

// Assemble reads the chart in dir. As in Argo CD, vendored dependencies are used if all are there. Otherwise all are
// fetched, as by helm dependency build.
func (l *Loader) Assemble(dir string, puller Puller) (Chart, error) {
	files, err := l.load(dir)
	if err != nil {
		return Chart{}, err
	}
	files, err = l.withDependencies(loaded{dir, files}, puller)
	if err != nil {
		return Chart{}, err
	}
	chart := Chart{files: files, OutsideSchema: l.hasOutsideSchema(files, 0)}
	return chart, l.spend(dir, 0)
}

// Open reads a chart on disk, with the files that helm will ignore. One that cannot be read is empty: helm reports the fault.
func Open(dir string, limits limit.Limits) Chart {
	tree, err := source.OpenDirectory(dir, limits)
	if err != nil {
		return Chart{OutsideSchema: true}
	}
	defer tree.Close()
	all := walk{Loader: &Loader{Tree: tree, Limits: limits}, top: ".", withGit: true}
	if all.directory(".") != nil {
		all.files = nil
	}
	chart := Chart{files: all.files}
	if chart.IsEmpty() || all.hasOutsideSchema(chart.files, 0) {
		// The cause may be a file that helm ignores.
		l := &Loader{Tree: tree, Limits: limits}
		files, err := l.load(".")
		chart.OutsideSchema = err != nil || l.hasOutsideSchema(files, 0)
	}
	return chart
}

// IsEmpty reports whether nothing is known of the chart's files.
func (c Chart) IsEmpty() bool { return len(c.files) == 0 }

// Digest differs for any two charts.
func (c Chart) Digest() string {
	digest := sha256.New()
	for _, f := range c.files {
		// A digest takes everything.
		_, _ = fmt.Fprintf(digest, "%q %d ", f.name, len(f.data))
		_, _ = digest.Write(f.data)
	}
	return string(digest.Sum(nil))
}

// Write puts the chart on the disk.
func (c Chart) Write(target string) error {
	for _, f := range c.files {
		name := filepath.Join(target, f.name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(name, f.data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (l *Loader) withDependencies(c loaded, puller Puller) ([]file, error) {
	own, err := c.metadata()
	if err != nil || len(own.Dependencies) == 0 {
		return c.files, err
	}
	subchartIn := map[string]string{}
	vendored := map[string]bool{}
	for _, f := range c.files {
		if name := l.subchartName(f); name != "" {
			subchartIn[f.name] = name
			vendored[name] = true
		}
	}
	if !slices.ContainsFunc(own.Dependencies, func(d dependency) bool { return !vendored[d.Name] }) {
		return c.files, nil
	}
	wanted, err := c.locked(own)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(c.files, func(f file) bool { return isReplaced(f, subchartIn[f.name], wanted) })
	fetched := map[Reference]bool{}
	for i, d := range wanted {
		reference := Reference{Repo: d.Repository, Name: d.Name, Version: d.Version}
		if fetched[reference] || d.Repository == "" && vendored[d.Name] {
			continue
		}
		fetched[reference] = true
		archive, err := l.fetch(c.dir, reference, puller)
		if err != nil {
			return nil, fmt.Errorf("%s: the dependency %s: %w", path.Join(c.dir, metadataFile), d.Name, remote.WithoutURL(err))
		}
		// Its own name is the author's choice, so it stays out of the path.
		files = append(files, file{fmt.Sprintf("charts/fetched-dependency-%d.tgz", i), archive})
	}
	return files, nil
}

// subchartName returns the name of the chart under charts/ that this file describes or holds, or "".
func (l *Loader) subchartName(f file) string {
	isArchive, _ := path.Match("charts/[^_.]*.tgz", f.name)
	isMetadata, _ := path.Match("charts/[^_.]*/"+metadataFile, f.name)
	var subchart loaded
	switch {
	case isArchive:
		subchart.files, _ = l.unpackSome(f.data, metadataFile) // Helm reports a subchart that is broken.
	case isMetadata:
		subchart.files = []file{{metadataFile, f.data}}
	}
	described, _ := subchart.metadata() // The same.
	return described.Name
}

// isReplaced is true for the archives that helm dependency build deletes: all but those of dependencies with no repository.
func isReplaced(f file, name string, wanted []dependency) bool {
	isOnlyVendored := func(d dependency) bool { return d.Name == name && d.Repository == "" }
	return name != "" && path.Ext(f.name) == ".tgz" && !slices.ContainsFunc(wanted, isOnlyVendored)
}

// fetch returns the archive of a dependency of the chart in dir.
func (l *Loader) fetch(dir string, wanted Reference, puller Puller) ([]byte, error) {
	fetch := puller.fromRepository
	switch repo := wanted.Repo; {
	case repo == "":
		return nil, fmt.Errorf("it has no repository and is not in %s; add one of the two", path.Join(dir, "charts"))
	case strings.HasPrefix(repo, "@") || strings.HasPrefix(repo, "alias:"):
		return nil, fmt.Errorf("only Argo CD knows the repository %s; write its URL", repo)
	case strings.HasPrefix(repo, "file://"):
		return l.packLocal(dir, wanted)
	case strings.HasPrefix(repo, "oci://"):
		wanted.Repo = strings.TrimSuffix(repo, "/")
		fetch = puller.fromRegistry
	}
	archive, err := fetch(wanted)
	if err != nil {
		return nil, err
	}
	return archive, l.spend(wanted.Name, limit.Size(len(archive)))
}

func (l *Loader) packLocal(parent string, wanted Reference) ([]byte, error) {
	relative := strings.TrimPrefix(wanted.Repo, "file://")
	if path.IsAbs(relative) {
		return nil, fmt.Errorf("%s %w", relative, source.ErrOutside)
	}
	dir := path.Join(parent, relative)
	files, err := l.load(dir)
	if err != nil {
		return nil, err
	}
	own, err := loaded{dir, files}.metadata()
	if err != nil {
		return nil, err
	}
	if !satisfies(own.Version, wanted.Version) {
		return nil, fmt.Errorf("%s has the version %q, and %q is wanted; change one, and run helm dependency update", dir, own.Version, wanted.Version)
	}
	return pack(files)
}

func satisfies(version, versionRange string) bool {
	constraint, err := semver.NewConstraint(versionRange)
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && constraint.Check(parsed)
}
