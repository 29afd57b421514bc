package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// invalidNames reports only the Application's own if it has any, since those in its resources have the same cause.
func invalidNames(c *checker) []problem {
	var problems []problem
	for _, s := range c.all {
		own := invalidApplicationNames(s)
		invalid, failed := errors.AsType[*preview.InvalidNamesError](s.Err)
		switch {
		case len(own) > 0:
			problems = append(problems, own...)
		case failed:
			problems = append(problems, c.refusedByRender(s, invalid))
		default:
			problems = append(problems, c.refusedByAPIServer(s)...)
		}
	}
	return problems
}

func invalidApplicationNames(s *side) []problem {
	var problems []problem
	for _, name := range []manifest.Name{
		{Path: manifest.Path{"metadata", "name"}, Form: manifest.Subdomain, Text: s.Application.Name},
		{Path: manifest.Path{"destination", "namespace"}, Form: manifest.DNSLabel, Text: s.Application.Destination},
	} {
		if fault := name.Form.Problem(name.Text); fault != "" && name.Text != "" {
			problems = append(problems, problem{
				subject: name.Path.String(), near: strings.Replace(name.Path[0], "metadata", "template", 1),
				message: fmt.Sprintf("for %s, the Application's %s is %q: %s", s.Label, name.Path, name.Text, fault),
				remedy:  "Build it from {{.number}} (or {{number}} without goTemplate), which is always short and valid.",
			})
		}
	}
	return problems
}

func (c *checker) refusedByRender(s *side, invalid *preview.InvalidNamesError) problem {
	first := invalid.Names[0]
	found := problem{
		subject: c.subjectOfName(first), near: "source", message: fmt.Sprintf("%s does not render: %v", s.Label, invalid),
		remedy: "Correct it; render --appset shows the result.",
	}
	if first.Place != (fill.Place{}) {
		found.remedy = "Name things after the pull request's number, or pass the branch through |slug:N."
	}
	return found
}

// refusedByAPIServer is for the sources that render whatever their names are, such as Argo CD's own Helm.
func (c *checker) refusedByAPIServer(s *side) []problem {
	var problems []problem
	for _, name := range s.invalidNames() {
		problems = append(problems, problem{
			subject: c.subjectOfName(name), near: "source",
			message: fmt.Sprintf("for %s, %s of %s is %q, so the preview cannot sync: %s", s.Label, name.Path, name.Subject, name.Text, name.Problem),
			remedy:  "Correct it where it is written. If it comes from the branch or the title, use the pull request's number in their place.",
		})
	}
	return problems
}

func (c *checker) subjectOfName(name preview.InvalidName) string {
	if name.Path.Is("metadata.name") {
		kind, _, _ := strings.Cut(name.Subject, "/")
		return kind + "/*"
	}
	return c.stableSubject(manifest.WithoutHash(name.Subject))
}

// namesWithNoRoom finds the names that the API server takes, and that fail later.
func namesWithNoRoom(c *checker) (problems []problem) {
	const (
		longestCommonName = 64
		shorter           = "Shorten it where it is written. Previews have a namespace each, so a name needs no branch or number."
	)
	for _, s := range c.all {
		add := func(subject, message, remedy string) {
			problems = append(problems, problem{subject: c.stableSubject(subject), near: "source", message: "for " + s.Label + ", " + message, remedy: remedy})
		}
		for _, object := range s.Objects {
			id := manifest.Identify(object)
			if id.Is("apps", "StatefulSet") && len(id.Name) > manifest.LongestStatefulSet {
				add(subjectOf(object), fmt.Sprintf("the name of %s has %d characters, and with more than %d it makes no pods", id, len(id.Name), manifest.LongestStatefulSet), shorter)
			}
			for _, image := range manifest.Images(object) {
				isListed := func(entry string) bool { return strings.HasPrefix(image+":", build.ParseImage(entry).Name+":") }
				if !strings.Contains(id.Group(), ".") && manifest.Runs(object) && isUnfilled(image) && !slices.ContainsFunc(imageEntries(s), isListed) {
					add(subjectOf(object), fmt.Sprintf("%s has the image %s, which no registry can have", id, manifest.Shorten(image, 200)), "Write its real name and tag there.")
				}
			}
			name := manifest.Annotation(object, "cert-manager.io/common-name")
			if id.Is("cert-manager.io", "Certificate") {
				name = manifest.Text(object, "spec", "commonName")
			}
			if len(name) > longestCommonName {
				add(subjectOf(object), fmt.Sprintf("the commonName of %s has %d characters and may have %d", id, len(name), longestCommonName),
					"Remove the commonName with the parameter patches, since dnsNames is enough. Or set the parameter tlsSecret.")
			}
		}
		for _, id := range s.Repeated {
			// Charts cut a name at 63 characters, or a little sooner, and then take off a dash.
			if len(id.Name) >= manifest.LongestStatefulSet-1 {
				add(subjectOfID(id), fmt.Sprintf("two names are cut to %s, so only one of those resources is applied", id), shorter)
			}
		}
	}
	return problems
}
