package infer

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

//go:embed conventions.yaml
var conventionsFile []byte

// words is a list with spaces between its items.
type words string

func (w words) has(word string) bool {
	return word != "" && strings.Contains(" "+string(w)+" ", " "+word+" ")
}

func (w words) hasAny(given []string) bool { return slices.ContainsFunc(given, w.has) }

func (w words) list() []string { return strings.Fields(string(w)) }

// pattern is a regular expression. One that is left out matches nothing.
type pattern struct{ compiled *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.compiled, err = regexp.Compile(string(text))
	return err
}

func (p pattern) matches(text string) bool { return p.compiled != nil && p.compiled.MatchString(text) }

// kind is a type of server, or a purpose that several serve.
type kind struct {
	// Type is that of a service, if there is such. Name is what init calls the service.
	Type, Name string
	// OneOf has the types that may be meant.
	OneOf words
	// Words stand in the names of its settings, and Schemes at the start of its URLs.
	Words, Schemes words
	// Signs match any text that speaks of it, and Libraries a list of dependencies that has a client of it.
	Signs, Libraries pattern
	// Images are the last parts of the names of images that run it. Login has their variables for each role.
	Images    words
	Login     map[role]words
	Superuser string
}

const otherType = "other"

// role is what a setting says about its server.
type role string

const (
	noRole        role = ""
	urlRole       role = "url"
	hostRole      role = "host"
	portRole      role = "port"
	userRole      role = "user"
	passwordRole  role = "password"
	databaseRole  role = "database"
	bucketRole    role = "bucket"
	regionRole    role = "region"
	tlsRole       role = "tls"
	pathStyleRole role = "pathStyle"
	driverRole    role = "driver"
)

// table is conventions.yaml, which explains each part.
type table struct {
	Kinds                                                []*kind
	Roles                                                map[role][]string
	Compounds, DatabaseURLs, MailRelays                  pattern
	Preparations, NotSteps                               pattern
	Qualifiers, LostOptions, LibraryFiles, SettingFiles  words
	OwnWords, OutsideWords, DjangoSettings, ComposeFiles words
	Forms                                                map[string]pattern
	Extensions                                           []struct {
		Name, Image string
		Signs       pattern
	}
	Jobs []struct {
		Does  string
		Once  bool
		Signs pattern
	}
	Frameworks []*framework
	Shapes     []struct {
		Names, Values pattern
		Value, Why    string
	}

	roleOf map[string]role
}

//nolint:gochecknoglobals // It is the embedded file, read once.
var conventions = sync.OnceValue(func() *table {
	t := &table{roleOf: map[string]role{}}
	if err := yaml.UnmarshalStrict(conventionsFile, t); err != nil {
		panic("conventions.yaml: " + err.Error())
	}
	for next, endings := range t.Roles {
		for _, ending := range endings {
			t.roleOf[ending] = next
		}
	}
	return t
})

func kindNamed(name string) *kind { return kindThat(func(k *kind) bool { return k.Type == name }) }

func kindThat(holds func(*kind) bool) *kind {
	if at := slices.IndexFunc(conventions().Kinds, holds); at >= 0 {
		return conventions().Kinds[at]
	}
	return nil
}

// kindOfScheme also reads jdbc:mysql, postgresql+asyncpg and db+postgresql.
func kindOfScheme(scheme string) *kind {
	parts := strings.FieldsFunc(strings.ToLower(scheme), func(r rune) bool { return r == ':' || r == '+' })
	return kindThat(func(k *kind) bool {
		return slices.ContainsFunc(k.Schemes.list(), func(start string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, start) })
		})
	})
}

// isVague is true for a purpose.
func (k *kind) isVague() bool { return k.OneOf != "" }

// mayBe reports whether both could be meant of one server.
func (k *kind) mayBe(other *kind) bool {
	return k == other || k.OneOf.has(other.Type) || other.OneOf.has(k.Type)
}

func (k *kind) isDatabase() bool { return kindNamed("database").mayBe(k) }

// meaning is what a setting's name says.
type meaning struct {
	kind *kind
	role role
	// topic has the words that tell its server from another of the kind.
	topic string
}

func wordsOf(name string) (all []string) {
	for _, word := range address.Words(name) {
		if parts := conventions().Compounds.compiled.FindStringSubmatch(word); parts != nil {
			all = append(all, parts[1], parts[2])
		} else {
			all = append(all, word)
		}
	}
	return all
}

// meaningOf has no kind for a name such as HOST, and no role for one such as DB_TIMEOUT.
func meaningOf(name string) meaning {
	const longestEnding = 4
	c, all := conventions(), wordsOf(name)
	if c.Forms["dotnet"].matches(name) {
		all = append([]string{"connectionstrings"}, append(all[min(2, len(all)):], "url")...)
	}
	if c.DatabaseURLs.matches(name) {
		return meaning{kind: kindNamed("database"), role: urlRole}
	}
	m := meaning{kind: kindNamed(otherType)}
	if !m.kind.Words.hasAny(all) {
		m.kind = kindThat(func(k *kind) bool { return k.Words.hasAny(all) })
	}
	rest := all
	for end := len(all); end > 0 && m.role == noRole; end-- {
		for start := max(0, end-longestEnding); start < end && m.role == noRole; start++ {
			m.role, rest = c.roleOf[strings.Join(all[start:end], " ")], all[:start]
		}
		// In DB_HOST_REPLICA, the role is not last.
		if !c.Qualifiers.has(all[end-1]) {
			break
		}
	}
	m.topic = strings.Join(slices.DeleteFunc(slices.Clone(rest), func(word string) bool {
		return c.Qualifiers.has(word) || kindThat(func(k *kind) bool {
			// CACHE_DATABASE_URL is another database than DATABASE_URL.
			return k.Words.has(word) && (k.Type != "queue" || m.kind == nil || !m.kind.isDatabase())
		}) != nil
	}), "-")
	return m
}

// NamesServer reports whether a setting's name says that it is the host or the URL of a database or a queue.
func NamesServer(name string) bool {
	m := meaningOf(name)
	return m.kind != nil && (m.role == urlRole || m.role == hostRole) && (m.kind.isDatabase() || kindNamed("queue").mayBe(m.kind))
}

// MayPrepareData is false for a hook whose name says that it does something else, such as purging a CDN.
func MayPrepareData(hook string) bool { return !conventions().NotSteps.matches(hook) }

// BareHost returns the host of one word that a setting has, or "", and whether a database or a queue is meant.
func BareHost(name, value string) (host string, isServer bool) {
	all, m := wordsOf(name), meaningOf(name)
	if l := parseLink(value); l != nil && l.kind != nil {
		host, isServer = l.host, l.kind.isDatabase() || kindNamed("queue").mayBe(l.kind)
	} else if len(all) > 1 && words("host hostname").has(all[len(all)-1]) && m.kind != nil {
		host, _ = splitHost(value)
		isServer = NamesServer(name)
	}
	if len(validation.IsDNS1035Label(host)) > 0 || words("localhost none null false disabled").has(host) {
		return "", false
	}
	return host, isServer
}

// IsForOutside reports whether a credential's name says that another party has issued it.
func IsForOutside(name string) bool {
	c, all := conventions(), wordsOf(name)
	m := meaningOf(name)
	isLogin := m.kind != nil && m.kind.Type != otherType && m.kind.Type != "s3" && m.role != noRole
	return c.OutsideWords.hasAny(all) && !c.OwnWords.hasAny(all) && !isLogin
}

// IsServersPassword reports whether a variable is one from which a server's image takes its password.
func IsServersPassword(name string) bool {
	return kindThat(func(k *kind) bool { return k.Login[passwordRole].has(name) }) != nil
}
