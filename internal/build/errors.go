package build

import (
	"io"
	"log"
	"regexp"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

const longestForeignText = 1500

var (
	// Kustomize wraps an error once for each directory on the way down. Only the last one tells the user anything.
	descent = regexp.MustCompile(`(?s)^.*(?:recursed accumulation of path|recursed merging from path|couldn't make target for path) '([^']*)': `)
	noise   = regexp.MustCompile(`accumulating (resources|components): |accumulateDirectory: "|accumulation err='|: '[^']*' must resolve to a file'|` +
		`loading generator plugins: |failed to load generator: |loading KV pairs: |merging from generator &\{[^}]*\}: `)
	goID = regexp.MustCompile(`(?:id )?resid\.ResId\{Gvk:resid\.Gvk\{[^}]*Kind:"([^"]*)"[^}]*\}, Name:"([^"]*)", Namespace:"[^"]*"\}`)
	// This quotes the resources as JSON, whose keys are sorted.
	conflict = regexp.MustCompile(`(?s)namespace transformation produces ID conflict: .*?"kind":"(\w+)","metadata":.*?"name":"([^"]*)".*`)
	// These quote whole resources or configurations, which may be secret.
	dumps = regexp.MustCompile("(?s) with config: `.*`|\\[patch: \".*\"\\]|literal sources \\[.*\\]:|:? ?node contents:.*|: nodes unequal:.*| in object .*|" +
		`(\\n|\n)\*\*\*\* Too many.*|map\[string\]interface \{\}\{.*\}|, found \d+ in \[.*| in(\\n|\n).*`)
)

// kustomizeError is a failure that kustomize reported, whose cause we do not know.
type kustomizeError string

func (e kustomizeError) Error() string { return string(e) }

func withoutDumps(text string) string { return dumps.ReplaceAllString(text, "") }

// messages makes other programs' words fit to show: no secrets, no paths of ours, and not too long.
type messages struct{ session *session }

// explain shortens kustomize's error.
func (m messages) explain(err error) error {
	return kustomizeError(manifest.Shorten(m.rewrite(err.Error(), m.simplify), longestForeignText))
}

// rewrite hides the Secrets' content before change could make it unrecognisable.
func (m messages) rewrite(text string, change func(string) string) string {
	s := m.session
	return s.filler.Secrets().Rewrite(s.workspace.withoutOwnPaths(text), func(text string) string { return remote.Redact(change(text)) })
}

func (m messages) simplify(text string) string {
	text = goID.ReplaceAllString(withoutDumps(text), "$1/$2")
	remedy := "rename or remove one"
	if m.session.root.namespace != "" {
		remedy = "the parameter ownNamespace puts everything there, so " + remedy
	}
	text = conflict.ReplaceAllString(text, "two resources become $1/$2 in one namespace; "+remedy)
	text = strings.Replace(text, "unable to parse SM or JSON patch from ", "a patch is neither a list of JSON operations nor a resource with a kind and metadata.name ", 1)
	if match := descent.FindStringSubmatch(text); match != nil {
		text = match[1] + ": " + text[len(match[0]):]
	}
	return strings.ReplaceAll(noise.ReplaceAllString(text, ""), "accumulating resources from ", "")
}

// shorten keeps the first line of a program's error, and the end of the rest.
func (m messages) shorten(text string) string {
	heading, rest, more := strings.Cut(m.rewrite(text, strings.Clone), "\n")
	heading = manifest.Shorten(heading, longestForeignText)
	if !more {
		return heading
	}
	if len(rest) > longestForeignText {
		rest = "..." + strings.ToValidUTF8(rest[len(rest)-longestForeignText:], "")
	}
	return heading + "\n" + rest
}

// maskedLog is kustomize's log. It ends the process on some inputs, and the server then shows the log's last line.
type maskedLog struct {
	messages
	out io.Writer
}

func (l maskedLog) Write(line []byte) (int, error) {
	// The server knows the line by its prefix.
	text := strings.TrimPrefix(string(line), log.Prefix())
	_, err := io.WriteString(l.out, log.Prefix()+l.rewrite(text, strings.Clone))
	return len(line), err
}
