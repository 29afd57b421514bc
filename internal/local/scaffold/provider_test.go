package scaffold_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
)

// generator writes the provider and its settings on a line. A ? follows an API that is a guess.
func generator(r scaffold.Repository) string {
	text := r.Provider
	for _, setting := range r.Settings {
		if setting.Key != "pullRequestState" {
			text += " " + setting.Key + "=" + setting.Value
		}
	}
	if r.GuessedAPI != "" {
		text += "?"
	}
	return text
}

func TestCloneURLs(t *testing.T) {
	const (
		gitHub = "github owner=acme repo=shop"
		gitLab = "gitlab project=acme/team/shop"
		gitea  = "gitea owner=acme repo=shop"
		cloud  = "bitbucket owner=acme repo=shop"
		server = "bitbucketServer project=ACME repo=shop"
		azure  = "azuredevops organization=acme project=Web repo=shop"
		short  = "azuredevops organization=acme project=shop repo=shop"
	)
	for _, c := range []struct{ address, provider, api, want, clone string }{
		{address: "https://github.com/acme/shop.git", want: gitHub},
		{address: "https://www.GitHub.com/acme/shop/", want: gitHub},
		{address: "git@github.com:acme/shop.git", want: gitHub},
		{address: "ssh://git@ssh.github.com:443/acme/shop.git", want: gitHub},
		{address: "git@github.com-work:acme/shop.git", want: gitHub, clone: "git@github.com:acme/shop.git"},
		{address: "github.com:acme/shop.git", want: gitHub, clone: "git@github.com:acme/shop.git"},
		{address: "git+ssh://git@github.com/acme/shop.git", want: gitHub, clone: "ssh://git@github.com/acme/shop.git"},
		{address: "https://github.example.test/acme/shop", want: gitHub + " api=https://github.example.test/"},
		{address: "git@github.example.test:acme/shop", want: gitHub + " api=https://github.example.test/?"},
		{address: "git@github.example.test:acme/shop", api: "https://api.example.test", want: gitHub + " api=https://api.example.test"},
		{address: "http://code.example.test:8080/acme/shop", provider: "github", want: gitHub + " api=http://code.example.test:8080/"},
		{address: "corp@corp.ghe.com:acme/shop.git", want: gitHub + " api=https://api.corp.ghe.com/"},

		{address: "https://gitlab.com/acme/team/shop.git", want: gitLab},
		{address: "ssh://git@altssh.gitlab.com:443/acme/team/shop.git", want: gitLab},
		{address: "https://gitlab.com/github/team/shop.git", want: "gitlab project=github/team/shop"},
		{address: "https://gitlab.com/gitlab/team/shop.git", want: "gitlab project=gitlab/team/shop"},
		{address: "https://gitlab.example.test/github/scm/team/shop", want: "gitlab project=github/scm/team/shop api=https://gitlab.example.test/"},
		{address: "ssh://git@gitlab-ssh.example.test:2222/acme/team/shop.git", want: gitLab + " api=https://gitlab.example.test/?"},
		{address: "https://example.test/gitlab/acme/team/shop.git", want: gitLab + " api=https://example.test/gitlab/"},
		{address: "https://example.test/code/acme/team/shop", provider: "gitlab", api: "https://example.test/code/api/v4", want: gitLab + " api=https://example.test/code/api/v4"},
		{address: "https://example.test/gitlab/team/shop", api: "https://example.test", want: "gitlab project=gitlab/team/shop api=https://example.test"},

		{address: "https://gitea.example.test:3000/acme/shop.git", want: gitea + " api=https://gitea.example.test:3000/"},
		{address: "https://example.test/forgejo/acme/shop.git", want: gitea + " api=https://example.test/forgejo/"},
		{address: "git@codeberg.org:acme/shop.git", want: gitea + " api=https://codeberg.org/"},
		{address: "git://gitea.example.test/acme/shop.git", want: gitea + " api=https://gitea.example.test/?"},

		{address: "https://me@bitbucket.org/acme/shop.git", want: cloud, clone: "https://bitbucket.org/acme/shop.git"},
		{address: "ssh://git@altssh.bitbucket.org:443/acme/shop.git", want: cloud},
		{address: "https://code.example.test/scm/ACME/shop.git", want: server + " api=https://code.example.test/rest"},
		{address: "https://example.test:8443/bitbucket/scm/ACME/shop.git", want: server + " api=https://example.test:8443/bitbucket/rest"},
		{address: "https://example.test/scm/scm/ACME/shop.git", want: server + " api=https://example.test/scm/rest"},
		{address: "https://bitbucket.example.scm/ACME/shop.git", want: server + " api=https://bitbucket.example.scm/rest"},
		{address: "ssh://git@code.example.test:7999/ACME/shop.git", want: server + " api=https://code.example.test/rest?"},
		{address: "https://code.example.test/scm/~me/shop.git", want: "bitbucketServer project=~me repo=shop api=https://code.example.test/rest"},

		{address: "https://acme@dev.azure.com/acme/Web/_git/shop", want: azure, clone: "https://dev.azure.com/acme/Web/_git/shop"},
		{address: "https://dev.azure.com/acme/Web/_git/_optimized/shop", want: azure},
		{address: "git@ssh.dev.azure.com:v3/acme/Web/shop", want: azure},
		{address: "ssh://git@ssh.dev.azure.com/v3/acme/Web/shop", want: azure},
		{address: "https://acme.visualstudio.com/Web/_git/shop", want: azure},
		{address: "https://acme.visualstudio.com/DefaultCollection/Web/_git/shop", want: azure},
		{address: "acme@vs-ssh.visualstudio.com:v3/acme/Web/shop", want: azure},
		{address: "ssh://acme@vs-ssh.visualstudio.com:22/Web/_ssh/shop", want: azure},
		{address: "https://dev.azure.com/acme/_git/shop", want: short},
		{address: "https://acme.visualstudio.com/_git/shop", want: short},
		{address: "https://acme.visualstudio.com/defaultcollection/_git/shop", want: short},
		{address: "https://dev.azure.com/acme/Web%20Team/_git/shop", want: "azuredevops organization=acme project=Web Team repo=shop"},
		{address: "git@ssh.dev.azure.com:v3/acme/Web%20Team/shop", want: "azuredevops organization=acme project=Web Team repo=shop"},
		{address: "https://code.example.test/tfs/acme/Web/_git/shop", want: azure + " api=https://code.example.test/tfs/"},
		{address: "https://code.example.test/tfs/acme/_git/shop", want: short + " api=https://code.example.test/tfs/"},
	} {
		got, err := scaffold.NewRepository(c.address, c.provider, c.api)
		if err != nil || generator(got) != c.want || got.URL != cmp.Or(c.clone, c.address) {
			t.Errorf("%s gave %q from %s, %v; want %q", c.address, generator(got), got.URL, err, c.want)
			continue
		}
		p := shop(t)
		p.Repository = got
		written(t, p)
	}
}

func TestRefusedURLs(t *testing.T) {
	for _, c := range []struct{ address, provider, api, want string }{
		{want: "the checkout has no remote"},
		{address: "../shop", want: "is no URL"},
		{address: "file:///srv/shop.git", want: "is no URL"},
		{address: "https://code.example.test/acme/shop", want: "--provider github|gitlab|"},
		{address: "git@code.example.test:github/team/shop", want: "--provider"},
		{address: "https://github.com", want: "--repo-url"},
		{address: "https://github.com//shop", want: "--repo-url"},
		{address: "https://github.com/acme/shop/tree/main", want: "--repo-url"},
		{address: "https://gitlab.com/acme/shop/-/tree/main", want: "--repo-url"},
		{address: "https://bitbucket.example.test/projects/ACME/repos/shop/browse", want: "--repo-url"},
		{address: "https://dev.azure.com/acme/Web", want: "--repo-url"},
		{address: "https://dev.azure.com/_git/_git/shop", want: "--repo-url"},
		{address: "git@ssh.dev.azure.com:v3/acme/shop", want: "--repo-url"},
		{address: "https://code.example.test/acme/shop", provider: "azuredevops", want: "--repo-url"},
		{address: "https://github.com/acme/shop", api: "api.example.test", want: "--api must be a URL"},
	} {
		if got, err := scaffold.NewRepository(c.address, c.provider, c.api); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %q, %v; want %q", c.address, generator(got), err, c.want)
		}
	}
}

func TestCredentialsAreNeverRepeated(t *testing.T) {
	for _, c := range []struct {
		address, api string
		refused      bool
	}{
		{address: "https://robot:hunter2@github.com/acme/shop.git"},
		{address: "https://hunter2@github.com/acme/shop.git"},
		{address: "https://gitlab.example.test/acme/shop.git?private_token=hunter2"},
		{address: "https://gitlab.example.test/acme/shop.git#hunter2"},
		{address: "ssh://git:hunter2@github.com/acme/shop.git"},
		{address: "git:hunter2@github.com:acme/shop.git"},
		{address: "https://robot:hunter2@github.com/shop", refused: true},
		{address: "https://robot:hunter2@code.example.test/acme/shop", refused: true},
		{address: "https://robot:hunter2%@github.com/acme/shop", refused: true},
		{address: "https://github:12/hunter2@github.com/acme/shop", refused: true},
		{address: "https://hunter2#@github.com/acme/shop", refused: true},
		{address: "https://github.com/acme/shop", api: "https://robot:hunter2@api.example.test", refused: true},
		{address: "https://github.com/acme/shop", api: "https://api.example.test/?token=hunter2", refused: true},
	} {
		got, err := scaffold.NewRepository(c.address, "", c.api)
		if said := fmt.Sprint(got, err); strings.Contains(said, "hunter2") || (err != nil) != c.refused {
			t.Errorf("%s gave %s", c.address, said)
		}
	}
}
