package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/filters"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/external"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// The names under which kustomize starts our binary.
const (
	ShimGit  = "git"
	ShimHelm = "helm"
	ShimHook = "hook"
)

// ShimCall is a program run that kustomize attempted.
type ShimCall struct {
	Name, Dir string
	Args      []string
	Stdin     []byte
}

// Answer does what a shim was started for, and returns its output. The details of an error stay in the session.
func (b *Builder) Answer(call ShimCall) (out []byte, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	s := b.current
	if s == nil || s.failure != nil {
		return nil, errors.New("the build has ended")
	}
	switch call.Name {
	case ShimGit:
		err = s.git(call)
	case ShimHelm:
		out, err = s.helm(call.Args)
	default:
		out, err = s.callHook(call)
	}
	return out, s.fail(err)
}

func (s *session) callHook(call ShimCall) ([]byte, error) {
	index, err := strconv.Atoi(strings.Join(call.Args, " "))
	if err != nil || index < 0 || index >= len(s.hooks) {
		return nil, fmt.Errorf("kustomize called the unknown hook %q", call.Args)
	}
	items, err := (&kio.ByteReader{Reader: bytes.NewReader(call.Stdin), OmitReaderAnnotations: true}).Read()
	if err != nil {
		return nil, s.explain(err)
	}
	// Where there are no resources, kustomize sends the configuration as the only item.
	h := s.hooks[index]
	items = slices.DeleteFunc(items, func(item *yaml.RNode) bool {
		return strings.Contains(item.GetAnnotations()["config.kubernetes.io/function"], s.shim(ShimHook)) && item.GetAnnotations()[filters.LocalConfigAnnotation] == "true"
	})
	return h.run(h, items)
}

func resourceList(items []*yaml.RNode, config *yaml.RNode) ([]byte, error) {
	var out bytes.Buffer
	err := kio.ByteWriter{
		Writer: &out, KeepReaderAnnotations: true, FunctionConfig: config,
		WrappingAPIVersion: kio.ResourceListAPIVersion, WrappingKind: kio.ResourceListKind,
	}.Write(items)
	return out.Bytes(), err
}

func toObjects(nodes []*yaml.RNode) ([]manifest.Object, error) {
	objects := make([]manifest.Object, len(nodes))
	for i, node := range nodes {
		var err error
		if objects[i], err = toObject(node); err != nil {
			return nil, fmt.Errorf("%s/%s: %w", node.GetKind(), node.GetName(), err)
		}
	}
	return objects, nil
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
	if err == nil {
		err = config.PipeE(yaml.SetAnnotation(filters.LocalConfigAnnotation, "true"))
	}
	if err != nil {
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
	oneLiner, _ := h.config.GetString("argsOneLiner")
	args, err := shlex.Split(oneLiner)
	if err != nil {
		return nil, h.errorf("argsOneLiner: %w", err)
	}
	if file, _ := h.config.GetString("argsFromFile"); file != "" {
		location, err := h.locateFile(file)
		if err != nil {
			return nil, err
		}
		content, err := h.load(location)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(content)) {
			if line = strings.Trim(line, " \r\n"); line != "" {
				args = append(args, line)
			}
		}
	}
	var stdin bytes.Buffer
	if err := (kio.ByteWriter{Writer: &stdin}).Write(items); err != nil {
		return nil, err
	}
	kind := h.config.GetKind()
	name := path.Join(h.config.GetApiVersion(), strings.ToLower(kind), kind)
	return h.runProgram(external.Call{Kind: external.Plugin, Path: name, Args: args, Stdin: stdin.Bytes(), Config: config}, items)
}

func (h hook) runProgram(call external.Call, items []*yaml.RNode) ([]byte, error) {
	if h.filler.Unset(true) != nil {
		// Nobody can tell what a program makes of a missing value.
		if objects, err := toObjects(items); err != nil || h.filler.DependsOn(objects) {
			return nil, errUnset
		}
	}
	h.filler.NoteUse(fill.Use{Variable: fill.AnyVariable, Place: fill.Place{File: call.String()}})
	call.Dir = h.dir
	if inRepository, inside := below(h.root, h.dir); inside {
		call.Dir = inRepository
	}
	out, err := h.builder.host.Run(call)
	if err != nil {
		return nil, h.explainProgram(call, err, out)
	}
	if h.stage == generating {
		out, err = h.filler.Output(call.String(), out, string(call.Stdin)+string(call.Config)+strings.Join(slices.Concat(call.Args, call.Env), " ")+h.filler.Values())
	} else {
		err = h.filler.Inspect(call.String(), out)
	}
	if err != nil {
		return nil, err
	}
	reader := &kio.ByteReader{Reader: bytes.NewReader(out), OmitReaderAnnotations: true}
	printed, err := reader.Read()
	for _, item := range printed {
		if err == nil {
			_, err = item.GetValidatedMetadata()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s printed something other than resources (messages belong on stderr): %w", call, h.explain(err))
	}
	if h.stage == validating && len(printed) == 0 {
		return resourceList(items, nil)
	}
	if h.stage == validating {
		return out, checkUnchanged(call, items, printed)
	}
	if len(printed) == 0 && reader.WrappingKind == "" && h.stage != generating {
		return nil, fmt.Errorf("%s printed nothing, which would delete every resource; make it print the resources that it reads", call)
	}
	return out, nil
}

func (h hook) explainProgram(call external.Call, err error, out []byte) error {
	message := err.Error()
	if strings.Contains(message, external.MissingText) {
		for _, dir := range h.dirs {
			if found := h.resolve(filepath.Join(dir, call.Path)); found.err == nil && !found.dir {
				relative, _ := filepath.Rel(h.dir, found.path) // Both are absolute.
				return fmt.Errorf("%s: %s in %s, but the base %s has one; a path is relative to the kustomization that lists the function, so write %s",
					call, external.MissingText, h.display(h.dir), h.display(dir), relative)
			}
		}
	}
	reader := &kio.ByteReader{Reader: bytes.NewReader(out), OmitReaderAnnotations: true}
	if _, err := reader.Read(); err == nil && reader.Results != nil {
		results, _ := reader.Results.Elements()
		for _, result := range results {
			text, _ := result.GetString("message")
			message += "\n" + text
		}
	}
	return errors.New(h.foreign(message))
}

func (h hook) substitute(items []*yaml.RNode) ([]byte, error) {
	text, err := resourceList(items, nil)
	if err != nil {
		return nil, err
	}
	return h.filler.Leftovers(text)
}

func (h hook) template(items []*yaml.RNode) ([]byte, error) {
	out, err := addTemplate(h.filler, h.file, h.config, items)
	if err != nil && !errors.Is(err, errUnset) {
		err = h.errorf("%w", err)
	}
	return out, err
}
