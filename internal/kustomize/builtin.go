package kustomize

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

type strategicPatches struct {
	Paths []string `json:"paths,omitempty"`
}

type chartConfig struct {
	types.HelmGlobals
	types.HelmChart
}

// builtin claims the files of one of kustomize's own plugins.
func (l lister) builtin(config manifest.Object) error {
	switch config["kind"] {
	case "ConfigMapGenerator", "SecretGenerator":
		return edit(config, func(args *types.GeneratorArgs) error {
			return l.generator(args, config["kind"] == "SecretGenerator", nil)
		})
	case "PatchTransformer", "PatchJson6902Transformer":
		return edit(config, func(patch *types.Patch) error { return l.patch(&patch.Path, patch.Target) })
	case "PatchStrategicMergeTransformer":
		return edit(config, func(patches *strategicPatches) error {
			return l.entries(&patches.Paths, func(entry string) (string, error) { err := l.strategicPatch(&entry); return entry, err })
		})
	case "ReplacementTransformer":
		return edit(config, func(k *types.Kustomization) error {
			*k = types.Kustomization{Replacements: k.Replacements}
			return l.list(k)
		})
	case "HelmChartInflationGenerator":
		return edit(config, func(chart *chartConfig) error {
			return l.chart(&chart.HelmGlobals, &chart.HelmChart)
		})
	}
	return nil
}

// edit changes the fields of a configuration that T describes.
func edit[T any](config manifest.Object, change func(*T) error) error {
	var typed T
	text, err := json.Marshal(config)
	if err == nil {
		err = json.Unmarshal(text, &typed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", manifest.Identify(config), err)
	}
	if err := change(&typed); err != nil {
		return err
	}
	if text, err = json.Marshal(typed); err != nil {
		return err
	}
	return json.Unmarshal(text, &config)
}
