package scaffold

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// systemPath is the node's own, for which no empty directory can stand in.
var systemPath = regexp.MustCompile(`^/(($|etc|dev|proc|sys|run|usr|lib|var/(run|log|lib/(docker|kubelet|containerd)))(/|$))`)

// volumePatches give an empty directory to each workload that keeps its data on the node, where production's is.
func volumePatches(production workspace.Preview) (patches []string) {
	for _, object := range production.Objects {
		id := manifest.Identify(object)
		if len(production.Results) == 0 || !id.Is("apps", "Deployment") && !id.Is("apps", "StatefulSet") {
			continue
		}
		var volumes []string
		for _, volume := range manifest.Maps(object, "spec.template.spec.volumes.*") {
			path, kind := manifest.Text(volume, "hostPath", "path"), manifest.Text(volume, "hostPath", "type")
			isWritten := slices.ContainsFunc(manifest.Maps(object, "spec.template.spec.containers.*.volumeMounts.* spec.template.spec.initContainers.*.volumeMounts.*"),
				func(mount map[string]any) bool { return mount["name"] == volume["name"] && mount["readOnly"] != true })
			if path != "" && isWritten && (kind == "" || strings.HasPrefix(kind, "Directory")) && !systemPath.MatchString(path) {
				volumes = append(volumes, fmt.Sprintf(`{"name": %q, "hostPath": null, "emptyDir": {}}`, volume["name"]))
			}
		}
		if len(volumes) > 0 {
			const patch = `{target: {kind: %s, name: %q}, patch: '{"kind": %[1]q, "metadata": {"name": %[2]q}, "apiVersion": "apps/v1", "spec": {"template": {"spec": {"volumes": [%s]}}}}'}`
			patches = append(patches, fmt.Sprintf(patch, id.Kind, production.Results[0].Move.BaseName(id.Name), strings.Join(volumes, ", ")))
		}
	}
	return patches
}
