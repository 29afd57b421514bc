package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// Settings are the parameters that act after kustomize, with their placeholders filled.
type Settings struct {
	AllowEmpty bool
	// Namespace is the destination when ownNamespace is on, and otherwise "".
	Namespace string
	// Hosts maps each old name, in lower case, to its new one.
	Hosts map[string]string
	// FilledHosts are the new names that had a placeholder.
	FilledHosts []fill.Text
	// HasVariables is true when the Application sets any ARGOCD_ENV_*.
	HasVariables bool
}

// ReadSettings reads an Application's parameters. A fault is left in r.Err.
func ReadSettings(app application.Application, r *application.Reader) Settings {
	given := app.Parameters
	s := Settings{HasVariables: len(app.Variables.Only(placeholder.EnvPrefix)) > 0}
	s.readHosts(given.Hosts, r)
	s.AllowEmpty = r.On("allowEmpty", given.AllowEmpty)
	s.Namespace = readNamespace(app, r)
	return s
}

// ForBuild is the part of the settings that a build depends on.
type ForBuild struct{ Moves, HasHosts bool }

// ForBuild returns that part.
func (s *Settings) ForBuild() ForBuild {
	return ForBuild{Moves: s.Namespace != "", HasHosts: len(s.Hosts) > 0}
}

// changesObjects is false when every step only checks.
func (s *Settings) changesObjects() bool { return len(s.Hosts) > 0 || s.Namespace != "" }

func (s *Settings) readHosts(given map[string]string, r *application.Reader) {
	s.Hosts = map[string]string{}
	for _, source := range slices.Sorted(maps.Keys(given)) {
		old := strings.ToLower(r.Text("hosts", source))
		if _, twice := s.Hosts[old]; twice || manifest.HostName.Problem(old) != "" {
			r.Refuse("hosts", old, "is no host name, or is listed twice")
		}
		s.Hosts[old] = r.Text("hosts", given[source])
		if s.Hosts[old] != given[source] {
			s.FilledHosts = append(s.FilledHosts, fill.Text{Text: s.Hosts[old], Place: fill.Place{File: "parameter hosts"}})
		}
	}
}

func readNamespace(app application.Application, r *application.Reader) string {
	if !r.On("ownNamespace", app.Parameters.OwnNamespace) {
		return ""
	}
	destination := app.Variables[application.VarNamespace]
	if destination == "" || destination == "default" || strings.HasPrefix(destination, "kube-") {
		r.Fail(fmt.Errorf("parameter ownNamespace: the destination namespace is %q, and closing the pull request would delete it; "+
			"give each preview its own in spec.destination.namespace (locally: --env %s=NAME)", destination, application.VarNamespace))
	}
	return destination
}
