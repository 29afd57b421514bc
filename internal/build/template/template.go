// Package template runs the Go template of a kind: Template.
package template

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	gotemplate "text/template"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

var errorPlace = regexp.MustCompile(`^template: t:(\d+)(?::\d+)?: (?:executing "t" )?`)

// Input is what a template can see.
type Input struct {
	Scope     placeholder.Scope
	Resources []manifest.Object
}

// Output is what a template printed, and what it asked for.
type Output struct {
	Text      []byte
	Resources []manifest.Object
	// Variables are those that it names as .Env.NAME.
	Variables []string
	// Readable has the value of each variable that can have affected it.
	Readable map[string]string
}

var envField = regexp.MustCompile(`\.Env(?:\.| +")(\w+)`)

// Run executes the template of a Template resource.
func Run(config manifest.Object, input Input) (Output, error) {
	name := "Template " + manifest.Identify(config).Name
	for key := range config {
		if key != "apiVersion" && key != "kind" && key != "metadata" && key != "template" {
			return Output{}, fmt.Errorf("%s has the unknown field %q; its Go template goes in the field template", name, key)
		}
	}
	source, isText := config["template"].(string)
	if !isText {
		return Output{}, fmt.Errorf("%s needs its Go template as text, as in template: |", name)
	}
	finder := &finder{resources: input.Resources}
	text, reads, err := execute(source, input.Scope, finder)
	if err != nil {
		message := errorPlace.ReplaceAllString(err.Error(), "line $1: ")
		if strings.Contains(message, "no entry for key") {
			message += "; set it, or test for it with hasKey"
		}
		return Output{}, errors.New(name + ", " + message)
	}
	output := Output{Text: text, Resources: finder.given, Readable: reads.of(input.Scope.Variables)}
	for _, match := range envField.FindAllStringSubmatch(source, -1) {
		output.Variables = append(output.Variables, placeholder.EnvPrefix+match[1])
	}
	return output, nil
}

func execute(source string, scope placeholder.Scope, finder *finder) ([]byte, reads, error) {
	functions := repeatableFunctions()
	functions["getResource"] = finder.get
	parsed, err := gotemplate.New("t").Option("missingkey=error").Funcs(functions).Parse(source)
	if err != nil {
		return nil, nil, err
	}
	own := newDollars(scope, source)
	if err := own.hide(parsed); err != nil {
		return nil, nil, err
	}
	out := &boundedBuffer{max: scope.MaxSize}
	if err := parsed.Execute(out, data(scope.Variables)); err != nil {
		return nil, nil, err
	}
	text, err := own.restore(out.Bytes())
	return text, readsOf(parsed), err
}

// field is where a template finds a variable, as in .Env.PR.
type field struct{ group, key string }

// fields returns the variable behind each field.
func fields(variables map[string]string) map[field]string {
	names := map[field]string{}
	for name := range variables {
		if short, found := strings.CutPrefix(name, placeholder.EnvPrefix); found {
			names[field{"Env", short}] = name
		}
	}
	for key, name := range map[string]string{
		"name": application.VarName, "namespace": application.VarNamespace, "project": application.VarProject,
		"revision": application.VarRevision, "revisionShort": application.VarRevisionShort, "revisionShort8": application.VarRevisionShort8,
		"repoURL": application.VarRepoURL, "path": application.VarSourcePath, "targetRevision": application.VarTargetRevision,
	} {
		if _, set := variables[name]; set {
			capitalised := strings.ToUpper(key[:1]) + key[1:]
			names[field{"App", key}] = name
			names[field{"App", capitalised}] = name
		}
	}
	return names
}

func data(variables map[string]string) map[string]any {
	groups := map[string]map[string]any{"Env": {}, "App": {}}
	for at, name := range fields(variables) {
		groups[at.group][at.key] = variables[name]
	}
	return map[string]any{"Env": groups["Env"], "App": groups["App"]}
}

type boundedBuffer struct {
	bytes.Buffer
	max limit.Size
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if limit.Size(b.Len()+len(data)) > b.max {
		return 0, limit.Exceeded("the size of its output", b.max, limit.FlagFileSize)
	}
	return b.Buffer.Write(data)
}
