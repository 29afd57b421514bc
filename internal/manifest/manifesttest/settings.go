package manifesttest

import (
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Missing is what Setting gives for a variable that the container does not get.
const Missing = "(missing)"

// Setting returns the value that the kubelet would give a container's variable.
func Setting(objects []manifest.Object, container map[string]any, name string) string {
	lookUp := func(kind string, source any, key string) (string, bool) {
		for _, object := range objects {
			if object["kind"] != kind || manifest.Identify(object).Name != manifest.Text(source, "name") {
				continue
			}
			if text, has := manifest.Get(object, "stringData", key).(string); has {
				return text, true
			}
			text, has := manifest.Get(object, "data", key).(string)
			if kind == "Secret" {
				text = manifest.DecodeData(text)
			}
			if has {
				return text, true
			}
		}
		return Missing, false
	}
	value := Missing
	for _, source := range manifest.List(container, "envFrom") {
		for kind, field := range map[string]string{"Secret": "secretRef", "ConfigMap": "configMapRef"} {
			key, hasPrefix := strings.CutPrefix(name, manifest.Text(source, "prefix"))
			if text, has := lookUp(kind, manifest.Get(source, field), key); has && hasPrefix {
				value = text
			}
		}
	}
	for _, variable := range manifest.List(container, "env") {
		if manifest.Text(variable, "name") != name {
			continue
		}
		value = manifest.Text(variable, "value")
		for kind, field := range map[string]string{"Secret": "secretKeyRef", "ConfigMap": "configMapKeyRef"} {
			if source := manifest.Get(variable, "valueFrom", field); source != nil {
				value, _ = lookUp(kind, source, manifest.Text(source, "key"))
			}
		}
	}
	return value
}
