package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// fix is what to add to the parameters, and the kinds that a preview then has besides.
type fix struct {
	// parameters has a name and a line of YAML for each.
	parameters [][2]string
	kinds      []manifest.ID
}

func listFix(parameter, item string, kinds ...manifest.ID) fix {
	return fix{[][2]string{{parameter, "[" + item + "]"}}, kinds}
}

func setFix(key string) fix {
	return fix{[][2]string{{"set", "{" + infer.Quote(key) + ": VALUE}"}}, coreKinds("Secret", "ConfigMap")}
}

func generateFix() fix {
	return fix{[][2]string{{"generateMissing", "true"}}, coreKinds("Secret", "ServiceAccount")}
}

func providedFix(kind, name string) fix { return listFix("provided", infer.Quote(kind+"/"+name)) }

func coreKinds(names ...string) (kinds []manifest.ID) {
	for _, name := range names {
		kinds = append(kinds, manifest.ID{APIVersion: "v1", Kind: name})
	}
	return kinds
}

// remedy writes a sentence that leads to a fix. It adds all that the fix needs, so that it brings no finding of its own.
func (c *checker) remedy(s *side, sentence string, f fix) string {
	lines := []string{sentence}
	needsNamespace := slices.ContainsFunc(f.parameters, func(next [2]string) bool { return !slices.Contains([]string{"keep", "allow", "patches"}, next[0]) })
	spec := project(manifest.Map(c.projectOf(s), "spec"))
	if needsNamespace && s.settings.Namespace == "" {
		if !c.isNew(s, s.Application.Destination) {
			lines[0] = "Give each preview its own spec.destination.namespace. " + sentence
		}
		f.parameters = append([][2]string{{"ownNamespace", "true"}}, f.parameters...)
	}
	for _, next := range f.parameters {
		lines = append(lines, "  "+next[0]+": "+next[1])
	}
	var allowed, refused []string
	own := manifest.ID{APIVersion: "v1", Kind: "Namespace", Name: s.Application.Destination}
	if needsNamespace && spec != nil && !spec.permitsKind(own, true) {
		allowed = append(allowed, `  clusterResourceWhitelist: [{group: "", kind: Namespace}]`)
	}
	for _, kind := range f.kinds {
		if spec != nil && !spec.permitsKind(kind, false) {
			refused = append(refused, fmt.Sprintf("{group: %q, kind: %s}", kind.Group(), infer.Quote(kind.Kind)))
		}
	}
	if len(refused) > 0 {
		allowed = append(allowed, "  namespaceResourceWhitelist: ["+strings.Join(refused, ", ")+"]")
	}
	if len(allowed) > 0 {
		lines = slices.Concat(lines, []string{"And to the AppProject:"}, allowed)
	}
	return strings.Join(lines, "\n")
}

// guessAbout is what init would make of a preview as it is.
func guessAbout(s *side) infer.Guess {
	objects := slices.Clone(s.Objects)
	for _, cut := range s.cuts {
		if cut.Change == preview.DroppedSecretSource || cut.Change == preview.DroppedHook {
			objects = append(objects, cut.Object)
		}
	}
	return infer.From(infer.Input{Objects: objects, Move: s.move, Namespaces: []string{s.Application.Destination}, HidesSecrets: true, IsMadeUp: s.isMadeUp})
}

// serviceFix gives a preview its own in place of the server at a host, or in a Secret's key. It is not ok where no service can stand in.
func (s *side) serviceFix(server string) (f fix, ok bool) {
	guess := s.guess()
	name := guess.Serves[server]
	for _, parameter := range []struct {
		name    string
		entries []infer.Entry
		write   func(string) string
	}{{"services", guess.Services, strings.Clone}, {"set", guess.Set, infer.Quote}} {
		var pairs []string
		for _, entry := range parameter.entries {
			if name != "" && entry.Service == name && !entry.IsQuestion {
				pairs = append(pairs, infer.Quote(entry.Key)+": "+parameter.write(entry.Value))
			}
		}
		if len(pairs) > 0 {
			f.parameters = append(f.parameters, [2]string{parameter.name, "{" + strings.Join(pairs, ", ") + "}"})
		}
	}
	f.kinds = supply.Kinds()
	return f, len(f.parameters) > 0
}

// serviceRemedy has the lines for a service where one can stand in, and is otherwise the given text.
func (c *checker) serviceRemedy(server, otherwise string) string {
	// A fix has nothing of a pull request in it, and the first preview's finding is the one that is shown.
	s := c.rendered[0]
	if f, ok := s.serviceFix(server); ok {
		return c.remedy(s, "Give each preview its own, by adding to the parameters:", f)
	}
	return cmp.Or(otherwise, "Give each preview its own, with the parameters services and set.")
}
