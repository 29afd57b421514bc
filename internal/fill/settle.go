package fill

import (
	"fmt"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/text/standin"
)

// probeWords stand in for values during a probe. Where one comes out is where its scalar went.
type probeWords struct{ standin.Family }

// Probe is a second run of kustomize, which shows where a few scalars end up. Its output is never shipped.
type Probe struct {
	probeWords probeWords
	traced     []tracedWrite
	// values holds what each of those scalars gets in the probe.
	values map[writeID]any
}

type tracedWrite struct {
	write
	shape manifest.Shape
}

// valueOf returns what to write into a scalar. A nil Probe is the real run.
func (p *Probe) valueOf(done write) any {
	if p != nil {
		if value, differs := p.values[done.id]; differs {
			return value
		}
	}
	return done.given
}

// doubt is a scalar of the output that has the wrong type if it came from one of our writes.
type doubt struct {
	object int
	// path is a manifest.Path as text.
	path string
}

// Settle gives each filled scalar the type that its field takes, and refuses a value that does not fit.
//
// Nearly always, that is so already. It is not when the schema is a CRD in the same build, when a patch does not name
// its target's kind, or when kustomize gave a patch's number the quotes of the text that it replaced. A scalar that
// looks like such a case may as well have been written by hand, so Settle has runProbe find out.
func (f *Filler) Settle(objects []manifest.Object, runProbe func(*Probe) ([]manifest.Object, error)) error {
	return f.Mask(f.settle(objects, runProbe))
}

func (f *Filler) settle(objects []manifest.Object, runProbe func(*Probe) ([]manifest.Object, error)) error {
	if len(f.writes) == 0 {
		return nil
	}
	schemas := f.schemas.WithDefinitions(objects)
	probe := &Probe{probeWords: probeWords{standin.New()}, values: map[writeID]any{}}
	e := examiner{writes: f.writes, probe: probe, verdicts: map[scalar]verdict{}, markerValues: map[manifest.Shape]any{}}
	doubts := map[doubt]bool{}
	var misfit error
	for i, object := range objects {
		id := manifest.Identify(object)
		fields := schemas.Kind(id.APIVersion, id.Kind)
		manifest.Each(object, func(path manifest.Path, value any) {
			found := e.examine(fields.At(path), path, value)
			if found.doubtful {
				doubts[doubt{i, path.String()}] = true
			}
			if misfit == nil && found.misfit != nil {
				misfit = fmt.Errorf("%s: %w", id, found.misfit)
			}
		})
	}
	if len(doubts) == 0 {
		return nil
	}
	e.replaceMarkers()
	probed, err := runProbe(probe)
	if err != nil {
		// Something looks into these values. Then the types stay as kustomize left them.
		return misfit
	}
	return probe.apply(objects, probed, doubts, schemas)
}

func (w write) fit(typ schema.Type, path manifest.Path) (any, error) {
	value, problem := w.as(typ, path)
	if problem != "" {
		return value, fmt.Errorf("%s, filled from %s at %s, %s", path, w.variable, w.place, problem)
	}
	return value, nil
}

func (p *Probe) trace(done tracedWrite) {
	if _, traced := p.values[done.id]; !traced {
		p.values[done.id] = p.probeWords.Word(len(p.traced))
		p.traced = append(p.traced, done)
	}
}

// correction is the value for a scalar that has that text. The text guards against a list that the probe merged otherwise.
type correction struct {
	text  string
	value any
}

// apply corrects the doubtful scalars that the probe shows to be ours.
func (p *Probe) apply(objects, probed []manifest.Object, doubts map[doubt]bool, schemas *schema.Table) error {
	twins := map[manifest.ID]manifest.Object{}
	for _, object := range probed {
		twins[withoutHash(object)] = object
	}
	for i, object := range objects {
		id := manifest.Identify(object)
		fields := schemas.Kind(id.APIVersion, id.Kind)
		corrections := map[string]correction{}
		var misfit error
		manifest.Each(twins[withoutHash(object)], func(path manifest.Path, seen any) {
			if !doubts[doubt{i, path.String()}] || misfit != nil {
				return
			}
			if done, ours := p.writeOf(seen, path); ours {
				var wanted any
				wanted, misfit = done.fit(fields.At(path), path)
				corrections[path.String()] = correction{fmt.Sprint(done.given), wanted}
			} else if _, isString := seen.(string); !isString {
				corrections[path.String()] = correction{fmt.Sprint(seen), seen}
			}
		})
		if misfit != nil {
			return fmt.Errorf("%s: %w", id, misfit)
		}
		manifest.Rewrite(object, func(path manifest.Path, value any) any {
			if corrected, has := corrections[path.String()]; has && corrected.text == fmt.Sprint(value) {
				return corrected.value
			}
			return value
		})
	}
	return nil
}

// writeOf returns the write whose probe word a scalar is. A copy in another field keeps the type that kustomize gave it.
func (p *Probe) writeOf(value any, path manifest.Path) (write, bool) {
	text := manifest.Text(value)
	for _, index := range p.probeWords.Indexes(text) {
		if index < len(p.traced) && text == p.probeWords.Word(index) && p.traced[index].shape == path.Shape() {
			return p.traced[index].write, true
		}
	}
	return write{}, false
}

func withoutHash(object manifest.Object) manifest.ID {
	id := manifest.Identify(object)
	if manifest.IsGenerated(object) {
		id.Name = manifest.Unhashed(id.Name)
	}
	return id
}
