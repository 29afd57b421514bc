package scaffold

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// namer hands out hosts one label below a domain, and none twice.
type namer struct {
	application, domain string
	taken               map[string]bool
	byRoute             map[string]string
	// sharesHosts is true when another application may start from the same hosts, with its name in one of them.
	sharesHosts bool
}

func newNamer(application, domain string) *namer {
	return &namer{application: application, domain: domain, taken: map[string]bool{}, byRoute: map[string]string{}}
}

// mainHost returns the one that people open: named after the application, or a domain itself, or else the shortest.
func mainHost(hosts []string, application string) string {
	rank := func(host string) int {
		label, _, _ := strings.Cut(host, ".")
		switch {
		case label == application:
			return 0
		case host == registeredDomain(host), label == "www", label == "app":
			return 1
		case slices.Contains([]string{"api", "admin", "static", "assets", "cdn", "media", "docs", "auth"}, label):
			return 3
		}
		return 2
	}
	if len(hosts) == 0 {
		return ""
	}
	return slices.MinFunc(hosts, func(a, b string) int { return cmp.Or(rank(a)-rank(b), len(a)-len(b)) })
}

// forHost goes by the host's first label, or else by all that it has in front of its registered domain.
func (n *namer) forHost(host string) string {
	whole := strings.Replace(host, "*", "any", 1)
	label, _, _ := strings.Cut(whole, ".")
	if n.taken[n.host(label)] {
		return n.take(strings.TrimSuffix(whole, registeredDomain(host)), whole)
	}
	return n.take(label, whole)
}

// forRoute goes by a resource's name, and gives one name the same host each time.
func (n *namer) forRoute(name string) string {
	if n.byRoute[name] == "" {
		n.byRoute[name] = n.take(name, name+"-route")
	}
	return n.byRoute[name]
}

func (n *namer) take(stem, otherwise string) string {
	host := n.host(stem)
	if n.taken[host] {
		host = n.host(otherwise)
	}
	for count := 2; n.taken[host]; count++ {
		host = n.host(otherwise + "-" + strconv.Itoa(count))
	}
	n.taken[host] = true
	return host
}

// host has the application's name in it, since others may share the domain.
func (n *namer) host(stem string) string {
	stem = strings.Trim(strings.ReplaceAll(stem, ".", "-"), "-")
	if !strings.Contains("-"+stem+"-", "-"+n.application+"-") || n.sharesHosts && stem != n.application {
		stem += "-" + n.application
	}
	return placeholder.Slug(stem, longestStem) + "-" + pullLabel + "." + n.domain
}
