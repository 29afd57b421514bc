package check

import (
	"slices"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// family is all the Applications that one pull request makes in one cluster. What each asks of it is worked out once.
type family struct {
	members []*side

	objects, unknown                 func() []manifest.Object
	isWhole, hasEntry, hasWrongImage func() bool
	images                           func() []string
	// namespaces has those in which something is provided, by its kind and name.
	namespaces func() map[[2]string]map[string]bool
	// owned has each Namespace that Argo CD deletes with the preview.
	owned func() map[string]manifest.Object
}

func newFamily(members ...*side) *family {
	f := &family{members: members}
	anyOne := func(holds func(*side) bool) func() bool {
		return sync.OnceValue(func() bool { return slices.ContainsFunc(f.members, holds) })
	}
	hasGap := anyOne(func(s *side) bool { return s.Err != nil || len(s.Application.NotChecked) > 0 })
	f.isWhole, f.hasEntry = func() bool { return !hasGap() }, anyOne(hasEntry)
	f.hasWrongImage = anyOne(func(s *side) bool { return len(unusedImages(nil, s))+len(wrongTags(s)) > 0 })
	f.objects = f.collect(func(*side, manifest.Object) bool { return true })
	f.unknown = f.collect(func(s *side, object manifest.Object) bool { return s.isUnknown(manifest.Identify(object)) })
	f.images = sync.OnceValue(func() []string { return members[0].applicationImages(f.objects()) })
	f.namespaces, f.owned = sync.OnceValue(f.indexProducts), sync.OnceValue(f.indexNamespaces)
	return f
}

func (f *family) collect(holds func(*side, manifest.Object) bool) func() []manifest.Object {
	return sync.OnceValue(func() (objects []manifest.Object) {
		for _, member := range f.members {
			for _, object := range member.Objects {
				if holds(member, object) {
					objects = append(objects, object)
				}
			}
		}
		return objects
	})
}

func (f *family) indexProducts() map[[2]string]map[string]bool {
	index := map[[2]string]map[string]bool{}
	for _, member := range f.members {
		for _, object := range member.Objects {
			for _, product := range manifest.Products(object) {
				key := [2]string{product.Kind, product.Name}
				if index[key] == nil {
					index[key] = map[string]bool{}
				}
				index[key][member.live(object).Namespace] = true
			}
		}
	}
	return index
}

func (f *family) indexNamespaces() map[string]manifest.Object {
	owned := map[string]manifest.Object{}
	for _, member := range slices.Backward(f.members) {
		if tracked := trackedNamespace(member); tracked != nil {
			owned[member.Application.Destination] = tracked
		}
		for id, object := range member.byID {
			if id.Is("", "Namespace") {
				owned[id.Name] = object
			}
		}
	}
	return owned
}

// provides reports whether the pull request's renders have, or make, something of that kind and name in that namespace.
func (s *side) provides(kind, name, namespace string) bool {
	for listed := range manifest.ProductNames(name) {
		if in := s.family.namespaces()[[2]string{kind, listed}]; in[namespace] || in[""] {
			return true
		}
	}
	return false
}

// introduce puts each side into its family.
func introduce(checkers []*checker) {
	type key struct {
		number     int
		sha, pulls string
		cluster
	}
	members := map[key][]*side{}
	for _, c := range checkers {
		for _, s := range append(slices.Clone(c.all), c.pushed) {
			if s != nil {
				own := key{s.Pull.Number, s.Pull.SHA, s.Application.Pulls, destinationOf(s)}
				members[own] = append(members[own], s)
			}
		}
	}
	for _, sides := range members {
		shared := newFamily(sides...)
		for _, s := range sides {
			s.family = shared
		}
	}
}
