package kustomize

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// RecipeScript is where the hand-made envsubst sidecars keep their transformer.
const RecipeScript = "/home/argocd/scripts/patch.sh"

const wrapperFile = "kustomization.yaml"

// stage is the list that a plugin stands in.
type stage int

const (
	generating stage = iota + 1
	transforming
	validating
	validatingBuiltins
)

// hook is what a stub stands for.
type hook struct {
	lister
	stage  stage
	run    func(hook, []*yaml.RNode) ([]byte, error)
	config *yaml.RNode
	exec   runtimeutil.ExecSpec
}

func resourceFactory() *resource.Factory { return provider.NewDepProvider().GetResourceFactory() }

// plugins returns the rewrite for the entries of generators, transformers or validators. Whatever an entry is,
// its configurations pass through adopt before kustomize acts on them.
func (l lister) plugins(at stage) func(string) (string, error) {
	return func(entry string) (string, error) {
		if _, err := resourceFactory().SliceFromBytes([]byte(entry)); err == nil {
			text, err := l.adoptText(l, at, []byte(entry))
			return string(text), err
		}
		if found := l.find(entry); found.err == nil && found.dir {
			return l.wrap(filepath.Join("..", entry), at)
		} else if remoteFile.MatchString(entry) || found.err != nil && remoteBase.MatchString(entry) {
			return l.wrap(entry, at)
		}
		err := l.claimFile(&entry, claim{as: asPlugins, lister: l.dir, stage: at})
		return entry, err
	}
}

// wrap is for configurations that kustomize assembles itself. It puts a kustomization around them whose last
// transformer hands the result to us.
func (l lister) wrap(entry string, at stage) (string, error) {
	name := ".plugins-" + strconv.Itoa(len(l.virtual)) + l.aliasing.Prefix[2:]
	wrapper := lister{l.session, filepath.Join(l.dir, name), l.file}
	entry, err := wrapper.resource(entry)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(wrapper.dir, 0o700); err != nil {
		return "", err
	}
	stub, err := l.stub(manifest.ID{APIVersion: fill.APIVersion, Kind: "Adopt", Name: "adopt"}, hook{lister: l, stage: at, run: hook.adoptAssembled})
	if err != nil {
		return "", err
	}
	inline, err := asYAML(stub)
	if err == nil {
		l.virtual[filepath.Join(wrapper.dir, wrapperFile)], err = asYAML(types.Kustomization{Resources: []string{entry}, Transformers: []string{string(inline)}})
	}
	return name, err
}

func (h hook) adoptAssembled(configs []*yaml.RNode) ([]byte, error) {
	adopted, err := h.adoptAll(h.stage, configs)
	if err != nil {
		return nil, err
	}
	for _, config := range adopted {
		// Kustomize would make up a path otherwise, and show a function only the resources below it.
		annotate(config, kioutil.PathAnnotation, "plugin.yaml")
		annotate(config, kioutil.LegacyPathAnnotation, "plugin.yaml")
	}
	return stream(adopted)
}

func annotate(object manifest.Object, key, value string) {
	metadata := manifest.Map(object, "metadata")
	if manifest.Map(metadata, "annotations") == nil {
		metadata["annotations"] = map[string]any{}
	}
	manifest.Map(metadata, "annotations")[key] = value
}

func stream(objects []manifest.Object) ([]byte, error) {
	var documents [][]byte
	for _, object := range objects {
		text, err := asYAML(object)
		if err != nil {
			return nil, err
		}
		documents = append(documents, text)
	}
	return bytes.Join(documents, []byte("\n---\n")), nil
}

func (s *session) adoptText(l lister, at stage, text []byte) ([]byte, error) {
	configs, err := resourceFactory().RNodesFromBytes(text)
	if err != nil {
		return nil, l.errorf("%w", s.explain(err))
	}
	adopted, err := l.adoptAll(at, configs)
	if err != nil {
		return nil, err
	}
	return stream(adopted)
}

func (l lister) adoptAll(at stage, configs []*yaml.RNode) ([]manifest.Object, error) {
	var adopted []manifest.Object
	for _, config := range configs {
		object, err := l.adopt(at, config)
		if err != nil {
			return nil, err
		}
		if object != nil {
			adopted = append(adopted, object)
		}
	}
	return adopted, nil
}

func toObject(node *yaml.RNode) (manifest.Object, error) {
	text, err := node.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return manifest.Decode(string(text))
}

// adopt returns what kustomize gets in place of a configuration: a builtin's own, a stub, or nothing.
func (l lister) adopt(at stage, config *yaml.RNode) (manifest.Object, error) {
	object, err := toObject(config)
	if err != nil {
		return nil, l.errorf("%w", l.explain(err))
	}
	if l.filler.DependsOn([]manifest.Object{object}) {
		return nil, errUnset
	}
	id := manifest.Identify(object)
	builtin := id.APIVersion == "builtin"
	if builtin && at == validating || !builtin && at == validatingBuiltins {
		return nil, nil
	}
	if builtin {
		l.filler.StopTokens()
		l.followMove(object)
		return object, l.builtin(object)
	}
	spec, err := runtimeutil.GetFunctionSpec(config)
	h := hook{lister: l, stage: at, config: config}
	switch {
	case id.APIVersion == fill.APIVersion && id.Kind == fill.TemplateKind:
		h.run = hook.template
	case err != nil:
		return nil, l.errorf("%s: %w", id, l.explain(err))
	case spec == nil:
		h.run = hook.legacyPlugin
	case spec.Container.Image != "":
		return nil, l.errorf("%s is a container function, and the repo-server has no container runtime; "+
			"put the program in the repository or the image, and write exec: {path: ...}", id)
	case spec.Exec.Path == "":
		return nil, l.errorf("%s names no program; write exec: {path: ...} in its %s annotation", id, fill.FunctionAnnotation)
	case l.isSubstitutor(spec.Exec):
		if !l.hasTransformer || at != transforming {
			return nil, nil
		}
		h.run = hook.substitute
	default:
		h.run, h.exec = hook.function, spec.Exec
	}
	l.hasTransformer = l.hasTransformer || at == transforming && id.Kind != fill.TemplateKind
	l.filler.StopTokens()
	l.builder.host.Unrepeatable()
	return l.stub(id, h)
}

// isSubstitutor recognises a function whose work is done as the files are read.
func (s *session) isSubstitutor(exec runtimeutil.ExecSpec) bool {
	return exec.Path == RecipeScript && !s.job.Options.RecipeScript ||
		filepath.Base(exec.Path) == "kustomize-preview" && slices.Equal(exec.Args, []string{"fn"})
}

// stub returns a function configuration that calls the hook.
func (l lister) stub(id manifest.ID, h hook) (manifest.Object, error) {
	l.hooks = append(l.hooks, h)
	spec, err := json.Marshal(map[string]runtimeutil.ExecSpec{"exec": {Path: l.shim(ShimHook), Args: []string{strconv.Itoa(len(l.hooks) - 1)}}})
	if err != nil {
		return nil, err
	}
	metadata := map[string]any{"name": id.Name, "annotations": map[string]any{fill.FunctionAnnotation: string(spec)}}
	if id.Namespace != "" {
		metadata["namespace"] = id.Namespace
	}
	// Kustomize starts the shim in the kustomization's directory.
	return manifest.Object{"apiVersion": id.APIVersion, "kind": id.Kind, "metadata": metadata}, os.MkdirAll(l.dir, 0o700)
}
