package check

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

const pluginName = workspace.PluginName

var (
	leftTag = regexp.MustCompile(`\{\{\s*([\w.]+)[^}]*\}\}`)
	// chartTag is a keyword or a function of Helm's, or has one of its objects, such as .Values.
	chartTag = regexp.MustCompile(`^\{\{\s*((if|else|end|range|with|include|template|tpl)\b|\.\s*\}\})|\.[A-Z]`)
)

func invalidFields(c *checker) []problem {
	var problems []problem
	for _, fault := range c.set.Faults() {
		problems = append(problems, problem{subject: fault.Path.String(), near: fault.Path.Last(), message: fault.Problem, remedy: fault.Remedy})
	}
	return problems
}

func invalidLabels(c *checker) []problem {
	var problems []problem
	for _, s := range c.all {
		for _, name := range manifest.Names(manifest.Object{"metadata": map[string]any{"labels": manifest.Map(s.Application.Object, "metadata", "labels")}}) {
			if fault := name.Form.Problem(name.Text); fault != "" {
				problems = append(problems, problem{
					subject: name.Path.String(), near: name.Path.Last(),
					message: fmt.Sprintf("for %s, the Application's %s is %q, so it cannot be made: %s", s.Label, name.Path, manifest.Shorten(name.Text, 100), fault),
					remedy:  "Use the pull request's number or branch_slug in a label, and put other text into an annotation.",
				})
			}
		}
	}
	return problems
}

func isUnset(err error) bool {
	_, missing := errors.AsType[*fill.MissingError](err)
	return missing
}

func unsetVariables(c *checker) []problem {
	var problems []problem
	for _, s := range c.all {
		if missing, ok := errors.AsType[*fill.MissingError](s.Err); ok {
			variable, _, _ := strings.Cut(missing.Variables[0], " ")
			problems = append(problems, problem{subject: variable, near: "plugin", message: s.Label + " does not render: " + missing.Problem(), remedy: fill.MissingRemedy})
		}
	}
	return problems
}

// failedRenders reports only the first, since one cause gives each preview a message with its own branch or commit in it.
func failedRenders(c *checker) []problem {
	for _, s := range c.all {
		_, invalid := errors.AsType[*preview.InvalidNamesError](s.Err)
		// Helm refuses an invalid name too, which has been reported.
		if s.Err == nil || invalid || isUnset(s.Err) || len(invalidApplicationNames(s)) > 0 && s != c.all[0] {
			continue
		}
		return []problem{{
			subject: c.set.Subject(), near: "source", message: fmt.Sprintf("%s does not render: %v", s.Label, s.Err),
			remedy: "Correct that; render --appset with this --branch shows the result.",
		}}
	}
	return nil
}

func unusedVariables(c *checker) []problem {
	declared, used := map[string]bool{}, map[string]bool{}
	for _, s := range c.all {
		// After any other failure, the build may not have reached the place where a variable is used.
		if s.Err != nil && !isUnset(s.Err) {
			continue
		}
		for _, source := range s.Application.Sources {
			app, _ := source.Request() // It has been read once without fault.
			for name := range app.Variables.Only(placeholder.EnvPrefix) {
				declared[name] = true
			}
		}
		for _, use := range s.Uses {
			used[use.Variable] = true
		}
	}
	var problems []problem
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if short := strings.TrimPrefix(name, placeholder.EnvPrefix); !used[name] && !used[fill.AnyVariable] {
			problems = append(problems, problem{
				subject: short, near: short, message: fmt.Sprintf("the variable %s is set and never used", short),
				remedy: fmt.Sprintf("Remove it, or write ${%s} where it was meant to go.", name),
			})
		}
	}
	return problems
}

// unfilledTemplates reports what Argo CD passes on without a word.
func unfilledTemplates(c *checker) []problem {
	var problems []problem
	manifest.EachText(c.all[0].Application.Object, func(path manifest.Path, text string) {
		switch tag := leftTagIn(path, text); {
		case strings.Contains(text, "<no value>"):
			problems = append(problems, problem{
				subject: path.String(), near: "template", message: fmt.Sprintf("%s is %q: it names something that the generator does not give", path, remote.Redact(text)),
				remedy: "Set goTemplateOptions: [missingkey=error], and the error will name it.",
			})
		case tag == nil || c.set.IsApplication() || c.set.UsesGoTemplate() || path.Is("**.annotations.*"):
		case strings.HasPrefix(tag[1], "."):
			problems = append(problems, problem{
				subject: "spec.goTemplate", near: tag[1][1:], message: fmt.Sprintf("%s stays as it is in %s: it is a Go template, and spec.goTemplate is off", tag[0], path),
				remedy: "Set spec.goTemplate to true.",
			})
		default:
			problems = append(problems, problem{
				subject: tag[1], near: tag[1], message: fmt.Sprintf("%s stays as it is in %s: the generator gives no %s", tag[0], path, tag[1]),
				remedy: "Use number, branch, branch_slug, target_branch, head_sha, head_short_sha, title or author.",
			})
		}
	})
	return problems
}

// leftTagIn returns the first tag that was meant for the ApplicationSet, and its first word. A chart's values may hold its own.
func leftTagIn(path manifest.Path, text string) []string {
	for _, tag := range leftTag.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(path, "helm") && !slices.Contains(path, "plugin") || !chartTag.MatchString(tag[0]) {
			return tag
		}
	}
	return nil
}

func otherPlugins(c *checker) []problem {
	var problems []problem
	app := c.all[0].Application
	for _, source := range app.WrittenSources() {
		name := manifest.Text(source, "plugin", "name")
		if strings.HasPrefix(name, pluginName) || name == "" {
			continue
		}
		found := problem{
			subject: name, near: name, message: fmt.Sprintf("the plugin is named %q, and was checked as if it were %s", name, pluginName),
			remedy: "Name it " + pluginName + ", unless the sidecar's plugin.yaml has that name.",
		}
		if app.Err == nil && !slices.ContainsFunc(app.Sources, func(source appset.Source) bool { return source.Plugin == name }) {
			found.message = fmt.Sprintf("the plugin %q is not %s, so what it renders was not checked", name, pluginName)
			found.remedy = "Read what argocd app manifests prints for one preview. If the name is a typo, correct it."
		}
		problems = append(problems, found)
	}
	return problems
}

// outsideSchemas is for the sources that Argo CD renders itself. The plugin passes over such a schema.
func outsideSchemas(_ *checker, s *side) (problems []problem) {
	for at, result := range s.Results {
		if at >= len(s.Application.Sources) || s.Application.Sources[at].Native == nil {
			continue
		}
		for _, schema := range result.OutsideSchemas {
			problems = append(problems, problem{
				subject: schema, near: "helm", remedy: "Copy what it refers to into the schema, or set the source's helm.skipSchemaValidation to true.",
				message: schema + " refers to a URL or a file, which the Helm of Argo CD 3.6.5 and later refuses",
			})
		}
	}
	return problems
}
