// Package address finds the addresses in a resource's values: those of Services, and those outside the cluster.
//
// Read says what the text around a name makes of it. Moving, cutting, the graph of calls and check all go by that.
package address

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

var (
	hostKey = regexp.MustCompile(`(?i)(host(name)?|server|addr|address(es)?|endpoint|broker|externalName|upstream)s?$|^h$`)
	// These are the directives of nginx, Caddy and Fluent Bit, and the programs that a script waits for a Service with.
	hostWord = regexp.MustCompile(`(^|[\s;{("'])(-h|--host(name)?|[Hh]ost|server|[a-z]+_pass|reverse_proxy|replicaof|slaveof|nslookup|getent hosts|(nc|curl|wget)( -\S+( \d+)?)*) +$`)
	// A variable may stand in a host's first labels, as in pg-$(ENV).example.com.
	variableLabels = regexp.MustCompile(`([\w.-]*\$(\(\w+\)|\{\w+\}))+[\w-]*\.$`)
)

// Mention is a name in a value, with the parts of the address that it may stand in.
type Mention struct {
	hostname.Match
	// InURL is true for a host of a URL or of a connection string. Scheme is then in lower case, or "" if there is none.
	InURL                  bool
	Scheme, Password, Port string
	// lead and rest are the text before the whole address, and that after its host and port.
	lead, rest string
	// variable is the one that the name is the default of, as DB_HOST is in ${DB_HOST:db}.
	variable string
	// followsVariable is true where the name is only the end of a host.
	followsVariable bool
}

// Read looks at the text around a name.
func Read(found hostname.Match) Mention {
	m := Mention{Match: found, lead: found.Before, rest: strings.TrimPrefix(found.After, ".")}
	if strings.HasSuffix(m.lead, ".") {
		start := variableLabels.FindString(lastPart(m.lead))
		m.lead, m.followsVariable = strings.TrimSuffix(m.lead, start), start != ""
	}
	m.readDefault()
	m.readStart()
	m.readPort()
	return m
}

const (
	digits      = "0123456789"
	letters     = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	nameLetters = letters + digits + "._-"
)

// readDefault passes over what Spring, Quarkus and a shell write around a variable's default.
func (m *Mention) readDefault() {
	lead, isDefault := strings.CutSuffix(strings.TrimRight(m.lead, "-="), ":")
	before := strings.TrimRight(lead, nameLetters)
	if start, opens := strings.CutSuffix(before, "${"); isDefault && opens {
		m.variable, m.lead, m.rest = lead[len(before):], start, strings.TrimPrefix(m.rest, "}")
	}
}

// readStart reads the scheme, the credentials and the earlier hosts of a URL.
func (m *Mention) readStart() {
	lead := m.lead
	if strings.HasSuffix(lead, ",") {
		lead = strings.TrimRight(lead, nameLetters+",:[]${}")
	}
	// Go's MySQL driver has user:password@tcp(host:port).
	lead, isDSN := strings.CutSuffix(lead, "tcp(")
	userinfo := ""
	if front, hasUser := strings.CutSuffix(lead, "@"); hasUser {
		start := strings.LastIndexAny(front, " \t\r\n\"'") + 1
		if at := strings.LastIndex(front[start:], "://"); at >= 0 {
			start += at + len("://")
		} else if at := strings.LastIndex(front[start:], `:\/\/`); at >= 0 {
			start += at + len(`:\/\/`)
		} else {
			start += strings.IndexByte(front[start:], '=') + 1
		}
		lead, userinfo = front[:start], front[start:]
	}
	lead, m.Scheme, m.InURL = cutScheme(lead)
	_, password, hasPassword := strings.Cut(userinfo, ":")
	// In https://example.com/?to=a@example.com the host has gone by. People do put a bare / into a database's password.
	if at := strings.IndexAny(userinfo, "/?"); m.InURL && at >= 0 && (!hasPassword || at < len(userinfo)-len(password) || leadingPort(password) != "" || isAny(m.Scheme, webSchemes)) {
		m.Scheme, m.InURL = "", false
		return
	}
	switch {
	case isDSN:
		m.Scheme, m.InURL = "mysql", true
	case strings.HasPrefix(userinfo, "jdbc:"):
		// Oracle has jdbc:oracle:thin:user/password@host.
		_, password, _ = strings.Cut(userinfo, "/")
		m.Scheme, m.InURL = "jdbc:oracle", true
	case hasPassword && m.Match.IsHost():
		m.InURL = true
	}
	if m.InURL {
		m.lead = lead
		if isRealValue(password) {
			m.Password = password
		}
	}
}

// cutScheme takes "scheme://" from the end of a text, also where JSON or a URL has escaped it.
func cutScheme(text string) (front, scheme string, found bool) {
	// gRPC leaves the place of the DNS server empty.
	if front, found = strings.CutSuffix(text, "dns:///"); found {
		return front, "grpc", true
	}
	for _, slashes := range [...]string{"//", `\/\/`, `\\/\\/`, "%2F%2F"} {
		if front, found = strings.CutSuffix(text, slashes); found {
			break
		}
	}
	// With a third slash, it is a file's path.
	if !found || strings.HasSuffix(front, "/") {
		return text, "", false
	}
	if strings.HasSuffix(front, "@") && strings.Contains(lastPart(front), "jdbc:oracle") {
		return front, "jdbc:oracle", true
	}
	named := strings.TrimSuffix(strings.TrimSuffix(front, ":"), "%3A")
	if named == front {
		return front, "", true
	}
	front = strings.TrimRight(named, letters+digits+"+")
	// JDBC and its like put their own name first.
	for _, driver := range [...]string{"jdbc:", "r2dbc:"} {
		front = strings.TrimSuffix(front, driver)
	}
	return front, strings.ToLower(named[len(front):]), true
}

func (m *Mention) readPort() {
	rest, found := strings.CutPrefix(m.rest, ":")
	if !found {
		return
	}
	// The port may be a variable's default too.
	if inner, isVariable := strings.CutPrefix(rest, "${"); isVariable {
		rest = strings.TrimLeft(strings.TrimLeft(inner, nameLetters), ":-=")
	}
	if m.Port = leadingPort(rest); m.Port != "" {
		m.rest = strings.TrimPrefix(rest[len(m.Port):], "}")
	}
}

// leadingPort returns the number that a text starts with, or "". A tag such as 1.2 or 7b is no port.
func leadingPort(text string) string {
	rest := strings.TrimLeft(text, digits)
	port := text[:len(text)-len(rest)]
	goesOn := strings.TrimLeft(rest, letters) != rest || len(rest) > 1 && rest[0] == '.' && strings.Contains(digits, rest[1:2])
	number, err := strconv.ParseUint(port, 10, 16)
	if goesOn || err != nil || number == 0 || port[0] == '0' {
		return ""
	}
	return port
}

// Key returns the name of the setting that the address belongs to. Field is the whole value's name, which counts
// where the text has no other.
func (m Mention) Key(field string) string {
	return cmp.Or(elementOf(m.lead), listOf(m.lead), keyOf(m.lead, field))
}

// IsHost is false for a name that is part of an e-mail address or an image reference.
func (m Mention) IsHost() bool {
	return m.Match.IsHost() || m.Scheme != "" && strings.HasSuffix(m.Before, "@") && !strings.HasPrefix(m.After, "@")
}

func (m Mention) inPath() bool { return strings.HasSuffix(m.Before, "/") && !m.InURL }

// isUser is true for the first mail in smtp://mail:password@mail.
func (m Mention) isUser() bool {
	at := strings.IndexAny(m.After, "@/?, \t\r\n\"'")
	return (m.InURL || strings.HasPrefix(m.After, ":")) && at >= 0 && m.After[at] == '@'
}

// IsUsedAsHost is true for a name in a URL, before a port, after -h, or in a field such as DB_HOST.
func (m Mention) IsUsedAsHost(field string) bool {
	if !m.IsHost() || m.inPath() || m.isUser() {
		return false
	}
	const dataSource = "data source="
	isDataSource := strings.EqualFold(m.lead[max(0, len(m.lead)-len(dataSource)):], dataSource) && !isAny(path.Ext(m.Name), ".db .db3 .mdb .sdf .sqlite3")
	return m.InURL || m.Port != "" || isDataSource || m.followsHostWord() || namesHost(m.variable) || namesHost(m.Key(field))
}

// namesHost is false for RabbitMQ's virtual host, which is a name on its server.
func namesHost(key string) bool {
	end := strings.ToLower(ending(key))
	return hostKey.MatchString(end) && !strings.HasSuffix(end, "vhost") && (!strings.Contains(end, "virtual") || !strings.HasSuffix(end, "host"))
}

func (m Mention) followsHostWord() bool {
	return strings.HasSuffix(m.lead, " ") && hostWord.MatchString(lastPart(m.lead))
}

// longestPart is as much of a key or a command as is read.
const longestPart = 48

func lastPart(text string) string { return text[max(0, len(text)-longestPart):] }

// ending returns enough of the end of a key for hostKey.
func ending(text string) string {
	const length = 16
	return text[max(0, len(text)-length):]
}
