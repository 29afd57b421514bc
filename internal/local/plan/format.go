package plan

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/secret"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

var backticks = regexp.MustCompile("`+")

// line is one line of a plan, with its mark apart so that each format can place it.
type line struct {
	mark, text string
	indent     int
}

// Plan is what diff prints.
type Plan struct {
	Steps []Step
	// Random lists the resources whose random values were left out of the steps.
	Random []manifest.ID
}

// randomLines has the manifests' text, so Markdown puts them into its fence.
func (p Plan) randomLines() []line {
	if len(p.Random) == 0 {
		return nil
	}
	all := []line{{mark: "#", text: "Note: a chart or a function draws random values, or reads the clock. Those are left out. They are new at each render in:"}}
	for _, id := range p.Random {
		all = append(all, line{mark: "#", text: "  " + terminal.Printable(strings.ReplaceAll(id.String(), "\n", `\n`))})
	}
	return append(all, line{})
}

// Counts returns the plan's last line.
func (p Plan) Counts() string {
	counts := map[Action]int{}
	for _, step := range p.Steps {
		counts[step.Action]++
	}
	return fmt.Sprintf("Plan: %d to add, %d to change, %d to replace, %d to destroy.\n", counts[Add], counts[Change], counts[Replace], counts[Destroy])
}

func lines(steps []Step) []line {
	marks := map[Action]string{Add: "+", Change: "~", Replace: "-/+", Destroy: "-"}
	var all []line
	for _, step := range steps {
		text := fmt.Sprintf("%s %s/%s", step.Action, step.ID.Kind, step.ID.Name)
		if step.ID.Namespace != "" {
			text += " in " + step.ID.Namespace
		}
		all = append(all, line{mark: marks[step.Action], text: text})
		for _, field := range step.Fields {
			all = append(all, field.lines()...)
		}
		all = append(all, line{})
	}
	for i := range all {
		all[i].text = terminal.Printable(strings.ReplaceAll(all[i].text, "\n", `\n`))
	}
	return all
}

func (f Field) show(value any) string {
	if f.Secret {
		return "(sensitive value)"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Decoded JSON always encodes.
	return manifest.Shorten(secret.MaskURLs(strings.TrimSpace(text.String())), 1000)
}

func (f Field) lines() []line {
	head := line{mark: "~", text: f.Path.String() + ": " + f.show(f.Before) + " -> " + f.show(f.After), indent: 4}
	var body []line
	before, wasText := f.Before.(string)
	after, isText := f.After.(string)
	switch {
	case f.Before == nil:
		head.mark = "+"
		head.text = f.Path.String() + ": " + f.show(f.After)
	case f.After == nil:
		head.mark = "-"
		head.text = f.Path.String() + ": " + f.show(f.Before)
	case wasText && isText && !f.Secret && strings.Contains(strings.TrimSpace(before+after), "\n"):
		head.text = f.Path.String() + ":"
		body = changedLines(before, after)
	}
	if f.Immutable {
		head.text += " (forces replacement)"
	}
	return append([]line{head}, body...)
}

// changedLines shows the difference between two texts of several lines.
func changedLines(before, after string) []line {
	// They are the command, the two names and the first hunk's range.
	const headerLines = 4
	unified := string(diff.Diff("", []byte(before), "", []byte(after)))
	texts := strings.Split(strings.TrimSuffix(unified, "\n"), "\n")
	var body []line
	for _, text := range texts[headerLines:] {
		if text[0] == '@' {
			text = " ..."
		}
		body = append(body, line{mark: text[:1], text: secret.MaskURLs(text[1:]), indent: 8})
	}
	return body
}

// Text writes a plan for a terminal.
func (p Plan) Text(paint terminal.Painter) string {
	colours := map[string]terminal.Colour{"+": terminal.Green, "-": terminal.Red, "~": terminal.Yellow, "-/+": terminal.Magenta}
	var out strings.Builder
	for _, next := range append(p.randomLines(), lines(p.Steps)...) {
		text := strings.TrimRight(strings.Repeat(" ", next.indent)+next.mark+" "+next.text, " ")
		if colour, has := colours[next.mark]; has {
			text = paint(colour, text)
		}
		out.WriteString(text + "\n")
	}
	return out.String() + p.Counts()
}

// Markdown writes a plan for a pull request's comment, of which GitHub takes 65,536 characters.
func (p Plan) Markdown() string { return p.MarkdownWithin(58_000) }

// MarkdownWithin writes at most room bytes. All of the manifests' text stands inside one fence that it cannot close.
func (p Plan) MarkdownWithin(room int) string {
	const cutShort = "The plan is too long for a comment and is cut short; run the command to see all of it.\n\n"
	if len(p.Steps)+len(p.Random) == 0 {
		return p.Counts()
	}
	room -= len("diff\n\n\n\n" + cutShort + p.Counts())
	var body strings.Builder
	fence, note := "```", ""
	for _, next := range append(p.randomLines(), lines(p.Steps)...) {
		// Highlighting goes by the first column.
		mark := strings.NewReplacer("~", "!", "-/+", "!").Replace(next.mark)
		text := strings.TrimRight(mark+strings.Repeat(" ", next.indent+1)+manifest.Shorten(next.text, 2500), " ") + "\n"
		longer := fenceAround(text, fence)
		if body.Len()+len(text)+2*len(longer) > room {
			note = cutShort
			break
		}
		fence = longer
		body.WriteString(text)
	}
	return fence + "diff\n" + strings.TrimRight(body.String(), "\n") + "\n" + fence + "\n\n" + note + p.Counts()
}

// fenceAround returns the fence, or a longer one if the text has as many backticks in a row.
func fenceAround(text, fence string) string {
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence
}
