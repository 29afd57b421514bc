package scaffold

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

const (
	pullLabel = "pr-${" + placeholder.EnvPrefix + NumberVariable + "}"
	// A label has 63 characters, and -pr- with a number of up to 9 digits follows.
	longestStem = 50
)

// hostsOf lists the names that a resource routes, or orders a certificate for.
func hostsOf(object manifest.Object) []string {
	names := slices.Concat(manifest.OtherHosts(object), manifest.Domains(object))
	for _, host := range manifest.Hosts(object) {
		names = append(names, host.Name)
	}
	for i := range names {
		names[i] = strings.ToLower(names[i])
	}
	return slices.DeleteFunc(names, func(name string) bool { return manifest.HostName.Problem(name) != "" })
}

// routedWildcards are those that take requests. Any other wildcard only describes a certificate.
func routedWildcards(objects []manifest.Object) []string {
	var names []string
	for _, object := range objects {
		names = append(names, manifest.OtherHosts(object)...)
		for _, host := range manifest.Hosts(object) {
			if !host.Wildcard {
				names = append(names, host.Name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "*.") })
}

// newHosts maps each of production's names to a preview's.
func (p *Previews) newHosts(old []string, objects []manifest.Object) map[string]string {
	wildcards, hosts := routedWildcards(objects), map[string]string{}
	for _, host := range old {
		isCertificates := strings.HasPrefix(host, "*.") && !slices.Contains(wildcards, host)
		coversOthers := slices.ContainsFunc(old, func(other string) bool { return other != host && manifest.Covers(host, other) })
		switch {
		case p.Domain != "" && (isCertificates || coversOthers):
			hosts[host] = "*." + p.Domain
		case p.Domain != "":
			hosts[host] = p.belowDomain(stemOf(host), p.Domain)
		case !isCertificates:
			hosts[host] = besideItself(host, wildcards)
		}
	}
	// example.com and example.org have the same stem.
	chosen := slices.Collect(maps.Values(hosts))
	for host, name := range hosts {
		if first := slices.Index(chosen, name); p.Domain != "" && !strings.HasPrefix(name, "*") && slices.Contains(chosen[first+1:], name) {
			hosts[host] = placeholder.Slug(strings.Replace(host, "*", "any", 1), longestStem) + "-" + pullLabel + "." + p.Domain
		}
	}
	return hosts
}

// registeredDomain returns the part of a host that someone has registered, such as example.co.uk.
func registeredDomain(host string) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(strings.TrimPrefix(host, "*."))
	if err != nil {
		return strings.TrimPrefix(host, "*.")
	}
	return domain
}

// stemOf returns what a host has in front of its registered domain.
func stemOf(host string) string {
	return strings.Replace(strings.TrimSuffix(host, registeredDomain(host)), "*", "any", 1)
}

// belowDomain returns a host one label below domain. It has the application's name, since others may share that domain.
func (p *Previews) belowDomain(stem, domain string) string {
	stem = strings.Trim(strings.ReplaceAll(stem, ".", "-"), "-")
	if !strings.Contains("-"+stem+"-", "-"+p.Name+"-") {
		stem += "-" + p.Name
	}
	return placeholder.Slug(stem, longestStem) + "-" + pullLabel + "." + domain
}

// besideItself returns a host in the same registered domain.
func besideItself(host string, wildcards []string) string {
	label, parent, _ := strings.Cut(host, ".")
	switch {
	case slices.Contains(wildcards, "*."+parent):
		// The listener's wildcard moves down a level, and has to go on covering its hosts.
		return label + "." + pullLabel + "." + parent
	case host == registeredDomain(host) || len(label) >= longestStem:
		return pullLabel + "." + host
	}
	// A sibling is covered by the same wildcard record and certificate as the host.
	return label + "-" + pullLabel + "." + parent
}
