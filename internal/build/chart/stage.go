package chart

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// Chart is all that helm template needs of a chart.
type Chart struct{ files []file }

// Open reads the chart in dir as it is.
func (l *Loader) Open(dir string) (Chart, error) {
	files, err := l.load(dir)
	return Chart{files}, err
}

// Assemble is Open with the dependencies. As in Argo CD, vendored ones are used if all are there. Otherwise all are
// fetched, as by helm dependency build.
func (l *Loader) Assemble(dir string, puller Puller) (Chart, error) {
	files, err := l.load(dir)
	if err == nil {
		files, err = l.withDependencies(loaded{dir, files}, puller)
	}
	return Chart{files}, err
}

var defaultsFile = regexp.MustCompile(`^(charts/[^_./][^/]*/)*values\.yaml$`)

// Edit lets change see each file, and replace it. HasDefaults is true for the values of the chart or of a subchart.
func (c Chart) Edit(change func(origin string, data []byte, hasDefaults bool) ([]byte, error)) (err error) {
	for i, f := range c.files {
		if c.files[i].data, err = change(f.origin, f.data, defaultsFile.MatchString(f.name)); err != nil {
			return err
		}
	}
	return nil
}

func (c Chart) buffered() (files []*archive.BufferedFile) {
	for _, f := range c.files {
		files = append(files, &archive.BufferedFile{Name: f.name, Data: f.data})
	}
	return files
}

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

func (l *Loader) withDependencies(c loaded, puller Puller) ([]file, error) {
	own, err := c.metadata()
	if err != nil || len(own.Dependencies) == 0 {
		return c.files, err
	}
	subchartIn, vendored := map[string]string{}, map[string]bool{}
	for _, f := range c.files {
		if isMetadata, _ := path.Match("charts/[^_.]*/"+metadataFile, f.name); isMetadata {
			described, _ := loaded{files: []file{{name: metadataFile, data: f.data}}}.metadata() // Helm reports a subchart that is broken.
			subchartIn[path.Dir(f.name)], vendored[described.Name] = described.Name, true
		}
	}
	if !slices.ContainsFunc(own.Dependencies, func(d helm.Dependency) bool { return !vendored[d.Name] }) {
		return c.files, nil
	}
	wanted, err := c.locked(own)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(c.files, func(f file) bool { return isReplaced(f, subchartIn, wanted) })
	fetched := map[Reference]bool{}
	for i, d := range wanted {
		reference := Reference{Repo: d.Repository, Name: d.Name, Version: d.Version}
		if fetched[reference] || d.Repository == "" && vendored[d.Name] {
			continue
		}
		fetched[reference] = true
		// Its own name is the author's choice, so it stays out of the path.
		more, err := l.fetch(c.dir, fmt.Sprintf("charts/fetched-dependency-%d", i), reference, puller)
		if err != nil {
			return nil, fmt.Errorf("%s: the dependency %s: %w", path.Join(c.dir, metadataFile), d.Name, remote.WithoutURL(err))
		}
		files = append(files, more...)
	}
	return files, nil
}

// isReplaced is true in the archives that helm dependency build deletes: all but those of dependencies with no repository.
func isReplaced(f file, subchartIn map[string]string, wanted []helm.Dependency) bool {
	dir, _, _ := strings.Cut(strings.TrimPrefix(f.name, "charts/"), "/")
	isOnlyVendored := func(d helm.Dependency) bool { return d.Name == subchartIn["charts/"+dir] && d.Repository == "" }
	return f.isPacked && strings.HasSuffix(dir, ".tgz.d") && !slices.ContainsFunc(wanted, isOnlyVendored)
}

// fetch returns the files of a dependency of the chart in dir, below a name.
func (l *Loader) fetch(dir, name string, wanted Reference, puller Puller) ([]file, error) {
	fetch := puller.fromRepository
	switch repo := wanted.Repo; {
	case repo == "":
		return nil, fmt.Errorf("it has no repository and is not in %s; add one of the two", path.Join(dir, "charts"))
	case strings.HasPrefix(repo, "@") || strings.HasPrefix(repo, "alias:"):
		return nil, fmt.Errorf("only Argo CD knows the repository %s; write its URL", repo)
	case strings.HasPrefix(repo, "file://"):
		return l.loadLocal(dir, name, wanted)
	case strings.HasPrefix(repo, "oci://"):
		wanted.Repo = strings.TrimSuffix(repo, "/")
		fetch = puller.fromRegistry
	}
	packed, err := fetch(wanted)
	if err != nil {
		return nil, err
	}
	return l.opened(file{name: name + ".tgz", data: packed, origin: wanted.Name})
}

func (l *Loader) loadLocal(parent, name string, wanted Reference) ([]file, error) {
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
	if !chartutil.IsCompatibleRange(wanted.Version, own.Version) {
		return nil, fmt.Errorf("%s has the version %q, and %q is wanted; change one, and run helm dependency update", dir, own.Version, wanted.Version)
	}
	for i := range files {
		files[i].name = name + "/" + files[i].name
	}
	return files, nil
}
