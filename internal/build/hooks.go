package build

import (
	"bytes"
	"errors"
	"path"
	"strings"

	"github.com/google/shlex"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/filters"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/build/template"
	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// hook is what a stub stands for. Run is one of the methods below: each takes the resources, and returns its output.
type hook struct {
	listingFile listingFile
	stage       stage
	run         func(hook, []*yaml.RNode) ([]byte, error)
	config      *yaml.RNode
	exec        runtimeutil.ExecSpec
}

// configText returns the configuration as kustomize writes it for a plugin.
func (h hook) configText() ([]byte, error) {
	text, err := h.config.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return sigsyaml.JSONToYAML(text)
}

func (h hook) function(items []*yaml.RNode) ([]byte, error) {
	text, err := h.configText()
	if err != nil {
		return nil, err
	}
	config, err := yaml.Parse(string(text))
	if err != nil {
		return nil, err
	}
	if err := config.PipeE(yaml.SetAnnotation(filters.LocalConfigAnnotation, "true")); err != nil {
		return nil, err
	}
	if len(items) == 0 {
		items = []*yaml.RNode{config}
	}
	stdin, err := resourceList(items, config)
	if err != nil {
		return nil, err
	}
	return h.runProgram(external.Call{Kind: external.Function, Path: h.exec.Path, Args: h.exec.Args, Env: h.exec.Env, Stdin: stdin}, items)
}

func (h hook) legacyPlugin(items []*yaml.RNode) ([]byte, error) {
	config, err := h.configText()
	if err != nil {
		return nil, err
	}
	args, err := h.legacyArguments()
	if err != nil {
		return nil, err
	}
	var stdin bytes.Buffer
	if err := (kio.ByteWriter{Writer: &stdin}).Write(items); err != nil {
		return nil, err
	}
	kind := h.config.GetKind()
	name := path.Join(h.config.GetApiVersion(), strings.ToLower(kind), kind)
	return h.runProgram(external.Call{Kind: external.Plugin, Path: name, Args: args, Stdin: stdin.Bytes(), Config: config}, items)
}

func (h hook) legacyArguments() ([]string, error) {
	oneLiner, _ := h.config.GetString("argsOneLiner") // It is optional, as is the file.
	args, err := shlex.Split(oneLiner)
	if err != nil {
		return nil, h.listingFile.errorf("argsOneLiner: %w", err)
	}
	file, _ := h.config.GetString("argsFromFile")
	if file == "" {
		return args, nil
	}
	_, content, err := h.listingFile.load(file)
	for line := range strings.Lines(string(content)) {
		if arg := strings.Trim(line, " \r\n"); arg != "" {
			args = append(args, arg)
		}
	}
	return args, err
}

func (h hook) substitute(items []*yaml.RNode) ([]byte, error) {
	return substitute(h.listingFile.session.filler, items)
}

func (h hook) template(items []*yaml.RNode) ([]byte, error) {
	s := h.listingFile.session
	out, err := addTemplate(s.filler, h.listingFile.file, h.config, items, func(output template.Output) {
		s.recording.TemplateSaw(output.Readable, output.Resources)
		s.recording.File(output.Text)
	})
	if err != nil && !errors.Is(err, fill.ErrUnset) {
		err = h.listingFile.errorf("%w", err)
	}
	return out, err
}

// adoptAssembled takes the configurations that kustomize has built from a directory.
func (h hook) adoptAssembled(configs []*yaml.RNode) ([]byte, error) {
	objects, err := toObjects(configs)
	if err != nil {
		return nil, h.listingFile.errorf("%w", h.listingFile.session.messages.explain(err))
	}
	h.listingFile.session.recording.AssembledPlugins(objects)
	adopted, err := h.listingFile.session.plugins.adoptAll(h.listingFile, h.stage, configs)
	if err != nil {
		return nil, err
	}
	for _, config := range adopted {
		// Kustomize would make up a path otherwise, and show a function only the resources below it.
		annotations := manifest.Ensure(config, "metadata", "annotations")
		annotations[kioutil.PathAnnotation] = "plugin.yaml"
		annotations[kioutil.LegacyPathAnnotation] = "plugin.yaml"
	}
	return stream(adopted)
}
