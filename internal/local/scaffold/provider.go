package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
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

// Repository is where the pull requests are.
type Repository struct {
	URL, Provider, Name string
	// Owners are the account or project that holds it, and the outermost group or organization if that is another.
	Owners []string
	// Settings are the generator's fields, in order.
	Settings []Setting
	// GuessedAPI is the API's address if only an SSH address hinted at it, and otherwise "".
	GuessedAPI string
	// Alias is the SSH host if it has no domain, and so may be known only to this machine.
	Alias string
}

// Setting is one field of a generator.
type Setting struct{ Key, Value string }

// NewRepository reads a clone URL. Provider may be "" where the URL tells it, and api "" for the usual place.
func NewRepository(address, provider, api string) (Repository, error) {
	return readRepository(address, repoURLFlag, provider, api)
}

// NewCodeRepository is NewRepository for --pull-requests-from.
func NewCodeRepository(address, provider, api string) (Repository, error) {
	return readRepository(address, pullsFlag, provider, api)
}

func readRepository(address, flag, provider, api string) (Repository, error) {
	at, err := locate(address, flag)
	if err != nil {
		return Repository{}, err
	}
	if api != "" && !isPlainURL(api) {
		return Repository{}, errors.New("--api must be a URL with no credentials, such as https://git.example.com/; a token goes into a Secret")
	}
	r := Repository{URL: at.Clone, Provider: cmp.Or(provider, at.provider())}
	if r.Provider == "" {
		return Repository{}, fmt.Errorf("%s does not tell what hosts it; say so with --provider %s", at.Host, strings.Join(Providers(), "|"))
	}
	usualAPI, ok := r.read(at, api)
	if !ok {
		return Repository{}, fmt.Errorf("%s does not end in an owner and a repository; give the URL that you clone from with %s", r.URL, flag)
	}
	isPublic := at.publicProvider() == r.Provider
	switch {
	case isPublic && strings.HasSuffix(at.Host, ".ghe.com"):
		usualAPI = "https://api." + at.Host + "/"
	case isPublic && r.Provider != gitea:
		// It is the generator's default. Gitea's has none.
		usualAPI = ""
	case !isPublic && !at.IsHTTP && api == "":
		r.GuessedAPI = usualAPI
	}
	r.Alias = at.Alias()
	if chosen := cmp.Or(api, usualAPI); chosen != "" {
		r.Settings = append(r.Settings, Setting{"api", chosen})
	}
	return r, nil
}

func isPlainURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || strings.ContainsAny(address, "@?#") {
		return false
	}
	return parsed.Scheme == "https" || parsed.Scheme == "http"
}

// read sets the names and the settings, and returns where the API would be on a server of one's own.
// It is not ok if the path is no repository's.
func (r *Repository) read(at location, givenAPI string) (api string, ok bool) {
	last := len(at.Segments) - 1
	if last < 1 {
		return "", false
	}
	r.Name = at.Segments[last]
	switch r.Provider {
	case gitLab:
		return r.readGitLab(at, givenAPI)
	case azureDevOps:
		return r.readAzure(at)
	}
	owner := at.Segments[last-1]
	context := at.Segments[:last-1]
	r.Owners = []string{owner}
	if r.Provider == bitbucketServer {
		r.Settings = []Setting{{"project", owner}, {"repo", r.Name}}
		if len(context) > 0 && context[len(context)-1] == "scm" {
			context = context[:len(context)-1]
		}
		// The pages of a repository are below projects/KEY/repos.
		return at.below(context) + "rest", !slices.Contains(context, "projects")
	}
	r.Settings = []Setting{{"owner", owner}, {"repo", r.Name}}
	// The public services have no context path, so a longer path is a page's, such as acme/shop/tree/main.
	return at.below(context), len(context) == 0 || at.publicProvider() == ""
}

// readGitLab takes GROUP/SUBGROUP/REPO. Groups nest, so a context path is known only if it is the usual one or the API's.
func (r *Repository) readGitLab(at location, givenAPI string) (api string, ok bool) {
	var context []string
	if at.IsHTTP && at.publicProvider() == "" {
		context = gitLabContext(at, givenAPI)
	}
	project := at.Segments[len(context):]
	r.Owners = slices.Compact([]string{project[len(project)-2], project[0]})
	r.Settings = []Setting{{"project", strings.Join(project, "/")}, {"pullRequestState", "opened"}}
	// The pages of a project are below /-/.
	return at.below(context), !slices.Contains(project, "-")
}

func gitLabContext(at location, givenAPI string) []string {
	root := strings.TrimSuffix(strings.TrimSuffix(givenAPI, "/"), "/api/v4") + "/"
	for length := range len(at.Segments) - 1 {
		if context := at.Segments[:length]; at.below(context) == root {
			return context
		}
	}
	if len(at.Segments) > 2 && at.Segments[0] == gitLab {
		return at.Segments[:1]
	}
	return nil
}

// readAzure takes ORG/PROJECT/_git/REPO, v3/ORG/PROJECT/REPO over SSH, and ORG.visualstudio.com/PROJECT/_git/REPO.
// On a server of one's own, a collection stands for ORG. A project with the repository's name may be left out.
func (r *Repository) readAzure(at location) (api string, ok bool) {
	above := at.Segments[:len(at.Segments)-1]
	marker := slices.IndexFunc(above, func(segment string) bool { return segment == "_git" || segment == "_ssh" })
	switch {
	case marker >= 0:
		above = azureProjectPath(at, above[:marker], r.Name)
	case len(above) == 3 && above[0] == "v3":
		above = above[1:]
	default:
		return "", false
	}
	last := len(above) - 1
	if last < 1 {
		return "", false
	}
	organization, project := above[last-1], above[last]
	r.Owners = slices.Compact([]string{project, organization})
	r.Settings = []Setting{{"organization", organization}, {"project", project}, {"repo", r.Name}}
	return at.below(above[:last-1]), true
}

// azureProjectPath completes what stands before _git, so that it ends in an organization and a project.
func azureProjectPath(at location, written []string, repository string) []string {
	path := slices.Clone(written)
	if organization, isOlder := strings.CutSuffix("."+at.Host, ".visualstudio.com"); isOlder {
		path = slices.DeleteFunc(path, func(segment string) bool { return strings.EqualFold(segment, "DefaultCollection") })
		// The SSH host is everyone's, and there the account names the organization.
		path = slices.Insert(path, 0, cmp.Or(strings.TrimPrefix(organization, "."), at.User))
	}
	endsInCollection := len(path) == 2 && path[0] == "tfs" && at.publicProvider() == ""
	if len(path) == 1 || endsInCollection {
		return append(path, repository)
	}
	return path
}
