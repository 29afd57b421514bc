package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// parameters are those that act outside the kustomization, filled.
type parameters struct {
	allowEmpty bool
	// ownNamespace is the destination, or "" when the parameter is off.
	ownNamespace string
	// hosts has its old names in lower case.
	hosts       map[string]string
	kubeVersion string
	apiVersions []string
}

// reader fills parameters and keeps the first error, so that a run of them needs one check.
type reader struct {
	filler *fill.Filler
	err    error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) text(name, source string, class cache.Class) string {
	text, err := r.filler.Parameter(name, source, fill.Role{Steers: true, Class: class})
	r.fail(err)
	return text
}

// invalid reports a wrong value, unless it is wrong for want of a variable, which has its own error.
func (r *reader) invalid(name, value, problem string) {
	if !r.filler.Depends(value) {
		r.fail(application.Invalid(name, fmt.Sprintf("%q %s", manifest.Shorten(value, 200), problem)))
	}
}

func (r *reader) on(name string, source application.Switch) bool {
	text := r.text(name, string(source), cache.Pinned)
	on, err := strconv.ParseBool(cmp.Or(text, "false"))
	if err != nil {
		r.invalid(name, text, "is neither true nor false")
	}
	return on
}

func (s *session) readParameters() error {
	app, r := s.job.Application, &reader{filler: s.filler}
	given := app.Parameters
	s.hosts = map[string]string{}
	for _, source := range slices.Sorted(maps.Keys(given.Hosts)) {
		old := strings.ToLower(r.text("hosts", source, cache.Pinned))
		if _, twice := s.hosts[old]; twice || manifest.HostName.Problem(old) != "" {
			r.invalid("hosts", old, "is no host name, or is listed twice")
		}
		s.hosts[old] = r.text("hosts", given.Hosts[source], cache.Host)
		s.filler.OldHosts = append(s.filler.OldHosts, old)
	}
	s.allowEmpty = r.on("allowEmpty", given.AllowEmpty)
	if r.on("ownNamespace", given.OwnNamespace) {
		if destination := app.Variables[application.VarNamespace]; destination == "" || destination == "default" || strings.HasPrefix(destination, "kube-") {
			return fmt.Errorf("parameter ownNamespace: the destination namespace is %q, and closing the pull request would delete it; "+
				"give each preview its own in spec.destination.namespace (locally: --env %s=NAME)", destination, application.VarNamespace)
		}
		s.ownNamespace = r.text("ownNamespace", "${"+application.VarNamespace+"}", cache.Namespace)
	}
	// Some clusters report a version such as 1.31+, which helm refuses.
	s.kubeVersion = cmp.Or(r.text("kubeVersion", given.KubeVersion, cache.Pinned), strings.TrimSuffix(app.KubeVersion, "+"))
	for _, version := range given.APIVersions {
		s.apiVersions = append(s.apiVersions, r.text("apiVersions", version, cache.Pinned))
	}
	if len(s.apiVersions) == 0 && app.APIVersions != "" {
		s.apiVersions = strings.Split(app.APIVersions, ",")
	}
	return r.err
}
