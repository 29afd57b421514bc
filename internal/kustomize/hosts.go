package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

// replaceHosts applies the hosts parameter. It runs after kustomize so that it also sees what replacements, functions
// and charts wrote, and so it has to renew generated names itself.
func (s *session) replaceHosts(objects []manifest.Object) error {
	if len(s.hosts) == 0 {
		return nil
	}
	claimed, uncovered := s.uncoveredHosts(objects)
	replacer := hostname.NewReplacer(s.hosts)
	renamed := map[string]string{}
	for _, object := range objects {
		generated, kind := manifest.IsGenerated(object), manifest.Text(object, "kind")
		manifest.RewriteText(object, func(path manifest.Path, text string) string {
			if !manifest.IsEncoded(kind, path) {
				if namesNoHost(path) {
					return text
				}
				return replacer.Replace(text)
			}
			content := manifest.DecodeData(text)
			if replaced := replacer.Replace(content); replaced != content && utf8.ValidString(content) {
				return manifest.EncodeData(replaced)
			}
			return text
		})
		if name := manifest.Identify(object).Name; generated && !manifest.IsGenerated(object) {
			renamed[name] = manifest.Unhashed(name) + manifest.Hash(manifest.HashInput(object))
		}
	}
	var problems []string
	for _, old := range replacer.Unused() {
		problem := fmt.Sprintf("parameter hosts: %s matches nothing in the render; correct it or remove it", old)
		if nearest, likely := suggest.Nearest(old, claimed); likely {
			problem += " (did you mean " + nearest + "?)"
		}
		problems = append(problems, problem)
	}
	if problems = append(problems, uncovered...); len(problems) > 0 {
		return errors.New(strings.Join(problems[:min(len(problems), mostProblemsShown)], "\n"))
	}
	return s.rename(objects, renamed)
}

func (s *session) rename(objects []manifest.Object, renamed map[string]string) error {
	var pairs []string
	for _, old := range slices.Sorted(maps.Keys(renamed)) {
		pairs = append(pairs, old, renamed[old])
	}
	// A name is not always a whole value: vars can put it inside one.
	names := strings.NewReplacer(pairs...)
	for _, object := range objects {
		manifest.RewriteText(object, func(_ manifest.Path, text string) string { return names.Replace(text) })
	}
	if id, clash := manifest.Duplicate(objects, manifest.Identify); clash {
		return fmt.Errorf("parameter hosts: two resources become %s; map their hosts to different names", id)
	}
	if s.sorted {
		manifest.Reorder(objects, manifest.Identify)
	}
	return nil
}

// namesNoHost is true for the fields in which a domain is part of an API group, a key or an image.
func namesNoHost(path manifest.Path) bool {
	if len(path) == 2 && (path[0] == "data" || path[0] == "stringData") {
		return false
	}
	return path.Is(`**.apiVersion **.apiGroup **.apiGroups.* **.group **.image **.images.* **.imageName **.image.repository **.image.registry
		**.finalizers.* **.key **.topologyKey **.fieldPath **.matchLabelKeys.*`)
}

// uncoveredHosts lists the hosts that routes claim, and a problem for each that would still be production's.
func (s *session) uncoveredHosts(objects []manifest.Object) (claimed, problems []string) {
	for _, object := range objects {
		for _, host := range manifest.Hosts(object) {
			_, mapped := s.hosts[strings.ToLower(host.Name)]
			if !mapped && !slices.Contains(claimed, host.Name) && !s.fromPlaceholder(host) {
				problems = append(problems, fmt.Sprintf("parameter hosts: %s claims %s (%s), which no entry covers, so the preview would take it over; "+
					"map it to the preview's host, or to itself to keep it", manifest.Identify(object), host.Name, host.Path))
			}
			claimed = append(claimed, host.Name)
		}
	}
	return claimed, problems
}

// noteInput keeps a file as it was written, for fromPlaceholder.
func (s *session) noteInput(data []byte) {
	if len(s.hosts) > 0 {
		s.inputs = append(s.inputs, data)
	}
}

// fromPlaceholder also accepts a host that was filled elsewhere, whole or in part, and copied here, as long as no file spells it out.
func (s *session) fromPlaceholder(host manifest.Host) bool {
	mentions := func(text string) bool { return hostname.Mentions(text, host.Name) }
	parts := func(text string) string { return "." + strings.Trim(strings.ReplaceAll(text, "-", "."), ".") + "." }
	wentIn := func(text string) bool { return mentions(text) || strings.Contains(parts(host.Name), parts(text)) }
	return s.filler.Wrote(host.Path, host.Name) ||
		s.filler.Produced(wentIn) && !slices.ContainsFunc(s.inputs, func(input []byte) bool { return mentions(string(input)) })
}
