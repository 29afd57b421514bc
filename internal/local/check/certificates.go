package check

import (
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const certificateCost = " for each preview, which is slow and uses up the authority's limits for your domain"

// orderedCertificates gives one problem for all that tlsSecret would replace, and one for each certificate that it would not.
func orderedCertificates(c *checker, s *side) []problem {
	var problems []problem
	var forRoutes []string
	for _, object := range s.Objects {
		if len(certificateDomains(object)) == 0 || isSignedLocally(s, object) {
			continue
		}
		if slices.ContainsFunc(c.rendered, func(other *side) bool { return other != s && sharesCertificate(s, object, other) }) {
			continue
		}
		if s.settings.TLSSecret == "" && isForRoutes(s, object) {
			forRoutes = append(forRoutes, subjectOf(object))
			continue
		}
		problems = append(problems, problem{
			subject: subjectOf(object), near: "plugin", message: subjectOf(object) + " orders a certificate" + certificateCost,
			remedy: "Drop it, or give it an issuer that signs locally, with the parameter patches.",
		})
	}
	if len(forRoutes) == 0 {
		return problems
	}
	found := problem{
		subject: forRoutes[0], near: "plugin", message: forRoutes[0] + " orders a certificate" + certificateCost,
		remedy: "Set the parameter tlsSecret to a wildcard certificate that all previews share.",
	}
	if len(forRoutes) > 1 {
		found.subject, found.message = c.set.Subject(), Listed(forRoutes)+" order certificates"+certificateCost
	}
	return append(problems, found)
}

// sharesCertificate reports whether another preview's Ingress orders the same names into the same Secrets.
// cert-manager names its Certificate after the Secret, so it then makes only one.
func sharesCertificate(s *side, object manifest.Object, other *side) bool {
	const secrets = "spec.tls.*.secretName"
	names := manifest.Texts(object, secrets)
	return len(names) > 0 && slices.ContainsFunc(other.Objects, func(theirs manifest.Object) bool {
		return other.live(theirs).Namespace == s.live(object).Namespace && slices.Equal(manifest.Texts(theirs, secrets), names) &&
			slices.Equal(certificateDomains(theirs), certificateDomains(object))
	})
}

// certificateDomains lists the public names that a resource gets a certificate for.
func certificateDomains(object manifest.Object) []string {
	domains := manifest.Domains(object)
	if !manifest.OrdersCertificate(object) {
		return domains
	}
	for _, host := range manifest.Hosts(object) {
		// cert-manager takes an Ingress's names from its tls entries.
		if !host.Path.IsUnder("spec.rules") || manifest.Get(object, "spec", "tls") == nil {
			domains = append(domains, host.Name)
		}
	}
	return append(domains, manifest.Texts(object, "spec.tls.domains.*.main spec.tls.domains.*.sans.*")...)
}

// isForRoutes is false for a certificate that no route's host needs, and for one that a pod reads.
func isForRoutes(s *side, object manifest.Object) bool {
	if manifest.OrdersCertificate(object) {
		return true
	}
	secret := "Secret/" + manifest.Text(object, "spec", "secretName")
	if manifest.ReadByPods(s.Objects)[secret] {
		return false
	}
	for _, domain := range manifest.Domains(object) {
		if slices.ContainsFunc(s.routes, func(r route) bool { return manifest.Covers(domain, r.host) }) {
			return true
		}
	}
	return false
}

// isSignedLocally is true where the issuer is in the render, and asks nobody.
func isSignedLocally(s *side, object manifest.Object) bool {
	for _, reference := range manifest.References(object) {
		for _, issuer := range s.providers.Of(reference.Kind, reference.Name) {
			if len(manifest.Find(issuer, "spec.selfSigned spec.ca")) > 0 {
				return true
			}
		}
	}
	return false
}
