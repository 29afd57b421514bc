// Package preview turns what kustomize built into the answer for one pull request.
//
// It always works on real values, whether the build is fresh or comes from the cache, so no step has to know about the
// cache. A step is a method of draft that changes or checks its objects; Run lists them in order.
//
// It runs in the server, on input that a pull request's author chooses. So a step takes time in proportion to that
// input, or Cost counts what it takes beyond that, and its loops end with the context.
package preview

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/text/search"
)

// Result is a finished preview.
type Result struct {
	// Manifests holds each resource as JSON.
	Manifests []string
	// Cuts lists what the parameters dropped or changed, in order.
	Cuts []Cut
	// Selection is empty unless the settings have Only and Explain.
	Selection Selection
	// InvalidNames is empty unless the settings have Explain. It is for a plain source: any other fails with them.
	InvalidNames []InvalidName
	// NeedsKey is true when it has random values.
	NeedsKey       bool
	LostLabels     LostLabels
	OutsideSchemas []string
	Repeated       []manifest.ID
	Move           output.Move
	Settings       Settings
}

// draft is a preview while the steps work on it.
type draft struct {
	Settings
	ctx     context.Context
	built   output.Built
	objects []manifest.Object
	// sources has the JSON that each identity was decoded from.
	sources map[manifest.ID]string
	schemas *schema.Table
	// production has the position of each namespace in DetachFrom, from 1.
	production map[string]int
	kept       globList
	caps       map[string]resource.Quantity
	generated  []hashed
	// routeHosts are the hosts that routes had before the hosts parameter replaced them.
	routeHosts []string
	// open is what detachFrom lets the preview reach. backupNames are the values of what it took from databases.
	open        *openings
	backupNames map[string]bool
	cuts        []Cut
	selection   Selection
	lostLabels  LostLabels
	supplying
}

// Run applies the settings to a build, and checks the result.
func Run(ctx context.Context, built output.Built, settings Settings, schemas *schema.Table) (Result, error) {
	d := &draft{Settings: settings, ctx: ctx, built: built, schemas: schemas, production: map[string]int{}, kept: newGlobList(settings.Keep)}
	for i, namespace := range settings.DetachFrom {
		d.production[namespace] = i + 1
	}
	result := Result{Manifests: built.Manifests, Move: built.Move, Settings: settings}
	for _, step := range []func() error{
		func() error { return d.refuseEmpty(len(built.Manifests)) },
		d.decode,
		d.noteGenerated,
		d.adoptJobs,
		d.replaceHosts,
		d.pointAtServices,
		d.detach,
		d.giveValues,
		d.closeIn,
		d.checkNamespace,
		d.keepOnly,
		d.shrink,
		d.startScaledFromZero,
		d.addServices,
		d.capRequests,
		d.shareCertificate,
		d.addFence,
		d.renewGeneratedNames,
		d.nameJobsBySpec,
		d.addWaiters,
		d.requireKey,
		d.refuseEmptied,
		d.validate,
		func() error { return d.noteInvalidNames(&result) },
		func() error { return d.encode(&result) },
	} {
		err := d.mask(step())
		// A step that was cut short has no result, and its error means nothing.
		if ctx.Err() != nil {
			return Result{}, context.Cause(ctx)
		}
		if d.isOverCost() {
			return Result{}, ErrOverCost
		}
		if err != nil {
			return Result{}, err
		}
	}
	result.NeedsKey, result.OutsideSchemas = d.keyUser != "" || built.NeedsKey, built.OutsideSchemas
	result.Repeated = built.Repeated
	return result, nil
}

func (d *draft) ended() bool { return d.ctx.Err() != nil || d.isOverCost() }

// until yields the items as long as the context lasts.
func until[T any](d *draft, items []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, item := range items {
			if d.ended() || !yield(item) {
				return
			}
		}
	}
}

// each yields the objects as long as the context lasts.
func (d *draft) each() iter.Seq[manifest.Object] { return until(d, d.objects) }

// decode reads only what a step will look at.
func (d *draft) decode() error {
	if !d.validates(d.built) {
		return nil
	}
	decode := d.decoder()
	d.objects = make([]manifest.Object, 0, len(d.built.Manifests))
	for text := range until(d, d.built.Manifests) {
		object, err := decode(text)
		if err != nil {
			return err
		}
		d.objects = append(d.objects, object)
	}
	if d.changesObjects() {
		d.sources = make(map[manifest.ID]string, len(d.objects))
		for i, object := range d.objects {
			d.sources[anywhere(manifest.Identify(object))] = d.built.Manifests[i]
		}
	}
	if d.Namespace != "" {
		d.schemas = d.schemas.WithScopes(d.objects)
	}
	return nil
}

// decoder passes over the data in which no step would find anything. That is most of a large render.
func (d *draft) decoder() func(text string) (manifest.Object, error) {
	switch {
	case !d.rewritesContent():
		return manifest.DecodeWithoutData
	case d.readsAllContent() || d.Explain:
		return manifest.Decode
	}
	words := search.NewAnyCase(slices.Collect(maps.Keys(d.Hosts)))
	return func(text string) (manifest.Object, error) {
		object, err := manifest.DecodeWithoutData(text)
		if err != nil {
			return nil, err
		}
		return object, manifest.ReadData(object, words.AnyIn)
	}
}

// duplicate finds two resources of one name. Those that have only a generateName never clash.
func (d *draft) duplicate() (manifest.ID, bool) {
	isUnnamed := func(object manifest.Object) bool { return manifest.Text(object, "metadata", "name") == "" }
	return manifest.Duplicate(slices.DeleteFunc(slices.Clone(d.objects), isUnnamed), manifest.Identify)
}

func anywhere(id manifest.ID) manifest.ID {
	id.Namespace = ""
	return id
}

func (d *draft) refuseEmpty(resources int) error {
	if d.built.Move.AddedNamespace {
		resources--
	}
	if resources == 0 && !d.AllowEmpty {
		return errors.New("the render has no resources, and Argo CD would prune everything; if that is meant, set the parameter allowEmpty to true")
	}
	return nil
}

// refuseEmptied is for a render of which the parameters have left nothing.
func (d *draft) refuseEmptied() error {
	if d.changesObjects() && len(d.objects) == 0 {
		return d.refuseEmpty(0)
	}
	return nil
}

// encode copies only the resources that have changed.
func (d *draft) encode(result *Result) error {
	if !d.changesObjects() {
		return nil
	}
	if d.built.Sorted {
		manifest.Reorder(d.objects, manifest.Identify)
	}
	result.Cuts = d.lastingCuts()
	result.Selection, result.LostLabels = d.selection, d.lostLabels
	result.Manifests = make([]string, 0, len(d.objects))
	for object := range d.each() {
		id := anywhere(manifest.Identify(object))
		text, err := manifest.EncodeLike(object, d.sources[id])
		if err != nil {
			return err
		}
		// Namesakes in other namespaces must not each make room for a large text.
		delete(d.sources, id)
		result.Manifests = append(result.Manifests, text)
	}
	return nil
}
