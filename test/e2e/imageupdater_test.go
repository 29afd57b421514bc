package e2e

import (
	"regexp"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

func TestUpdaterRecipesFitItsCRD(t *testing.T) {
	cluster := stack.StartCluster(t)
	applyCRD(t, cluster, "argocd-image-updater", "argocd-image-updater.argoproj.io_imageupdaters.yaml")
	cluster.Apply(t, "apiVersion: v1\nkind: Namespace\nmetadata: {name: argocd}")
	block := regexp.MustCompile("(?s)```yaml\n(apiVersion: argocd-image-updater.*?)```")
	recipes := block.FindAllStringSubmatch(stack.ReadFile(t, "docs/image-updater.md"), -1)
	if len(recipes) != 2 {
		t.Fatalf("the page has %d recipes", len(recipes))
	}
	for _, recipe := range recipes {
		cluster.Apply(t, recipe[1])
	}
}

// The second recipe has Image Updater write a whole image into plugin.env.
func TestUpdatersVariableSetsTheImage(t *testing.T) {
	server, shop := stack.StartRepoServer(t, "v3"), stack.NewShop(t)
	server.StartSidecar(t)
	images := v1alpha1.ApplicationSourcePluginParameter{Name: "images", OptionalArray: &v1alpha1.OptionalArray{Array: []string{"${ARGOCD_ENV_SHOP_IMAGE}"}}}
	const updated = "registry.example.com/acme/shop:1.9.9"
	source := stack.Plugin("examples/shop/production", "7", images)
	source.Plugin.AddEnvEntry(&v1alpha1.EnvEntry{Name: "SHOP_IMAGE", Value: updated})
	wantAll(t, render(t, server, stack.Request(shop.URL, source)), `"image":"`+updated+`"`)
}
