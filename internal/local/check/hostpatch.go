package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

func hostRemedy(s *side, owner manifest.Object) string {
	patch := hostPatch(s, owner, "${ARGOCD_APP_NAME}.preview.example.com")
	if patch == "" {
		return "Give it a host or a listener of the preview's own, or drop it, with the parameter patches."
	}
	return "Give it a host in your domain, by adding this to the list in the parameter patches: " + patch
}

// HostPatches returns an entry of the patches parameter for each route that has no host. HostOf gives a route's new one.
func HostPatches(production workspace.Preview, schemas *schema.Table, hostOf func(name string) string) []string {
	s := newSide(production, schemas)
	var patches []string
	for _, object := range s.Objects {
		if patch := hostPatch(s, object, hostOf(s.move.BaseName(manifest.Identify(object).Name))); patch != "" {
			patches = append(patches, patch)
		}
	}
	return patches
}

// hostPatch returns the entry of the patches parameter that gives a resource a host wherever it lacks one, or "".
func hostPatch(s *side, owner manifest.Object, host string) string {
	id := manifest.Identify(owner)
	var operations []string
	for _, r := range s.routes {
		if r.host == "" && r.pointer != "" && manifest.Identify(r.owner) == id {
			operations = append(operations, hostOperations(r.pointer, host))
		}
	}
	if len(operations) == 0 {
		return ""
	}
	return fmt.Sprintf("{target: {kind: %s, name: %q}, patch: '[%s]'}", id.Kind, s.move.BaseName(id.Name), strings.Join(slices.Compact(operations), ", "))
}

// hostOperations returns the JSON patch operations that put a host at a route's pointer.
func hostOperations(pointer, host string) string {
	switch {
	case pointer == "/spec/rules":
		// Beside a rule, a default backend would go on taking every host with some controllers.
		rule := fmt.Sprintf(`{"host": %q, "http": {"paths": [{"path": "/", "pathType": "Prefix"}]}}`, host)
		move := `{"op": "move", "from": "/spec/defaultBackend", "path": "/spec/rules/0/http/paths/0/backend"}`
		return fmt.Sprintf(`{"op": "add", "path": %q, "value": [%s]}, %s`, pointer, rule, move)
	case pointer == "/spec/hostnames":
		return fmt.Sprintf(`{"op": "add", "path": %q, "value": [%q]}`, pointer, host)
	case strings.HasPrefix(pointer, "/spec/hosts/"):
		return fmt.Sprintf(`{"op": "replace", "path": %q, "value": %q}`, pointer, host)
	}
	return fmt.Sprintf(`{"op": "add", "path": %q, "value": %q}`, pointer, host)
}
