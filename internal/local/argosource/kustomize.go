package argosource

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func (r reader) readKustomize(native *application.Native) (err error) {
	given := cmp.Or(r.spec.Kustomize, &kustomizeSpec{})
	for _, image := range given.Images {
		native.Images = append(native.Images, r.expand(image))
	}
	options := &native.Options
	*options = application.Parameters{
		NamePrefix:              given.NamePrefix,
		NameSuffix:              given.NameSuffix,
		Namespace:               given.Namespace,
		KubeVersion:             given.KubeVersion,
		APIVersions:             given.APIVersions,
		Components:              given.Components,
		Replicas:                map[string]string{},
		CommonLabels:            r.expandValues(given.CommonLabels),
		CommonAnnotations:       given.CommonAnnotations,
		ForceCommonLabels:       asSwitch(given.ForceCommonLabels),
		ForceCommonAnnotations:  asSwitch(given.ForceCommonAnnotations),
		LabelWithoutSelector:    asSwitch(given.LabelWithoutSelector),
		LabelIncludeTemplates:   asSwitch(given.LabelIncludeTemplates),
		IgnoreMissingComponents: asSwitch(given.IgnoreMissingComponents),
	}
	if given.CommonAnnotationsEnvsubst {
		options.CommonAnnotations = r.expandValues(given.CommonAnnotations)
	}
	if given.IgnoreMissingComponents {
		// Argo CD looks for each as it is written, so it takes a glob for a missing one.
		options.Components = slices.DeleteFunc(given.Components, func(entry string) bool { return strings.ContainsAny(entry, "*?[") })
	}
	for _, replica := range given.Replicas {
		options.Replicas[replica.Name] = strings.Trim(string(replica.Count), `"`)
	}
	if len(given.Patches) > 0 {
		var patches string
		patches, err = manifest.Encode(given.Patches)
		options.Patches = application.YAML(patches)
	}
	return err
}

func asSwitch(on bool) application.Switch { return application.Switch(strconv.FormatBool(on)) }

func (r reader) expandValues(pairs map[string]string) map[string]string {
	expanded := maps.Clone(pairs)
	for key, value := range pairs {
		expanded[key] = r.expand(value)
	}
	return expanded
}
