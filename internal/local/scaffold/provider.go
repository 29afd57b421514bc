package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
)

// Providers lists the PullRequest generators that can be written.
func Providers() []string {
	return []string{"github", "gitlab", "gitea", "bitbucket", "bitbucketServer", "azuredevops"}
}

// Repository is where the pull requests are.
type Repository struct {
	URL, Provider string
	Owner, Name   string
	// Settings are the generator's fields, in order.
	Settings [][2]string
}

// NewRepository reads a remote's URL. Provider may be "" where the host tells it.
func NewRepository(address, provider string) (Repository, error) {
	parsed, ok := gitrepo.ParseURL(address)
	if !ok {
		return Repository{}, errors.New("the checkout has no remote that Argo CD could fetch; give one with --repo-url https://HOST/OWNER/REPO.git")
	}
	host := strings.ToLower(parsed.Hostname())
	for _, known := range [][2]string{
		{"github", "github"}, {"gitlab", "gitlab"}, {"gitea", "gitea"}, {"forgejo", "gitea"}, {"codeberg", "gitea"},
		{"bitbucket.org", "bitbucket"}, {"bitbucket", "bitbucketServer"}, {"dev.azure.com", "azuredevops"},
	} {
		if strings.Contains(host, known[0]) {
			provider = cmp.Or(provider, known[1])
		}
	}
	fullName := strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git")
	parts := strings.Split(strings.Replace(fullName, "/_git/", "/", 1), "/")
	if len(parts) < 2 || provider == "azuredevops" && len(parts) < 3 {
		return Repository{}, fmt.Errorf("%s names no owner and repository; give the whole URL with --repo-url", parsed)
	}
	r := Repository{URL: parsed.String(), Provider: provider, Owner: parts[len(parts)-2], Name: parts[len(parts)-1]}
	if !strings.Contains(address, "://") {
		r.URL = address
	}
	site := "https://" + host + "/"
	if strings.HasPrefix(parsed.Scheme, "http") {
		site = parsed.Scheme + "://" + parsed.Host + "/"
	}
	r.Settings = [][2]string{{"owner", r.Owner}, {"repo", r.Name}}
	switch provider {
	case "":
		return Repository{}, fmt.Errorf("%s does not tell what hosts it; say so with --provider %s", host, strings.Join(Providers(), "|"))
	case "gitlab":
		r.Settings = [][2]string{{"project", fullName}, {"pullRequestState", "opened"}}
	case "bitbucketServer":
		r.Settings[0][0], site = "project", site+"rest"
	case "azuredevops":
		r.Settings = [][2]string{{"organization", parts[len(parts)-3]}, {"project", r.Owner}, {"repo", r.Name}}
	}
	if host != "github.com" && host != "gitlab.com" && host != "bitbucket.org" && !strings.HasSuffix(host, "dev.azure.com") {
		r.Settings = append(r.Settings, [2]string{"api", site})
	}
	return r, nil
}
