package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/local/infer"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

// parameter is one that init writes, into the Application or into a parameters file.
type parameter struct {
	name    string
	comment []string
	// text is a string's value. Any other has lines.
	text  string
	lines []line
	// staysInSet is true for one that a pull request must not change by accident.
	staysInSet bool
}

// line is an item of a list, or with a key an entry of a map. Its value is YAML.
type line struct {
	comment, key, value string
	// isOff is true for one that is written as a comment.
	isOff bool
	// isTemplate is true where {{ starts a tag of the ApplicationSet, and is no text.
	isTemplate bool
}

func items(texts ...string) (lines []line) {
	for _, text := range texts {
		lines = append(lines, line{value: scalar(text)})
	}
	return lines
}

func pairs(values map[string]string) (lines []line) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, line{key: scalar(key), value: scalar(values[key])})
	}
	return lines
}

func changed(lines []line, change func(*line)) []line {
	for i := range lines {
		change(&lines[i])
	}
	return lines
}

func off(lines []line) []line { return changed(lines, func(l *line) { l.isOff = true }) }

func templates(lines []line) []line { return changed(lines, func(l *line) { l.isTemplate = true }) }

func guessed(entries []infer.Entry, write func(string) string) (lines []line) {
	for _, entry := range entries {
		next := line{comment: entry.Comment, value: write(entry.Value), isOff: entry.IsQuestion}
		if entry.Key != "" {
			next.key = scalar(entry.Key)
		}
		lines = append(lines, next)
	}
	return lines
}

func asIs(text string) string { return text }

// parameters lists all that have a value, or a line to uncomment.
func (p *Previews) parameters() []parameter {
	all := append(p.sourceParameters(),
		parameter{name: "ownNamespace", text: "true", staysInSet: true},
		parameter{name: "detachFrom", lines: items(p.DetachFrom...), staysInSet: true, comment: []string{
			"Production's namespaces. A preview reaches nothing of theirs; the parameters allow and keep make exceptions.",
		}},
		parameter{name: "allow", lines: off(items(p.CutAddresses...)), comment: []string{
			"Previews cannot reach these addresses. Uncomment only those that hold none of production's data.",
		}},
		parameter{name: "services", lines: guessed(p.Supplies.Services, asIs)},
		parameter{name: "set", lines: guessed(p.Supplies.Set, scalar)},
		parameter{name: "generateMissing", text: "true", comment: []string{"Any other Secret, key or ServiceAccount that a pod requires is made, with random values."}},
		parameter{name: "provided", lines: p.provided()},
		parameter{name: "setup", lines: guessed(p.Supplies.Setup, asIs)},
		parameter{name: "shrink", text: "true"},
		parameter{name: "maxRequests", lines: off(pairs(map[string]string{"cpu": "100m", "memory": "256Mi", "storage": "1Gi"})), comment: []string{
			"To cap what each container and volume asks for:",
		}},
	)
	if p.Baseline != "" {
		all = append(all, parameter{name: "baseline", text: p.Baseline, comment: BaselineComment(p.Baseline, p.Labels), staysInSet: true},
			parameter{name: "only", text: OnlyTemplate, staysInSet: true})
	}
	patches := parameter{name: "patches", staysInSet: len(p.Patches)+len(p.VolumePatches) > 0}
	for _, patch := range slices.Concat(p.Source.Patches, p.Patches, p.VolumePatches) {
		patches.lines = append(patches.lines, line{value: patch})
	}
	if len(p.Patches) > 0 {
		patches.lines[len(p.Source.Patches)].comment = "These routes have no host, so they would take production's requests."
	}
	if len(p.VolumePatches) > 0 {
		patches.lines[len(p.Source.Patches)+len(p.Patches)].comment = "These write to a directory of the node, where production's data is."
	}
	images := parameter{
		name: "images", lines: slices.Concat(templates(items(p.Images...)), items(p.keptImages()...), off(templates(items(p.OtherImages...)))),
		comment: []string{"List the images that your CI builds for each pull request and tags with its head commit."},
	}
	if p.Baseline != "" {
		images.comment = append(images.comment, "A workload that runs without having changed gets that tag too, so CI has to push it for each of them.")
	}
	all = append(all, parameter{name: "tlsSecret", text: p.TLSSecret}, parameter{name: "variables", lines: templates(pairs(p.Variables))},
		parameter{name: "hosts", lines: pairs(p.Hosts), staysInSet: true}, patches, images)
	return slices.DeleteFunc(all, func(next parameter) bool { return next.text == "" && len(next.lines) == 0 })
}

// keptImages returns the entries of production's Application for the images that CI does not build.
func (p *Previews) keptImages() []string {
	return slices.DeleteFunc(slices.Clone(p.Source.Images), func(entry string) bool {
		return slices.ContainsFunc(p.Images, func(own string) bool { return build.ParseImage(own).Name == build.ParseImage(entry).Name })
	})
}

func (p *Previews) provided() (lines []line) {
	if p.TLSSecret != "" {
		lines = append(lines, line{value: scalar("Secret/" + p.TLSSecret), comment: "Have the cluster copy this into each namespace with the label " + preview.PreviewLabel + "."})
	}
	for i, name := range p.PullSecrets {
		lines = append(lines, line{value: scalar("Secret/" + name), isOff: true})
		if i == 0 {
			lines[len(lines)-1].comment = "Private images need a registry's login. Have the cluster copy one into each preview, and uncomment it:"
		}
	}
	return lines
}

func (p *Previews) sourceParameters() (all []parameter) {
	for _, entry := range p.Source.Options.Entries() {
		next := parameter{name: entry.Name, lines: slices.Concat(items(entry.Array...), pairs(entry.Map))}
		if entry.String != nil {
			next.text = *entry.String
		}
		all = append(all, next)
	}
	if p.Source.IsChart() {
		all[0].comment = []string{"The sidecar needs --enable-helm. The release's name and values are production's."}
	}
	return all
}

func (next parameter) needsSet() bool {
	return next.staysInSet || slices.ContainsFunc(next.lines, func(l line) bool { return l.isTemplate && strings.Contains(l.value, "{{") })
}

func (next parameter) isOff() bool {
	return len(next.lines) > 0 && !slices.ContainsFunc(next.lines, func(l line) bool { return !l.isOff })
}

// writeComment keeps a name from the manifests from starting a line of its own.
func writeComment(out *strings.Builder, indent string, comments ...string) {
	for _, comment := range comments {
		if comment != "" {
			fmt.Fprintf(out, "%s# %s\n", indent, strings.ReplaceAll(terminal.Printable(comment), "\n", " "))
		}
	}
}

// writeLines writes what is off so that it is right once its "# " is gone.
func (next parameter) writeLines(out *strings.Builder, indent string, escape func(string) string) {
	for _, l := range next.lines {
		text := "- " + l.value
		if l.key != "" {
			text = l.key + ": " + l.value
		}
		if !l.isTemplate {
			text = escape(text)
		}
		if l.isOff && !next.isOff() {
			text = "# " + text
		}
		writeComment(out, indent, escape(l.comment))
		out.WriteString(indent + text + "\n")
	}
}

func (next parameter) inSet(out *strings.Builder) {
	const outer = "          "
	indent, definition := outer, application.DefinitionOf(next.name)
	writeComment(out, indent, next.comment...)
	if next.isOff() {
		indent += "# "
	}
	fmt.Fprintf(out, "%s- name: %s\n", indent, next.name)
	switch {
	case next.text == OnlyTemplate:
		fmt.Fprintf(out, "%s  string: '%s'\n", indent, next.text)
	case strings.Contains(next.text, "\n") && fitsBlock(next.text):
		fmt.Fprintf(out, "%s  string: |\n%s", indent, indented(Literal(next.text), indent+"    "))
	case next.text != "":
		fmt.Fprintf(out, "%s  string: %s\n", indent, scalar(Literal(next.text)))
	case definition.Shape() == application.ShapeArray:
		fmt.Fprintf(out, "%s  array:\n", indent)
		next.writeLines(out, indent+"  ", inScalar)
	case definition.Shape() == application.ShapeMap:
		fmt.Fprintf(out, "%s  map:\n", indent)
		next.writeLines(out, indent+"    ", inScalar)
	default:
		fmt.Fprintf(out, "%s  string: |\n", indent)
		next.writeLines(out, indent+"    ", Literal)
	}
}

// inScalar is Literal for YAML in which every {{ stands between double quotes.
func inScalar(text string) string { return strings.ReplaceAll(text, "{{", `{{\"{{\"}}`) }

func fitsBlock(text string) bool {
	return !strings.HasPrefix(text, " ") && !strings.HasPrefix(text, "\n") && strings.HasSuffix(text, "\n") && terminal.Printable(text) == text
}

func indented(text, indent string) string {
	var out strings.Builder
	for next := range strings.Lines(text) {
		if next != "\n" {
			out.WriteString(indent)
		}
		out.WriteString(next)
	}
	return out.String()
}

func (next parameter) inFile(out *strings.Builder) {
	indent, definition := "", application.DefinitionOf(next.name)
	writeComment(out, indent, next.comment...)
	if next.isOff() {
		indent = "# "
	}
	switch {
	case definition.ItemType() == "boolean" && next.text == "true":
		fmt.Fprintf(out, "%s: true\n", next.name)
	case strings.Contains(next.text, "\n") && fitsBlock(next.text):
		fmt.Fprintf(out, "%s: |\n%s", next.name, indented(next.text, "  "))
	case next.text != "":
		fmt.Fprintf(out, "%s: %s\n", next.name, scalar(next.text))
	case next.lines[0].key == "":
		fmt.Fprintf(out, "%s%s:\n", indent, next.name)
		next.writeLines(out, indent, asIs)
	default:
		fmt.Fprintf(out, "%s%s:\n", indent, next.name)
		next.writeLines(out, indent+"  ", asIs)
	}
}

// ParametersOfSet returns the lines of plugin.parameters.
func (p *Previews) ParametersOfSet() string {
	var out strings.Builder
	if p.usesFile {
		parameter{name: application.FileParameter, text: Escape("/" + p.ParametersFile), comment: []string{"The other parameters are there, so a pull request can change them."}}.inSet(&out)
	}
	for _, next := range p.parameters() {
		if !p.usesFile || next.needsSet() {
			next.inSet(&out)
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// FileText returns the content of ParametersFile.
func (p *Previews) FileText() string {
	var out strings.Builder
	writeComment(&out, "", "yaml-language-server: $schema="+application.SchemaURL)
	if p.Source.Type() == application.SourceDirectory {
		writeComment(&out, "", "+argocd:skip-file-rendering")
	}
	for _, next := range p.parameters() {
		if !next.needsSet() {
			next.inFile(&out)
		}
	}
	return out.String()
}
