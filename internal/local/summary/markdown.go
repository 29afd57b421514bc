package summary

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const (
	// commentRoom is in bytes. GitHub takes 65,536 characters, and CI adds a marker and a few lines of its own.
	commentRoom = 64_000
	// longestQuote keeps one text from taking the room of a whole list.
	longestQuote = 1000
	// longestOpenList is the most items that are shown without a click.
	longestOpenList = 15
)

// block writes a part of the page in at most room bytes, and says there what it left out.
type block func(room int) string

// Markdown writes a summary that fits a pull request's comment.
//
// A user's text stands only in code, where GitHub makes no link, mention or HTML of it. It never stands in a table,
// whose cells end at a | even inside code.
func (s Summary) Markdown() string {
	w := writer{Summary: s, quote: code, link: autolink}
	state := list{items: w.state()}.write
	if sentences := w.state(); len(sentences) <= 2 {
		state = paragraph(strings.Join(sentences, " "))
	}
	blocks := []block{paragraph("### " + w.headline()), state}
	if s.hasContent() {
		commands := w.commands()
		blocks = append(blocks, list{title: "URLs", items: w.urls()}.write, list{title: "Services", items: w.services()}.write,
			list{title: "Commands", fold: foldIfLong(commands, "commands"), items: commands}.write)
	}
	if len(s.Applications) > 0 {
		blocks = append(blocks, paragraph("#### Still needs"), list{items: w.needs()}.write, paragraph(w.aboutNeeds()))
	}
	if s.hasContent() {
		title, workloads := w.workloads()
		cuts := w.cuts()
		blocks = append(blocks, paragraph("#### Size"), paragraph(table(s.sizes())), paragraph(w.aboutSizes()))
		if len(workloads) > 0 {
			blocks = append(blocks, paragraph("#### "+title), s.graph, list{fold: foldIfLong(workloads, "workloads"), items: workloads}.write)
		}
		blocks = append(blocks,
			list{title: "Images", fold: foldIfLong(s.Images, "images"), items: w.images()}.write,
			list{title: "Cuts", fold: foldIfLong(cuts, "cuts"), items: cuts}.write,
		)
	}
	if s.Changes != nil {
		title, items := w.changed()
		blocks = append(blocks, list{title: title, fold: foldIfLong(items, "workloads"), items: items}.write, s.Changes.writePlan)
	}
	return strings.TrimSuffix(share(commentRoom, blocks), "\n")
}

// share writes the blocks in order. Each gets an equal part of the room, and what a short one leaves goes to the longer ones.
func share(room int, blocks []block) string {
	texts := make([]string, len(blocks))
	byLength := make([]int, len(blocks))
	for i, next := range blocks {
		texts[i], byLength[i] = next(room), i
	}
	slices.SortStableFunc(byLength, func(a, b int) int { return cmp.Compare(len(texts[a]), len(texts[b])) })
	for done, i := range byLength {
		if part := room / (len(blocks) - done); len(texts[i]) > part {
			texts[i] = blocks[i](part)
		}
		room -= len(texts[i])
	}
	return strings.Join(texts, "")
}

// paragraph is for a text with no more than a few quotes, which always fits its part.
func paragraph(text string) block {
	if text != "" {
		text += "\n\n"
	}
	return func(int) string { return text }
}

// list is a block of items. With none, it is left out whole.
type list struct {
	// title is a heading. With fold, the items show after a click on that text.
	title, fold string
	items       []string
}

func foldIfLong(items []string, plural string) string {
	if len(items) <= longestOpenList {
		return ""
	}
	return fmt.Sprint(len(items), " ", plural)
}

func (l list) write(room int) string {
	const leftOut = "- ... and %d more, for which a comment has no room; `kustomize-preview summary` prints them all.\n"
	if len(l.items) == 0 {
		return ""
	}
	start, end := "", "\n"
	if l.title != "" {
		start = "#### " + l.title + "\n\n"
	}
	if l.fold != "" {
		start += startFold(l.fold)
		end += endFold
	}
	room -= len(start) + len(end) + len(fmt.Sprintf(leftOut, len(l.items)))
	var body strings.Builder
	for i, item := range l.items {
		line := "- " + strings.ReplaceAll(item, "\n", "\n  - ") + "\n"
		if body.Len()+len(line) > room {
			fmt.Fprintf(&body, leftOut, len(l.items)-i)
			break
		}
		body.WriteString(line)
	}
	return start + body.String() + end
}

const endFold = "</details>\n\n"

func startFold(label string) string { return "<details><summary>" + label + "</summary>\n\n" }

func (c *Changes) writePlan(room int) string {
	if len(c.plan.Steps)+len(c.plan.Random) == 0 {
		return ""
	}
	start, end := startFold(strings.TrimSpace(c.plan.Counts())), "\n"+endFold
	return start + c.plan.MarkdownWithin(room-len(start)-len(end)) + end
}

func table(rows [][]string) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = "| " + strings.Join(row, " | ") + " |"
	}
	rule := "|---|" + strings.Repeat("--:|", len(rows[0])-1)
	return strings.Join(slices.Insert(lines, 1, rule), "\n")
}

var severalBackticks = regexp.MustCompile("``+")

// code sets a text as a code span that the text cannot end.
func code(text string) string {
	// A longer delimiter would not do for every text: GitHub's parser looks for the end of none beyond a certain length.
	text = severalBackticks.ReplaceAllStringFunc(oneLine(text), func(run string) string { return strings.Repeat(`\x60`, len(run)) })
	text = manifest.Shorten(cmp.Or(text, " "), longestQuote)
	if strings.Contains(text, "`") {
		return "`` " + text + " ``"
	}
	return "`" + text + "`"
}

// autolink takes a URL with a valid host and an escaped path.
func autolink(address string) string {
	if len(address) > longestQuote {
		return code(address)
	}
	return "<" + address + ">"
}
