package manifest_test

import (
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

func TestOnlySomeKindsMakeASecretOfTheirOwnName(t *testing.T) {
	for resource, want := range map[string]bool{
		"apiVersion: external-secrets.io/v1, kind: ExternalSecret":                                true,
		"apiVersion: external-secrets.io/v1, kind: ExternalSecret, spec: {target: {name: other}}": false,
		"apiVersion: bitnami.com/v1alpha1, kind: SealedSecret":                                    true,
		"apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass":                    false,
	} {
		providers := manifest.NewProviders(manifesttest.Parse(t, "{metadata: {name: s}, "+resource+"}"))
		if got := len(providers.Of("Secret", "s")) > 0; got != want {
			t.Errorf("%s: got %v", resource, got)
		}
	}
}
