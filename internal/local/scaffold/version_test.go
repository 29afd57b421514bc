package scaffold_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
)

func setVersion(t *testing.T, version *scaffold.Version, text string) {
	t.Helper()
	if text == "" {
		return
	}
	if err := version.Set(text); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
}

func TestRefusedVersions(t *testing.T) {
	for _, text := range []string{"", "latest", "2", "2.7.9", "1.34", "3.x", "2,14", "-3.3"} {
		var version scaffold.Version
		if err := version.Set(text); err == nil || version.String() != "" {
			t.Errorf("%q gave %v, %v", text, version.String(), err)
		}
	}
}

func TestAPolicyGuardsNamespacesBefore33(t *testing.T) {
	for version, isOld := range map[string]bool{
		"2.8": true, "v2.14.21+6c64154": true, "3": true, "3.2.11": true, "3.3.0-rc1": false, "3.3": false, "3.10": false, "4.0": false, "": false,
	} {
		p := shop(t)
		p.ControlPlane = "gitops"
		setVersion(t, &p.Version, version)
		text, set := written(t, p)
		var kinds []string
		for _, object := range set.Others {
			kinds = append(kinds, object["kind"].(string))
		}
		wantKinds := "AppProject"
		wantTexts := []string{`{group: "", kind: Namespace, name: "shop-pr-*"}`}
		if isOld {
			// The policy has to be in force before the first preview.
			wantKinds = "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding AppProject"
			wantTexts = []string{`{group: "", kind: Namespace}`, "'system:serviceaccount:gitops:'", "'^shop-pr-[0-9]+$'", "policyName: shop-previews"}
		}
		if got := strings.Join(kinds, " "); got != wantKinds {
			t.Errorf("%s gave %s", version, got)
		}
		for _, want := range wantTexts {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %s", version, want)
			}
		}
	}
}

func TestGeneratorsHaveOnlyWhatTheVersionAccepts(t *testing.T) {
	const label, branch = "labels: [preview]", "branchMatch: ^preview/"
	for _, c := range []struct{ address, version, want, not string }{
		{"https://github.com/acme/shop", "2.8", label, branch},
		{"https://gitlab.com/acme/shop", "2.8", label, branch},
		{"https://dev.azure.com/acme/_git/shop", "2.9", label, branch},
		{"https://gitea.example.test/acme/shop", "3.0", branch, label},
		{"https://gitea.example.test/acme/shop", "3.1", label, branch},
		{"https://bitbucket.org/acme/shop", "", branch, label},
		{"https://example.test/scm/acme/shop", "", branch, label},
		{"https://example.test/scm/acme/shop", "2.12", "basicAuth", "bearerToken"},
		{"https://example.test/scm/acme/shop", "2.13", "bearerToken", "basicAuth"},
	} {
		p := shopAt(t, c.address)
		setVersion(t, &p.Version, c.version)
		if text, _ := written(t, p); !strings.Contains(text, c.want) || strings.Contains(text, c.not) {
			t.Errorf("%s for %s gave\n%s", c.address, c.version, text)
		}
	}
}

func TestSupports(t *testing.T) {
	for _, text := range []string{"2.8", "2.9", ""} {
		var version scaffold.Version
		setVersion(t, &version, text)
		for _, provider := range scaffold.Providers() {
			if err := version.Supports(provider); (err != nil) != (text == "2.8" && provider == "azuredevops") {
				t.Errorf("%s on %s gave %v", provider, text, err)
			}
		}
	}
}

func TestGuess(t *testing.T) {
	for _, c := range []struct{ name, version, want string }{
		{"PR_NUMBER", "", "{{.number}}"},
		{"mr_id", "", "{{.number}}"},
		{"BRANCH", "", "{{.branch}}"},
		{"BRANCH_SLUG", "", "{{.branch_slug}}"},
		{"PR_TARGET_BRANCH", "", "{{.target_branch}}"},
		{"TARGET_BRANCH_SLUG", "", "{{.target_branch_slug}}"},
		{"SHORT_SHA", "", "{{.head_short_sha}}"},
		{"IMAGE_TAG", "", "{{.head_sha}}"},
		{"TITLE", "2.13", "{{.title}}"},
		{"TITLE", "2.12", ""},
		{"AUTHOR", "2.12", ""},
		{"REGION", "", ""},
	} {
		p := shop(t)
		setVersion(t, &p.Version, c.version)
		if got := p.Guess(c.name); got != c.want {
			t.Errorf("%s on %q gave %q", c.name, c.version, got)
		}
	}
}

func TestAVariableThatTheVersionLacksNeedsADecision(t *testing.T) {
	for _, c := range []struct{ variable, version, want string }{
		{"ARGOCD_APP_REVISION_SHORT", "2.8", "Argo CD 2.8 does not set ARGOCD_APP_REVISION_SHORT, which came in 2.9. Write ${ARGOCD_APP_REVISION:0:7} in its place."},
		{"ARGOCD_APP_REVISION_SHORT", "2.9", ""},
		{"ARGOCD_APP_REVISION_SHORT_8", "2.13", "Argo CD 2.13 does not set ARGOCD_APP_REVISION_SHORT_8, which came in 2.14. Write ${ARGOCD_APP_REVISION:0:8} in its place."},
		{"ARGOCD_APP_REVISION_SHORT_8", "2.14", ""},
		{"ARGOCD_APP_PROJECT_NAME", "2.14", "Argo CD 2.14 does not set ARGOCD_APP_PROJECT_NAME, which came in 3.0. Write the project's name in its place."},
		{"ARGOCD_APP_PROJECT_NAME", "", ""},
		{"ARGOCD_APP_REVISION", "2.8", ""},
	} {
		p := shop(t)
		setVersion(t, &p.Version, c.version)
		overlay := workspace.Preview{Objects: objects(t, pod("shop")), Uses: []fill.Use{{Variable: c.variable}, {Variable: c.variable}}}
		p.Learn(overlay, overlay, nil)
		if got := strings.Join(p.Decisions, "\n"); got != c.want {
			t.Errorf("%s on %q gave %q", c.variable, c.version, got)
		}
	}
}
