package summary

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// URL is one way into a preview.
type URL struct {
	// URL has a * for a host that the route leaves open, and any pattern as the route spells it.
	URL string `json:"url"`
	// IsLink is true when a browser that opens it reaches the preview.
	IsLink bool `json:"link"`
	// Route is the Kind/name that takes the requests.
	Route string `json:"route"`
	Note  string `json:"note,omitempty"`
}

// entrance is a host and a path for which a route takes requests.
type entrance struct {
	route string
	// host is "" where the route names none, and port where it is the scheme's own.
	scheme, host, port string
	match
	// isGuess is true when the scheme is up to a Gateway that no render has.
	isGuess bool
	isGRPC  bool
}

// match is a route's condition on a request.
type match struct {
	path      string
	isPattern bool
	// needsHeader is true for a condition on a header, a cookie or the query.
	needsHeader bool
}

// urlsOf lists the ways into previews, links first. Around has other resources, among which a route's Gateway may be.
func urlsOf(previews, around []workspace.Preview, secrets secrets) []URL {
	objects := place(previews)
	known := newSurroundings(slices.Concat(objects, place(around)))
	linked := linkedSchemes(previews)
	var entrances []entrance
	for _, next := range objects {
		if manifest.KindOf(next.id).Role != manifest.Route || manifest.IsSkipped(next.object) {
			continue
		}
		for _, found := range known.entrancesOf(next) {
			found.route = next.id.String()
			found.host = strings.ToLower(found.host)
			if scheme := linked[found.host]; scheme != "" && strings.HasPrefix(found.scheme, "http") && (found.isGuess || found.scheme == "http" && found.port == "") {
				found.scheme, found.isGuess = scheme, false
			}
			entrances = append(entrances, found)
		}
	}
	entrances = withoutCovered(entrances)
	paths := make([]string, len(entrances))
	for i, next := range entrances {
		paths[i] = next.path
	}
	urls := []URL{}
	for i, path := range secrets.hideIn(paths) {
		urls = append(urls, entrances[i].url(path))
	}
	isLink := func(u URL) bool { return u.IsLink }
	return append(those(urls, isLink), those(urls, func(u URL) bool { return !isLink(u) })...)
}

// linkedSchemes returns the scheme that the Applications' own links give each host. A set's author knows of TLS that
// ends outside the manifests.
func linkedSchemes(previews []workspace.Preview) map[string]string {
	schemes := map[string]string{}
	for _, next := range previews {
		link, err := url.Parse(manifest.Annotation(next.Application.Object, "link.argocd.argoproj.io/external-link"))
		if err == nil && (link.Scheme == "http" || link.Scheme == "https") {
			schemes[link.Host] = link.Scheme
		}
	}
	return schemes
}

// withoutCovered leaves out repeats, a path of a host that also has /, and http where there is https.
func withoutCovered(entrances []entrance) []entrance {
	key := func(e entrance) entrance {
		e.route, e.isGuess = "", false
		return e
	}
	all, secure := map[entrance]bool{}, map[entrance]bool{}
	withoutScheme := func(e entrance) entrance {
		e.scheme, e.port = "", ""
		return key(e)
	}
	for _, next := range entrances {
		all[key(next)] = true
		secure[withoutScheme(next)] = secure[withoutScheme(next)] || next.scheme == "https"
	}
	listed := map[entrance]bool{}
	return those(entrances, func(next entrance) bool {
		root := next
		root.match = match{path: "/"}
		isBelowRoot := next.match != root.match && all[key(root)]
		hasSecureTwin := next.scheme == "http" && (secure[withoutScheme(next)] || secure[withoutScheme(root)])
		isRepeat := listed[key(next)]
		listed[key(next)] = true
		return !isBelowRoot && !hasSecureTwin && !isRepeat
	})
}

// url writes an entrance. Shown is its path, with any value of a Secret hidden.
func (e entrance) url(shown string) URL {
	host := cmp.Or(e.host, "*")
	if e.port != "" {
		host += ":" + e.port
	}
	u := URL{URL: e.scheme + "://" + host + shown, Route: e.route}
	switch {
	case e.host == "" || e.host == "*":
		u.Note = "the route names no host"
	case strings.Contains(e.host, "*") || manifest.HostName.Problem(e.host) != "":
		u.Note = "the host is a pattern"
	case e.isPattern || !strings.HasPrefix(e.path, "/") && e.path != "":
		u.Note = "the path is a pattern"
	case shown != e.path:
		u.Note = "the path has a Secret's value"
	case e.needsHeader:
		u.Note = "only with the header, cookie or query that the route asks for"
	case e.isGRPC:
		u.Note = "gRPC"
	case e.scheme == "http" || e.scheme == "https":
		u.IsLink = true
		u.URL = e.scheme + "://" + host + escapePath(e.path)
	}
	if u.IsLink && e.isGuess {
		u.Note = "the scheme is a guess, since its Gateway is not in the manifests"
	}
	return u
}

// escapePath leaves alone what the route has escaped itself.
func escapePath(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return (&url.URL{Path: plain, RawPath: path}).EscapedPath()
	}
	return (&url.URL{Path: path}).EscapedPath()
}

// those returns the items that pass a test, in order.
func those[T any](items []T, passes func(T) bool) []T {
	passed := []T{}
	for _, item := range items {
		if passes(item) {
			passed = append(passed, item)
		}
	}
	return passed
}
