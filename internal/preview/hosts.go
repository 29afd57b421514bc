package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
	"github.com/kustomize-preview/kustomize-preview/internal/text/search"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

// replaceHosts applies the hosts parameter, also to what replacements, functions and charts wrote.
func (d *draft) replaceHosts() error {
	if len(d.Hosts) == 0 {
		return nil
	}
	if err := d.validateNewHosts(); err != nil {
		return err
	}
	claims := d.claims()
	for _, host := range claims {
		d.routeHosts = append(d.routeHosts, host.Name)
	}
	uncovered := d.uncovered(claims)
	var problems []string
	for old := range until(d, d.replace(d.Hosts, func(manifest.Object, string) {})) {
		if len(problems) == mostProblemsShown {
			break
		}
		problem := fmt.Sprintf("%s: %s matches nothing in the render; correct it or remove it", d.Origins.Of("hosts", old), old)
		if nearest, likely := suggest.Likely(old, d.routeHosts); likely {
			problem += " (did you mean " + nearest + "?)"
		}
		problems = append(problems, problem)
	}
	return problemList(append(problems, uncovered...))
}

// replace tells note of each new name that it writes, and returns the old ones that it has not met.
func (d *draft) replace(hosts map[string]string, note func(object manifest.Object, name string)) (unused []string) {
	replacer := hostname.NewReplacer(hosts)
	oldHosts := search.NewAnyCase(slices.Collect(maps.Keys(hosts)))
	words := d.oneWordHosts(hosts)
	for object := range d.each() {
		manifest.RewriteContentAt(object, func(spot *manifest.Spot, text string) string {
			if !oldHosts.AnyIn(text) || !manifest.MayHoldAddress(spot.Path) {
				return text
			}
			return hostname.ReplaceEach(d.ctx, text, func(found hostname.Match) string {
				if isService, isWord := words[strings.ToLower(found.Name)]; isWord && !isHostAt(object, spot, found, isService) {
					return found.Name
				}
				name := replacer.NewName(found)
				if name != found.Name {
					note(object, name)
				}
				return name
			})
		})
	}
	return replacer.Unused()
}

// oneWordHosts returns the old hosts that have no dot, as Tailscale's have not. One is true if a Service has that name too.
func (d *draft) oneWordHosts(hosts map[string]string) map[string]bool {
	words := map[string]bool{}
	for old := range hosts {
		if !strings.Contains(old, ".") {
			words[old] = false
		}
	}
	for object := range d.each() {
		id := manifest.Identify(object)
		if _, isWord := words[id.Name]; isWord && id.Is("", "Service") {
			words[id.Name] = true
		}
	}
	return words
}

// isHostAt tells a host of one word from a database, a directory or a label of that name. To a pod, it means the
// Service if there is one.
func isHostAt(object manifest.Object, spot *manifest.Spot, found hostname.Match, isService bool) bool {
	kind, path := manifest.KindFor(object), spot.Path
	if path.Is(kind.Hosts) || path.Is(kind.TLSHosts) || path.Is(kind.OtherHosts) || path.Is(kind.Domains) {
		return true
	}
	if path.Is(kind.HostRules) {
		return strings.HasSuffix(found.Before, "`") || strings.HasSuffix(found.Before, `"`)
	}
	if mark := manifest.MarkOf(path.Last()); mark == manifest.HostAlias || mark == manifest.HostConditions {
		return true
	}
	return !isService && address.Read(found).IsUsedAsHost(address.FieldName(spot.Above(2)))
}
