package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const (
	ownNamespaceRemedy = "Give each preview its own spec.destination.namespace and set the parameter ownNamespace to true"
	orLabelRemedy      = ", or add a label with the pull request's number through the parameter commonLabels."
)

func (c *checker) live(preview Preview, object manifest.Object) manifest.ID {
	return manifest.Live(object, c.schemas, preview.Application.Destination)
}

func describe(id manifest.ID) string {
	if id.Namespace == "" {
		return "the cluster-scoped " + id.String()
	}
	return id.String() + " in the namespace " + id.Namespace
}

func (c *checker) sharedResources(a, b Preview) []manifest.ID {
	inB := map[manifest.ID]bool{}
	for _, object := range b.Objects {
		inB[c.live(b, object)] = true
	}
	var shared []manifest.ID
	for _, object := range a.Objects {
		if id := c.live(a, object); inB[id] {
			shared = append(shared, id)
		}
	}
	return shared
}

func sharingRemedy(id manifest.ID) string {
	if id.Namespace == "" && id.Kind != "Namespace" {
		return "Install it once outside the previews and drop it from them with a $patch: delete, or put the pull request's number in its name."
	}
	return ownNamespaceRemedy + "."
}

func (c *checker) betweenPreviews(a, b Preview) {
	if name := a.Application.Name; name != "" && name == b.Application.Name {
		c.report(Error, "shared-resource", "Application", "template", fmt.Sprintf("%s and %s both make the Application %s", a.Label, b.Label, name),
			"Put {{.number}} in the template's metadata.name.")
	}
	for _, id := range c.sharedResources(a, b) {
		c.report(Error, "shared-resource", describe(id), "destination",
			fmt.Sprintf("%s and %s share %s: they overwrite each other, and closing either deletes it", a.Label, b.Label, describe(id)), sharingRemedy(id))
	}
	theirs := routes(b)
	for _, mine := range routes(a) {
		if slices.ContainsFunc(theirs, func(other route) bool { return other.host == mine.host && other.match == mine.match }) {
			c.report(Error, "shared-host", mine.host+mine.match, "plugin", fmt.Sprintf("%s and %s both route %s%s (%s)", a.Label, b.Label, mine.host, mine.match, mine.owner),
				"Put the pull request's number in the host, with a placeholder or the hosts parameter.")
		}
	}
	c.nodePorts("shared-resource", a, b)
	c.selectors("selector-overlap", a, b, ownNamespaceRemedy+orLabelRemedy)
}

// sameBranch only warns, since a team with no forks may never have two branches with one slug.
func (c *checker) sameBranch(a, b Preview) {
	trial := &checker{set: c.set, schemas: c.schemas, reported: map[string]bool{}}
	if trial.betweenPreviews(a, b); len(trial.findings) > 0 {
		c.report(Warning, "same-branch", "", "template", "two branches can have the same name or slug, and then "+trial.findings[0].Message,
			"Put the pull request's number beside the branch.")
	}
}

// nodePorts are the cluster's, whatever the namespace.
func (c *checker) nodePorts(code string, a, b Preview) {
	list := func(preview Preview) map[string]manifest.ID {
		owners := map[string]manifest.ID{}
		for _, object := range preview.Objects {
			for _, port := range manifest.List(object, "spec", "ports") {
				if number := manifest.Get(port, "nodePort"); object["kind"] == "Service" && number != nil && fmt.Sprint(number) != "0" {
					owners[fmt.Sprint(number)] = manifest.Identify(object)
				}
			}
		}
		return owners
	}
	mine, theirs := list(a), list(b)
	for _, port := range slices.Sorted(maps.Keys(mine)) {
		if _, taken := theirs[port]; taken {
			c.report(Error, code, "node port "+port, "plugin", fmt.Sprintf("%s and %s both ask for the node port %s (%s)", a.Label, b.Label, port, mine[port]),
				"Remove nodePort with a patch, so that Kubernetes picks one.")
		}
	}
}

func (c *checker) againstProduction(preview, production Preview) {
	const code = "takes-from-production"
	for _, id := range c.sharedResources(preview, production) {
		c.report(Error, code, describe(id), "destination",
			fmt.Sprintf("%s would overwrite production's %s, and delete it on closing", preview.Label, strings.TrimPrefix(describe(id), "the ")), sharingRemedy(id))
	}
	theirs := routes(production)
	for _, object := range production.Objects {
		if namespace := c.live(production, object).Namespace; slices.ContainsFunc(preview.Objects, func(mine manifest.Object) bool {
			return mine["kind"] == "Namespace" && manifest.Identify(mine).Name == namespace
		}) {
			c.report(Error, code, describe(manifest.ID{Kind: "Namespace", Name: namespace}), "destination",
				fmt.Sprintf("%s owns production's namespace %s, and would delete it on closing", preview.Label, namespace), ownNamespaceRemedy+".")
		}
	}
	for _, mine := range routes(preview) {
		if slices.ContainsFunc(theirs, func(other route) bool {
			return other.host == mine.host && (mine.host != anyHost || other.match == mine.match)
		}) {
			c.report(Error, code, mine.host, "plugin", fmt.Sprintf("%s would take requests for production's host %s (%s)", preview.Label, mine.host, mine.owner),
				"Map that host to one of the preview's own with the hosts parameter.")
		}
	}
	c.nodePorts(code, preview, production)
	c.selectors(code, preview, production, ownNamespaceRemedy+orLabelRemedy)
	// One more label on the preview's pods would not keep production's selector away.
	c.selectors(code, production, preview, ownNamespaceRemedy+".")
}

const anyHost = "*"

// route is a claim on requests: a host, and the path or other condition.
type route struct {
	owner       manifest.ID
	host, match string
}

func routes(preview Preview) []route {
	var found []route
	for _, object := range preview.Objects {
		id := manifest.Identify(object)
		if id.Kind != "Ingress" {
			for _, host := range manifest.Hosts(object) {
				for _, match := range matches(object) {
					found = append(found, route{id, host.Name, match})
				}
			}
			continue
		}
		condition := ""
		if value := manifest.Text(object, "metadata", "annotations", "nginx.ingress.kubernetes.io/canary-by-header-value"); value != "" {
			condition = " with the header value " + value
		}
		for _, rule := range manifest.List(object, "spec", "rules") {
			paths := manifest.List(rule, "http", "paths")
			if len(paths) == 0 {
				paths = []any{nil}
			}
			for _, path := range paths {
				found = append(found, route{id, cmp.Or(manifest.Text(rule, "host"), anyHost), cmp.Or(manifest.Text(path, "path"), "/") + condition})
			}
		}
	}
	return found
}

// matches lists the conditions of a route that is no Ingress.
func matches(object manifest.Object) []string {
	var found []string
	for _, rule := range slices.Concat(manifest.List(object, "spec", "rules"), manifest.List(object, "spec", "http"), manifest.List(object, "spec", "routes")) {
		conditions := slices.Concat(manifest.List(rule, "matches"), manifest.List(rule, "match"), manifest.List(rule, "conditions"))
		if expression := manifest.Text(rule, "match"); expression != "" {
			found = append(found, " "+expression)
		} else if len(conditions) == 0 {
			found = append(found, "/")
		}
		for _, condition := range conditions {
			text, _ := json.Marshal(condition) // Decoded JSON always encodes.
			if path := manifest.Text(condition, "path", "value"); path != "" && len(manifest.Map(condition)) == 1 {
				found = append(found, path)
			} else {
				found = append(found, " "+string(text))
			}
		}
	}
	if len(found) == 0 {
		return []string{cmp.Or(manifest.Text(object, "spec", "path"), "/")}
	}
	return found
}

// selectors reports those in one render that reach pods of the other.
func (c *checker) selectors(code string, from, to Preview, remedy string) {
	for _, object := range from.Objects {
		id, selector := c.live(from, object), manifest.Selector(object)
		for _, other := range to.Objects {
			target := c.live(to, other)
			if labels := podLabels(other); selector != nil && labels != nil && target.Namespace == id.Namespace && target != id &&
				!c.has(to, id) && selects(selector, labels) {
				// The same resource of the next pair of previews has another name, but the same selector.
				c.report(Error, code, id.Kind+fmt.Sprint(selector), "plugin",
					fmt.Sprintf("the selector of %s of %s also reaches the pods of %s of %s", id, from.Label, target, to.Label), remedy)
			}
		}
	}
}

func (c *checker) has(preview Preview, id manifest.ID) bool {
	return slices.ContainsFunc(preview.Objects, func(object manifest.Object) bool { return c.live(preview, object) == id })
}

func podLabels(object manifest.Object) map[string]any {
	for _, pod := range manifest.Pods(object) {
		return manifest.Map(pod.Value, "metadata", "labels")
	}
	return nil
}

func selects(selector, labels map[string]any) bool {
	for key := range manifest.Map(selector, "matchLabels") {
		if _, has := labels[key]; !has || manifest.Text(labels, key) != manifest.Text(selector, "matchLabels", key) {
			return false
		}
	}
	for _, expression := range manifest.List(selector, "matchExpressions") {
		key := manifest.Text(expression, "key")
		_, has := labels[key]
		listed := has && slices.Contains(manifest.List(expression, "values"), any(manifest.Text(labels, key)))
		if !map[string]bool{"In": listed, "NotIn": !listed, "Exists": has, "DoesNotExist": !has}[manifest.Text(expression, "operator")] {
			return false
		}
	}
	return true
}
