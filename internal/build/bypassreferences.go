package build

// Kustomize visits each reference and image even when it changes none, and refuses a field of the wrong shape on the
// way, such as imagePullSecrets: [regcred]. The keys here are those of its builtin field specs, for all kinds at once.

import (
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// hasPlainReferences is true when kustomize can follow each of its paths through a mapping.
func hasPlainReferences(mapping map[string]any) bool {
	for key, value := range mapping {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		if slices.ContainsFunc(items, func(item any) bool { return item != nil && !hasItsShape(key, item) }) {
			return false
		}
	}
	return true
}

// hasItsShape judges a field's value, or one item of it.
func hasItsShape(key string, value any) bool {
	mapping, isMapping := value.(map[string]any)
	switch key {
	case "subjects", "service", "configMap", "secretRef":
		return manifest.Text(mapping, "name") != ""
	case "spec", "template", "jobTemplate", "containers", "initContainers", "imagePullSecrets",
		"env", "envFrom", "valueFrom", "configMapKeyRef", "secretKeyRef", "configMapRef",
		"volumes", "projected", "sources", "secret", "persistentVolumeClaim", "volumeClaimTemplates", "azureFile", "parameters",
		"rules", "http", "paths", "backend", "defaultBackend", "tls",
		"roleRef", "scaleTargetRef", "configSource", "webhooks", "clientConfig":
		return isMapping && hasPlainReferences(mapping)
	}
	_, isText := value.(string)
	isName := key == "name" || key == "resourceNames" || strings.HasSuffix(key, "Name")
	return isText || !isName
}
