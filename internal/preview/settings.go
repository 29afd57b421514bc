package preview

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/text/secret"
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
	// DetachFrom are production's namespaces, and Keep the globs for what is to stay as it is.
	DetachFrom, Keep []string
	// Allow has valid entries for what the preview may reach all the same.
	Allow  []string
	Shrink bool
	// Replicas are the counts that the replicas parameter sets, by name.
	Replicas map[string]string
	// MaxRequests holds valid quantities for cpu, memory and storage.
	MaxRequests map[string]string
	TLSSecret   string
	// Only lists the workloads that the pull request changes, and Baseline is the namespace that has the others.
	Only     []string
	Baseline string
	// Destination is the namespace of the resources that name none.
	Destination string
	Supplies
	Origins application.Origins
	Mode
	// HasVariables is true when the Application sets any ARGOCD_ENV_*.
	HasVariables bool
}

// Mode is what the caller asks for. No parameter sets it.
type Mode struct {
	// Explain asks for the Selection, the InvalidNames and a Cut for each address, which Cost does not count.
	Explain bool
	// IsEarlier is true for a revision from before the pull request. It may lack a workload that only lists.
	IsEarlier bool
	// IsPriced is true where Run must stay within Cost, or else fail with ErrOverCost.
	IsPriced bool
}

// ReadSettings reads an Application's parameters. A fault is left in r.Err.
func ReadSettings(app application.Application, r *application.Reader) Settings {
	given := app.Parameters
	s := Settings{Origins: app.Origins, HasVariables: len(app.Variables.Only(placeholder.EnvPrefix)) > 0}
	s.readHosts(given.Hosts, r)
	s.AllowEmpty = r.On("allowEmpty", given.AllowEmpty)
	s.Namespace = readNamespace(app, r)
	s.readDetachFrom(given.DetachFrom, r)
	s.Keep = readGlobs("keep", given.Keep, r)
	s.readAllow(given.Allow, r)
	s.Destination = app.Variables[application.VarNamespace]
	s.readOnly(given, r)
	s.readShrink(given, r)
	s.readMaxRequests(given.MaxRequests, r)
	s.TLSSecret = r.Text("tlsSecret", given.TLSSecret)
	if s.TLSSecret != "" && manifest.Subdomain.Problem(s.TLSSecret) != "" {
		r.Refuse("tlsSecret", s.TLSSecret, "is no name of a Secret")
	}
	s.readSupplies(app, r)
	return s
}

// changesObjects is false when every step only checks.
func (s *Settings) changesObjects() bool {
	return len(s.Hosts) > 0 || s.Namespace != "" || s.Shrink || len(s.MaxRequests) > 0 || s.TLSSecret != "" || len(s.Only) > 0
}

// rewritesContent is true when a step looks into the data of ConfigMaps and Secrets.
func (s *Settings) rewritesContent() bool {
	return len(s.Hosts) > 0 || s.readsAllContent()
}

// readsAllContent is true when a step does so for more than the old hosts.
func (s *Settings) readsAllContent() bool {
	return len(s.DetachFrom) > 0 || len(s.Only) > 0 || s.supplies()
}

// validates is false for a plain source, which is not ours to refuse. Then only noteInvalidNames looks at a resource.
func (s *Settings) validates(built output.Built) bool {
	return built.HadPlaceholders || s.HasVariables || s.changesObjects()
}

func (s *Settings) readHosts(given map[string]string, r *application.Reader) {
	s.Hosts = map[string]string{}
	for _, source := range slices.Sorted(maps.Keys(given)) {
		old := strings.ToLower(r.Text("hosts", source))
		if _, twice := s.Hosts[old]; twice || manifest.HostName.Problem(old) != "" {
			r.Refuse("hosts", old, "is no host name, or is listed twice")
		}
		s.Hosts[old] = r.Text("hosts", given[source])
		if s.Hosts[old] != given[source] {
			s.FilledHosts = append(s.FilledHosts, fill.Text{Source: given[source], Text: s.Hosts[old], Place: fill.Place{File: s.Origins.Of("hosts", source)}})
		}
	}
}

func readNamespace(app application.Application, r *application.Reader) string {
	if !r.On("ownNamespace", app.Parameters.OwnNamespace) {
		return ""
	}
	destination := app.Variables[application.VarNamespace]
	if destination == "" || destination == "default" || strings.HasPrefix(destination, "kube-") {
		r.Fail(fmt.Errorf("%s: the destination namespace is %q, and closing the pull request would delete it; "+
			"give each preview its own in spec.destination.namespace (locally: --env %s=NAME)", app.Origins.Of("ownNamespace"), destination, application.VarNamespace))
	}
	return destination
}

func (s *Settings) readDetachFrom(given []string, r *application.Reader) {
	s.DetachFrom = r.Texts("detachFrom", given)
	if len(given) > 0 && s.Namespace == "" {
		r.Fail(application.Invalid("ownNamespace", "detachFrom needs it to be true, since the preview has to leave production's namespaces"))
	}
	for _, namespace := range s.DetachFrom {
		if manifest.DNSLabel.Problem(namespace) != "" {
			r.Refuse("detachFrom", namespace, "is no name of a namespace")
		}
		if namespace == s.Namespace {
			r.Fail(fmt.Errorf("%s: the destination namespace %s is production's, and closing the pull request would delete it; "+
				"give each preview its own in spec.destination.namespace", s.Origins.Of(detachFrom, namespace), namespace))
		}
	}
}

func readGlobs(parameter string, given []string, r *application.Reader) []string {
	var globs []string
	for _, glob := range r.Texts(parameter, given) {
		if _, err := path.Match(glob, ""); err != nil || strings.Count(glob, "/") != 1 {
			r.Refuse(parameter, glob, "is no Kind/name glob")
		} else if 'a' <= glob[0] && glob[0] <= 'z' {
			r.Refuse(parameter, glob, "matches nothing, since a kind starts with a capital; write it as in Secret/app")
		}
		globs = append(globs, glob)
	}
	return globs
}

func (s *Settings) readAllow(given []string, r *application.Reader) {
	s.Allow = r.Texts("allow", given)
	if len(s.Allow) > 0 && len(s.DetachFrom) == 0 {
		r.Fail(application.Invalid("detachFrom", "allow needs it, since without it a preview is not closed and may reach everything"))
	}
	if len(s.Allow) > mostAllowed {
		r.Fail(application.Invalid("allow", fmt.Sprintf("it has more than %d entries; list networks or namespaces in place of single addresses", mostAllowed)))
	}
	for _, entry := range s.Allow {
		if _, isValid := parseAllowance(entry); !isValid {
			r.Refuse("allow", secret.MaskURLs(entry), "is none of HOST[:PORT], namespace/NAME and CIDR[:PORT]; a host needs a dot, and has no scheme or wildcard")
		}
	}
}

func (s *Settings) readOnly(given application.Parameters, r *application.Reader) {
	for name := range strings.SplitSeq(r.Text(only, string(given.Only)), ",") {
		if name = strings.TrimSpace(name); name != "" {
			s.Only = append(s.Only, name)
		}
	}
	s.Baseline = r.Text("baseline", given.Baseline)
	if s.Baseline != "" && manifest.DNSLabel.Problem(s.Baseline) != "" {
		r.Refuse("baseline", s.Baseline, "is no name of a namespace")
	}
	if s.Baseline == "" && len(s.Only) > 0 {
		r.Fail(application.Invalid("baseline", "only needs it: give the namespace of a running copy, which serves the workloads that the preview leaves out"))
	}
}

func (s *Settings) readShrink(given application.Parameters, r *application.Reader) {
	s.Shrink = r.On("shrink", given.Shrink)
	if !s.Shrink {
		return
	}
	s.Replicas = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given.Replicas)) {
		s.Replicas[r.Text("replicas", name)] = r.Text("replicas", given.Replicas[name])
	}
}

func (s *Settings) readMaxRequests(given map[string]string, r *application.Reader) {
	s.MaxRequests = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		text := r.Text("maxRequests", given[name])
		if name != "cpu" && name != "memory" && name != "storage" {
			r.Refuse("maxRequests", name, "is none of cpu, memory and storage")
		}
		if amount, valid := manifest.Quantity(text); !valid || amount.Sign() <= 0 {
			r.Refuse("maxRequests", text, "is no quantity above 0, such as 100m or 256Mi")
		}
		s.MaxRequests[name] = text
	}
}
