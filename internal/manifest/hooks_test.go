package manifest_test

import (
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

func TestHooksAreReadAsArgoCDDoes(t *testing.T) {
	type traits struct{ isHook, deploys, before bool }
	for annotations, want := range map[string]traits{
		"argocd.argoproj.io/hook: 'PostSync, PreSync'":                 {true, true, true},
		"helm.sh/hook: post-upgrade":                                   {true, true, false},
		"argocd.argoproj.io/hook: SyncFail, helm.sh/hook: pre-install": {true, false, false},
		"argocd.argoproj.io/hook: Skip, helm.sh/hook: pre-install":     {},
		"helm.sh/hook: crd-install":                                    {},
		"helm.sh/hook-weight: '1'":                                     {},
	} {
		hook := manifest.HookOf(manifesttest.Parse(t, "{metadata: {annotations: {"+annotations+"}}}")[0])
		if got := (traits{len(hook) > 0, hook.Deploys(), hook.Before()}); got != want {
			t.Errorf("%s: got %+v", annotations, got)
		}
	}
}
