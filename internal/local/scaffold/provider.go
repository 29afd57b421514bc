package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/gitrepo"
)

// The PullRequest generators that can be written.
const (
	gitHub          = "github"
	gitLab          = "gitlab"
	gitea           = "gitea"
	bitbucketCloud  = "bitbucket"
	bitbucketServer = "bitbucketServer"
	azureDevOps     = "azuredevops"
)

// Providers lists them.
func Providers() []string {
	return []string{gitHub, gitLab, gitea, bitbucketCloud, bitbucketServer, azureDevOps}
}

var (
	// People with two accounts give the host an alias in their SSH configuration, as in github.com-work.
	sshAlias = regexp.MustCompile(`^(github\.com|gitlab\.com|bitbucket\.org)[-_.][\w-]+$`)
	// A server often takes SSH under a name of its own, such as ssh.git.example.com or gitlab-ssh.example.com.
	sshLabel = regexp.MustCompile(`^(alt|vs-)?ssh[.-]|-ssh\b`)
)

// Repository is where the pull requests are.
type Repository struct {
	URL, Provider string
	Owner, Name   string
	// Settings are the generator's fields, in order.
	Settings []Setting
	// GuessedAPI is the API's address if only an SSH address hinted at it, and otherwise "".
	GuessedAPI string
}

// Setting is one field of a generator.
type Setting struct{ Key, Value string }

// location is a clone URL in pieces.
type location struct {
	// site is the web server's scheme and host, and host its name alone.
	site, host string
	segments   []string
	isSSH      bool
	port       string
}

// NewRepository reads a clone URL. Provider may be "" where the URL tells it, and api "" for the usual place.
func NewRepository(address, provider, api string) (Repository, error) {
	parsed, ok := gitrepo.ParseURL(address)
	if !ok {
		return Repository{}, errors.New("the checkout has no remote that Argo CD could fetch; give one with --repo-url https://HOST/OWNER/REPO.git")
	}
	at := locate(parsed)
	r := Repository{URL: cloneURL(address, parsed), Provider: cmp.Or(provider, at.provider())}
	if r.Provider == "" {
		return Repository{}, fmt.Errorf("%s does not tell what hosts it; say so with --provider %s", at.host, strings.Join(Providers(), "|"))
	}
	if len(at.segments) < 2 || r.Provider == azureDevOps && len(at.segments) < 3 && !strings.HasSuffix(at.host, ".visualstudio.com") {
		return Repository{}, fmt.Errorf("%s names no owner and repository; give the whole URL with --repo-url", r.URL)
	}
	ownAPI := r.read(at)
	if at.isCloud() {
		ownAPI = ""
	}
	if api == "" && at.isSSH {
		r.GuessedAPI = ownAPI
	}
	if chosen := cmp.Or(api, ownAPI); chosen != "" {
		r.Settings = append(r.Settings, Setting{"api", chosen})
	}
	return r, nil
}

func locate(parsed *url.URL) location {
	path := strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git")
	at := location{host: strings.ToLower(parsed.Hostname()), segments: strings.Split(path, "/"), isSSH: parsed.Scheme == "ssh", port: parsed.Port()}
	if at.isSSH {
		at.host = sshAlias.ReplaceAllString(sshLabel.ReplaceAllString(at.host, ""), "$1")
	}
	at.site = "https://" + at.host
	if strings.HasPrefix(parsed.Scheme, "http") {
		at.site = parsed.Scheme + "://" + parsed.Host
	}
	return at
}

// cloneURL returns the address for Argo CD: with no credentials, and no alias that only this machine knows.
func cloneURL(address string, parsed *url.URL) string {
	if strings.Contains(address, "://") {
		clean := *parsed
		if clean.User != nil {
			clean.User = url.User(clean.User.Username())
		}
		address = clean.String()
	}
	if host := parsed.Hostname(); parsed.Scheme == "ssh" {
		return strings.Replace(address, host, sshAlias.ReplaceAllString(host, "$1"), 1)
	}
	return address
}

func (l location) isCloud() bool {
	return slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, l.host) || l.isAzureCloud()
}

func (l location) isAzureCloud() bool {
	return l.host == "dev.azure.com" || strings.HasSuffix("."+l.host, ".visualstudio.com")
}

func (l location) provider() string {
	names := func(word string) bool {
		return strings.Contains(l.host, word) || len(l.segments) > 2 && l.segments[0] == word
	}
	switch {
	case l.isAzureCloud() || slices.Contains(l.segments, "_git"):
		return azureDevOps
	case l.host == "bitbucket.org":
		return bitbucketCloud
	case names("github") || strings.HasSuffix(l.host, ".ghe.com"):
		return gitHub
	case names("gitlab"):
		return gitLab
	case names("gitea") || names("forgejo") || names("codeberg"):
		return gitea
	case names("bitbucket") || l.port == "7999" || len(l.segments) > 2 && l.segments[len(l.segments)-3] == "scm":
		return bitbucketServer
	}
	return ""
}

// below returns the site's URL with a context path, such as https://example.com/bitbucket/.
func (l location) below(context []string) string {
	return strings.Join(append([]string{l.site}, context...), "/") + "/"
}

// read sets the names and the settings, and returns where the API would be on a server of one's own.
func (r *Repository) read(at location) (api string) {
	last := len(at.segments) - 1
	context := at.segments[:last-1]
	r.Owner, r.Name = at.segments[last-1], at.segments[last]
	r.Settings = []Setting{{"owner", r.Owner}, {"repo", r.Name}}
	switch r.Provider {
	case gitHub:
		if strings.HasSuffix(at.host, ".ghe.com") {
			return "https://api." + at.host + "/"
		}
	case gitLab:
		// Groups nest, so only the usual context path can be told from one.
		context = nil
		if last >= 2 && at.segments[0] == gitLab && !at.isSSH && !at.isCloud() {
			context = at.segments[:1]
		}
		r.Settings = []Setting{{"project", strings.Join(at.segments[len(context):], "/")}, {"pullRequestState", "opened"}}
	case bitbucketServer:
		r.Settings[0].Key = "project"
		return at.below(slices.DeleteFunc(slices.Clone(context), func(segment string) bool { return segment == "scm" })) + "rest"
	case azureDevOps:
		return r.readAzure(at)
	}
	return at.below(context)
}

// readAzure takes ORG/PROJECT/_git/REPO, v3/ORG/PROJECT/REPO over SSH, and ORG.visualstudio.com/PROJECT/_git/REPO.
// A project with the repository's name may be left out.
func (r *Repository) readAzure(at location) (api string) {
	above := slices.DeleteFunc(slices.Clone(at.segments[:len(at.segments)-1]), func(segment string) bool { return segment == "_git" })
	if organization, older := strings.CutSuffix(at.host, ".visualstudio.com"); older {
		above = append([]string{organization}, slices.DeleteFunc(above, func(segment string) bool { return segment == "DefaultCollection" })...)
	}
	if len(above) == 1 {
		above = append(above, r.Name)
	}
	last := len(above) - 1
	r.Owner = above[last]
	r.Settings = []Setting{{"organization", above[last-1]}, {"project", r.Owner}, {"repo", r.Name}}
	return at.below(above[:last-1])
}
