package acceptance

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

var lineToAdd = regexp.MustCompile(`(?m)^  (\w+): (.*)$`)

// follow applies each remedy alone, and then all together. What a remedy was for has to go, and no error may come.
// The arguments are the set's file and check's other flags. The file is left with all remedies in it.
func (s *script) follow(ts *testscript.TestScript, args []string) {
	file, original := args[0], ts.ReadFile(args[0])
	run := func() []check.Finding {
		s.check(ts, exitStatus(ts, append([]string{"kustomize-preview", "check", "--appset"}, args...)...) != 0, append([]string{"--appset"}, args...))
		return s.findings
	}
	before := run()
	mendable := slices.DeleteFunc(slices.Clone(before), func(f check.Finding) bool { return !lineToAdd.MatchString(f.Remedy) })
	if len(mendable) == 0 {
		ts.Fatalf("no remedy has lines to add")
	}
	for _, followed := range append(slices.Collect(slices.Chunk(mendable, 1)), mendable) {
		ts.Check(os.WriteFile(ts.MkAbs(file), withRemedies(ts, original, followed), 0o600))
		for _, found := range run() {
			isIt := func(other check.Finding) bool { return other.AcceptLine() == found.AcceptLine() }
			if slices.ContainsFunc(followed, isIt) || (found.Severity == check.Error || found.Blocks) && !slices.ContainsFunc(before, isIt) {
				ts.Fatalf("after %v there is %v", followed, found)
			}
		}
	}
}

func withRemedies(ts *testscript.TestScript, set string, findings []check.Finding) (text []byte) {
	documents, err := appset.ReadDocuments("set", []byte(set))
	ts.Check(err)
	for _, document := range documents {
		for _, finding := range findings {
			for _, line := range lineToAdd.FindAllStringSubmatch(finding.Remedy, -1) {
				var value any
				ts.Check(yaml.Unmarshal([]byte(line[2]), &value))
				if isForProject := strings.HasSuffix(line[1], "Whitelist"); isForProject && document["kind"] == "AppProject" {
					manifest.Map(document, "spec")[line[1]] = added(manifest.Get(document, "spec", line[1]), value)
				} else if !isForProject && document["kind"] == "ApplicationSet" {
					addParameter(ts, manifest.Map(document, "spec", "template", "spec", "source", "plugin"), line[1], value)
				}
			}
		}
		written, err := yaml.Marshal(document)
		ts.Check(err)
		text = slices.Concat(text, []byte("---\n"), written)
	}
	return text
}

func addParameter(ts *testscript.TestScript, plugin map[string]any, name string, value any) {
	parameters := manifest.List(plugin, "parameters")
	at := slices.IndexFunc(parameters, func(entry any) bool { return manifest.Text(entry, "name") == name })
	if at < 0 {
		at, parameters = len(parameters), append(parameters, map[string]any{"name": name})
	}
	plugin["parameters"] = parameters
	switch entry := manifest.Map(parameters[at]); application.DefinitionOf(name).Shape() {
	case application.ShapeArray:
		entry["array"] = added(entry["array"], value)
	case application.ShapeMap:
		entry["map"] = added(entry["map"], value)
	default:
		var old any
		ts.Check(yaml.Unmarshal([]byte(manifest.Text(entry, "string")), &old))
		text, err := yaml.Marshal(added(old, value))
		ts.Check(err)
		entry["string"] = strings.TrimSpace(string(text))
	}
}

func added(old, value any) any {
	if list, isList := value.([]any); isList {
		return append(manifest.List(old), list...)
	}
	if mapping := manifest.Map(old); mapping != nil {
		maps.Copy(mapping, manifest.Map(value))
		return mapping
	}
	return value
}
