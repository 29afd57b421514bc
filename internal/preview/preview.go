// Package preview turns what kustomize built into the answer for one pull request.
//
// It always works on real values, whether the build is fresh or comes from the cache, so no step has to know about the
// cache. A step is a method of draft that changes or checks its objects; Run lists them in order.
//
// It runs in a worker, which is killed at its limits. A step should still take time in proportion to its input, since
// a pull request's author chooses that.
package preview

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/parallel"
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
	Move         output.Move
	Settings     Settings
}

// draft is a preview while the steps work on it.
type draft struct {
	Settings
	built   output.Built
	objects []manifest.Object
	schemas *schema.Table
	// production has the position of each namespace in DetachFrom, from 1.
	production map[string]int
	kept       keepList
	caps       map[string]resource.Quantity
	generated  []hashed
	// routeHosts are the hosts that routes had before the hosts parameter replaced them.
	routeHosts []string
	// open is what detachFrom lets the preview reach. backupNames are the values of what it took from databases.
	open        *openings
	backupNames map[string]bool
	cuts        []Cut
	selection   Selection
}

// Run applies the settings to a build, and checks the result.
func Run(built output.Built, settings Settings, schemas *schema.Table) (Result, error) {
	d := &draft{Settings: settings, built: built, schemas: schemas, production: map[string]int{}, kept: newKeepList(settings.Keep)}
	for i, namespace := range settings.DetachFrom {
		d.production[namespace] = i + 1
	}
	result := Result{Manifests: built.Manifests, Move: built.Move, Settings: settings}
	for _, step := range []func() error{
		func() error { return d.refuseEmpty(len(built.Manifests)) },
		d.decode,
		d.noteGenerated,
		d.replaceHosts,
		d.detach,
		d.checkNamespace,
		d.keepOnly,
		d.shrink,
		d.capRequests,
		d.shareCertificate,
		d.addFence,
		d.renewGeneratedNames,
		d.nameJobsBySpec,
		d.refuseEmptied,
		d.validate,
		func() error { return d.noteInvalidNames(&result) },
		func() error { return d.encode(&result) },
	} {
		if err := d.mask(step()); err != nil {
			return Result{}, err
		}
	}
	return result, nil
}

// decode leaves a plain source as it is, since no step will look at that.
func (d *draft) decode() (err error) {
	if !d.validates(d.built) {
		return nil
	}
	decode := manifest.Decode
	if !d.changesObjects() {
		decode = decodeWithoutData
	}
	d.objects, err = parallel.Convert(d.built.Manifests, decode)
	if d.Namespace != "" {
		d.schemas = d.schemas.WithScopes(d.objects)
	}
	return err
}

// decodeWithoutData passes over a ConfigMap's or Secret's data, which is most of a large render, and which no check reads.
// A build's JSON has its keys in order, so the data stands before the kind.
func decodeWithoutData(text string) (manifest.Object, error) {
	const start = `{"apiVersion":"v1",`
	if strings.HasPrefix(text, start+`"data":{`) || strings.HasPrefix(text, start+`"binaryData":{`) {
		if at := strings.Index(text, `},"kind":"`); at >= 0 {
			if object, err := manifest.Decode(start + text[at+len("},"):]); err == nil {
				return object, nil
			}
		}
	}
	return manifest.Decode(text)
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

func (d *draft) encode(result *Result) (err error) {
	if !d.changesObjects() {
		return nil
	}
	if d.built.Sorted {
		manifest.Reorder(d.objects, manifest.Identify)
	}
	result.Cuts = d.lastingCuts()
	result.Selection = d.selection
	result.Manifests, err = parallel.Convert(d.objects, func(object manifest.Object) (string, error) { return manifest.Encode(object) })
	return err
}
