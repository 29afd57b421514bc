package build

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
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

// plugins swaps each plugin's configuration for a stub that calls back here, so that kustomize never starts a user's program.
type plugins struct {
	session *session
	hooks   []hook
	// dirs are those of the kustomizations read so far.
	dirs []string
	// hasTransformer is true once a function may have written new placeholders into resources.
	hasTransformer bool
}

// list rewrites the entries of generators, transformers or validators. Whatever an entry is, its configurations pass
// through adopt before kustomize acts on them.
func (p *plugins) list(l listingFile, entries *[]string, at stage) error {
	return l.rewrite(entries, func(entry string) (string, error) {
		if _, err := resourceFactory().SliceFromBytes([]byte(entry)); err == nil {
			text, err := p.adoptText(l, at, []byte(entry))
			return string(text), err
		}
		switch found := l.find(entry); {
		case found.err == nil && found.dir:
			return p.wrap(l, filepath.Join("..", entry), at)
		case remoteFile.MatchString(entry) || found.err != nil && remoteBase.MatchString(entry):
			return p.wrap(l, entry, at)
		}
		err := l.claimFile(&entry, fileUse{as: asPlugins, dir: l.dir, stage: at})
		return entry, err
	})
}

// wrap is for configurations that kustomize assembles itself. It puts a kustomization around them whose last
// transformer hands the result to us.
func (p *plugins) wrap(l listingFile, entry string, at stage) (string, error) {
	s := p.session
	name := ".plugins-" + strconv.Itoa(len(s.files.virtual)) + s.workspace.aliases.Prefix[2:]
	wrapper := listingFile{session: s, dir: filepath.Join(l.dir, name), file: l.file}
	entry, err := wrapper.resource(entry)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(wrapper.dir, 0o700); err != nil {
		return "", err
	}
	stub, err := p.stub(manifest.ID{APIVersion: fill.APIVersion, Kind: "Adopt", Name: "adopt"}, hook{listingFile: l, stage: at, run: hook.adoptAssembled})
	if err != nil {
		return "", err
	}
	inline, err := manifest.Encode(stub)
	if err != nil {
		return "", err
	}
	text, err := asYAML(types.Kustomization{Resources: []string{entry}, Transformers: []string{inline}})
	s.files.virtual[filepath.Join(wrapper.dir, wrapperFile)] = text
	return name, err
}

func (p *plugins) adoptText(l listingFile, at stage, text []byte) ([]byte, error) {
	configs, err := resourceFactory().RNodesFromBytes(text)
	if err != nil {
		return nil, l.errorf("%w", p.session.messages.explain(err))
	}
	adopted, err := p.adoptAll(l, at, configs)
	if err != nil {
		return nil, err
	}
	return stream(adopted)
}

func (p *plugins) adoptAll(l listingFile, at stage, configs []*yaml.RNode) ([]manifest.Object, error) {
	var adopted []manifest.Object
	for _, config := range configs {
		object, err := p.adopt(l, at, config)
		if err != nil {
			return nil, err
		}
		if object != nil {
			adopted = append(adopted, object)
		}
	}
	return adopted, nil
}

// adopt returns what kustomize gets in place of a configuration: a builtin's own, a stub, or nothing.
func (p *plugins) adopt(l listingFile, at stage, config *yaml.RNode) (manifest.Object, error) {
	s := p.session
	object, err := toObject(config)
	if err != nil {
		return nil, l.errorf("%w", s.messages.explain(err))
	}
	if err := s.filler.RequireResources([]manifest.Object{object}); err != nil {
		return nil, err
	}
	id := manifest.Identify(object)
	switch builtin := id.APIVersion == "builtin"; {
	case builtin && at == validating, !builtin && at == validatingBuiltins:
		return nil, nil
	case builtin:
		err := recordUsesOfBuiltin(l, object)
		s.recording.BuiltinPlugin(object, l.isRoot())
		return object, err
	}
	spec, err := runtimeutil.GetFunctionSpec(config)
	h := hook{listingFile: l, stage: at, config: config}
	switch {
	case id.APIVersion == fill.APIVersion && id.Kind == fill.TemplateKind && s.job.Native == nil:
		h.run = hook.template
		return p.stub(id, h)
	case err != nil:
		return nil, l.errorf("%s: %w", id, s.messages.explain(err))
	case spec == nil:
		h.run = hook.legacyPlugin
	case spec.Container.Image != "":
		return nil, l.errorf("%s is a container function, and the repo-server has no container runtime; "+
			"put the program in the repository or the image, and write exec: {path: ...}", id)
	case spec.Exec.Path == "":
		return nil, l.errorf("%s names no program; write exec: {path: ...} in its %s annotation", id, fill.FunctionAnnotation)
	case p.isSubstitutor(spec.Exec) && (!p.hasTransformer || at != transforming):
		return nil, nil
	case p.isSubstitutor(spec.Exec):
		h.run = hook.substitute
	default:
		h.run, h.exec = hook.function, spec.Exec
	}
	p.hasTransformer = p.hasTransformer || at == transforming && id.Kind != fill.TemplateKind
	s.recording.Stop(cache.Function)
	s.builder.host.Uncacheable(cache.Function)
	return p.stub(id, h)
}

// isSubstitutor recognises a function whose work is done as the files are read.
func (p *plugins) isSubstitutor(exec runtimeutil.ExecSpec) bool {
	if p.session.job.Native != nil {
		return false
	}
	return exec.Path == RecipeScript && !p.session.job.Options.RecipeScript ||
		filepath.Base(exec.Path) == "kustomize-preview" && slices.Equal(exec.Args, []string{"fn"})
}

// stub returns a function configuration that calls the hook.
func (p *plugins) stub(id manifest.ID, h hook) (manifest.Object, error) {
	p.hooks = append(p.hooks, h)
	call := runtimeutil.ExecSpec{Path: p.session.workspace.shim(ShimHook), Args: []string{strconv.Itoa(len(p.hooks) - 1)}}
	spec, err := json.Marshal(map[string]runtimeutil.ExecSpec{"exec": call})
	if err != nil {
		return nil, err
	}
	metadata := map[string]any{"name": id.Name, "annotations": map[string]any{fill.FunctionAnnotation: string(spec)}}
	if id.Namespace != "" {
		metadata["namespace"] = id.Namespace
	}
	// Kustomize starts the shim in the kustomization's directory.
	return manifest.Object{"apiVersion": id.APIVersion, "kind": id.Kind, "metadata": metadata}, os.MkdirAll(h.listingFile.dir, 0o700)
}
