package move

// A text of the template is filled twice: first its {{tags}} by the ApplicationSet controller, and then its $ by whoever
// renders. This file rewrites the second part for the plugin, and leaves the tags alone.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
)

var (
	tag = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// wordTag gives only letters, digits and hyphens.
	wordTag = regexp.MustCompile(`^\{\{ *\.?(number|(target_)?branch_slug|head_sha|head_short_sha(_7)?) *\}\}$`)
	// foreignTag is no generator's parameter. Without goTemplate it stays, as for a chart's tpl.
	foreignTag = regexp.MustCompile(`(?s)^\{\{\s*([.$-]|\S+\s+[^\s}])`)
)

// outsideTags rewrites the text between the tags.
func outsideTags(text string, rewrite func(string) string) string {
	var out strings.Builder
	start := 0
	for _, found := range tag.FindAllStringIndex(text, -1) {
		out.WriteString(rewrite(text[start:found[0]]))
		out.WriteString(text[found[0]:found[1]])
		start = found[1]
	}
	return out.String() + rewrite(text[start:])
}

// literal is for an option that Argo CD takes as it is.
func literal(text string) string { return outsideTags(text, scaffold.Escape) }

// expanded is for an option in which Argo CD expands its variables: $$ is a $, and an unknown name gives nothing.
func expanded(text string) string {
	return outsideTags(text, func(text string) string {
		// No YAML file can hold it unescaped, so it sets the names apart from the text.
		const mark = "\x00"
		marked := application.Expand(text, func(name string) string {
			if isArgoVariable(name) {
				return mark + name + mark
			}
			return ""
		})
		pieces := strings.Split(marked, mark)
		for i, piece := range pieces {
			pieces[i] = scaffold.Escape(piece)
			if i%2 == 1 {
				pieces[i] = "${" + piece + "}"
			}
		}
		return strings.Join(pieces, "")
	})
}

func isArgoVariable(name string) bool {
	return slices.Contains([]string{
		application.VarName, application.VarNamespace, application.VarProject, application.VarRevision, application.VarRevisionShort,
		application.VarRevisionShort8, application.VarRepoURL, application.VarSourcePath, application.VarTargetRevision,
	}, name)
}

// givesAnyText is true when a tag may give quotes, colons or a $, as a title does.
func givesAnyText(text string, goTemplate bool) bool {
	return slices.ContainsFunc(tag.FindAllString(text, -1), func(found string) bool {
		return !wordTag.MatchString(found) && (goTemplate || !foreignTag.MatchString(found))
	})
}

var (
	// pullText is a parameter that a pull request's author writes, or that may be made of one.
	pullText = regexp.MustCompile(`\b(title|author|labels|(target_)?branch|values)\b`)
	// quotedTag is one in quotes, or one that adds them.
	quotedTag = regexp.MustCompile(`"\{\{([^{}]*)\}\}"|'\{\{([^{}]*)\}\}'|\{\{ *(?:s?quote|toJson) +([.\w]+) *\}\}|\{\{([^{}]*?)\| *(?:s?quote|toJson) *\}\}`)
	scopeTag  = regexp.MustCompile(`^\{\{-?\s*(range|with|\$\w+\s*:?=)`)
	checkTag  = regexp.MustCompile(`^\{\{-?\s*(if|else)\b`)
	layoutTag = regexp.MustCompile(`\{\{-|-\}\}|indent|toYaml|quote|[jJ]son|\$`)
	// stringInTag is a literal, whose words mean nothing to the template.
	stringInTag = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`")
)

// cannotBeCarried is true for a tag that works only in its place: it opens a scope, uses a variable or lays out YAML.
func cannotBeCarried(found string) bool {
	return scopeTag.MatchString(found) || layoutTag.MatchString(stringInTag.ReplaceAllString(found, ""))
}

// inYAML is literal for a text that is parsed once its tags are filled. What the author of a pull request wrote goes
// through a variable, so that it is never taken for a placeholder.
func (p *plugin) inYAML(text string) (string, error) {
	var obstacle string
	isPulls := func(found string) bool { return pullText.MatchString(found) && givesAnyText(found, p.goTemplate) }
	text = quotedTag.ReplaceAllStringFunc(literal(text), func(found string) string {
		inner := "{{" + strings.Join(quotedTag.FindStringSubmatch(found)[1:], "") + "}}"
		if !isPulls(inner) || checkTag.MatchString(inner) || cannotBeCarried(inner) {
			return found
		}
		return `"` + p.carry(inner) + `"`
	})
	text = tag.ReplaceAllStringFunc(text, func(found string) string {
		switch {
		case !isPulls(found) || checkTag.MatchString(found):
			return found
		case cannotBeCarried(found):
			obstacle = found
		}
		return p.carry(found)
	})
	if obstacle != "" {
		return "", stay("%s could put a placeholder from a pull request into a parameter; set a variable to that text, and write the variable's placeholder there", obstacle)
	}
	return text, nil
}
