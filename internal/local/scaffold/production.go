package scaffold

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
	"github.com/kustomize-preview/kustomize-preview/internal/text/yamltext"
)

// ReadApplication takes the path, the options, the release and the namespace from production's Application.
func (p *Previews) ReadApplication(w *workspace.Workspace, app appset.Application) error {
	const inGit = "; the plugin renders one directory of the repository. Put a chart there that has it as a dependency, and give that directory"
	switch {
	case len(app.NotChecked) > 0:
		return fmt.Errorf("the plugin cannot render %s; give a directory with an overlay, a chart or manifests", app.NotChecked[0])
	case len(app.Sources) != 1:
		return fmt.Errorf("it renders %d sources, and init takes one; give the directory of the one with the workloads", len(app.Sources))
	case app.Sources[0].IsChart:
		return errors.New("its chart is in a chart repository" + inGit)
	case app.Sources[0].Tree != w.Tree:
		return errors.New("its source is in another repository; run init in a checkout of that")
	}
	from := app.Sources[0]
	p.Path, p.Namespace, p.production = from.Path, app.Destination, &app
	if from.Native == nil {
		return p.readPlugin(from)
	}
	native := from.Native
	p.Source = Source{Options: escaped(native.Options)}
	p.Source.Options.Namespace = ""
	for _, image := range native.Images {
		p.Source.Images = append(p.Source.Images, Escape(image))
	}
	switch native.Type {
	case application.SourceHelm:
		return p.Source.readHelm(w.Tree, native.Helm, app.Name)
	case application.SourceDirectory:
		if native.Directory.Include+native.Directory.Exclude != "" {
			return errors.New("the plugin has no directory.include or directory.exclude; list those files in a kustomization.yaml, and give its directory")
		}
		p.Source.Options.SourceType = native.Type
		if native.Directory.Recurse {
			p.Source.Options.DirectoryRecurse = "true"
		}
	}
	return p.Source.takePatches()
}

// readPlugin is for a production that the plugin renders already.
func (p *Previews) readPlugin(from appset.Source) error {
	request, err := from.Request()
	if err != nil {
		return err
	}
	p.given = request.Variables.Only(placeholder.EnvPrefix)
	options := request.Parameters.ForKustomize()
	p.Source = Source{Options: options.Without("images", "namespace"), Images: options.Images}
	if p.Source.IsChart() {
		p.Source.Options.HelmReleaseName = cmp.Or(options.HelmReleaseName, p.production.Name)
	}
	return p.Source.takePatches()
}

// escaped returns options in which no text is a placeholder, and no switch is set to what it is anyway.
func escaped(options application.Parameters) application.Parameters {
	entries := slices.DeleteFunc(options.Entries(), func(entry application.Entry) bool {
		return application.DefinitionOf(entry.Name).ItemType() == "boolean" && *entry.String == "false"
	})
	text, _ := json.Marshal(entries)                               // Strings always encode.
	options, _ = application.ParseParameters(Escape(string(text))) // JSON has no escape for what Escape looks for.
	return options
}

// takePatches moves them out of the options, since init adds its own to the same parameter.
func (s *Source) takePatches() error {
	list, err := yamltext.Parse([]byte(s.Options.Patches))
	for _, patch := range list.Items() {
		text, failure := patch.Flow()
		s.Patches, err = append(s.Patches, text), cmp.Or(err, failure)
	}
	s.Options.Patches = ""
	return err
}

func (s *Source) readHelm(tree *source.Tree, helm application.Helm, name string) error {
	if len(helm.FileParameters) > 0 {
		return errors.New("the plugin has no helm.fileParameters; put those values into a file of values")
	}
	o := &s.Options
	o.SourceType, o.HelmReleaseName, o.HelmValues = application.SourceHelm, cmp.Or(helm.ReleaseName, name), application.YAML(Escape(helm.Values))
	for _, file := range helm.ValueFiles {
		if _, fromRoot, _ := strings.Cut(file.Path, "/"); file.Loaded {
			if data, err := tree.ReadFile(fromRoot); err != nil || !bytes.Equal(data, file.Content) {
				return fmt.Errorf("%s is in another repository, and a plugin gets only one; copy it into this one, and give the chart's directory with --values", file.Path)
			}
			file.Path = "/" + fromRoot
		}
		o.HelmValueFiles = append(o.HelmValueFiles, Escape(file.Path))
	}
	s.ignoresMissingFiles = helm.IgnoreMissingValueFiles
	for _, parameter := range helm.Parameters {
		if !parameter.ForceString || !looksTyped.MatchString(parameter.Value) {
			s.SetValue(parameter.Name, parameter.Value)
		} else if err := s.setText(parameter.Name, parameter.Value); err != nil {
			return err
		}
	}
	return nil
}

// looksTyped matches what helm's --set does not take for a text.
var looksTyped = regexp.MustCompile(`^(?i:true|false|null|-?[0-9]+)$`)

// SetValue does what helm's --set does.
func (s *Source) SetValue(name, value string) {
	if s.Options.HelmParameters == nil {
		s.Options.HelmParameters = map[string]string{}
	}
	s.Options.HelmParameters[Escape(name)] = Escape(value)
}

// setText is for forceString, which helmParameters does not have.
func (s *Source) setText(name, value string) error {
	if strings.ContainsAny(name, `[\`) {
		return fmt.Errorf("the plugin has no forceString for %s; put that value into a file of values, with quotes", name)
	}
	text := strconv.Quote(value)
	for _, key := range slices.Backward(strings.Split(name, ".")) {
		text = fmt.Sprintf("{%q: %s}", key, text)
	}
	own, ownErr := yamltext.Parse([]byte(text))
	values, valuesErr := yamltext.Parse([]byte(s.Options.HelmValues))
	merged, err := own.Over(values, true).YAML()
	s.Options.HelmValues = application.YAML(merged)
	return cmp.Or(ownErr, valuesErr, err)
}

// dropMissingValueFiles does once what ignoreMissingValueFiles does for each render.
func (p *Previews) dropMissingValueFiles(tree *source.Tree) {
	p.Source.Options.HelmValueFiles = slices.DeleteFunc(p.Source.Options.HelmValueFiles, func(file string) bool {
		name := path.Join(p.Path, file)
		if strings.HasPrefix(file, "/") {
			name = path.Join(".", file)
		}
		_, err := tree.Resolve(name)
		return p.Source.ignoresMissingFiles && errors.Is(err, source.ErrMissing) && !strings.ContainsAny(file, "*?[:")
	})
}
