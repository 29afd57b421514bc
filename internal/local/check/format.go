package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/random"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

// Errors counts the findings that always fail the check.
func (r Report) Errors() int {
	count := 0
	for _, finding := range r.Findings {
		if finding.Severity == Error {
			count++
		}
	}
	return count
}

// summary has the counts, one preview's size, what was not checked, and the verdict.
func (r Report) summary() string {
	counts := "no problems"
	if r.IsEmpty {
		counts = "no resources to check"
	}
	if len(r.Findings) > 0 {
		counts = counted(r.Errors(), "error") + ", " + counted(len(r.Findings)-r.Errors(), "warning")
	}
	if r.Accepted > 0 {
		counts += fmt.Sprintf(", %d accepted", r.Accepted)
	}
	text := fmt.Sprintf("Checked %s: %s.\n", counted(r.Previews, "preview"), counts)
	if r.Size != nil {
		text += fmt.Sprintf("One preview: %s.\n", r.Size)
	}
	if len(r.NotChecked) > 0 {
		text += "Not checked: " + strings.Join(r.NotChecked, "; ") + ".\n"
	}
	if r.NeedsKey {
		text += "Previews have random values, so the sidecar needs its key. Make it once: " + random.MakeKey + "\n"
	}
	return terminal.Printable(text + r.Verdict() + "\n")
}

const pluginAdvice = "The parameters named here are the plugin's, and init --from FILE moves the ApplicationSet onto it. " +
	"Or make the same change in the source's own options."

// fullRemedy ends with the line that accepts the finding.
func (f Finding) fullRemedy() string {
	remedy := f.Remedy
	if f.needsPlugin {
		remedy += "\n" + pluginAdvice
	}
	if f.AcceptLine() == "" {
		return remedy
	}
	return remedy + "\nIf it is meant, add this line to the annotation " + AcceptAnnotation + ": " + f.AcceptLine()
}

// Text writes a report for a person. A run of findings with one remedy shows it once.
func (r Report) Text(paint terminal.Painter) string {
	var out strings.Builder
	var acceptLines []string
	for i, finding := range r.Findings {
		colour := terminal.Yellow
		if finding.Severity == Error {
			colour = terminal.Red
		}
		fmt.Fprintf(&out, "%s %s\n", paint(colour, fmt.Sprintf("%s[%s]", finding.Severity, finding.Code)), terminal.Printable(finding.Message))
		if finding.AcceptLine() != "" {
			acceptLines = append(acceptLines, terminal.Printable(finding.AcceptLine()))
		}
		if i+1 < len(r.Findings) && r.Findings[i+1].Remedy == finding.Remedy {
			continue
		}
		fmt.Fprintf(&out, "  Remedy: %s\n", strings.ReplaceAll(terminal.Printable(finding.Remedy), "\n", "\n  "))
		if len(acceptLines) > 0 {
			fmt.Fprintf(&out, "  Or accept it in the annotation %s:\n    %s\n", AcceptAnnotation, strings.Join(slices.Compact(acceptLines), "\n    "))
		}
		out.WriteString("\n")
		acceptLines = nil
	}
	if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.needsPlugin }) {
		out.WriteString(pluginAdvice + "\n\n")
	}
	return out.String() + r.summary()
}

// JSON writes a report for a program.
func (r Report) JSON() string {
	findings := []Finding{}
	for _, finding := range r.Findings {
		finding.Remedy = finding.fullRemedy()
		findings = append(findings, finding)
	}
	text, _ := json.MarshalIndent(map[string]any{ // Strings and numbers always encode.
		"previews": r.Previews, "errors": r.Errors(), "warnings": len(findings) - r.Errors(), "accepted": r.Accepted,
		"findings": findings, "size": r.Size, "notChecked": r.NotChecked, "starts": r.Starts(), "needsKey": r.NeedsKey,
	}, "", "  ")
	return string(text) + "\n"
}

// GitHub writes a report as workflow commands, which GitHub Actions shows on the file.
func (r Report) GitHub() string {
	escapes := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	data, property := strings.NewReplacer(escapes...), strings.NewReplacer(append(escapes, ":", "%3A", ",", "%2C")...)
	var out strings.Builder
	for _, finding := range r.Findings {
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", finding.Severity, property.Replace(finding.File), finding.Line, finding.Code,
			data.Replace(terminal.Printable(finding.Message+"\n"+finding.fullRemedy())))
	}
	// A kind's name is the user's text, and must not start a command of its own. The older form counts anywhere in a line.
	return out.String() + strings.NewReplacer("::", ": :", "##[", "## [").Replace(r.summary())
}
