package address

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	credentialLine = regexp.MustCompile(`(?im)([\w.-]*(?:pass|pwd|secret|token|key|credential)[\w.-]*)["']?[ \t]*[:=][ \t]*["']?([^\s"';&,]+)`)
	sentence       = regexp.MustCompile(`^ [a-z]+( |\s*$)`)
	urlPassword    = regexp.MustCompile(`://[^\s/:@"']*:([^\s/"']+)@|^[\w.-]+:([^\s/"']+)@tcp\(|https?://([^\s/:@"']{16,})@`)
)

// Credentials returns the passwords, tokens and keys in a setting, which may be a whole file or a URL.
// Outside a Secret, a key counts only if its name says what it opens: most there are public, or no credential at all.
func Credentials(setting Setting, isSecret bool) []Setting {
	var found []Setting
	isPrivateKey := strings.Contains(setting.Value, "PRIVATE KEY-----")
	if isPrivateKey || (isSecret || !setting.isFile()) && isCredentialKey(lastPart(setting.Key), isSecret) {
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
		if slices.ContainsFunc([]string{"pass", "pwd", "secret", "token", "key", "credential"}, func(word string) bool { return strings.Contains(lower, word) }) {
			found = append(found, credentialsInLine(line, isAny(path.Ext(setting.Key), programs), isSecret)...)
		}
		// The key in Sentry's DSN is meant for browsers.
		if strings.Contains(line, "@") && !strings.Contains(lower+strings.ToLower(lastPart(setting.Key)), "sentry") {
			for _, match := range urlPassword.FindAllStringSubmatch(line, -1) {
				found = append(found, Setting{Key: setting.Key, Value: match[1] + match[2] + match[3]})
			}
		}
	}
	return slices.DeleteFunc(found, isReference)
}

func credentialsInLine(line string, isProgram, isSecret bool) (found []Setting) {
	for _, at := range credentialLine.FindAllStringSubmatchIndex(line, -1) {
		key, between, value := line[at[2]:at[3]], line[at[3]:at[4]], line[at[4]:at[5]]
		isCode := isProgram && !strings.ContainsAny(between, `"'`) || strings.ContainsAny(value, "([")
		isSentence := strings.Contains(between, ":") && sentence.MatchString(line[at[5]:min(len(line), at[5]+longestPart)])
		if isCredentialKey(lastPart(key), isSecret) && !isCode && !isSentence {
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
	const opens = "api access secret private signing encryption license master app auth jwt session account service admin hmac"
	words := Words(key)
	last := lastOf(words)
	switch {
	case hasAny(words, "public publishable site pub"), last == "pass" && hasAny(words, "proxy fastcgi uwsgi grpc scgi"),
		last == "secret" && hasAny(words, "kube k8s kubernetes pull tls"):
		return false
	case last == "key":
		return isSecret || hasAny(words, opens) && !hasAny(words, "existing ref")
	}
	// Rails has SECRET_KEY_BASE.
	return isAny(last, passwordWords+" passphrase secret token apikey credentials") && !hasAny(words, "existing") || last == "base" && hasAny(words, "secret")
}

// isRealValue is false for what only refers to a value: $(NAME), {{ name }}, <path>, a file, an entry of a store, or text that SOPS encrypted.
func isRealValue(text string) bool {
	isStored := slices.ContainsFunc([]string{"ENC[", "op://", "vault:", "ref+", "arn:", "projects/", "sm://", "file:", "env:", "os.environ/"}, func(start string) bool {
		return strings.HasPrefix(text, start)
	})
	isJSON := strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "{{") && strings.Contains(text, `":`)
	return text != "" && !isAny(text, "true false null none ~ | > |- >-") && (isJSON || !strings.ContainsAny(text[:1], "${<%/!")) && !isStored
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
