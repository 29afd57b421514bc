package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// side is a preview, or production, with what the rules ask of it.
type side struct {
	workspace.Preview
	schemas *schema.Table
	// settings and move are those of the first source, with every source's detachFrom.
	settings preview.Settings
	move     output.Move
	cuts     []preview.Cut

	byID      map[manifest.ID]manifest.Object
	providers manifest.Providers
	routes    []route
	// workloads has those with pod templates, by namespace.
	workloads map[string][]manifest.Object
	// Several rules ask for these. Endpoints has a list for each of the objects.
	claims      func() []claim
	endpoints   func() [][]namedEndpoint
	credentials func() map[manifest.ID][]heldCredential
	guess       func() infer.Guess
	madeUp      map[string]map[string]string
	family      *family
}

func newSide(given workspace.Preview, schemas *schema.Table) *side {
	s := &side{Preview: given, schemas: schemas, byID: map[manifest.ID]manifest.Object{}, providers: manifest.NewProviders(given.Objects)}
	var detachFrom []string
	for _, result := range slices.Backward(given.Results) {
		s.settings, s.move = result.Settings, result.Move
		s.cuts = slices.Concat(result.Cuts, s.cuts)
		detachFrom = append(detachFrom, result.Settings.DetachFrom...)
	}
	s.settings.DetachFrom = detachFrom
	s.workloads = map[string][]manifest.Object{}
	for _, object := range given.Objects {
		id := s.live(object)
		s.byID[id] = object
		if len(manifest.Pods(object)) > 0 {
			s.workloads[id.Namespace] = append(s.workloads[id.Namespace], object)
		}
	}
	s.claims = sync.OnceValue(func() []claim { return claimsOf(s) })
	s.endpoints = sync.OnceValue(func() [][]namedEndpoint { return endpointsOfEach(s.Objects) })
	s.credentials = sync.OnceValue(func() map[manifest.ID][]heldCredential { return credentialsOfEach(s) })
	s.guess = sync.OnceValue(func() infer.Guess { return guessAbout(s) })
	s.family = newFamily(s)
	s.routes, s.madeUp = routesOf(s), madeUpKeys(s)
	return s
}

func (s *side) hasPlugin() bool {
	return slices.ContainsFunc(s.Application.WrittenSources(), func(source map[string]any) bool { return manifest.Map(source, "plugin") != nil })
}

// isWhole is false when some of what the pull request deploys is unknown.
func (s *side) isWhole() bool {
	return s.family.isWhole()
}

// live returns the identity that a resource gets in the cluster.
func (s *side) live(object manifest.Object) manifest.ID {
	return manifest.Live(object, s.schemas, s.Application.Destination)
}

// namespaceOf returns the namespace that a resource's reference leads to.
func (s *side) namespaceOf(object manifest.Object, reference manifest.Reference) string {
	if reference.Namespace != "" {
		return reference.Namespace
	}
	return s.live(object).Namespace
}

func (s *side) isUnknown(id manifest.ID) bool {
	isBuiltin := !strings.Contains(id.Group(), ".") || strings.HasSuffix(id.Group(), ".k8s.io") && s.schemas.Knows(id.APIVersion, id.Kind)
	return manifest.KindOf(id).Unknown && !isBuiltin
}

// twinIn returns the other side's resource that is the same one but for its namespace, prefix and suffix, or nil.
func (s *side) twinIn(other *side, object manifest.Object) manifest.Object {
	id := manifest.Identify(object)
	names := []string{manifest.WithoutHash(id.Name), s.move.BaseName(id.Name)}
	for _, candidate := range other.Objects {
		theirs := manifest.Identify(candidate)
		if theirs.Is(id.Group(), id.Kind) && (slices.Contains(names, manifest.WithoutHash(theirs.Name)) || slices.Contains(names, other.move.BaseName(theirs.Name))) {
			return candidate
		}
	}
	return nil
}

// subjectOf names a resource as Kind/name, with no hash.
func subjectOf(object manifest.Object) string { return subjectOfID(manifest.Identify(object)) }

func subjectOfID(id manifest.ID) string {
	id.Name = manifest.WithoutHash(id.Name)
	return id.String()
}

// invalidNames returns those that failed its render, or else those in a source that no render refuses.
func (s *side) invalidNames() []preview.InvalidName {
	if invalid, failed := errors.AsType[*preview.InvalidNamesError](s.Err); failed {
		return invalid.Names
	}
	var names []preview.InvalidName
	for _, result := range s.Results {
		names = append(names, result.InvalidNames...)
	}
	return names
}

// Listed writes the first of some names, and counts the rest.
func Listed(names []string) string {
	const mostShown = 8
	if len(names) > mostShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostShown], ", "), len(names)-mostShown)
	}
	return strings.Join(names, ", ")
}
