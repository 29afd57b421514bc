package address

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Setting is a value that a program reads, with the name that it goes by.
type Setting struct {
	Key, Value string
	// IsAddress is true where the field can hold nothing but an address.
	IsAddress bool
}

var (
	word           = regexp.MustCompile(`[A-Z]?[a-z][a-z0-9]*|[A-Z][A-Z0-9]*`)
	credentialLine = regexp.MustCompile(`(?im)([\w.-]*(?:pass|pwd|secret|token|key)[\w.-]*)["']?[ \t]*[:=][ \t]*["']?([^\s"';&,]+)`)
)

// Settings lists a resource's variables, arguments and data, and the fields that say where a Service, an autoscaler
// or a database's replica connects.
func Settings(object manifest.Object) []Setting {
	var settings []Setting
	add := func(value manifest.Object, patterns manifest.Patterns, isAddress bool) {
		encoded := manifest.KindOf(manifest.Identify(value)).Base64
		for _, field := range manifest.Find(value, patterns) {
			text := manifest.Text(field.Value)
			if field.Path.Is(encoded) {
				text = manifest.DecodeData(text)
			}
			if text != "" {
				settings = append(settings, Setting{FieldName(value, field.Path), strings.TrimSpace(text), isAddress})
			}
		}
	}
	for _, container := range manifest.Containers(object) {
		add(container, "env.*.value command.* args.*", false)
	}
	add(object, "data.* stringData.* spec.triggers.*.metadata.*", false)
	add(object, "spec.externalName subsets.*.addresses.*.ip endpoints.*.addresses.* spec.externalClusters.*.connectionParameters.host", true)
	for i := range settings {
		if settings[i].IsAddress {
			settings[i].Key = "host"
		}
	}
	return settings
}

// Words splits a name such as DB_HOST or dbHost into words in lower case.
func Words(name string) []string {
	words := word.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// Credentials returns the passwords, tokens and keys in a setting, which may be a whole file.
func Credentials(setting Setting) []Setting {
	var found []Setting
	if !strings.Contains(setting.Value, "\n") && isCredentialKey(setting.Key) {
		found = append(found, setting)
	}
	for _, match := range credentialLine.FindAllStringSubmatch(setting.Value, -1) {
		if isCredentialKey(match[1]) {
			found = append(found, Setting{Key: match[1], Value: match[2]})
		}
	}
	return slices.DeleteFunc(found, func(credential Setting) bool { return !isRealValue(credential.Value) })
}

const passwordWords = "password pass passwd pwd pgpassword"

// IsPassword is true for a key such as DB_PASSWORD. A key or a token may be a public one; a password never is.
func IsPassword(key string) bool { return hasAny(Words(key), passwordWords) }

func isCredentialKey(key string) bool {
	words := Words(key)
	return len(words) > 0 && hasAny(words[len(words)-1:], passwordWords+" secret token key apikey")
}

// isRealValue is false for what only refers to a value: $(NAME), {{ name }}, <path>, a file, or text that SOPS encrypted.
func isRealValue(text string) bool {
	return text != "" && text != "true" && text != "false" && !strings.ContainsAny(text[:1], "${<%/") && !strings.HasPrefix(text, "ENC[")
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
