package scaffold

import (
	"errors"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
)

// The flags that give a repository's address.
const (
	repoURLFlag = "--repo-url"
	pullsFlag   = "--pull-requests-from"
)

// location is a clone URL, with what it tells of the service that hosts it.
type location struct{ gitrepo.URL }

// locate reads a clone URL. Its errors do not repeat the address, which may hold a password.
func locate(address, flag string) (location, error) {
	remedy := "give one with " + flag + " https://HOST/OWNER/REPO.git"
	if address == "" {
		return location{}, errors.New("the checkout has no remote that Argo CD could fetch; " + remedy)
	}
	parsed, ok := gitrepo.Parse(address)
	if !ok {
		return location{}, errors.New("the repository's address is no URL that Argo CD could fetch; " + remedy)
	}
	return location{parsed}, nil
}

// below returns the site's URL with a context path, such as https://example.com/bitbucket/.
func (l location) below(context []string) string {
	return strings.Join(append([]string{l.Site}, context...), "/") + "/"
}

// publicProvider returns the provider whose own service the host is, or "".
func (l location) publicProvider() string {
	switch {
	case l.Host == "github.com" || strings.HasSuffix(l.Host, ".ghe.com"):
		return gitHub
	case l.Host == "gitlab.com":
		return gitLab
	case l.Host == "gitea.com" || l.Host == "codeberg.org":
		return gitea
	case l.Host == "bitbucket.org":
		return bitbucketCloud
	case l.Host == "dev.azure.com" || strings.HasSuffix("."+l.Host, ".visualstudio.com"):
		return azureDevOps
	}
	return ""
}

// provider returns what hosts the repository, or "". The surest signs come first: a group may have any name.
func (l location) provider() string {
	if public := l.publicProvider(); public != "" {
		return public
	}
	if slices.Contains(l.Segments, "_git") {
		return azureDevOps
	}
	if named := providerIn(l.Host); named != "" {
		return named
	}
	count := len(l.Segments)
	if l.Port == "7999" || count > 2 && l.Segments[count-3] == "scm" && l.Segments[0] != gitLab {
		return bitbucketServer
	}
	if count > 2 && l.IsHTTP {
		return providerIn(l.Segments[0])
	}
	return ""
}

// providerIn returns the provider that a server's name or context path mentions, or "".
func providerIn(name string) string {
	switch {
	case strings.Contains(name, "github"):
		return gitHub
	case strings.Contains(name, "gitlab"):
		return gitLab
	case strings.Contains(name, "gitea") || strings.Contains(name, "forgejo"):
		return gitea
	case strings.Contains(name, "bitbucket"):
		return bitbucketServer
	}
	return ""
}
