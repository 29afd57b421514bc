package secret

import (
	"encoding/base64"
	"net/url"
	"strconv"
	"strings"
)

const (
	// Kustomize's generators wrap base64 at this width.
	lineWidth = 70
	// A shorter value in a URL's query is a setting, such as sslmode=require.
	shortestToken = 8
)

// eachForm visits what a program might make of a value, quoting aside.
func eachForm(value string, visit func(string)) {
	eachSpelling(value, visit)
	eachEncoding(base64.StdEncoding.EncodeToString([]byte(value)), visit)
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
		eachSpelling(string(decoded), visit)
		eachEncoding(strings.ReplaceAll(value, "\n", ""), visit)
	}
}

func eachEncoding(encoded string, visit func(string)) {
	visit(encoded)
	// Where it is wrapped, the full lines are long enough to be found as parts.
	if len(encoded) > lineWidth {
		visit(encoded[len(encoded)-len(encoded)%lineWidth:])
	}
}

func eachSpelling(text string, visit func(string)) {
	escape := func(part string) {
		visit(part)
		// In a URL, a backslash does not make an escape of the letter after it.
		if strings.Contains(part, `\`) {
			visit(strings.ReplaceAll(part, `\`, "%5C"))
		}
	}
	spell := func(part string) {
		escape(part)
		if lower := strings.ToLower(part); lower != part {
			escape(lower)
		}
		if slugged := slug(part); slugged != part {
			visit(slugged)
		}
	}
	spell(text)
	if len(text) < longPart {
		// Without its backslashes, too little may be left of it.
		quoted := strconv.Quote(text)
		visit(quoted[1 : len(quoted)-1])
		visit(url.QueryEscape(text))
	}
	for line := range strings.SplitSeq(text, "\n") {
		if len(line) < len(text) && len(line) >= shortest {
			spell(line)
		}
		eachCredential(line, spell)
	}
}

// eachCredential visits the password and the tokens of a URL, which programs and replacements take out of it.
func eachCredential(line string, visit func(string)) {
	scheme, address, isURL := strings.Cut(line, "://")
	if !isURL {
		return
	}
	if user, _, found := strings.Cut(address, "@"); found && !strings.Contains(user, "/") {
		user, password, _ := strings.Cut(user, ":")
		visit(password)
		// With no password, or a fixed one such as GitHub's x-oauth-basic, the token stands first.
		if strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https") {
			if len(user) >= shortestToken && (password == "" || strings.HasPrefix(password, "x-")) {
				visit(user)
			}
		}
	}
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if _, token, _ := strings.Cut(pair, "="); len(token) >= shortestToken {
			visit(token)
		}
	}
}

// slug is what the filter slug makes of a text, before it cuts it and adds a hash.
func slug(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isNotInWord) {
		if out.Len() > 0 {
			out.WriteByte('-')
		}
		out.WriteString(word)
	}
	return out.String()
}
