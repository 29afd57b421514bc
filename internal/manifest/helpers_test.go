package manifest_test

import (
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

func object(t *testing.T, text string) manifest.Object { return manifesttest.Parse(t, text)[0] }
