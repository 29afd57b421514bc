package check

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

// Errors counts the findings that fail the check.
func Errors(findings []Finding) int {
	count := 0
	for _, finding := range findings {
		if finding.Severity == Error {
			count++
		}
	}
	return count
}

func summary(findings []Finding, previews int) string {
	count := func(number int, noun string) string {
		if number != 1 {
			noun += "s"
		}
		return fmt.Sprint(number, " ", noun)
	}
	if len(findings) == 0 {
		return fmt.Sprintf("Checked %s: no problems.\n", count(previews, "preview"))
	}
	return fmt.Sprintf("Checked %s: %s, %s.\n", count(previews, "preview"), count(Errors(findings), "error"), count(len(findings)-Errors(findings), "warning"))
}

// Text writes findings for a person. A run of findings with one remedy shows it once.
func Text(findings []Finding, previews int, paint terminal.Painter) string {
	var out strings.Builder
	for i, finding := range findings {
		colour := map[Severity]terminal.Colour{Error: terminal.Red, Warning: terminal.Yellow}[finding.Severity]
		fmt.Fprintf(&out, "%s %s\n", paint(colour, fmt.Sprintf("%s[%s]", finding.Severity, finding.Code)), terminal.Printable(finding.Message))
		if i+1 == len(findings) || findings[i+1].Remedy != finding.Remedy {
			fmt.Fprintf(&out, "  Remedy: %s\n\n", terminal.Printable(finding.Remedy))
		}
	}
	return out.String() + summary(findings, previews)
}

// JSON writes findings for a program.
func JSON(findings []Finding, previews int) string {
	text, _ := json.MarshalIndent(map[string]any{ // Strings and numbers always encode.
		"previews": previews, "errors": Errors(findings), "warnings": len(findings) - Errors(findings), "findings": findings,
	}, "", "  ")
	return string(text) + "\n"
}

// GitHub writes findings as workflow commands, which GitHub Actions shows on the file.
func GitHub(findings []Finding, previews int) string {
	escapes := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	data, property := strings.NewReplacer(escapes...), strings.NewReplacer(append(escapes, ":", "%3A", ",", "%2C")...)
	var out strings.Builder
	for _, finding := range findings {
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", finding.Severity, property.Replace(finding.File), finding.Line, finding.Code,
			data.Replace(terminal.Printable(finding.Message+"\n"+finding.Remedy)))
	}
	return out.String() + summary(findings, previews)
}
