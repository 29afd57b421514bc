package build

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// charts serves the helmCharts of one session.
type charts struct {
	session     *session
	kubeVersion string
	apiVersions []string
	// helm stands for the binary. It is "" when nothing is kept.
	helm string
	// defaults is what the charts' own values files were filled to.
	defaults []byte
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

// prepare checks a helmCharts entry, and puts a chart from the repository on disk, where kustomize and helm look for it.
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
	// Helm would load plugins from there. It always gets an empty home instead.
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
	room := int64(s.job.Limits.RemoteSize)
	return c.copyToDisk(filepath.Join(l.dir, dir), &room)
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

// copyToDisk follows links through the tree, so that helm finds none to follow out of it.
func (c *charts) copyToDisk(path string, room *int64) error {
	const perEntry, deepest = 4096, 64
	workspace := c.session.workspace
	found := workspace.resolve(path)
	*room -= perEntry
	switch {
	case *room < 0 || strings.Count(path, "/") > deepest:
		return limit.Exceeded("the size of the chart "+workspace.display(path), workspace.limits.RemoteSize, limit.FlagRemoteSize)
	case found.err != nil:
		return found.err
	case !found.dir:
		return c.copyFile(found.path, path, room)
	}
	tree, _, name := workspace.locate(found.path)
	names, err := tree.ReadDir(name)
	if err := errors.Join(err, os.MkdirAll(path, 0o700)); err != nil {
		return err
	}
	for _, child := range names {
		if err := c.copyToDisk(filepath.Join(path, child), room); err != nil {
			return err
		}
	}
	return nil
}

func (c *charts) copyFile(from, to string, room *int64) error {
	s := c.session
	data, err := s.workspace.load(from)
	if err != nil {
		return err
	}
	*room -= int64(len(data))
	s.noteInput(data)
	// Helm reads the defaults of a chart and its subcharts itself.
	if filepath.Base(to) == "values.yaml" && s.filler.HasPlaceholder(string(data)) {
		data, err = s.filler.Defaults(s.workspace.display(to), data)
		if err != nil {
			return err
		}
		c.defaults = append(c.defaults, data...)
	}
	return os.WriteFile(to, data, 0o600)
}

// answer does what kustomize started helm for.
func (c *charts) answer(args []string) ([]byte, error) {
	switch {
	case slices.Equal(args, []string{"version", "--short"}):
		// Kustomize only checks the major version. A missing helm is reported with the chart that needs it.
		return []byte("v3.0.0\n"), nil
	case len(args) > 4 && args[0] == "pull":
		return nil, c.pull(args[3], args[4:])
	case len(args) > chartArgument && args[0] == "template":
		return c.template(args)
	}
	return nil, fmt.Errorf("kustomize ran helm %v, which this plugin does not know", args)
}

// pull fetches a chart without helm, whose requests the policy could not see.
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

func (c *charts) template(args []string) ([]byte, error) {
	s := c.session
	call := external.Call{Kind: external.Helm, Path: filepath.Base(args[chartArgument]), Args: slices.Clone(args)}
	var given []byte
	var files []string
	// The first values file is kustomize's copy of what it read through us. The others are paths in the repository.
	read := os.ReadFile
	for i := 4; i < len(args); i++ {
		if args[i-1] != "-f" {
			continue
		}
		values, err := read(args[i])
		if err != nil {
			return nil, err
		}
		read = s.files.read
		given = append(given, values...)
		files = append(files, string(values))
		call.Args[i] = filepath.Join(s.workspace.temp, "values-"+strconv.Itoa(i)+".yaml")
		if err := os.WriteFile(call.Args[i], values, 0o600); err != nil {
			return nil, err
		}
	}
	if err := s.filler.Require(string(given)); err != nil {
		return nil, err
	}
	opened := chart.Open(args[chartArgument], s.job.Limits)
	if opened.OutsideSchema {
		call.Args = append(call.Args, "--skip-schema-validation")
	}
	out, err := helmRun{session: s, call: call, chart: opened, onDisk: true, files: files}.output()
	if err != nil {
		return nil, err
	}
	return s.filler.Output(call.String(), out, string(given)+string(c.defaults)+strings.Join(args, " "))
}
