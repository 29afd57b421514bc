package build

import (
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
)

// readHelmParameters turns the parameters of sourceType helm into the options of a Helm source. A fault is left in r.Err.
func (s *session) readHelmParameters(r *application.Reader) {
	given, helm := s.job.Application.Parameters, &s.source.helm
	helm.ReleaseName = r.Text("helmReleaseName", given.HelmReleaseName)
	helm.Namespace = r.Text("namespace", given.Namespace)
	for _, entry := range r.Texts("helmValueFiles", given.HelmValueFiles) {
		helm.ValueFiles = append(helm.ValueFiles, application.File{Path: entry})
	}
	values, err := s.filler.Settings(s.job.Application.Origins.Of("helmValues"), []byte(given.HelmValues))
	r.Fail(err)
	if chart.CheckValues(values) != nil {
		r.Fail(application.Invalid("helmValues", "it must be a YAML mapping"))
	}
	helm.Values = string(values)
	for _, name := range slices.Sorted(maps.Keys(given.HelmParameters)) {
		value := given.HelmParameters[name]
		helm.Parameters = append(helm.Parameters, application.HelmParameter{Name: s.forSet(r, name, false), Value: s.forSet(r, value, s.isList(value))})
	}
}

// isList is true for {a,${B}}, and false for {a}${B}, whose last brace is a placeholder's.
func (s *session) isList(source string) bool {
	template, _ := s.filler.Scope().Parse(source) // Filling reports a fault.
	return chart.IsList(source) && slices.Contains(template.Indexes('}'), len(source)-1)
}

// forSet fills a name or a value for helm's --set. What the author wrote keeps helm's syntax, and a variable's value has none.
func (s *session) forSet(r *application.Reader, source string, isList bool) string {
	s.source.unescaped = append(s.source.unescaped, r.Text("helmParameters", source))
	s.source.escapedVariables = append(s.source.escapedVariables, s.filler.Scope().Mentions(source)...)
	template, _ := s.filler.Scope().Parse(source) // Filling has reported a fault.
	var text strings.Builder
	for _, part := range template {
		switch {
		case part.Placeholder != nil:
			value, _ := s.filler.Scope().Expand(source[part.Start:part.End]) // The same.
			text.WriteString(chart.EscapeAll(value.Text))
		case isList:
			text.WriteString(part.Text)
		default:
			text.WriteString(chart.EscapeCommas(part.Text))
		}
	}
	return text.String()
}
