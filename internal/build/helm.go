package build

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// charts serves the helmCharts of one session.
type charts struct {
	session     *session
	kubeVersion string
	apiVersions []string
	// These are facts of the build.
	outsideSchemas   []string
	needsKey, varies bool
}

func (c *charts) readParameters() error {
	app, r := c.session.job.Application, c.session.reader(fill.Field{})
	// Some clusters report a version such as 1.31+, which helm refuses.
	c.kubeVersion = cmp.Or(r.Text("kubeVersion", app.Parameters.KubeVersion), strings.TrimSuffix(app.KubeVersion, "+"))
	c.apiVersions = r.Texts("apiVersions", app.Parameters.APIVersions)
	if len(c.apiVersions) == 0 && app.APIVersions != "" {
		c.apiVersions = strings.Split(app.APIVersions, ",")
	}
	return r.Err
}

// prepare checks a helmCharts entry.
func (c *charts) prepare(l listingFile, globals *types.HelmGlobals, entry *types.HelmChart) error {
	s := c.session
	if !s.job.Options.EnableHelm {
		return l.errorf("the chart %s needs Helm, which is off; have the operator set --enable-helm", entry.Name)
	}
	if s.filler.Missing() != nil {
		return fill.ErrUnset
	}
	if entry.Name == "" || entry.Name == ".." || strings.ContainsAny(entry.Name+entry.Version, `/\`) || strings.HasPrefix(entry.Name, "-") || strings.HasPrefix(entry.ReleaseName, "-") {
		return l.errorf("a chart needs a name; its name and version may not hold a /, and no name may start with -")
	}
	if err := c.dependOnHelm(); err != nil {
		return err
	}
	// Kustomize would make that directory.
	globals.ConfigHome = ""
	if s.root.namespace != "" {
		entry.Namespace = s.root.namespace
	}
	home := cmp.Or(globals.ChartHome, types.HelmDefaultHome)
	if entry.Version != "" && entry.Repo != "" {
		home = filepath.Join(home, entry.Name+"-"+entry.Version)
	}
	dir := filepath.Join(home, entry.Name)
	found := l.find(dir)
	_, onDisk := below(s.workspace.temp, found.path)
	switch {
	case errors.Is(found.err, source.ErrMissing) && entry.Repo != "":
		if _, inRemoteBase := below(s.workspace.temp, l.dir); inRemoteBase {
			return checkWritable(l, dir)
		}
		return nil
	case found.err != nil:
		return l.errorf("the chart %w", found.err)
	case onDisk:
		return nil
	}
	// Kustomize looks for it on the disk.
	return os.MkdirAll(filepath.Join(l.dir, dir), 0o700)
}

// checkWritable refuses to pull a chart through a remote base's dangling link, which could lead anywhere.
func checkWritable(l listingFile, dir string) error {
	for ; dir != "." && dir != ".."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(l.dir, dir)); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return l.errorf("%s is a symbolic link; a chart is pulled only into a plain directory", dir)
		}
	}
	return nil
}

// answer does what kustomize started helm for.
func (c *charts) answer(args []string) ([]byte, error) {
	switch {
	case slices.Equal(args, []string{"version", "--short"}):
		// Kustomize only checks the major version.
		return []byte(chart.HelmVersion + "\n"), nil
	case len(args) > 4 && args[0] == "pull":
		return nil, c.pull(args[3], args[4:])
	case len(args) > 2 && args[0] == "template":
		return c.template(args[1], args[2], args[3:])
	}
	return nil, fmt.Errorf("kustomize ran helm %v, which this plugin does not know", args)
}

func (c *charts) pull(home string, args []string) error {
	var wanted chart.Reference
	if args[0] == "--repo" && len(args) > 2 {
		wanted.Repo, wanted.Name, args = args[1], args[2], args[3:]
	} else {
		at := strings.LastIndexByte(args[0], '/')
		wanted.Repo, wanted.Name, args = args[0][:max(at, 0)], args[0][at+1:], args[1:]
	}
	if len(args) > 1 && args[0] == "--version" {
		wanted.Version = args[1]
	}
	wanted.Devel = slices.Contains(args, "--devel")
	dir := filepath.Join(home, wanted.Name)
	workspace := c.session.workspace
	if err := workspace.puller().Pull(wanted, dir); err != nil {
		return fmt.Errorf("chart %s: %w", wanted.Name, remote.WithoutURL(err))
	}
	return workspace.mount(dir)
}

// readFlags takes those that kustomize gives helm template. It returns the paths of the values.
func readFlags(release *chart.Release, args []string) (files []string, err error) {
	flags := pflag.NewFlagSet("helm template", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&release.Namespace, "namespace", "", "")
	flags.StringVar(&release.NameTemplate, "name-template", "", "")
	flags.StringVar(&release.KubeVersion, "kube-version", "", "")
	flags.StringSliceVar(&release.APIVersions, "api-versions", nil, "")
	flags.StringArrayVarP(&files, "values", "f", nil, "")
	flags.BoolVar(&release.IncludeCRDs, "include-crds", false, "")
	flags.BoolVar(&release.SkipTests, "skip-tests", false, "")
	flags.BoolVar(&release.SkipHooks, "no-hooks", false, "")
	flags.Bool("debug", false, "")
	flags.Bool("devel", false, "")
	err = flags.Parse(args)
	return files, err
}

func (c *charts) template(name, dir string, args []string) ([]byte, error) {
	s, release := c.session, chart.Release{Name: name}
	files, err := readFlags(&release, args)
	switch {
	case err != nil:
		return nil, err
	case name == "--generate-name":
		release.Name = "release-name"
	case release.NameTemplate != "":
		return nil, fmt.Errorf("chart %s has both a releaseName and a nameTemplate; remove one", filepath.Base(dir))
	}
	// The first is kustomize's copy of what it read through us. The others are paths in the repository.
	read, given := os.ReadFile, args
	for _, file := range files {
		values, err := read(file)
		if err != nil {
			return nil, err
		}
		read, given, release.Values.Files = s.files.read, append(given, string(values)), append(release.Values.Files, values)
	}
	if err := s.filler.Require(string(bytes.Join(release.Values.Files, nil))); err != nil {
		return nil, err
	}
	tree, _, inTree := s.workspace.locate(s.workspace.resolve(dir).path)
	loaded, err := (&chart.Loader{Tree: tree, Limits: s.job.Limits}).Open(inTree)
	if err != nil {
		return nil, err
	}
	defaults, err := c.fillDefaults(loaded)
	if err != nil {
		return nil, err
	}
	out, err := c.render(filepath.Base(dir), release.Name, loaded, release)
	if err != nil {
		return nil, err
	}
	return s.filler.Output("chart "+filepath.Base(dir), out, strings.Join(slices.Concat(given, defaults, []string{name}), "\n"))
}

// fillDefaults fills the values.yaml of a chart and its subcharts, and returns those that it has changed.
func (c *charts) fillDefaults(loaded chart.Chart) (filled []string, err error) {
	s := c.session
	err = loaded.Edit(func(name string, data []byte, hasDefaults bool) ([]byte, error) {
		s.noteInput(data)
		if !hasDefaults || !s.filler.HasPlaceholder(string(data)) {
			return data, nil
		}
		data, err := s.filler.Defaults(name, data)
		filled = append(filled, string(data))
		return data, err
	})
	return filled, err
}
