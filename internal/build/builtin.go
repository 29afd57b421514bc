package build

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

type strategicPatches struct {
	Paths   []string `json:"paths,omitempty"`
	Patches string   `json:"patches,omitempty"`
}

type patchConfig struct {
	types.Patch
	JSONOp string `json:"jsonOp,omitempty"`
}

type chartConfig struct {
	types.HelmGlobals
	types.HelmChart
}

// recordUsesOfBuiltin records the use of the files of one of kustomize's own plugins.
func recordUsesOfBuiltin(l listingFile, config manifest.Object) error {
	l.move().follow(config)
	switch config["kind"] {
	case "ConfigMapGenerator", "SecretGenerator":
		return edit(config, func(args *types.GeneratorArgs) error {
			return l.generator(args, config["kind"] == "SecretGenerator", nil)
		})
	case "PatchTransformer", "PatchJson6902Transformer":
		return edit(config, func(config *patchConfig) error {
			patch := &config.Patch
			if patch.Target == nil {
				patch.Patch = l.move().followInPatch(patch.Patch)
			}
			l.observePatches(patch.Patch, config.JSONOp)
			return l.patch(&patch.Path, patch.Target)
		})
	case "PatchStrategicMergeTransformer":
		return edit(config, func(patches *strategicPatches) error {
			l.observePatches(patches.Patches)
			l.observePatches(patches.Paths...)
			return l.rewrite(&patches.Paths, func(entry string) (string, error) {
				err := l.strategicPatch(&entry)
				return entry, err
			})
		})
	case "ReplacementTransformer":
		return edit(config, func(k *types.Kustomization) error {
			*k = types.Kustomization{Replacements: k.Replacements}
			return l.recordUses(k)
		})
	case "HelmChartInflationGenerator":
		return edit(config, func(chart *chartConfig) error {
			return l.session.charts.prepare(l, &chart.HelmGlobals, &chart.HelmChart)
		})
	}
	return nil
}

// observePatches is for the patches that stand in a configuration, whose file is not parsed if it has nothing to fill.
func (l listingFile) observePatches(texts ...string) {
	for _, text := range texts {
		l.session.filler.ObservePatch(text)
	}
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
	text, err = json.Marshal(typed)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, &config)
}
