package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

// Advice says what a preview gets, what it goes without, what is left to decide, and whether it starts.
func (p *Previews) Advice(sample workspace.Preview, report check.Report) string {
	var out strings.Builder
	for _, note := range p.Notes {
		out.WriteString(note + "\n\n")
	}
	if lines := p.givenLines(sample); len(lines) > 0 {
		fmt.Fprintf(&out, "Each preview gets:\n  %s\n\n", strings.Join(lines, "\n  "))
	}
	if lines := cutLines(sample); len(lines) > 0 {
		fmt.Fprintf(&out, "In each preview:\n  %s\n\n", strings.Join(lines, "\n  "))
	}
	decisions := p.Decisions
	if p.questions() > 0 {
		decisions = append(slices.Clone(decisions), "The manifests do not tell all that a preview needs. The comments in services and setup ask for the rest.")
	}
	if len(decisions)+len(report.Findings) > 0 {
		out.WriteString("This needs a decision before it is applied:\n\n")
	}
	for _, decision := range decisions {
		out.WriteString(decision + "\n\n")
	}
	return out.String() + report.Text(terminal.Plain)
}

// cutLines has a line for each cut. Many resources with the same change share one.
func cutLines(sample workspace.Preview) []string {
	const mostNamed = 3
	var changes []string
	names := map[string][]string{}
	for _, result := range sample.Results {
		for _, cut := range result.Cuts {
			// The findings have each address, and givenLines what is supplied.
			if cut.Address.Host != "" || cut.Key != "" || cut.Change == preview.BecameStep || cut.Change == preview.HasUnknownKeys {
				continue
			}
			change := cut.Change.Text
			id := manifest.Identify(cut.Object)
			if names[change] == nil {
				changes = append(changes, change)
			}
			names[change] = append(names[change], id.Kind+"/"+manifest.WithoutHash(id.Name))
		}
	}
	var lines []string
	for _, change := range changes {
		if count := len(names[change]); count > mostNamed {
			lines = append(lines, fmt.Sprintf("%s %s, and so for %d more", names[change][0], change, count-1))
			continue
		}
		for _, name := range names[change] {
			lines = append(lines, name+" "+change)
		}
	}
	return lines
}
