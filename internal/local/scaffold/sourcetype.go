package scaffold

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// NeedsHelm is the note for a file that has sourceType helm.
const NeedsHelm = "The sidecar needs --enable-helm to render the chart."

var placeholderStart = regexp.MustCompile(`\$(\{#?ARGOCD_(ENV|APP)_|ARGOCD_(ENV|APP)_\w)`)

// Escape returns what a parameter has to hold to give text, even if that looks like a placeholder.
func Escape(text string) string { return placeholderStart.ReplaceAllString(text, "$$$0") }

// Source says how a path becomes production's resources. The zero Source is an overlay with no options.
type Source struct {
	// Options has the release's name of a chart. Previews keep it, so that their Services have the names that its values use.
	Options application.Parameters
	// Images and Patches are the entries of those parameters, to which init adds its own. A patch is one line of YAML.
	Images, Patches     []string
	ignoresMissingFiles bool
}

// Type is helm, directory, or "" for an overlay.
func (s Source) Type() string {
	return strings.TrimPrefix(s.Options.SourceType, application.SourceKustomize)
}

// IsChart reports whether helm renders it.
func (s Source) IsChart() bool { return s.Type() == application.SourceHelm }

func (s Source) noun() string {
	return cmp.Or(map[string]string{application.SourceHelm: "chart", application.SourceDirectory: "directory"}[s.Type()], "overlay")
}

// parameters returns all that render it.
func (s Source) parameters() application.Parameters {
	all := s.Options
	all.Images = s.Images
	if len(s.Patches) > 0 {
		all.Patches = application.YAML("- " + strings.Join(s.Patches, "\n- "))
	}
	return all
}

// keepOwnHosts maps a host that a chart makes of its namespace to itself. Once there is a hosts parameter, it has to cover all.
func (p *Previews) keepOwnHosts(objects []manifest.Object, namespace string) {
	if !p.Source.IsChart() || len(p.Hosts) == 0 || namespace == "" {
		return
	}
	for _, object := range objects {
		for _, host := range slices.DeleteFunc(hostsOf(object), func(host string) bool { return !strings.Contains(host, namespace) }) {
			own := strings.ReplaceAll(host, namespace, "${"+application.VarNamespace+"}")
			p.Hosts[own] = own
		}
	}
}
