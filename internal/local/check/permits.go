package check

import (
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// project is an AppProject's spec. Its methods decide as Argo CD does.
type project map[string]any

// rulePattern is a glob of an AppProject. A ! in front denies what it matches.
type rulePattern string

func (p rulePattern) denies() bool { return strings.HasPrefix(string(p), "!") }

// covers ignores the !. With a separator, * stops there and ** does not.
func (p rulePattern) covers(text string, separators ...rune) bool {
	pattern := strings.TrimPrefix(string(p), "!")
	compiled, err := glob.Compile(pattern, separators...)
	return p == "*" || err == nil && compiled.Match(text)
}

func (p rulePattern) admits(text string, separators ...rune) bool {
	return p.covers(text, separators...) != p.denies()
}

// normalRepository is how Argo CD spells a URL, or a glob for some, before it matches a project's sourceRepos.
func normalRepository(address string) string {
	address = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(address)), ".git")
	if !strings.Contains(address, "://") && strings.Contains(address, "@") {
		return strings.Replace(address, ":", "/", 1)
	}
	return strings.Replace(address, "ssh://", "", 1)
}

func (p project) permitsRepository(address string) bool {
	permitted := false
	for _, entry := range manifest.Texts(map[string]any(p), "sourceRepos.*") {
		pattern := rulePattern(normalRepository(entry))
		admitted := pattern.admits(normalRepository(address), '/')
		if !admitted && pattern.denies() {
			return false
		}
		permitted = permitted || admitted
	}
	return permitted
}

// cluster is a destination's server and name. Offline, only one of them is known, except for Argo CD's own cluster.
type cluster struct{ server, name string }

func clusterOf(destination map[string]any) cluster {
	own := cluster{"https://kubernetes.default.svc", "in-cluster"}
	given := cluster{manifest.Text(destination, "server"), manifest.Text(destination, "name")}
	if given.server == own.server || given.name == own.name {
		return own
	}
	return given
}

// selects gives the benefit of the doubt to an entry that names the cluster in the way that the Application does not.
func (c cluster) selects(entry map[string]any) (selected, denied bool) {
	server, name := rulePattern(manifest.Text(entry, "server")), rulePattern(manifest.Text(entry, "name"))
	byServer := server != "" && (c.server == "" && name == "" || server.admits(c.server))
	byName := name != "" && (c.name == "" && server == "" || name.admits(c.name))
	return byServer || byName, server.denies() && c.server != "" && !byServer || name.denies() && c.name != "" && !byName
}

func (p project) permitsDestination(target cluster, namespace string) bool {
	permitted := false
	for _, entry := range manifest.Maps(map[string]any(p), "destinations.*") {
		pattern := rulePattern(manifest.Text(entry, "namespace"))
		selected, denied := target.selects(entry)
		switch admitted := pattern.admits(namespace); {
		case denied && admitted, selected && !admitted && pattern.denies():
			return false
		case selected && admitted:
			permitted = true
		}
	}
	return permitted
}

func (p project) permitsKind(id manifest.ID, clusterScoped bool) bool {
	lists := func(list string) bool {
		return slices.ContainsFunc(manifest.Maps(p[list], "*"), func(entry map[string]any) bool {
			name := manifest.Text(entry, "name")
			return matches(manifest.Text(entry, "group"), id.Group()) && matches(manifest.Text(entry, "kind"), id.Kind) && (name == "" || matches(name, id.Name))
		})
	}
	if clusterScoped {
		return lists("clusterResourceWhitelist") && !lists("clusterResourceBlacklist")
	}
	return (p["namespaceResourceWhitelist"] == nil || lists("namespaceResourceWhitelist")) && !lists("namespaceResourceBlacklist")
}

func matches(pattern, text string) bool {
	matched, _ := path.Match(pattern, text) // A wrong pattern matches nothing.
	return matched
}
