package scaffold

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

const (
	pullLabel = "pr-${" + placeholder.EnvPrefix + NumberVariable + "}"
	// A label has 63 characters, and -pr- with a number of up to 9 digits follows.
	longestStem = 50
)

// hostsOf lists the names that a resource routes, or orders a certificate for.
func hostsOf(object manifest.Object) []string {
	names := slices.Concat(manifest.OtherHosts(object), manifest.Aliases(object), manifest.Domains(object))
	for _, host := range manifest.Hosts(object) {
		names = append(names, host.Name)
	}
	for i := range names {
		names[i] = strings.ToLower(names[i])
	}
	return slices.DeleteFunc(names, func(name string) bool { return manifest.HostName.Problem(name) != "" })
}

// wildcards lists those that take requests, by who has them. Any other only describes a certificate.
type wildcards struct{ routes, listeners []string }

func wildcardsOf(objects []manifest.Object) wildcards {
	var found wildcards
	for _, object := range objects {
		isRoute := manifest.KindFor(object).Role == manifest.Route
		for _, name := range servedHosts(object) {
			switch {
			case !strings.HasPrefix(name, "*."):
			case isRoute:
				found.routes = append(found.routes, strings.ToLower(name))
			default:
				found.listeners = append(found.listeners, strings.ToLower(name))
			}
		}
	}
	return found
}

// servedHosts lists the names for which a route or a listener takes requests.
func servedHosts(object manifest.Object) []string {
	names := manifest.OtherHosts(object)
	for _, host := range manifest.Hosts(object) {
		if !host.Wildcard {
			names = append(names, host.Name)
		}
	}
	return names
}

// matches is as a listener sees it: unlike a certificate's, its wildcard stands for any number of labels.
func matches(wildcard, host string) bool { return strings.HasSuffix(host, wildcard[1:]) }

// learnHosts maps each of production's names to a preview's, and gives a host to the routes that have none.
func (p *Previews) learnHosts(old []string, overlay workspace.Preview) {
	found := wildcardsOf(overlay.Objects)
	routed := slices.Concat(found.routes, found.listeners)
	names := newNamer(p.Name, p.Domain)
	names.sharesHosts = p.Manifests != nil
	p.Hosts = map[string]string{}
	// Of two hosts that ask for one name, the shorter gets it.
	old = slices.SortedStableFunc(slices.Values(old), func(a, b string) int { return len(a) - len(b) })
	main := mainHost(slices.DeleteFunc(slices.Clone(old), func(host string) bool { return strings.HasPrefix(host, "*") }), p.Name)
	if main != "" && p.Domain != "" {
		p.Hosts[main] = names.take(p.Name, main)
	}
	defer func() { p.mainHost = p.Hosts[main] }()
	for _, host := range old {
		onlyInCertificates := strings.HasPrefix(host, "*.") && !slices.Contains(routed, host)
		admitsOthers := slices.Contains(found.listeners, host) &&
			slices.ContainsFunc(old, func(other string) bool { return other != host && matches(host, other) })
		switch {
		case p.Hosts[host] != "":
		case p.Domain != "" && (onlyInCertificates || admitsOthers):
			p.Hosts[host] = "*." + p.Domain
		case p.Domain != "":
			p.Hosts[host] = names.forHost(host)
		case !onlyInCertificates:
			p.Hosts[host] = besideItself(host, p.ownLabel(), routed)
			names.taken[p.Hosts[host]] = true
		}
	}
	if names.domain == "" && len(old) > 0 {
		names.domain = registeredDomain(old[0])
	}
	if names.domain != "" {
		p.Patches = check.HostPatches(overlay, schema.Builtin(), names.forRoute)
	}
}

// registeredDomain returns the part of a host that someone has registered, such as example.co.uk.
func registeredDomain(host string) string {
	host = strings.TrimPrefix(host, "*.")
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return host
	}
	return domain
}

// ownLabel is what makes a host the preview's. Code repositories that share manifests also share their hosts and numbers.
func (p *Previews) ownLabel() string {
	if p.Manifests != nil {
		return p.Name + "-" + pullLabel
	}
	return pullLabel
}

// besideItself returns a host in the same registered domain.
func besideItself(host, own string, routedWildcards []string) string {
	widest := ""
	for _, wildcard := range routedWildcards {
		if matches(wildcard, host) && (widest == "" || len(wildcard) < len(widest)) {
			widest = wildcard
		}
	}
	label, parent, _ := strings.Cut(host, ".")
	switch {
	case host == registeredDomain(host):
		return own + "." + host
	case widest != "":
		// The wildcard moves down a level, and has to go on covering its hosts.
		suffix := widest[1:]
		return strings.TrimSuffix(host, suffix) + "." + own + suffix
	case len(label)+len(own)-len(pullLabel) > longestStem || strings.HasPrefix(label, "xn--"):
		// The label has no room for more, or is Punycode, which a suffix would spoil.
		return own + "." + host
	}
	// A sibling is covered by the same wildcard record and certificate as the host.
	return label + "-" + own + "." + parent
}
