package build

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// attempt is one try at a job, with tokens or without. It runs kustomize once, and again only to settle a doubt.
type attempt struct {
	builder     *Builder
	job         Job
	readTarget  ReadTarget
	recording   *cache.Recording
	freshSchema bool
	// onlyNamespace is set once a first run has shown that the overlay's bases put everything into one namespace.
	onlyNamespace *string
}

func (a attempt) build() (Result, error) {
	s := newSession(a, nil)
	objects, err := s.run()
	result := Result{Uses: s.filler.Uses()}
	if err != nil {
		return result, err
	}
	if namespace, only := onlyNamespace(objects); only && s.root.move.Pending && s.root.mayCopyNamespace {
		a.onlyNamespace = &namespace
		return a.build()
	}
	if err := a.checkHashedMarkers(s.filler, objects); err != nil {
		return result, err
	}
	if err := s.filler.Settle(objects, a.runAgain); err != nil {
		return result, err
	}
	if len(s.inputs) > 0 {
		a.recording.ChecksHosts()
	}
	facts := output.Built{Sorted: s.root.sorted, Move: s.root.move, Secrets: s.filler.Secrets(), SpelledHosts: spelledHosts(objects, s.inputs)}
	facts.NeedsKey, facts.Varies, facts.OutsideSchemas = s.charts.needsKey, s.charts.varies, s.charts.outsideSchemas
	facts.Repeated = s.repeated
	built, err := a.recording.Finish(objects, facts, func() *schema.Table { return a.builder.schemas.WithDefinitions(objects) })
	if err != nil {
		return result, err
	}
	// These same values are filled in next, and there a refusal could no longer lead to a build without tokens.
	if _, err := built.Fill(s.filler.Scope(), a.job.Limits.ReplySize); err != nil {
		return result, err
	}
	result.Build = built
	return result, nil
}

func (a attempt) runAgain(probe *fill.Probe) ([]manifest.Object, error) {
	return newSession(a, probe).run()
}

// checkHashedMarkers finds an unset variable that reaches the output only through the hash in a generated name.
// Markers are random, so such a hash differs in a second run.
func (a attempt) checkHashedMarkers(filler *fill.Filler, objects []manifest.Object) error {
	if !filler.HasUnset() {
		return nil
	}
	hashes := manifest.StrayHashes(objects)
	if len(hashes) == 0 {
		return nil
	}
	again, err := a.runAgain(nil)
	if err != nil || slices.Equal(hashes, manifest.StrayHashes(again)) {
		return err
	}
	filler.RequireAll()
	return filler.Missing()
}

// spelledHosts lists the routes' hosts that one of the files has written out.
func spelledHosts(objects []manifest.Object, files [][]byte) []string {
	if len(files) == 0 {
		return nil
	}
	hosts := map[string]string{}
	for _, object := range objects {
		for _, host := range manifest.Hosts(object) {
			hosts[strings.ToLower(host.Name)] = host.Name
		}
	}
	finder := hostname.NewReplacer(hosts)
	for _, data := range files {
		finder.Replace(string(data))
	}
	return finder.Used()
}
