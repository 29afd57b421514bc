package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// projectOf returns the AppProject that a preview's Application names, or nil.
func (c *checker) projectOf(s *side) manifest.Object {
	for _, object := range c.others {
		if id := manifest.Identify(object); id.Kind == "AppProject" && id.Name == manifest.Text(s.Application.Object, "spec", "project") {
			return object
		}
	}
	return nil
}

func destinationOf(s *side) cluster {
	return clusterOf(manifest.Map(s.Application.Object, "spec", "destination"))
}

func refusedByProject(c *checker, s *side) []problem {
	object := c.projectOf(s)
	if object == nil {
		return nil
	}
	spec, refuses := project(manifest.Map(object, "spec")), subjectOf(object)+" refuses "
	var problems []problem
	for _, source := range s.Application.WrittenSources() {
		repository := manifest.Text(source, "repoURL")
		if shown := remote.Redact(repository); !spec.permitsRepository(repository) {
			problems = append(problems, problem{effect: stops, subject: shown, near: "sourceRepos", message: refuses + "the repository " + shown, remedy: "Add it to the project's sourceRepos."})
		}
	}
	namespaces := []string{s.Application.Destination}
	for _, resource := range s.Objects {
		id := s.live(resource)
		clusterScoped := manifest.IsClusterScoped(manifest.Identify(resource), s.schemas)
		if !clusterScoped && !slices.Contains(namespaces, id.Namespace) {
			namespaces = append(namespaces, id.Namespace)
		}
		if !spec.permitsKind(id, clusterScoped) {
			found := refusedKind(refuses, id, clusterScoped)
			if hook := manifest.HookOf(resource); hook.Deletes() && !hook.Deploys() {
				found.aspect, found.effect = "deletion", harmless
				found.message = fmt.Sprintf("%s%s/*, and previews have the delete hook %s, so closing a pull request never ends", refuses, id.Kind, subjectOfID(id))
			}
			problems = append(problems, found)
		}
	}
	// Argo CD holds the Namespace that it creates against the project, as it does the manifests.
	created := manifest.ID{APIVersion: "v1", Kind: "Namespace", Name: s.Application.Destination}
	if slices.Contains(syncOptions(s), "CreateNamespace=true") && c.isNew(s, created.Name) && !spec.permitsKind(created, true) {
		problems = append(problems, refusedKind(refuses, created, true))
	}
	for _, namespace := range namespaces {
		if !spec.permitsDestination(destinationOf(s), namespace) {
			problems = append(problems, problem{
				effect: stops, subject: "Namespace/" + namespace, near: "destinations", message: refuses + "the destination Namespace/" + namespace + " on that cluster",
				remedy: "Add the cluster and a pattern for the previews' namespaces to the project's destinations.",
			})
		}
	}
	return problems
}

func refusedKind(refuses string, id manifest.ID, clusterScoped bool) problem {
	list := "namespaceResource"
	if clusterScoped {
		list = "clusterResource"
	}
	return problem{
		effect: stops, subject: id.Kind + "/*", near: list + "Whitelist", message: fmt.Sprintf("%s%s/*, and previews have %s, so no sync starts", refuses, id.Kind, subjectOfID(id)),
		remedy: fmt.Sprintf("Allow {group: %q, kind: %s} in the project's %sWhitelist, and see that %[3]sBlacklist does not have it. Or drop it from the previews.", id.Group(), id.Kind, list),
	}
}

func projectTooWide(c *checker, s *side) []problem {
	object := c.projectOf(s)
	if object == nil {
		return nil
	}
	spec := project(manifest.Map(object, "spec"))
	lets := problem{subject: subjectOf(object), message: subjectOf(object) + " lets a pull request "}
	var problems []problem
	add := func(aspect, does, remedy string) {
		found := lets
		found.aspect, found.near, found.message, found.remedy = aspect, aspect, lets.message+does, remedy
		problems = append(problems, found)
	}
	foreign := c.foreignNamespaces(s, spec)
	open := slices.DeleteFunc(slices.Clone(foreign), func(namespace string) bool { return !spec.permitsDestination(destinationOf(s), namespace) })
	if len(open) > 0 {
		add("destinations", "deploy into other namespaces, such as "+open[0], "List only the previews' namespaces in the project's destinations, as in shop-pr-*.")
	}
	var owned []string
	for _, namespace := range foreign {
		if spec.permitsKind(manifest.ID{APIVersion: "v1", Kind: "Namespace", Name: namespace}, true) && !c.hasNamespacePolicy() {
			owned = append(owned, "the Namespace "+namespace)
		}
	}
	if spec.permitsKind(manifest.ID{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRoleBinding", Name: "any"}, true) {
		owned = append(owned, "a ClusterRoleBinding")
	}
	if len(owned) > 0 {
		add("clusterResourceWhitelist", "own "+owned[0]+", and closing it would delete that",
			`Allow only {group: "", kind: Namespace, name: "shop-pr-*"} in clusterResourceWhitelist. Before Argo CD 3.3, add the admission policy that init --argocd-version prints.`)
	}
	return problems
}

// foreignNamespaces lists namespaces that a preview has no business in: production's, the cluster's, and any that the project spells out.
func (c *checker) foreignNamespaces(s *side, spec project) []string {
	namespaces := append(slices.Clone(c.productionNamespaces), "kube-system", "argocd", "default")
	for _, pattern := range manifest.Texts(map[string]any(spec), "destinations.*.namespace") {
		if !rulePattern(pattern).denies() && !rulePattern(pattern).covers(s.Application.Destination) {
			namespaces = append(namespaces, pattern)
		}
	}
	return slices.DeleteFunc(namespaces, func(namespace string) bool {
		// Where previews run in production's namespace, other findings say so.
		return slices.ContainsFunc(s.Objects, func(object manifest.Object) bool { return rulePattern(namespace).covers(s.live(object).Namespace) })
	})
}

// hasNamespacePolicy reports whether the set comes with an admission policy for Namespaces that is bound to deny.
func (c *checker) hasNamespacePolicy() bool {
	var denying []string
	for _, object := range c.others {
		if object["kind"] == "ValidatingAdmissionPolicyBinding" && slices.Contains(manifest.Texts(object, "spec.validationActions.*"), "Deny") {
			denying = append(denying, manifest.Text(object, "spec", "policyName"))
		}
	}
	return slices.ContainsFunc(c.others, func(object manifest.Object) bool {
		id := manifest.Identify(object)
		resources := strings.Join(manifest.Texts(object, "spec.matchConstraints.resourceRules.*.resources.*"), " ")
		return id.Kind == "ValidatingAdmissionPolicy" && slices.Contains(denying, id.Name) && strings.Contains(resources, "namespaces")
	})
}
