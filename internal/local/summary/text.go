package summary

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

// oneLine keeps a user's text from starting a line of its own, or acting on a terminal.
func oneLine(text string) string {
	return terminal.Printable(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\t' }), " "))
}

// Text writes a summary for a terminal. It leaves nothing out for length.
func (s Summary) Text(paint terminal.Painter) string {
	w := writer{Summary: s, quote: oneLine, link: oneLine}
	parts := []string{textList(w.headline(), w.state()...)}
	if s.hasContent() {
		title, workloads := w.workloads()
		parts = append(parts,
			textList("URLs", w.urls()...),
			textList("Services", w.services()...),
			textList("Commands", w.commands()...),
			textList("Images", w.images()...),
			textList("Size", append(aligned(s.sizes()), w.aboutSizes())...),
			textList(title, workloads...),
			textList("Calls", w.calls()...),
			textList("Cuts", w.cuts()...),
		)
	}
	if len(s.Applications) > 0 {
		parts = append(parts, textList("Still needs", append(w.needs(), w.aboutNeeds())...))
	}
	if s.Changes != nil {
		title, items := w.changed()
		parts = append(parts, textList(title, items...))
		if s.Changes.Error == "" {
			parts = append(parts, s.Changes.plan.Text(paint))
		}
	}
	return strings.Join(those(parts, isSet), "\n")
}

func isSet(text string) bool { return text != "" }

// textList returns "" for a list with no items.
func textList(title string, items ...string) string {
	var out strings.Builder
	for _, item := range those(items, isSet) {
		out.WriteString("  " + strings.ReplaceAll(item, "\n", "\n    ") + "\n")
	}
	if out.Len() == 0 {
		return ""
	}
	return title + "\n" + out.String()
}

func aligned(rows [][]string) []string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // A Builder takes everything.
	}
	_ = table.Flush()
	return strings.Split(out.String(), "\n")
}

// calls says in words what Markdown draws.
func (w writer) calls() []string {
	var items []string
	for _, app := range w.Applications {
		for _, caller := range app.Workloads {
			var names []string
			for _, at := range caller.Calls {
				names = append(names, w.quote(app.Workloads[at].Name))
			}
			if caller.Runs && len(names) > 0 {
				items = append(items, w.of(app)+w.quote(caller.Name)+" -> "+strings.Join(names, ", "))
			}
		}
	}
	return items
}
