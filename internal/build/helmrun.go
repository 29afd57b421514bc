package build

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// A chart that has drawn a random value will most likely do so again. For this long, it is spared the guarded run that
// would fail. After that, other values may have made it pure.
const impureFor = 10 * time.Minute

// chartArgument is the place of the chart's directory, after "template" and the release's name.
const chartArgument = 2

// dependOnHelm says that the build runs helm, which sees the cluster's version, its APIs and these variables. It fails
// if the build has to start again without tokens.
func (c *charts) dependOnHelm(variables ...string) error {
	// A chart can do anything with a value.
	c.session.recording.Stop(cache.Chart)
	c.helm = c.session.builder.host.UseHelm(append(variables, application.VarKubeVersion, application.VarKubeAPIs)...)
	return c.session.recording.Refusal()
}

// helmRun is one helm template.
type helmRun struct {
	session *session
	call    external.Call
	chart   chart.Chart
	// onDisk is true when the chart is already where the call says.
	onDisk bool
	// files has the content of each file that the arguments name.
	files []string
}

// output returns what helm prints. That is kept if a guarded run proves it pure.
func (r helmRun) output() ([]byte, error) {
	out, err := r.recallOrRun()
	if err != nil {
		return nil, errors.New(r.session.messages.shorten(err.Error()))
	}
	return out, nil
}

func (r helmRun) recallOrRun() ([]byte, error) {
	s, host := r.session, r.session.builder.host
	if s.charts.helm == "" || r.chart.IsEmpty() || r.hasNameTemplate() {
		return r.run()
	}
	digest := r.chart.Digest()
	impureKey := store.KeyOf("impure", digest, s.job.Path)
	if r.wasImpure(impureKey) {
		return r.run()
	}
	if guards, err := r.guards(digest); err == nil {
		out, err := r.recallOrRunPure(r.key(digest), guards)
		if err == nil || len(guards) == 0 {
			return out, err
		}
	}
	// Whatever went wrong, the chart itself is the judge, and its message shows no guard.
	out, err := r.run()
	if err == nil {
		host.Keep(impureKey, []byte(time.Now().Format(time.RFC3339)))
	}
	return out, err
}

// guards are kept too, since to parse a large chart takes a good part of helm's own time.
func (r helmRun) guards(digest string) (guards chart.Guards, err error) {
	host, key := r.session.builder.host, store.KeyOf("guards", digest)
	if kept, found := host.Recall(key); found {
		err = gob.NewDecoder(bytes.NewReader(kept)).Decode(&guards)
		return guards, err
	}
	guards, err = r.chart.Guards(r.session.job.Limits)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(guards); err != nil {
		return nil, err
	}
	host.Keep(key, encoded.Bytes())
	return guards, nil
}

func (r helmRun) recallOrRunPure(key store.Key, guards chart.Guards) ([]byte, error) {
	host := r.session.builder.host
	if out, found := host.Recall(key); found {
		return out, nil
	}
	out, err := r.runPure(guards)
	if err == nil {
		host.Keep(key, out)
	}
	return out, err
}

// hasNameTemplate finds the one argument that helm runs as a template.
func (r helmRun) hasNameTemplate() bool {
	hasAction := func(argument string) bool { return strings.Contains(argument, "{{") }
	return slices.Contains(r.call.Args, "--name-template") && slices.ContainsFunc(r.call.Args, hasAction)
}

func (r helmRun) wasImpure(key store.Key) bool {
	text, _ := r.session.builder.host.Recall(key)
	found, err := time.Parse(time.RFC3339, string(text))
	return err == nil && time.Since(found) < impureFor
}

// key has no path in it, since each worker has a directory of its own. A chart cannot see where it is.
func (r helmRun) key(digest string) store.Key {
	args := slices.Clone(r.call.Args)
	args[chartArgument] = digest
	for i := range args {
		// No argument can hold a NUL of its own.
		args[i] = strings.ReplaceAll(args[i], r.session.workspace.dir, "\x00")
	}
	files := store.KeyOf(r.files...)
	return store.KeyOf(append(args, r.session.charts.helm, string(files[:]))...)
}

func (r helmRun) runPure(guards chart.Guards) ([]byte, error) {
	r.call.Pure = true
	if len(guards) == 0 {
		return r.run()
	}
	dir, err := os.MkdirTemp(r.session.workspace.temp, "guarded-")
	if err != nil {
		return nil, err
	}
	// The copy must not count against the limits of what follows. The workspace removes what is left.
	defer func() { _ = os.RemoveAll(dir) }()
	r.call.Args = slices.Clone(r.call.Args)
	r.call.Args[chartArgument] = dir
	if err := r.chart.With(guards).Write(dir); err != nil {
		return nil, err
	}
	if err := r.checkRoom(); err != nil {
		return nil, err
	}
	return r.session.builder.host.Run(r.call)
}

// checkRoom gives up a guarded run whose copy takes the build over a limit. The server would end the whole render for that.
func (r helmRun) checkRoom() error {
	limits := r.session.job.Limits
	most := min(limits.RemoteSize, external.DiskOfABuild(limits))
	// The worker is killed when the render ends.
	used, err := source.DiskUsage(context.Background(), r.session.workspace.dir, most)
	if err == nil && used > most {
		return errors.New("there is no room for a guarded copy")
	}
	return err
}

func (r helmRun) run() ([]byte, error) {
	if !r.onDisk {
		if err := r.chart.Write(r.call.Args[chartArgument]); err != nil {
			return nil, err
		}
	}
	return r.session.builder.host.Run(r.call)
}
