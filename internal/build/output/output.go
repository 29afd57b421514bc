// Package output has what a build hands on to the preview.
package output

import (
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/secret"
)

// Built is a build's output with real values, and what the build learnt on the way.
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
	// NeedsKey is true when a chart has drawn from the preview's seed, and Varies when it may give something else next time.
	NeedsKey, Varies bool
	// OutsideSchemas are the charts' schemas that refer to a URL or a file.
	OutsideSchemas []string
	// Repeated are the resources that a chart or a directory gave more than once.
	Repeated []manifest.ID
}

// Move is what the build did to names and namespaces.
type Move struct {
	// From is the namespace that the overlay had before ownNamespace replaced it.
	From string
	// Prefix and Suffix are the namePrefix and nameSuffix of the application's own kustomization.
	Prefix, Suffix string
	// OverlayPrefix and OverlaySuffix are those that its file has. A parameter may have replaced them.
	OverlayPrefix, OverlaySuffix string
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
