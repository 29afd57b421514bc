package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const (
	ownNamespaceRemedy  = "Give each preview its own spec.destination.namespace and set the parameter ownNamespace to true"
	orLabelRemedy       = ", or add a label with the pull request's number through the parameter commonLabels."
	clusterScopedRemedy = "Install it once outside the previews, and drop it from them with the parameter detachFrom or a $patch: delete. " +
		"Or put the pull request's number in its name."
)

// overlap is what two renders both have in one namespace, or one cluster-scoped resource.
type overlap struct {
	namespace string
	names     []string
}

// overlaps groups by namespace, since one setting causes them all.
func overlaps(a, b *side) []overlap {
	var found []overlap
	byNamespace := map[string][]string{}
	for _, object := range a.Objects {
		switch id := a.live(object); {
		case b.byID[id] == nil:
		case id.Is("", "Namespace"):
			byNamespace[id.Name] = append(byNamespace[id.Name], subjectOfID(id))
		case id.Namespace != "":
			byNamespace[id.Namespace] = append(byNamespace[id.Namespace], subjectOfID(id))
		case manifest.IsClusterScoped(manifest.Identify(object), a.schemas):
			found = append(found, overlap{names: []string{subjectOfID(id)}})
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		found = append(found, overlap{namespace, byNamespace[namespace]})
	}
	return found
}

// problem returns the overlap's problem. Format has a %s for the resources.
func (o overlap) problem(format string) problem {
	found := problem{subject: o.names[0], near: "destination", remedy: ownNamespaceRemedy + "."}
	what := Listed(o.names) + " in the namespace " + o.namespace
	switch {
	case o.namespace == "":
		what, found.remedy = "cluster-scoped "+o.names[0], clusterScopedRemedy
	case len(o.names) > 1:
		found.subject = "Namespace/" + o.namespace
	}
	found.message = strings.Replace(format, "%s", what, 1)
	return found
}

func takenResources(c *checker, s *side) []problem {
	var problems []problem
	for _, object := range s.Objects {
		if id := manifest.Identify(object); id.Is("", "Namespace") && slices.Contains(c.productionNamespaces, id.Name) {
			problems = append(problems, problem{
				subject: subjectOfID(id), near: "destination", remedy: ownNamespaceRemedy + ".",
				message: fmt.Sprintf("each preview owns production's %s, and would delete it on closing", id),
			})
		}
	}
	// A preview that also overwrites what is in that namespace gets the fuller message.
	var overwritten []problem
	for _, shared := range overlaps(s, c.production) {
		overwritten = append(overwritten, shared.problem("each preview would overwrite production's %s, and closing it would delete that"))
	}
	return append(overwritten, problems...)
}

func sharedNames(_ *checker, a, b *side) []problem {
	name := a.Application.Name
	if name == "" || name != b.Application.Name {
		return nil
	}
	remedy := "Put {{.number}} in the template's metadata.name."
	if a.Pull.Number == b.Pull.Number {
		remedy = "Put what tells them apart in the template's metadata.name, such as the directory, or a name from each generator's values."
	}
	return []problem{{
		subject: "Application/" + name, near: "template", remedy: remedy,
		message: fmt.Sprintf("%s and %s both make Application/%s", a.Label, b.Label, name),
	}}
}

func sharedResources(_ *checker, a, b *side) []problem {
	var problems []problem
	for _, shared := range overlaps(a, b) {
		found := shared.problem("share %s: they overwrite each other, and closing either deletes that")
		if isSamePull(a, b) {
			found.remedy = "Have only one of the pull request's Applications make it, or give each a namespace of its own."
		}
		found.message = a.Label + " and " + b.Label + " " + found.message
		problems = append(problems, found)
	}
	return problems
}

// sameBranch only warns, since a team with no forks may never have two branches with one slug.
func sameBranch(c *checker) []problem {
	if c.fork == nil || c.all[0].Err != nil {
		return nil
	}
	for _, r := range rules() {
		if r.between == nil || r.code == sharedData || len(c.rendered) > 1 && len(r.between(c, c.rendered[0], c.rendered[1])) > 0 {
			continue
		}
		for _, found := range r.between(c, c.all[0], c.fork) {
			return []problem{{
				subject: c.set.Subject(), near: "template", remedy: "Put the pull request's number beside the branch.",
				message: "two branches can have the same name or slug, and then " + found.message,
			}}
		}
	}
	return nil
}
