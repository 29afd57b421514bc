package kustomize

import (
	"bytes"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/filters"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/kustomize/template"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

// addTemplate returns a ResourceList of the items and what the Template prints.
func addTemplate(filler *fill.Filler, file string, config *yaml.RNode, items []*yaml.RNode) ([]byte, error) {
	objects, err := toObjects(append([]*yaml.RNode{config}, items...))
	if err != nil {
		return nil, err
	}
	output, err := template.Run(objects[0], template.Input{Scope: filler.Scope(), Resources: objects[1:]})
	if err != nil {
		return nil, errors.New(filler.Redact(err.Error()))
	}
	if filler.DependsOn(output.Resources) {
		return nil, errUnset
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
		return nil, fmt.Errorf("%s printed something other than resources; put text in through a placeholder or quote: %s", name, filler.Redact(withoutDumps(err.Error())))
	}
	return resourceList(append(items, added...), nil)
}

// Function is the substitutor, or a Template, as a KRM function: it takes a ResourceList and returns one.
func Function(input []byte, variables map[string]string, limits limit.Limits) ([]byte, error) {
	reader := &kio.ByteReader{Reader: bytes.NewReader(input), OmitReaderAnnotations: true}
	all, err := reader.Read()
	if err != nil {
		return nil, fmt.Errorf("standard input is no ResourceList: %s", withoutDumps(err.Error()))
	}
	schemas := schema.Builtin()
	filler := fill.New(fill.Options{Variables: variables, Limits: limits, Schemas: schemas})
	var out []byte
	if config := reader.FunctionConfig; config != nil && config.GetKind() == fill.TemplateKind {
		var items []*yaml.RNode
		for _, item := range all {
			if item.GetKind() != fill.TemplateKind || item.GetAnnotations()[filters.LocalConfigAnnotation] != "true" {
				items = append(items, item)
			}
		}
		out, err = addTemplate(filler, "the function's configuration", config, items)
	} else if out, err = resourceList(all, nil); err == nil {
		out, err = filler.Leftovers(out)
	}
	if err = errors.Join(err, filler.Unset(true)); err != nil {
		return nil, err
	}
	if all, err = (&kio.ByteReader{Reader: bytes.NewReader(out), OmitReaderAnnotations: true}).Read(); err != nil {
		return nil, err
	}
	objects, err := toObjects(all)
	if err == nil {
		err = filler.Settle(objects, schemas.WithDefinitions(objects))
	}
	if err != nil {
		return nil, err
	}
	return asYAML(manifest.Object{"apiVersion": kio.ResourceListAPIVersion, "kind": kio.ResourceListKind, "items": objects})
}
