package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// leftNamespaces finds why closing a pull request would leave its namespace, or all of its resources.
func leftNamespaces(c *checker) []problem {
	if c.set.IsApplication() || len(c.rendered) == 0 {
		return nil
	}
	s := c.rendered[0]
	if found, has := leftByApplication(c, s); has {
		found.subject = c.set.Subject()
		return []problem{found}
	}
	var problems []problem
	var seen []string
	for _, object := range s.Objects {
		namespace := s.live(object).Namespace
		if slices.Contains(seen, namespace) {
			continue
		}
		seen = append(seen, namespace)
		if found, has := leftNamespace(s, namespace); has && len(c.rendered) > 1 && c.isNew(s, namespace) {
			found.subject, found.aspect = c.set.Subject(), namespace
			problems = append(problems, found)
		}
	}
	return problems
}

func leftByApplication(c *checker, s *side) (problem, bool) {
	const keeps = " keeps every preview's resources and namespace after its pull request closes"
	policy := c.set.SyncPolicy()
	finalizers := manifest.Texts(s.Application.Object, "metadata.finalizers.*")
	deletes := slices.ContainsFunc(finalizers, func(name string) bool { return strings.HasPrefix(name, appset.ResourcesFinalizer) })
	switch {
	case policy["applicationsSync"] == "create-only" || policy["applicationsSync"] == "create-update":
		return problem{near: "applicationsSync", message: "syncPolicy.applicationsSync" + keeps, remedy: "Remove that setting."}, true
	case !deletes && policy["preserveResourcesOnDeletion"] == true:
		return problem{near: "preserveResourcesOnDeletion", message: "syncPolicy.preserveResourcesOnDeletion" + keeps, remedy: "Remove that setting."}, true
	case !deletes:
		return problem{
			near: "finalizers", message: "the template's finalizer " + Listed(finalizers) + " stops Argo CD from adding its own, and that" + keeps,
			remedy: "Add " + appset.ResourcesFinalizer + " to the template's finalizers.",
		}, true
	}
	for _, option := range []string{"Delete=false", "Delete=confirm"} {
		if slices.Contains(syncOptions(s), option) {
			return problem{near: option, message: "the sync option " + option + keeps, remedy: "Remove it from the template's syncOptions."}, true
		}
	}
	return problem{}, false
}

func leftNamespace(s *side, name string) (problem, bool) {
	namespace := s.family.owned()[name]
	if namespace == nil && !s.isWhole() {
		return problem{}, false
	}
	if namespace == nil {
		return problem{
			near: "destination", remedy: "Set the parameter ownNamespace to true, in place of CreateNamespace=true.",
			message: fmt.Sprintf("the namespace %s is one preview's alone, and will outlive its pull request: Argo CD deletes only a Namespace that is among the manifests", name),
		}, true
	}
	for _, keeper := range [][2]string{{manifest.SyncOptions, "Delete=false"}, {manifest.SyncOptions, "Delete=confirm"}, {"helm.sh/resource-policy", "keep"}} {
		if slices.Contains(manifest.Items(manifest.Annotation(namespace, keeper[0])), keeper[1]) {
			return problem{
				near: "plugin", message: fmt.Sprintf("the namespace %s will outlive its pull request, because its annotation %s has %s", name, keeper[0], keeper[1]),
				remedy: "Remove the annotation with the parameter patches, or set detachFrom, which gives previews a fresh Namespace.",
			}, true
		}
	}
	return problem{}, false
}

// trackedNamespace returns the Namespace that CreateNamespace makes, if managedNamespaceMetadata marks it as the
// Application's own. Argo CD then deletes it like any other resource.
func trackedNamespace(s *side) manifest.Object {
	app := s.Application
	namespace := manifest.Object{"metadata": manifest.Map(app.Object, "spec", "syncPolicy", "managedNamespaceMetadata")}
	owner, _, _ := strings.Cut(manifest.Annotation(namespace, "argocd.argoproj.io/tracking-id"), ":")
	isOwn := func(instance string) bool { return instance == app.Name || strings.HasSuffix(instance, "_"+app.Name) }
	tracked := isOwn(owner) || isOwn(manifest.Text(namespace, "metadata", "labels", "app.kubernetes.io/instance"))
	if tracked && slices.Contains(syncOptions(s), "CreateNamespace=true") {
		return namespace
	}
	return nil
}
