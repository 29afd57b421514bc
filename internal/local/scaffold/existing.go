package scaffold

import (
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// SharedHosts is for an ApplicationSet that exists. From the renders of two pull requests, it gives a new name to each host
// that both have, and patches for the routes that have none. Number is the template for a pull request's number.
func (p *Previews) SharedHosts(first, second workspace.Preview, number string) (hosts map[string]string, patches []string) {
	p.Patches = nil
	p.learnHosts(common(first.Objects, second.Objects, hostsOf), first)
	// A variable would make a placeholder of ${PR_NUMBER} in the user's files.
	direct := strings.NewReplacer(pullLabel, "pr-"+number)
	hosts = maps.Clone(p.Hosts)
	for old, host := range hosts {
		hosts[old] = direct.Replace(host)
	}
	for _, patch := range p.Patches {
		patches = append(patches, direct.Replace(patch))
	}
	return hosts, patches
}

// OwnHosts lists the routes' hosts that only the first of two renders has.
func OwnHosts(first, second []manifest.Object) []string {
	shared := common(first, second, hostsOf)
	return slices.DeleteFunc(common(first, first, servedHosts), func(host string) bool {
		return host == "" || host == "*" || slices.Contains(shared, strings.ToLower(host))
	})
}
