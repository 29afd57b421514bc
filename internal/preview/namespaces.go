package preview

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// PreviewLabel is on the Namespace of each detached preview. Secret replicators and policies can select by it.
const PreviewLabel = "kustomize-preview/preview"

func (d *draft) isProduction(namespace string) bool { return d.production[namespace] > 0 }

// oldNamespace returns the namespace that production has a resource in, or "" if that is not known.
func (d *draft) oldNamespace(object manifest.Object) string {
	id := manifest.Identify(object)
	if id.Is("", "Namespace") {
		id.Namespace = id.Name
	}
	if id.Namespace != "" && id.Namespace != d.Namespace {
		return id.Namespace
	}
	// An overlay for previews, or for staging, may stand on a base that has production's addresses.
	if d.isProduction(d.built.Move.From) {
		return d.built.Move.From
	}
	return ""
}

// takeNamespaces removes production's Namespaces, and returns the preview's with what it needs of them.
func (d *draft) takeNamespaces() (manifest.Object, error) {
	namespace, err := manifest.Decode(d.built.Move.FreshNamespace)
	if err != nil {
		return nil, err
	}
	d.objects = slices.DeleteFunc(d.objects, func(object manifest.Object) bool {
		id, old := manifest.Identify(object), d.oldNamespace(object)
		if !id.Is("", "Namespace") || id.Name != d.Namespace && !d.isProduction(old) {
			return false
		}
		inherited := manifest.Marked(object, manifest.NamespaceMode)
		if d.keeps(object) || d.keepsName(id.Kind, old) {
			inherited = manifest.Find(object, "metadata.labels.* metadata.annotations.*")
		}
		for _, field := range inherited {
			pairs := manifest.Ensure(namespace, field.Path[:2]...)
			if _, has := pairs[field.Path.Last()]; !has {
				pairs[field.Path.Last()] = field.Value
			}
		}
		d.noteLostLabels(object, old, namespace)
		return true
	})
	manifest.Ensure(namespace, "metadata", "labels")[PreviewLabel] = "true"
	return namespace, nil
}

// LostLabels are those of production's Namespace that the preview's lacks, and by which something may select.
type LostLabels struct {
	Namespace string
	Labels    []string
}

func (d *draft) noteLostLabels(theirs manifest.Object, name string, own manifest.Object) {
	for _, label := range manifest.Find(theirs, "metadata.labels.*") {
		key := label.Path.Last()
		isUsual := strings.Contains(key, "kubernetes.io/") || strings.Contains(key, "argoproj.io/") || key == "name"
		if d.Explain && !isUsual && manifest.Get(own, "metadata", "labels", key) == nil {
			d.lostLabels = LostLabels{cmp.Or(name, cmp.Or(d.DetachFrom...)), append(d.lostLabels.Labels, key)}
		}
	}
}

// dropNamesake returns the rule for what an overlay puts in others' namespaces under a name that it uses elsewhere too,
// such as a RoleBinding in each namespace that it watches. The preview's one namespace has room for only one.
func (d *draft) dropNamesake() rule {
	isAway := func(id manifest.ID) bool {
		return id.Namespace != "" && id.Namespace != d.Namespace && !d.isProduction(id.Namespace)
	}
	taken := map[manifest.ID]bool{}
	for object := range d.each() {
		if id := manifest.Identify(object); !isAway(id) {
			taken[anywhere(id)] = true
		}
	}
	return func(object manifest.Object) Change {
		id := manifest.Identify(object)
		isNamesake := d.built.Move.Pending && id.Name != "" && isAway(id) && taken[anywhere(id)]
		taken[anywhere(id)] = true
		return when(isNamesake, DroppedNamesake)
	}
}

// finishMove moves what the build left in production's namespaces. Equal resources of several namespaces become one.
func (d *draft) finishMove() error {
	type moved struct {
		object manifest.Object
		from   string
	}
	seen := map[manifest.ID]moved{}
	var objects []manifest.Object
	for object := range d.each() {
		id := manifest.Identify(object)
		from := cmp.Or(id.Namespace, "the destination")
		if (d.built.Move.Pending || d.isProduction(id.Namespace)) && !manifest.IsClusterScoped(id, d.schemas) {
			id.Namespace = d.Namespace
			manifest.Ensure(object, "metadata")["namespace"] = d.Namespace
		}
		first, twice := seen[id]
		switch {
		case !twice || id.Name == "":
			seen[id] = moved{object, from}
			objects = append(objects, object)
		case !reflect.DeepEqual(first.object, object):
			return fmt.Errorf("parameter detachFrom: %s is in both %s and %s, and differs, so they cannot share the preview's namespace; rename one, or drop it "+
				"with the parameter patches: [{target: {kind: %s, name: %s, namespace: %s}, patch: '{$patch: delete, kind: %[4]s, metadata: {name: %[5]s}}'}]",
				id, first.from, from, id.Kind, d.built.Move.BaseName(id.Name), from)
		}
	}
	d.objects = objects
	return nil
}
