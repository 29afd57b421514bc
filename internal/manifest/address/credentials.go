package address

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	credentialLine = regexp.MustCompile(`(?im)([\w.-]*(?:pass|pwd|secret|token|key|credential|pepper)[\w.-]*)["']?[ \t]*(?:=>|[:=])[ \t]*["']?([^\s"';&,]+)`)
	reference      = regexp.MustCompile(`^(\$[({]|\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|\{\{|\{\w*\}?$|<|%[({]|%\w+%|%[a-z]$|\$\d$|!\w+$|/[a-z0-9._/-]*$|/(etc|var|run|mnt|opt|secrets?|vault)/|ENC\[|op://|sm://|vault:|ref\+|arn:|projects/|file:|env:|os\.environ/)`)
	issuedLine     = regexp.MustCompile(`([\w.-]+)["']?[ \t]*[:=][ \t]*["']?((?:[sr]k_live_|https://hooks\.slack\.com/services/)[^\s"';&,]+)`)
	sentence       = regexp.MustCompile(`^ [a-z]+( |\s*$)`)
	urlPassword    = regexp.MustCompile(`://[^\s/:@"']*:([^\s/"']+|[^\s"'\d][^\s"'?]*)@|(?:^|[\s"'=])[\w.-]+:([^\s"']+)@tcp\(|(?:https?|rediss?)://([^\s/:@"']{16,})@|jdbc:oracle:\w+:\w+/([^\s"'@]+)@`)
)

// Credentials returns the passwords, tokens and keys in a setting, which may be a whole file or a URL.
// Outside a Secret, a key counts only if its name says what it opens, or it looks random: most there are public, or no credential at all.
func Credentials(setting Setting, isSecret bool) []Setting {
	var found []Setting
	isPrivateKey := strings.Contains(setting.Value, "PRIVATE KEY-----")
	if isPrivateKey || (isSecret || !setting.isFile()) && isCredentialKey(lastPart(setting.Key), isSecret || looksDrawn(setting.Value)) {
		found = append(found, setting)
	}
	if isPrivateKey || !strings.ContainsAny(setting.Value, ":=") {
		return slices.DeleteFunc(found, isReference)
	}
	// The patterns are slow, and most lines of a large file have no such word.
	for line := range strings.Lines(setting.Value) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		lower := strings.ToLower(line)
		if slices.ContainsFunc([]string{"pass", "pwd", "secret", "token", "key", "credential", "pepper"}, func(word string) bool { return strings.Contains(lower, word) }) {
			found = append(found, credentialsInLine(line, isAny(path.Ext(setting.Key), programs), isSecret)...)
		}
		// These say themselves what they are, whatever their name.
		if strings.Contains(line, "k_live_") || strings.Contains(line, "hooks.slack.com") {
			for _, match := range issuedLine.FindAllStringSubmatch(line, -1) {
				if next := (Setting{Key: match[1], Value: match[2]}); !slices.Contains(found, next) {
					found = append(found, next)
				}
			}
		}
		// The key in Sentry's DSN is meant for browsers.
		if strings.Contains(line, "@") && !strings.Contains(lower+strings.ToLower(lastPart(setting.Key)), "sentry") {
			for _, match := range urlPassword.FindAllStringSubmatch(line, -1) {
				found = append(found, Setting{Key: setting.Key, Value: strings.Join(match[1:], "")})
			}
		}
	}
	return slices.DeleteFunc(found, isReference)
}

func credentialsInLine(line string, isProgram, isSecret bool) (found []Setting) {
	for _, at := range credentialLine.FindAllStringSubmatchIndex(line, -1) {
		key, between, value := line[at[2]:at[3]], line[at[3]:at[4]], line[at[4]:at[5]]
		isCode := isProgram && !strings.ContainsAny(between, `"'`) || strings.ContainsAny(value, "([")
		// A shell has ${PASSWORD:-} and ${PASSWORD:?}.
		isCode = isCode || strings.HasSuffix(line[:at[2]], "${") && between == ":" && (value == "-}" || value[0] == '?' || value[0] == '+')
		isSentence := strings.Contains(between, ":") && sentence.MatchString(line[at[5]:min(len(line), at[5]+longestPart)])
		// In a file, a bare key more often names a label or an entry.
		if isCredentialKey(lastPart(key), isSecret && (!strings.EqualFold(key, "key") || looksDrawn(value))) && !isCode && !isSentence {
			found = append(found, Setting{Key: key, Value: value})
		}
	}
	return found
}

func isReference(credential Setting) bool {
	value := credential.Value
	isPlainURL := strings.HasPrefix(value, "http") && strings.Contains(value, "://") && strings.Count(value, "/") <= 3 && !strings.ContainsAny(value, "@?")
	isAmount := strings.HasPrefix(value, "0.") && strings.Trim(value, digits+".") == ""
	return !isRealValue(value) || isAmount || isPlainURL || isAny(path.Ext(value), ".json .pem .key .txt")
}

const passwordWords = "password pass passwd pwd pgpassword"

// IsPassword is true for a key such as DB_PASSWORD. A key or a token may be a public one; a password never is.
func IsPassword(key string) bool { return hasAny(Words(key), passwordWords) }

func isCredentialKey(key string, isSecret bool) bool {
	const (
		opens = "api access secret private signing encryption license master app auth jwt session account service admin hmac"
		// These only tell several apart, as in DB_PASSWORD_PROD.
		variants = "prod production live primary secondary old new previous current b64 base64 v1 v2 ro rw"
	)
	words := Words(key)
	for len(words) > 1 && isAny(lastOf(words), variants) {
		words = words[:len(words)-1]
	}
	last := lastOf(words)
	switch {
	case hasAny(words, "public publishable site pub existing"), last == "pass" && hasAny(words, "proxy fastcgi uwsgi grpc scgi"),
		last == "secret" && hasAny(words, "kube k8s kubernetes pull tls"):
		return false
	case last == "key":
		return isSecret || hasAny(words, opens)
	}
	isCompound := slices.ContainsFunc([]string{"password", "passwd", "secret", "token", "apikey"}, func(end string) bool { return strings.HasSuffix(last, end) })
	// Rails has SECRET_KEY_BASE.
	return isCompound || isAny(last, passwordWords+" passphrase credentials pat pepper") || last == "base" && hasAny(words, "secret")
}

// looksDrawn is true for a value such as a key that a service has issued, and false for a word or a name.
func looksDrawn(value string) bool {
	// Stripe's and Clerk's keys say what they are: a secret, a restricted or a publishable one.
	if kind, _, isLive := strings.Cut(value, "_live_"); isLive {
		return kind != "pk"
	}
	isName := strings.ToLower(value) == value && strings.ContainsAny(value, "-./:")
	return len(value) >= 16 && strings.ContainsAny(value, digits) && !isName && !strings.Contains(value, " ")
}

// isRealValue is false for a switch, and for what only refers to a value: $(NAME), {{ name }}, <path>, a file, an entry
// of a store, or text that SOPS encrypted.
func isRealValue(text string) bool {
	isSwitch := len(text) <= len("false") && isAny(strings.ToLower(text), "true false yes no on off 0 1 null none ~ | > |- >-")
	return text != "" && !isSwitch && !reference.MatchString(text[:min(len(text), 4*longestPart)])
}

// Opens guesses by their names whether a credential is for an endpoint, as DB_PASSWORD is for DATABASE_HOST.
func Opens(credentialKey string, endpoint Endpoint) bool {
	its, mine := topics(credentialKey), topics(endpoint.Key+" "+endpoint.Scheme)
	if len(its) > 0 {
		ofHost := topics(endpoint.Host)
		return slices.ContainsFunc(its, func(topic string) bool { return slices.Contains(mine, topic) || slices.Contains(ofHost, topic) })
	}
	if IsPassword(credentialKey) {
		return endpoint.IsData
	}
	return !endpoint.IsData && len(mine) == 0 && hasAny(Words(credentialKey), "api apikey token")
}

// topics are the words of a name that say what it is for. All SQL databases are one topic.
func topics(name string) []string {
	const (
		general = passwordWords + " secret token key apikey access auth client user root admin app spring api base external " +
			"host hostname server addr address endpoint url uri dsn connection string http https tcp com net org"
		sql = "db database datasource sql pg pghost pgpassword postgres postgresql mysql mariadb jdbc"
	)
	var found []string
	for _, next := range Words(name) {
		switch one := []string{next}; {
		case hasAny(one, sql):
			found = append(found, "db")
		case !hasAny(one, general):
			found = append(found, next)
		}
	}
	return found
}
