package kustomize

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

	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// chart checks a helmCharts entry, and puts a chart from the repository on disk, where kustomize and helm look for it.
func (l lister) chart(globals *types.HelmGlobals, entry *types.HelmChart) error {
	if !l.job.Options.EnableHelm {
		return l.errorf("the chart %s needs Helm, which is off; have the operator set --enable-helm", entry.Name)
	}
	if l.filler.Unset(false) != nil {
		return errUnset
	}
	if entry.Name == "" || entry.Name == ".." || strings.ContainsAny(entry.Name+entry.Version, `/\`) || strings.HasPrefix(entry.Name, "-") || strings.HasPrefix(entry.ReleaseName, "-") {
		return l.errorf("a chart needs a name; its name and version may not hold a /, and no name may start with -")
	}
	l.builder.host.Unrepeatable()
	// Helm would load plugins from there. It always gets an empty home instead.
	globals.ConfigHome = ""
	if l.ownNamespace != "" {
		entry.Namespace = l.ownNamespace
	}
	home := cmp.Or(globals.ChartHome, types.HelmDefaultHome)
	if entry.Version != "" && entry.Repo != "" {
		home = filepath.Join(home, entry.Name+"-"+entry.Version)
	}
	dir := filepath.Join(home, entry.Name)
	found := l.find(dir)
	_, onDisk := below(l.temp, found.path)
	switch {
	case errors.Is(found.err, source.ErrMissing) && entry.Repo != "":
		if _, inRemoteBase := below(l.temp, l.dir); inRemoteBase {
			return l.checkWritable(dir)
		}
		return nil
	case found.err != nil:
		return l.errorf("the chart %w", found.err)
	case onDisk:
		return nil
	}
	room := int64(l.job.Limits.RemoteSize)
	return l.copyToDisk(filepath.Join(l.dir, dir), &room)
}

// checkWritable refuses to pull a chart through a remote base's dangling link, which could lead anywhere.
func (l lister) checkWritable(dir string) error {
	for ; dir != "." && dir != ".."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(l.dir, dir)); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return l.errorf("%s is a symbolic link; a chart is pulled only into a plain directory", dir)
		}
	}
	return nil
}

// copyToDisk follows links through the tree, so that helm finds none to follow out of it.
func (s *session) copyToDisk(path string, room *int64) error {
	const perEntry, deepest = 4096, 64
	found := s.resolve(path)
	if *room -= perEntry; *room < 0 || strings.Count(path, "/") > deepest {
		return limit.Exceeded("the size of the chart "+s.display(path), s.job.Limits.RemoteSize, limit.FlagRemoteSize)
	}
	if found.err != nil {
		return found.err
	}
	if !found.dir {
		data, err := s.readRaw(found.path)
		*room -= int64(len(data))
		s.noteInput(data)
		// Helm reads the defaults of a chart and its subcharts itself. Other values may replace them.
		if err == nil && filepath.Base(path) == "values.yaml" && len(s.filler.Scope().Mentions(string(data))) > 0 {
			data, err = s.filler.Settings(s.display(path), data, false)
			s.chartValues = append(s.chartValues, data...)
		}
		return errors.Join(err, os.WriteFile(path, data, 0o600))
	}
	tree, _, name := s.locate(found.path)
	names, err := tree.ReadDir(name)
	err = errors.Join(err, os.MkdirAll(path, 0o700))
	for _, child := range names {
		if err == nil {
			err = s.copyToDisk(filepath.Join(path, child), room)
		}
	}
	return err
}

// helm answers the commands that kustomize runs for a chart.
func (s *session) helm(args []string) ([]byte, error) {
	switch {
	case slices.Equal(args, []string{"version", "--short"}):
		// Kustomize only checks the major version. A missing helm is reported with the chart that needs it.
		return []byte("v3.0.0\n"), nil
	case len(args) > 4 && args[0] == "pull":
		return nil, s.pull(args[3], args[4:])
	case len(args) > 2 && args[0] == "template":
		return s.helmTemplate(args)
	}
	return nil, fmt.Errorf("kustomize ran helm %v, which this plugin does not know", args)
}

// pull fetches a chart without helm, whose requests the policy could not see.
func (s *session) pull(home string, args []string) error {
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
	if err := (chart.Puller{Client: s.httpClient(), Download: s.download, Limits: s.job.Limits}).Pull(wanted, dir); err != nil {
		return fmt.Errorf("chart %s: %w", wanted.Name, remote.WithoutURL(err))
	}
	return s.mount(dir)
}

func (s *session) helmTemplate(args []string) ([]byte, error) {
	call := external.Call{Kind: external.Helm, Path: filepath.Base(args[2]), Args: slices.Clone(args)}
	var given []byte
	// The first values file is kustomize's copy of what it read through us. The others are paths in the repository.
	for i, first := 3, true; i+1 < len(args); i++ {
		if args[i] != "-f" {
			continue
		}
		read := s.read
		if i++; first {
			read, first = os.ReadFile, false
		}
		values, err := read(args[i])
		if err != nil {
			return nil, err
		}
		call.Args[i], given = filepath.Join(s.temp, "values-"+strconv.Itoa(i)+".yaml"), append(given, values...)
		if err := os.WriteFile(call.Args[i], values, 0o600); err != nil {
			return nil, err
		}
	}
	if s.filler.Depends(string(given)) {
		return nil, errUnset
	}
	out, err := s.builder.host.Run(call)
	if err != nil {
		return nil, errors.New(s.foreign(err.Error()))
	}
	return s.filler.Output(call.String(), out, string(given)+string(s.chartValues)+strings.Join(args, " "))
}
