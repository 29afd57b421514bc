package summary_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	unsafehtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/summary"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// canary is in every text of a user's, and in none of ours.
const canary = "evil"

func hostile(random *rand.Rand, pieces int) string {
	all := []string{
		"`", "``", "```", strings.Repeat("`", 300), "\n", "\n\n", "\r", "\n```\n", "|", `\`, `\|`, " ", "\t", "    ", `"`, `"]`, "-->", "%%{init}%%", "#", ";", "<", ">", "*", "修正",
		"@evil", "<img src=evil>", "</details>", "<!--", "[evil](https://evil.test)", "https://evil.test", "www.evil.test", "\n# evil", "\u202e", "\x1b[0m", "&lt;", "direction TB",
	}
	text := ""
	for range pieces {
		text += all[random.IntN(len(all))] + all[random.IntN(len(all))] + canary
	}
	return text + all[random.IntN(len(all))]
}

// hostileInput has count of everything, and a user's text in each place that takes one.
func hostileInput(t *testing.T, random *rand.Rand, count, pieces int) summary.Input {
	text := func() string { return hostile(random, 1+random.IntN(pieces)) }
	quoted := func() []byte {
		encoded, _ := json.Marshal(text()) // A string always encodes.
		return encoded
	}
	var before, after []string
	for i := range count {
		before = append(before, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {a: %s}}`, i, quoted()))
		after = append(after,
			fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {a: %s}}`, i, quoted()),
			fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: s%d}, spec: {selector: {app: a%[1]d}}}`, i),
			fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: a%d}}, spec: {containers: [{image: %s, args: ["http://s%d", "http://s%d"]}]}}`,
				quoted(), i, quoted(), (i+1)%count, (i+2)%count),
			fmt.Sprintf(`{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: r}, spec: {host: %s}}`, quoted()),
			fmt.Sprintf(`{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: r}, spec: {host: own.test, path: "/%s}}`, quoted()[1:]),
		)
	}
	own := rendered(t, strings.Join(after, "\n---\n"))
	own.Application.Name, own.Application.Destination = text(), text()
	for _, object := range own.Objects {
		own.Results[0].Cuts = append(own.Results[0].Cuts, preview.Cut{Parameter: "shrink", Object: object, Change: preview.OneReplica})
	}
	earlier := rendered(t, strings.Join(before, "\n---\n"))
	earlier.Application = own.Application
	in := changeOf(t, earlier, own)
	in.Base.Revision = text()
	in.Report.NotChecked = []string{text()}
	for range count {
		in.Report.Findings = append(in.Report.Findings, check.Finding{Severity: check.Error, Code: "shared-host", Message: text(), Remedy: text()})
	}
	for range random.IntN(2) * count {
		failed := workspace.Preview{Err: errors.New(text())}
		failed.Application.Name = text()
		in.Previews = append(in.Previews, failed)
	}
	return in
}

var mermaidLine = regexp.MustCompile(`^(flowchart LR|  classDef baseline [\w:, -]+|  class a\d+w\d+ baseline|  a\d+w\d+ -\.?-> a\d+w\d+|` +
	`  a\d+w\d+\["([A-Za-z0-9-]|#\d+;|<br>|listed in only)+"\])$`)

// inspect reads a page as GitHub does. It reports a user's text outside code, and any element that we do not write.
func inspect(t *testing.T, markdown string) (headings, graphs int) {
	t.Helper()
	var page bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(unsafehtml.WithUnsafe())).Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	ours := regexp.MustCompile(`^(h3|h4|p|ul|li|code|pre|a|details|summary|table|thead|tbody|tr|th|td)$`)
	open := []html.Token{{}}
	for tokens := html.NewTokenizer(&page); tokens.Next() != html.ErrorToken; {
		token, inside := tokens.Token(), open[len(open)-1]
		switch {
		case token.Type == html.StartTagToken && ours.MatchString(token.Data):
			open = append(open, token)
			if token.Data == "h4" {
				headings++
			}
			if token.Data == "a" && !strings.HasPrefix(token.Attr[0].Val, "http://own.test/") {
				t.Errorf("it links to %s", token.Attr[0].Val)
			}
		case token.Type == html.EndTagToken && token.Data == inside.Data:
			open = open[:len(open)-1]
		case token.Type != html.TextToken:
			t.Fatalf("it has %s", token)
		case strings.Contains(inside.String(), "language-mermaid"):
			graphs++
			inspectGraph(t, token.Data)
		case strings.Contains(token.Data, canary) && inside.Data != "code" && inside.Data != "a":
			t.Errorf("%q stands in %s", token.Data, inside)
		}
	}
	if len(open) > 1 {
		t.Errorf("%s stays open", open[1:])
	}
	return headings, graphs
}

func inspectGraph(t *testing.T, graph string) {
	t.Helper()
	if edges := strings.Count(graph, "-> "); edges > 500 || len(graph) > 50_000 {
		t.Errorf("Mermaid refuses %d edges in %d bytes", edges, len(graph))
	}
	for line := range strings.SplitSeq(strings.TrimSpace(graph), "\n") {
		if !mermaidLine.MatchString(line) {
			t.Errorf("the graph has the line %q", line)
		}
	}
}

func TestMarkdownFitsAndKeepsTextAsText(t *testing.T) {
	for seed := range uint64(40) {
		count, pieces := 3, 3
		switch seed % 20 {
		case 0:
			count = 600
		case 1:
			count, pieces = 60, 100
		}
		got := summary.New(t.Context(), hostileInput(t, rand.New(rand.NewPCG(seed, 0)), count, pieces)).Markdown()
		if len(got) > 64_000 || !utf8.ValidString(got) {
			t.Errorf("it has %d bytes, or is no UTF-8", len(got))
		}
		if headings, graphs := inspect(t, got); headings != 7 || graphs != 1 {
			t.Errorf("it has %d sections and %d graphs", headings, graphs)
		}
		for _, note := range []string{"more, for which a comment has no room", "The graph leaves out", "The plan is too long"} {
			if strings.Contains(got, note) != (count > 3) {
				t.Errorf("with %d of everything, it is wrong about %q", count, note)
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%.3000s", seed, got)
		}
	}
}

func TestALongListGetsTheRoomThatOthersLeave(t *testing.T) {
	s := summary.New(t.Context(), inputOf(t, rendered(t, "")))
	const count = 5000
	for i := range count {
		s.Images = append(s.Images, fmt.Sprintf("registry.test/web:%d", i))
	}
	got := s.Markdown()
	listed := strings.Count(got, "registry.test")
	if len(got) < 63_900 || !strings.Contains(got, fmt.Sprintf("and %d more", count-listed)) {
		t.Errorf("it lists %d in %d bytes, and ends with: %s", listed, len(got), got[len(got)-200:])
	}
}
