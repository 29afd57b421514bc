package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const pluginName = "kustomize-preview"

var leftTag = regexp.MustCompile(`\{\{\s*([\w.]+)[^}]*\}\}`)

// template reports what Argo CD passes on without a word: tags that it did not fill, and another plugin's name.
func (c *checker) template(preview Preview) {
	const code = "unfilled-template"
	manifest.EachText(preview.Application.Object, func(path manifest.Path, text string) {
		tag := leftTag.FindStringSubmatch(text)
		switch {
		case path.Is("**.plugin.name") && text != "" && !strings.HasPrefix(text, pluginName):
			c.report(Warning, "other-plugin", text, text, fmt.Sprintf("the plugin is named %q, and was checked as if it were %s", text, pluginName),
				"Name it "+pluginName+", unless the sidecar's plugin.yaml has that name.")
		case strings.Contains(text, "<no value>"):
			c.report(Warning, code, path.String(), "template", fmt.Sprintf("%s is %q: it names something that the generator does not give", path, text),
				"Set goTemplateOptions: [missingkey=error], and the error will name it.")
		case tag == nil || c.set.IsApplication() || c.set.UsesGoTemplate() || path.Is("**.annotations.*"):
		case strings.HasPrefix(tag[1], "."):
			c.report(Warning, code, "", tag[1][1:], fmt.Sprintf("%s stays as it is in %s: it is a Go template, and those are off", tag[0], path), "Set spec.goTemplate to true.")
		default:
			c.report(Warning, code, tag[0], tag[1], fmt.Sprintf("%s stays as it is in %s: the generator gives no %s", tag[0], path, tag[1]),
				"Use number, branch, branch_slug, target_branch, head_sha, head_short_sha, title or author.")
		}
	})
}
