package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
	"github.com/kustomize-preview/kustomize-preview/internal/text/search"
)

// claim is a route's host, where it first stands.
type claim struct {
	manifest.Host
	route manifest.Object
}

// claims lists each host that routes claim.
func (d *draft) claims() []claim {
	var claims []claim
	seen := map[string]bool{}
	for object := range d.each() {
		for _, host := range manifest.Hosts(object) {
			if !host.Wildcard && !seen[host.Name] {
				seen[host.Name] = true
				claims = append(claims, claim{host, object})
			}
		}
	}
	return claims
}

// uncovered returns a problem for each of the first hosts that would still be production's.
func (d *draft) uncovered(claims []claim) []string {
	claims = d.withoutWritten(slices.DeleteFunc(claims, func(host claim) bool {
		_, mapped := d.Hosts[strings.ToLower(host.Name)]
		return mapped
	}))
	if len(claims) == 0 {
		return nil
	}
	isAssembled := d.assembledAmong(claims)
	var problems []string
	for host := range until(d, claims) {
		if len(problems) < mostProblemsShown && !isAssembled(host.Name) {
			problems = append(problems, fmt.Sprintf("%s: %s claims %s (%s), which no entry covers, so the preview would take it over; "+
				"map it to the preview's host, or to itself to keep it", d.Origins.Of("hosts"), manifest.Identify(host.route), host.Name, shortKeys(host.Path)))
		}
	}
	return problems
}

func shortKeys(path manifest.Path) manifest.Path {
	short := make(manifest.Path, len(path))
	for i, key := range path {
		short[i] = manifest.Shorten(key, longestPart)
	}
	return short
}

// withoutWritten leaves out the hosts that a placeholder wrote into their own field.
func (d *draft) withoutWritten(claims []claim) []claim {
	if len(claims) == 0 {
		return nil
	}
	byShape := map[manifest.Shape]map[string]bool{}
	for _, filled := range d.built.Filled {
		if byShape[filled.Shape] == nil {
			byShape[filled.Shape] = map[string]bool{}
		}
		byShape[filled.Shape][filled.Text] = true
	}
	var path manifest.Path
	var written map[string]bool
	return slices.DeleteFunc(claims, func(host claim) bool {
		// One rule can have many hosts.
		if !slices.Equal(path, host.Path) {
			path, written = host.Path, byShape[host.Path.Shape()]
		}
		return written[host.Name]
	})
}

// assembledAmong returns the test for a host that was filled elsewhere, whole or in part, and that no file has written out.
func (d *draft) assembledAmong(claims []claim) func(host string) bool {
	hosts := map[string]bool{}
	for _, host := range claims {
		hosts[strings.ToLower(host.Name)] = true
	}
	words := func(text string) string { return "." + strings.Trim(strings.ReplaceAll(text, "-", "."), ".") + "." }
	mentioned := map[string]bool{}
	var parts []string
	for filled := range until(d, d.built.Filled) {
		for host := range hostname.Mentioned(d.ctx, filled.Text, hosts) {
			mentioned[host] = true
		}
		if len(filled.Text) <= manifest.LongestName {
			parts = append(parts, words(filled.Text))
		}
	}
	filledParts := search.New(parts)
	return func(host string) bool {
		if _, spelled := slices.BinarySearch(d.built.SpelledHosts, strings.ToLower(host)); spelled {
			return false
		}
		// A longer one is refused as invalid, which says more.
		return len(host) > manifest.LongestName || mentioned[strings.ToLower(host)] || filledParts.AnyIn(words(host))
	}
}
