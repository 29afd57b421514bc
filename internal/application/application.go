// Package application reads the variables and parameters of one request.
package application

import (
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
)

// The names that Argo CD gives a plugin.
const (
	VarName           = "ARGOCD_APP_NAME"
	VarNamespace      = "ARGOCD_APP_NAMESPACE"
	VarProject        = "ARGOCD_APP_PROJECT_NAME"
	VarRevision       = "ARGOCD_APP_REVISION"
	VarRevisionShort  = "ARGOCD_APP_REVISION_SHORT"
	VarRevisionShort8 = "ARGOCD_APP_REVISION_SHORT_8"
	VarRepoURL        = "ARGOCD_APP_SOURCE_REPO_URL"
	VarSourcePath     = "ARGOCD_APP_SOURCE_PATH"
	VarTargetRevision = "ARGOCD_APP_SOURCE_TARGET_REVISION"
	VarParameters     = "ARGOCD_APP_PARAMETERS"
	VarKubeVersion    = "KUBE_VERSION"
	VarKubeAPIs       = "KUBE_API_VERSIONS"
)

// Env is a set of environment variables.
type Env map[string]string

// ParseEnv reads NAME=VALUE entries. Of two with one name, the last wins.
func ParseEnv(entries []string) Env {
	env := Env{}
	for _, entry := range entries {
		if name, value, found := strings.Cut(entry, "="); found {
			env[name] = value
		}
	}
	return env
}

// Only returns the entries whose names start with one of the prefixes.
func (e Env) Only(prefixes ...string) Env {
	kept := Env{}
	for name, value := range e {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			kept[name] = value
		}
	}
	return kept
}

// With returns a copy with other's entries on top.
func (e Env) With(other Env) Env {
	merged := make(Env, len(e)+len(other))
	maps.Copy(merged, e)
	maps.Copy(merged, other)
	return merged
}

// List returns sorted NAME=VALUE entries. One that no process could be given is left out.
func (e Env) List() []string {
	entries := make([]string, 0, len(e))
	for name, value := range e {
		if entry := name + "=" + value; !strings.Contains(entry, "\x00") {
			entries = append(entries, entry)
		}
	}
	slices.Sort(entries)
	return entries
}

// FullName returns the variable that a name given by a user means: PR is ARGOCD_ENV_PR.
func FullName(name string) string {
	if strings.HasPrefix(name, placeholder.EnvPrefix) || strings.HasPrefix(name, placeholder.AppPrefix) || name == VarKubeVersion || name == VarKubeAPIs {
		return name
	}
	return placeholder.EnvPrefix + name
}

// Application is what one request asks for.
type Application struct {
	// Variables holds ARGOCD_ENV_* and ARGOCD_APP_*, and nothing else.
	Variables  Env
	Parameters Parameters
	// KubeVersion and APIVersions are the cluster's, as Argo CD sends them.
	KubeVersion, APIVersions string
	Origins                  Origins
	// Random gives its passwords.
	Random random.Source
}

// New reads a request from the environment that Argo CD gives a plugin.
func New(env Env) (Application, error) {
	parameters, err := ParseParameters(env[VarParameters])
	if err != nil {
		return Application{}, err
	}
	app := Application{Variables: env.Only(placeholder.EnvPrefix, placeholder.AppPrefix), Parameters: parameters, KubeVersion: env[VarKubeVersion], APIVersions: env[VarKubeAPIs]}
	app.addVariables()
	return app, nil
}

func (a *Application) addVariables() {
	for name, value := range a.Parameters.Variables {
		a.Variables[placeholder.EnvPrefix+strings.TrimPrefix(name, placeholder.EnvPrefix)] = value
	}
}

// HasAPI reports whether the cluster serves an API version, such as apps/v1.
func (a *Application) HasAPI(version string) bool {
	return strings.Contains(","+a.APIVersions+",", ","+version+",")
}
