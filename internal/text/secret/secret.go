// Package secret hides the content of Secrets in messages.
//
// A value is found however YAML, JSON, Go, a shell or a URL quotes it, as base64, in lower case and as a slug.
// A part of one is found if it is long, or if it is a start that was marked as cut.
package secret

import (
	"context"
	"regexp"
	"strings"
)

// Hiding anything shorter would only garble messages.
const shortest = 4

// A YAML parser quotes a password that starts with *, and the start of any value of the wrong type.
var parserQuotes = regexp.MustCompile("(unknown anchor) '[^']*'|(cannot (?:unmarshal|decode) !!\\w+) `[^`]*`")

// Texts are values that no message may show.
type Texts []string

// Add remembers a value.
func (t *Texts) Add(text string) {
	isRepeated := len(*t) > 0 && (*t)[len(*t)-1] == text
	if len(text) >= shortest && !isRepeated {
		*t = append(*t, text)
	}
}

// Redact hides the values in a message, and the credentials in any URL. Shorten a message only afterwards, and change it only through Rewrite.
func (t Texts) Redact(message string) string {
	return t.RedactAll(context.Background(), []string{message})[0]
}

// RedactAll is Redact for several messages, and reads the values only once. Once ctx has ended, it hides everything.
func (t Texts) RedactAll(ctx context.Context, messages []string) []string {
	hidden := t.find(ctx, strings.Join(messages, "\n"))
	redacted := make([]string, len(messages))
	start := 0
	for i, message := range messages {
		redacted[i] = MaskURLs(parserQuotes.ReplaceAllString(cover(message, hidden[start:], false), "$1$2"))
		start += len(message) + 1
	}
	return redacted
}

// Rewrite hides the values in a message that rewrite changes, which could cut one so that it is no longer known.
// Rewrite still sees a value that is a plain word: it cannot cut that, and it may be looking for the same word.
func (t Texts) Rewrite(message string, rewrite func(string) string) string {
	return t.Redact(rewrite(cover(message, t.find(context.Background(), message), true)))
}

// Mask returns err with the values hidden in its message.
func (t Texts) Mask(err error) error {
	if err == nil {
		return nil
	}
	return WithMessage(err, t.Redact(err.Error()))
}

// WithMessage returns an error that reads as message, and in which errors.Is and errors.As still find err.
func WithMessage(err error, message string) error {
	if message == err.Error() {
		return err
	}
	return &maskedError{message, err}
}

type maskedError struct {
	message string
	cause   error
}

func (e *maskedError) Error() string { return e.message }
func (e *maskedError) Unwrap() error { return e.cause }

// cover puts *** in the place of each run of hidden bytes.
func cover(message string, hidden []bool, sparesWords bool) string {
	var out strings.Builder
	out.Grow(len(message))
	for start := 0; start < len(message); {
		end := start + 1
		for end < len(message) && hidden[end] == hidden[start] {
			end++
		}
		run := message[start:end]
		if hidden[start] && (!sparesWords || strings.ContainsFunc(run, isNotInWord)) {
			run = "***"
		}
		out.WriteString(run)
		start = end
	}
	return out.String()
}

func isNotInWord(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
}
