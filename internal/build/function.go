package build

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/filters"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/build/template"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// addTemplate returns a ResourceList of the items and what the Template prints. Ran is told what it read and printed.
func addTemplate(filler *fill.Filler, file string, config *yaml.RNode, items []*yaml.RNode, ran func(template.Output)) ([]byte, error) {
	objects, err := toObjects(append([]*yaml.RNode{config}, items...))
	if err != nil {
		return nil, err
	}
	output, err := template.Run(objects[0], template.Input{Scope: filler.Scope(), Resources: objects[1:]})
	if err != nil {
		return nil, err
	}
	ran(output)
	if err := filler.RequireResources(output.Resources); err != nil {
		return nil, err
	}
	for _, variable := range output.Variables {
		filler.NoteUse(fill.Use{Variable: variable, Place: fill.Place{File: file}})
	}
	name := "Template " + config.GetName()
	text, err := filler.Output(name, output.Text, "")
	if err != nil {
		return nil, err
	}
	added, err := resourceFactory().RNodesFromBytes(text)
	if err != nil {
		return nil, fmt.Errorf("%s printed something other than resources; put text in through a placeholder or quote: %s", name, filler.Secrets().Rewrite(err.Error(), withoutDumps))
	}
	return resourceList(append(items, added...), nil)
}

// Function is the substitutor, or a Template, as a KRM function: it takes a ResourceList and returns one.
func Function(input []byte, variables map[string]string, limits limit.Limits) ([]byte, error) {
	options := fill.Options{Variables: variables, Limits: limits, Schemas: schema.Builtin()}
	filler := fill.New(options)
	objects, err := runFunction(filler, input)
	if err != nil {
		return nil, err
	}
	err = filler.Settle(objects, func(probe *fill.Probe) ([]manifest.Object, error) {
		options.Probe = probe
		return runFunction(fill.New(options), input)
	})
	if err != nil {
		return nil, err
	}
	return asYAML(manifest.Object{"apiVersion": kio.ResourceListAPIVersion, "kind": kio.ResourceListKind, "items": append([]manifest.Object{}, objects...)})
}

func runFunction(filler *fill.Filler, input []byte) ([]manifest.Object, error) {
	items, list, err := readList(input)
	if err != nil {
		return nil, fmt.Errorf("standard input is no ResourceList: %s", withoutDumps(err.Error()))
	}
	filler.NoteSecrets(items)
	var out []byte
	if config := list.FunctionConfig; config != nil && config.GetKind() == fill.TemplateKind {
		out, err = addTemplate(filler, "the function's configuration", config, slices.DeleteFunc(items, isTemplateConfig), func(template.Output) {})
	} else {
		out, err = substitute(filler, items)
	}
	filler.RequireAll()
	if err := errors.Join(filler.Mask(err), filler.Missing()); err != nil {
		return nil, err
	}
	items, _, err = readList(out)
	if err != nil {
		return nil, filler.Mask(err)
	}
	objects, err := toObjects(items)
	return objects, filler.Mask(err)
}

func isTemplateConfig(item *yaml.RNode) bool {
	return item.GetKind() == fill.TemplateKind && item.GetAnnotations()[filters.LocalConfigAnnotation] == "true"
}

// substitute returns a ResourceList of the items, with the placeholders that are left in them filled.
func substitute(filler *fill.Filler, items []*yaml.RNode) ([]byte, error) {
	text, err := resourceList(items, nil)
	if err != nil {
		return nil, err
	}
	return filler.Leftovers(text)
}
