package chart

import "strings"

// IsList reports whether helm's --set takes a value as a list, as in {a,b}.
func IsList(value string) bool { return strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") }

// EscapeCommas keeps --set from splitting text. As in Argo CD, a comma that follows a backslash stays as it is.
func EscapeCommas(text string) string {
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(text)
}

// EscapeAll has --set read text as it is, in a name or in a value.
func EscapeAll(text string) string {
	return strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`, `}`, `\}`, `=`, `\=`, `.`, `\.`, `[`, `\[`).Replace(text)
}
