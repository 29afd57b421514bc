package gitrepo

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	scpForm = regexp.MustCompile(`^(?:[^@/]+@)?([^:/]+):([^/].*)$`)
	// Git takes these for ssh://, and Argo CD does not.
	otherSSHScheme = regexp.MustCompile(`^(git\+ssh|ssh\+git)://`)
	// People with two accounts give the host an alias in their SSH configuration, as in github.com-work.
	sshAlias = regexp.MustCompile(`(?i)^(github\.com|gitlab\.com|bitbucket\.org)[-_.][\w-]+$`)
	// A server often takes SSH under a name of its own, such as ssh.git.example.com or gitlab-ssh.example.com.
	sshLabel = regexp.MustCompile(`^(alt|vs-)?ssh[.-]|-ssh\b`)
	wwwAlias = regexp.MustCompile(`^www\.(github\.com|gitlab\.com|bitbucket\.org)$`)
)

// URL is a repository's address, in pieces.
type URL struct {
	// Clone is the address for Argo CD: with no credentials, and no alias that only this machine knows.
	Clone string
	// Site is the web server's scheme and host, and Host its name alone. Both are guesses unless IsHTTP.
	Site, Host string
	IsHTTP     bool
	User, Port string
	// Segments are those of the path, without .git.
	Segments []string
}

// Parse reads a clone URL, also one in the form git@host:path.
func Parse(address string) (URL, bool) {
	address = otherSSHScheme.ReplaceAllString(strings.TrimSpace(address), "ssh://")
	parsed, err := url.Parse(scpForm.ReplaceAllString(address, "ssh://git@$1/$2"))
	// A password with a bare /, ? or # spills into what follows the host.
	if err != nil || parsed.Host == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
		return URL{}, false
	}
	u := URL{
		Host:     wwwAlias.ReplaceAllString(strings.ToLower(parsed.Hostname()), "$1"),
		IsHTTP:   parsed.Scheme == "https" || parsed.Scheme == "http",
		Port:     parsed.Port(),
		Segments: segmentsOf(parsed.Path),
	}
	if parsed.Scheme == "ssh" {
		u.User = userOf(address, parsed)
	}
	u.Clone = cloneURL(address, parsed, u.User)
	if u.IsHTTP {
		u.Site = parsed.Scheme + "://" + parsed.Host
		return u, true
	}
	u.Host = sshAlias.ReplaceAllString(sshLabel.ReplaceAllString(u.Host, ""), "$1")
	u.Site = "https://" + u.Host
	return u, true
}

func segmentsOf(path string) []string {
	return strings.FieldsFunc(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), func(r rune) bool { return r == '/' })
}

// userOf returns the account of an SSH address.
func userOf(address string, parsed *url.URL) string {
	if strings.Contains(address, "://") {
		return parsed.User.Username()
	}
	credentials, _, found := strings.Cut(address, "@")
	if !found {
		return ""
	}
	user, _, _ := strings.Cut(credentials, ":")
	return user
}

func cloneURL(address string, parsed *url.URL, user string) string {
	clean := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path, RawPath: parsed.RawPath}
	if parsed.Scheme != "ssh" {
		return clean.String()
	}
	clean.Host = strings.Replace(clean.Host, parsed.Hostname(), sshAlias.ReplaceAllString(parsed.Hostname(), "$1"), 1)
	if user == "" {
		// With none, ssh takes it from this machine's configuration.
		user = "git"
	}
	if !strings.Contains(address, "://") {
		_, path, _ := strings.Cut(address[strings.Index(address, "@")+1:], ":")
		return user + "@" + clean.Host + ":" + path
	}
	clean.User = url.User(user)
	return clean.String()
}

// Alias returns the SSH host if it has no domain, and so may be known only to this machine.
func (u URL) Alias() string {
	if u.IsHTTP || strings.ContainsAny(u.Host, ".:") {
		return ""
	}
	return u.Host
}

// Groups returns what holds the repository, outermost first, without the words that only some forms of its address have.
func (u URL) Groups() []string {
	above := slices.Clone(u.Segments[:max(0, len(u.Segments)-1)])
	switch last := len(above) - 1; {
	case u.isAzureSSH():
		above = above[1:]
	case last >= 1 && above[last-1] == "scm" && u.Host != "gitlab.com":
		above = slices.Delete(above, last-1, last)
	}
	return slices.DeleteFunc(above, func(segment string) bool { return segment == "_git" || segment == "_ssh" })
}

// isAzureSSH is true for v3/ORGANIZATION/PROJECT/REPOSITORY.
func (u URL) isAzureSSH() bool { return !u.IsHTTP && len(u.Segments) == 4 && u.Segments[0] == "v3" }

// orPath reads a clone URL, or a path with no host, such as acme/shop.
func orPath(address string) URL {
	if u, isURL := Parse(address); isURL {
		return u
	}
	segments := segmentsOf(address)
	if strings.Contains(address, ":") || strings.HasPrefix(address, "/") || strings.HasPrefix(address, ".") {
		// It is a directory, here or on a server, and nothing tells where the groups start in that.
		segments = segments[max(0, len(segments)-2):]
	}
	return URL{Segments: segments}
}

// Name returns a repository's groups and its own name in lower case, as in acme/team/shop.
func Name(address string) string {
	u := orPath(address)
	if len(u.Segments) == 0 {
		return ""
	}
	path := append(u.Groups(), u.Segments[len(u.Segments)-1])
	// Azure DevOps has its organization in the host or in the path, so only the project counts.
	if slices.Contains(u.Segments, "_git") || slices.Contains(u.Segments, "_ssh") || u.isAzureSSH() {
		path = path[max(0, len(path)-2):]
	}
	return strings.ToLower(strings.Join(path, "/"))
}

// Same reports whether two URLs or paths name one repository. Their hosts may differ, as those of mirrors and SSH aliases do.
func Same(a, b string) bool {
	return Name(a) == Name(b) || isBelowSitePath(a, b) || isBelowSitePath(b, a)
}

// isBelowSitePath is true where a web server of one's own may have put its path in front, as in https://example.com/gitlab/acme/shop.
// Another URL of that same server would have the path too.
func isBelowSitePath(long, short string) bool {
	site, other := orPath(long), orPath(short)
	mayHavePath := site.IsHTTP && site.Host != "gitlab.com" && (!other.IsHTTP || other.Host != site.Host)
	return mayHavePath && strings.Contains(Name(short), "/") && strings.HasSuffix(Name(long), "/"+Name(short))
}

// Find returns what a mapping by URL has for the same repository. An equal name wins.
func Find[T any](byURL map[string]T, address string) (value T, found bool) {
	for _, next := range slices.Sorted(maps.Keys(byURL)) {
		if Name(next) == Name(address) || !found && Same(next, address) {
			value, found = byURL[next], true
		}
	}
	return value, found
}
