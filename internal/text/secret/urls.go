package secret

import (
	"regexp"
	"strings"
)

// JSON may write a URL's slashes as \/. A password may have an @ of its own.
var userinfo = regexp.MustCompile(`(?i)([a-z0-9]*):(\\*/\\*/)([^\s/?#"'<>]+)@`)

// MaskURLs hides the credentials in the URLs of a text: a password, or a token that stands in the place of a user.
func MaskURLs(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return userinfo.ReplaceAllStringFunc(text, func(start string) string {
		parts := userinfo.FindStringSubmatch(start)
		if strings.EqualFold(parts[1], "ssh") && !strings.Contains(parts[3], ":") {
			return start
		}
		return parts[1] + ":" + parts[2] + "***@"
	})
}
