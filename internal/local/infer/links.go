package infer

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

var (
	anyURL      = regexp.MustCompile(`^([a-zA-Z][\w+.:-]*)://(?:(\S*)@)?([^/?;\s]*)(/[^?;\s]*)?(?:([?;])(.*))?$`)
	driverDSN   = regexp.MustCompile(`^([^:@\s]*)(?::(\S*))?@tcp\(([^)]*)\)/([^?\s]*)(?:\?(.*))?$`)
	hostAndPort = regexp.MustCompile(`^(?:tcp:)?([\w.-]+)(?:[:,](\d+|` + hole + `))?(?:,[\w.:,-]*)?$`)
	keyword     = regexp.MustCompile(`(?i)(^|[;\s])(host|server|data source)\s*=`)
)

// link is a URL or a connection string, in parts.
type link struct {
	// kind is nil where the text does not tell.
	kind *kind
	login
	// write returns a text of the same form for another server.
	write func(to login, k *kind) string
}

// login is what a client needs. For a server of the preview, each is a template for the parameter set.
type login struct {
	host, port, user, password, database string
	// url is "" where there is no short way to say all that.
	url string
}

func splitHost(text string) (host, port string) {
	if match := hostAndPort.FindStringSubmatch(text); match != nil {
		return strings.ToLower(match[1]), match[2]
	}
	return "", ""
}

// parseLink returns nil for any other text.
func parseLink(text string) *link {
	switch {
	case strings.Contains(text, "\n"):
		return nil
	case driverDSN.MatchString(text):
		return parseDSN(driverDSN.FindStringSubmatch(text))
	case anyURL.MatchString(text):
		return parseURL(anyURL.FindStringSubmatch(text))
	case keyword.MatchString(text) && strings.Count(text, "=") > 1:
		return parseKeywords(text)
	}
	return nil
}

func parseDSN(match []string) *link {
	l := &link{kind: kindNamed("mysql"), login: login{user: match[1], password: match[2], database: match[4]}}
	l.host, l.port = splitHost(match[3])
	l.write = func(to login, _ *kind) string {
		return fmt.Sprintf("%s:%s@tcp(%s:%s)/%s%s", to.user, to.password, to.host, to.port, to.database, query(keptOptions(match[5], to)))
	}
	return l
}

func parseURL(match []string) *link {
	scheme, userinfo, path, options := match[1], match[2], strings.TrimPrefix(match[4], "/"), match[6]
	l := &link{kind: kindOfScheme(scheme), login: login{database: path}}
	if l.kind == nil {
		return nil
	}
	l.host, l.port = splitHost(match[3])
	l.user, l.password, _ = strings.Cut(userinfo, ":")
	given, _ := url.ParseQuery(options) // What does parse is enough.
	l.user, l.password = cmp.Or(l.user, given.Get("user")), cmp.Or(l.password, given.Get("password"))
	if l.host == "" || given.Has("cloudSqlInstance") {
		l.host = "localhost"
	}
	l.write = func(to login, k *kind) string {
		return writeURL(scheme, userinfo != "", path, keptOptions(options, to), to, k)
	}
	return l
}

func keptOptions(options string, to login) (kept []string) {
	for option := range strings.SplitSeq(options, "&") {
		switch key, _, _ := strings.Cut(option, "="); {
		case key == "user":
			kept = append(kept, "user="+to.user)
		case key == "password":
			kept = append(kept, "password="+to.password)
		case option == "useSSL=false":
			// MySQL 8 then needs this for the login.
			kept = append(kept, option, "allowPublicKeyRetrieval=true")
		case key != "" && key != "allowPublicKeyRetrieval" && !strings.Contains(option, hole) && !holdsCredential(option) && !conventions().LostOptions.has(strings.ToLower(key)):
			kept = append(kept, Escape(option))
		}
	}
	return kept
}

func holdsCredential(option string) bool {
	key, value, _ := strings.Cut(option, "=")
	return len(address.Credentials(address.Setting{Key: key, Value: value}, false)) > 0 || strings.HasSuffix(strings.ToLower(key), "password")
}

func query(options []string) string { return strings.TrimSuffix("?"+strings.Join(options, "&"), "?") }

// writeURL keeps the driver's name in the scheme, and takes TLS out of it.
func writeURL(scheme string, hasLogin bool, path string, options []string, to login, k *kind) string {
	scheme = strings.NewReplacer("rediss", "redis", "valkeys", "valkey", "amqps", "amqp", "smtps", "smtp", "+srv", "", "+tls", "", "+ssl", "").Replace(scheme)
	isJava := strings.HasPrefix(scheme, "jdbc:") || strings.HasPrefix(scheme, "r2dbc:")
	// Redis's path is an index, and RabbitMQ's a virtual host.
	switch {
	case k.Type == "redis" && !strings.Contains(path, hole):
	case k.Type == "redis", k.Type == "smtp", to.database == "/":
		path = ""
	default:
		path = to.database
	}
	if isUsual := words("postgres postgresql mysql mongodb redis amqp smtp").has(scheme); isUsual && len(options) == 0 && to.url != "" {
		if k.Type == "redis" && path != "" {
			return to.url + "/" + Escape(path)
		}
		return to.url
	}
	userinfo := ""
	if to.password != "" && k.Type != "smtp" && (hasLogin || !isJava) {
		userinfo = to.user + ":" + to.password + "@"
	}
	switch {
	case k.Type == "mongodb":
		options = append(options, "authSource=admin")
	case k.Type == "postgres" && !strings.Contains(scheme, "+") && !isJava:
		options = append(options, "sslmode=disable")
	}
	return strings.TrimSuffix(fmt.Sprintf("%s://%s%s:%s/%s", scheme, userinfo, to.host, to.port, path), "/") + query(options)
}

// parseKeywords reads .NET's Host=a;Database=b and libpq's host=a dbname=b.
func parseKeywords(text string) *link {
	l, separator := &link{}, ";"
	if !strings.Contains(text, ";") {
		l.kind, separator = kindNamed("postgres"), " "
	}
	partOf := func(of *login, key string) *string {
		return map[string]*string{
			"host": &of.host, "server": &of.host, "datasource": &of.host, "port": &of.port, "user": &of.user, "username": &of.user, "userid": &of.user, "uid": &of.user,
			"password": &of.password, "pwd": &of.password, "database": &of.database, "dbname": &of.database, "initialcatalog": &of.database,
		}[key]
	}
	var pairs [][3]string
	for pair := range strings.SplitSeq(text, separator) {
		written, value, isPair := strings.Cut(strings.TrimSpace(pair), "=")
		key := strings.ToLower(strings.ReplaceAll(written, " ", ""))
		if part := partOf(&l.login, key); part != nil {
			*part = strings.TrimSpace(value)
		}
		if sign := map[string]string{"host": "postgres", "initialcatalog": otherType, "datasource": otherType, "uid": "mysql"}[key]; sign != "" {
			l.kind = cmp.Or(l.kind, kindNamed(sign))
		}
		if isPair && !conventions().LostOptions.has(key) && !holdsCredential(pair) || partOf(&l.login, key) != nil {
			pairs = append(pairs, [3]string{key, written, value})
		}
	}
	host, port := splitHost(l.host)
	l.host, l.port = host, cmp.Or(l.port, port)
	l.write = func(to login, _ *kind) string {
		var parts []string
		for _, pair := range pairs {
			parts = append(parts, pair[1]+"="+*cmp.Or(partOf(&to, pair[0]), new(Escape(pair[2]))))
		}
		if separator == " " {
			parts = append(parts, "sslmode=disable")
		}
		return strings.Join(parts, separator)
	}
	return l
}

// linkByName returns the text for a setting whose value only a store has.
func linkByName(name string, hasOwnLogin bool, to login, k *kind) string {
	scheme, forms := map[string]string{"postgres": "postgresql", "rabbitmq": "amqp"}[k.Type], conventions().Forms
	scheme = cmp.Or(scheme, k.Type)
	isSQL := k.Type == "postgres" || k.Type == "mysql"
	var options []string
	if !hasOwnLogin {
		options = []string{"user=" + to.user, "password=" + to.password}
	}
	switch {
	case isSQL && forms["r2dbc"].matches(name):
		return writeURL("r2dbc:"+scheme, !hasOwnLogin, "", nil, to, k)
	case isSQL && forms["jdbc"].matches(name):
		return writeURL("jdbc:"+scheme, false, "", options, to, k)
	case isSQL && forms["dotnet"].matches(name):
		return fmt.Sprintf("Server=%s;Port=%s;Database=%s;User Id=%s;Password=%s", to.host, to.port, to.database, to.user, to.password)
	case k.Type == "redis" && forms["dotnet"].matches(name):
		return fmt.Sprintf("%s:%s,password=%s", to.host, to.port, to.password)
	}
	return writeURL(scheme, true, "", nil, to, k)
}

var special = regexp.MustCompile(`\$(\{#?ARGOCD_(ENV|APP)_|ARGOCD_(ENV|APP)_\w|\{(services?|random)\.[^{}]*\})`)

// Escape returns what a value of set has to hold to give text.
func Escape(text string) string { return special.ReplaceAllString(text, "$$$0") }
