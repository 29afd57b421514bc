package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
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
	claimed, uncovered := d.uncoveredHosts()
	d.routeHosts = claimed
	replacer := hostname.NewReplacer(d.Hosts)
	for _, object := range d.objects {
		manifest.RewriteContent(object, func(path manifest.Path, text string) string {
			if !manifest.MayHoldAddress(path) {
				return text
			}
			return replacer.Replace(text)
		})
	}
	var problems []string
	for _, old := range replacer.Unused() {
		if len(problems) == mostProblemsShown {
			break
		}
		problem := fmt.Sprintf("parameter hosts: %s matches nothing in the render; correct it or remove it", old)
		if nearest, likely := suggest.Nearest(old, claimed); likely {
			problem += " (did you mean " + nearest + "?)"
		}
		problems = append(problems, problem)
	}
	return problemList(append(problems, uncovered...))
}

// uncoveredHosts lists the hosts that routes claim, and a problem for each that would still be production's.
func (d *draft) uncoveredHosts() (claimed, problems []string) {
	written := map[fill.Text]bool{}
	for _, filled := range d.built.Filled {
		written[fill.Text{Text: filled.Text, Shape: filled.Shape}] = true
	}
	seen := map[string]bool{}
	for _, object := range d.objects {
		for _, host := range manifest.Hosts(object) {
			if host.Wildcard || seen[host.Name] {
				continue
			}
			seen[host.Name] = true
			_, mapped := d.Hosts[strings.ToLower(host.Name)]
			if mapped || written[fill.Text{Text: host.Name, Shape: host.Path.Shape()}] || d.isAssembled(host.Name) {
				continue
			}
			problems = append(problems, fmt.Sprintf("parameter hosts: %s claims %s (%s), which no entry covers, so the preview would take it over; "+
				"map it to the preview's host, or to itself to keep it", manifest.Identify(object), host.Name, host.Path))
		}
	}
	return slices.Collect(maps.Keys(seen)), problems
}

// isAssembled is true for a host that was filled elsewhere, whole or in part, and that no file has written out.
func (d *draft) isAssembled(host string) bool {
	if _, spelled := slices.BinarySearch(d.built.SpelledHosts, strings.ToLower(host)); spelled {
		return false
	}
	words := func(text string) string { return "." + strings.Trim(strings.ReplaceAll(text, "-", "."), ".") + "." }
	return slices.ContainsFunc(d.built.Filled, func(filled fill.Text) bool {
		return hostname.Mentions(filled.Text, host) || strings.Contains(words(host), words(filled.Text))
	})
}
