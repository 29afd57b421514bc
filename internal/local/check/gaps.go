package check

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// notChecked says what the findings cannot speak for. Lead is a checker whose Application renders, if any does.
func notChecked(checkers []*checker, lead *checker) []string {
	gaps := []string{}
	var unknown []string
	add := func(more ...string) {
		for _, gap := range more {
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	for _, c := range checkers {
		add(c.all[0].Application.NotChecked...)
	}
	if len(lead.rendered) == 0 {
		return append(gaps, "the resources, since no preview renders")
	}
	for _, c := range checkers {
		if len(c.rendered) > 0 {
			add(c.gaps()...)
			unknown = append(unknown, unknownKinds(c.rendered[0])...)
		}
	}
	slices.Sort(unknown)
	if len(unknown) > 0 {
		add("kinds that we do not know: " + strings.Join(slices.Compact(unknown), ", "))
	}
	return gaps
}

func (c *checker) gaps() (gaps []string) {
	switch {
	case !c.hasProduction:
		gaps = append(gaps, "what it shares with production ("+c.give+" --against DIR)")
	case len(Namespaces(c.production.Objects, c.production.Application.Destination)) == 0:
		gaps = append(gaps, "production's resources and selectors (give --against-namespace)")
	}
	for _, skipped := range c.production.Application.NotChecked {
		gaps = append(gaps, "of production, "+skipped)
	}
	if c.projectOf(c.rendered[0]) == nil {
		gaps = append(gaps, "the AppProject (put it in the file, or give --project FILE)")
	}
	if settings := c.rendered[0].settings; settings.Baseline != "" {
		gaps = append(gaps, "that the baseline "+settings.Baseline+" runs, and that its NetworkPolicies admit previews")
		if len(settings.Only) == 0 {
			gaps = append(gaps, "a preview that lists workloads in only ("+c.give+" the --label that sets it)")
		}
		if names := c.rendered[0].unreached(); len(names) > 0 {
			gaps = append(gaps, "that requests reach "+Listed(names)+", since the manifests show no calls that lead there from an entry (list the callers in only too)")
		}
	}
	if c.set.CallsTpl() {
		gaps = append(gaps, "that Argo CD has the function tpl, which came with 3.6")
	}
	if c.pushed == nil {
		gaps = append(gaps, "what a push changes")
	}
	return gaps
}

func unknownKinds(s *side) (kinds []string) {
	for _, object := range s.Objects {
		if id := manifest.Identify(object); s.isUnknown(id) {
			kinds = append(kinds, id.Kind+"."+id.Group())
		}
	}
	return kinds
}
