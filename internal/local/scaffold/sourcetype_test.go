package scaffold_test

import (
	"slices"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

func TestEscapedTextComesBackAsItWas(t *testing.T) {
	scope := placeholder.Scope{MaxNesting: 4, MaxSize: limit.MiB}
	for _, text := range []string{
		"${ARGOCD_APP_NAME}", "$ARGOCD_ENV_X.", "$${ARGOCD_ENV_X}", "$$$ARGOCD_APP_NAME", "${#ARGOCD_ENV_X}", "${ARGOCD_ENV_", "$ARGOCD_ENV_",
		"${HOME:-${ARGOCD_APP_NAME}}", "$$5 $HOME",
	} {
		if got, err := scope.Expand(scaffold.Escape(text)); err != nil || got.Text != text {
			t.Errorf("%s gives %q, %v", text, got.Text, err)
		}
	}
}

func TestAChartsNamesStayText(t *testing.T) {
	p := shop(t)
	p.Source = scaffold.Source{Options: application.Parameters{SourceType: "helm", HelmReleaseName: "123", HelmValueFiles: []string{"a: {{b}}.yaml", scaffold.Escape("$ARGOCD_APP_NAME.yaml")}}}
	learn(t, p, pod("shop"))
	text, _ := written(t, p)
	parameters := manifest.Maps(objects(t, text)[1], "spec.template.spec.source.plugin.parameters.*")
	if parameters[0]["string"] != "helm" || parameters[2]["string"] != "123" {
		t.Errorf("the parameters are %v", parameters)
	}
	if got := manifest.Texts(parameters[1], "array.*"); !slices.Equal(got, []string{`a: {{"{{"}}b}}.yaml`, "$$ARGOCD_APP_NAME.yaml"}) {
		t.Errorf("the value files are %q", got)
	}
}
