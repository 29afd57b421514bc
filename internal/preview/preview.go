// Package preview turns what kustomize built into the answer for one pull request.
//
// It always works on real values, whether the build is fresh or comes from the cache, so no step has to know about the
// cache. A step is a method of draft that changes or checks its objects; Run lists them in order.
package preview

import (
	"context"
	"errors"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/text/secret"
)

const mostProblemsShown = 10

// Built is kustomize's output with real values, and what the build learnt on the way.
type Built struct {
	// Manifests holds each resource as JSON.
	Manifests []string
	// Sorted is true when they are in kustomize's default order.
	Sorted bool
	// HadPlaceholders is true when the build met any. Filled holds what those with a value gave.
	HadPlaceholders bool
	Filled          []fill.Text
	// SpelledHosts are the routes' hosts that some file has written out, in lower case. Only the hosts parameter needs them.
	SpelledHosts []string
	Secrets      secret.Texts
	Move         Move
}

// Move is what the build did to names and namespaces.
type Move struct {
	// From is the namespace that the overlay had before ownNamespace replaced it.
	From string
	// Prefix and Suffix are the namePrefix and nameSuffix of the application's own kustomization.
	Prefix, Suffix string
	// AddedNamespace is true when the overlay had no Namespace, and the build added one.
	AddedNamespace bool
	// With detachFrom, FreshNamespace is the preview's Namespace as JSON, apart from the manifests.
	// Pending is true when the resources are still in their old namespaces.
	FreshNamespace string
	Pending        bool
}

// BaseName returns a resource's name as the overlay's files have it: with no hash, prefix or suffix.
func (m Move) BaseName(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(manifest.WithoutHash(name), m.Prefix), m.Suffix)
}

// Result is a finished preview.
type Result struct {
	// Manifests holds each resource as JSON.
	Manifests []string
	// Cuts lists what the parameters dropped or changed, in order.
	Cuts     []Cut
	Move     Move
	Settings Settings
}

// draft is a preview while the steps work on it.
type draft struct {
	Settings
	built   Built
	objects []manifest.Object
	schemas *schema.Table
	// generated are the resources whose name ended in the hash of their content when the build ended.
	generated []manifest.Object
	// routeHosts are the hosts that routes had before the hosts parameter replaced them.
	routeHosts []string
	cuts       []Cut
}

// Run applies the settings to a build, and checks the result.
func Run(ctx context.Context, built Built, settings Settings, schemas *schema.Table) (Result, error) {
	objects, err := manifest.DecodeAll(built.Manifests)
	if err != nil {
		return Result{}, err
	}
	d := &draft{Settings: settings, built: built, objects: objects, schemas: schemas.WithDefinitions(objects)}
	for _, step := range []func() error{
		d.refuseEmpty,
		d.noteGenerated,
		d.replaceHosts,
		d.detach,
		d.checkNamespace,
		d.shrink,
		d.capRequests,
		d.shareCertificate,
		d.renewGeneratedNames,
		d.nameJobsBySpec,
		d.refuseEmptied,
		d.validate,
	} {
		if ctx.Err() != nil {
			return Result{}, context.Cause(ctx)
		}
		if err := step(); err != nil {
			return Result{}, err
		}
	}
	return d.result()
}

func (d *draft) refuseEmpty() error {
	own := len(d.objects)
	if d.built.Move.AddedNamespace {
		own--
	}
	if own == 0 && !d.AllowEmpty {
		return errors.New("the render has no resources, and Argo CD would prune everything; if that is meant, set the parameter allowEmpty to true")
	}
	return nil
}

// refuseEmptied is for a render of which the parameters have left nothing.
func (d *draft) refuseEmptied() error {
	if len(d.objects) == 0 {
		return d.refuseEmpty()
	}
	return nil
}

func (d *draft) result() (Result, error) {
	if !d.changesObjects() {
		return Result{Manifests: d.built.Manifests, Move: d.built.Move, Settings: d.Settings}, nil
	}
	if d.built.Sorted {
		manifest.Reorder(d.objects, manifest.Identify)
	}
	result := Result{Manifests: make([]string, len(d.objects)), Cuts: d.lastingCuts(), Move: d.built.Move, Settings: d.Settings}
	for i, object := range d.objects {
		text, err := manifest.Encode(object)
		if err != nil {
			return Result{}, err
		}
		result.Manifests[i] = text
	}
	return result, nil
}

// problemList returns one error with a line for each of the first problems, or nil for none.
func problemList(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems[:min(len(problems), mostProblemsShown)], "\n"))
}
