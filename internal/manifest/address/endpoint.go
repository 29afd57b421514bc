package address

import (
	"cmp"
	"iter"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// CutSuffix ends a host that a preview must not reach. DNS answers for no name below it.
const CutSuffix = ".invalid"

// Endpoint is an address that may lead out of its namespace.
type Endpoint struct {
	// Host is in lower case. For a bucket, a cloud's queue or the instance of a SQL proxy, it is that name.
	Host string
	// Start and End are where the host stands in the setting's value.
	Start, End int
	// Database is the path after a database's host, which tells two databases on one server apart.
	Database string
	// Key is the name of the setting, and Scheme the URL's, if it has one.
	Key, Scheme string
	// Ports has the port that is written, or else the usual ones. It is empty where nothing tells.
	Ports []string
	// HasPort is true where the one port is certain.
	HasPort bool
	// Password is the one that stands in the same URL or connection string.
	Password string
	// IsData is true for a database, cache, queue, object store or mail relay, and IsAPI for a program's API.
	IsData, IsAPI bool
	// IsPrivate is true for a host in a private network.
	IsPrivate bool
	// HasNoHost is true for a bucket or a cloud's queue, which is reached through the cloud's own API.
	HasNoHost bool
	// Service is the address of a Service, read. It is the zero Service for a host outside the cluster.
	Service Service
}

// IsMail is true for a relay.
func (e Endpoint) IsMail() bool {
	return strings.HasPrefix(e.Scheme, "smtp") || len(e.Ports) > 0 && isAny(e.Ports[0], "25 465 587 1025 2525") || hasAny(Words(e.Key), "smtp "+mailWords)
}

var (
	upstream       = regexp.MustCompile(`\bupstream\s+(\S+)\s*\{`)
	databasePath   = regexp.MustCompile(`^\)?(/[^\s?"';]+)`)
	inlinePassword = regexp.MustCompile(`(?i)(?:^|[\s;&?"'])(?:password|passwd|pwd|sharedaccesskey|accountkey)=([^\s;&"']+)`)
	// These make a connection string of ADO.NET, ODBC or libpq.
	connectionString = regexp.MustCompile(`(?i)(^|[\s;"'(])(database|initial catalog|dbname|data source|service_name)\s*=`)
)

const (
	// These schemes have a file or a key where others have a host.
	hostlessSchemes = "file unix sqlite sqlite3 classpath docker oci op vault ref secret secretref env spiffe android ios app chrome"
	bucketSchemes   = "s3 s3a gs gcs"
	webSchemes      = "http https ws wss"
	callSchemes     = "grpc grpcs tcp udp ssl tls h2c"
	mailWords       = "mail email mailer"
	apiWords        = "api apis endpoint webhook graphql rpc grpc backend dsn"
	// A setting with one of these words lists who may call. Nothing connects to what it names.
	listWords = "allowed allow allowlist whitelist cors csp trusted noproxy nonproxyhosts"
	// A setting with one of these words, and only generalWords after it, names no server to call, as in ALLOWED_ORIGINS or BIND_ADDRESS.
	passiveWords = "origin origins audience listen bind advertise advertised dns resolver nameserver nameservers"
	generalWords = "host hosts hostname hostnames server servers addr address addresses endpoint endpoints url urls uri uris dsn h ip " +
		"node nodes seeds points primary replica master slave read write reader writer relay bootstrap cluster listeners"
	// One with these is a link or a public document.
	linkWords = "redirect callback issuer jwks discovery scope scopes proxy doc docs documentation help homepage link logo icon image schema spec " +
		"repo repository dashboard cdn"
	// These end the names of files and modules more often than those of namespaces.
	fileEndings = "conf cfg config ini toml yaml yml json xml properties env txt log pid sock pem crt key html js mjs ts py rb sh go jar php lua wsgi asgi sqlite sql port"
	programs    = ".py .js .mjs .cjs .ts .rb .go .php .lua .groovy .java .tpl .tmpl .jsonnet .vcl .sql"
)

// Endpoints yields the addresses in a setting that may lead out of its namespace, in order.
func Endpoints(setting Setting) iter.Seq[Endpoint] {
	return func(yield func(Endpoint) bool) {
		upstreams := sync.OnceValue(func() map[string]bool { return upstreamsOf(setting.Value) })
		for found := range hostname.Names(setting.Value) {
			// Most words of a large file end here. An address has a dot, or goes on with : or /, or follows [ or //.
			goesOn := strings.HasPrefix(found.After, ":") || strings.HasPrefix(found.After, "/") || strings.HasSuffix(found.Before, "[") || strings.HasSuffix(found.Before, "//")
			if !goesOn && !strings.Contains(found.Name, ".") {
				continue
			}
			endpoint, is := readCloudName(found, setting)
			if !is {
				endpoint, is = readEndpoint(found, setting)
			}
			if is && !isInComment(found) && !upstreams()[found.Name] && !yield(endpoint) {
				return
			}
		}
		if endpoint, is := readBucket(setting); is {
			yield(endpoint)
		}
	}
}

// upstreamsOf returns the names that nginx's configuration gives to groups of servers.
func upstreamsOf(text string) map[string]bool {
	if !strings.Contains(text, "upstream") {
		return nil
	}
	names := map[string]bool{}
	for _, match := range upstream.FindAllStringSubmatch(text, -1) {
		names[match[1]] = true
	}
	return names
}

func isInComment(found hostname.Match) bool {
	line := strings.TrimLeft(lastLine(found.Before), " \t")
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "// ")
}

// IsOnlyListed is true in a comment, and in a list of names that a program accepts or does not proxy.
func (m Mention) IsOnlyListed(field string) bool {
	return isInComment(m.Match) || isList(Words(lastPart(m.Key(field))))
}

func isList(words []string) bool {
	last := len(words) - 1
	for last > 0 && isAny(words[last], generalWords) && words[last-1] != "origin" {
		last--
	}
	return hasAny(words, listWords) || slices.Contains(words, "no") && slices.Contains(words, "proxy") || last >= 0 && isAny(words[last], passiveWords)
}

func readEndpoint(found hostname.Match, setting Setting) (Endpoint, bool) {
	if !strings.Contains(found.Name, ".") || !mayBeWholeHost(found) {
		return Endpoint{}, false
	}
	// MySQL's clients take -hHOST.
	if host, hasFlag := strings.CutPrefix(found.Name, "-h"); hasFlag && host[0] != '.' && (found.Before == "" || strings.HasSuffix(found.Before, " ")) {
		found.Name, found.Before, found.Start = host, found.Before+" -h ", found.Start+len("-h")
	}
	m := Read(found)
	e := Endpoint{Host: strings.ToLower(m.Name), Start: m.Start, End: m.Start + len(m.Name), Scheme: m.Scheme, Password: m.Password}
	if !m.IsHost() || m.inPath() || m.isUser() || isAny(m.Scheme, hostlessSchemes) || isAny(m.Scheme, bucketSchemes) {
		return e, false
	}
	form := e.readHost(m, setting.IsTarget)
	isCertain := m.InURL || m.Port != "" || e.Service.Domain != "" || setting.IsAddress || setting.IsTarget || isManaged(e.Host)
	if form == noHost || !isCertain && !standsAlone(m, setting) {
		return e, false
	}
	e.Key = m.Key(setting.Key)
	// A password may look like anything, and must not be shown as a host.
	if !m.InURL && isCredentialKey(lastPart(e.Key), true) && !m.followsHostWord() {
		return e, false
	}
	words := Words(lastPart(e.Key) + " " + m.variable)
	if e.Key != setting.Key && !setting.isFile() {
		words = append(Words(lastPart(setting.Key)), words...)
	}
	isMailbox := hasAny(words, "from sender reply") && isAny(lastOf(words), "address addr")
	if !isCertain && (isMailbox || !m.IsUsedAsHost(setting.Key) && !m.IsUsedAsHost(setting.ReadAs) && !e.isNamedAsServer(words)) {
		return e, false
	}
	e.classify(m, setting, words)
	// After curl -o and du -h comes a file.
	isDoubtful := form == oddHost && !m.InURL || form == bareService && !isCertain && m.followsHostWord() && strings.Contains(lastLine(lastPart(m.lead)), " -")
	return e, e.IsData || !isDoubtful && !isList(words)
}

// mayBeWholeHost is false for a variable's or a setting's name, a call, a wildcard, a network, and the start of a longer name.
func mayBeWholeHost(found hostname.Match) bool {
	for _, start := range [...]string{"$", "${", "$(", "#{", "%{", "%(", "{{", "{{ ", " .", "{.", "(."} {
		if strings.HasSuffix(found.Before, start) {
			return false
		}
	}
	for _, rest := range [...]string{"(", "=", " =", ".$", ".{", ".%", `\.`} {
		if strings.HasPrefix(found.After, rest) {
			return false
		}
	}
	isNetwork := strings.HasPrefix(found.After, "/") && leadingPort(found.After[1:]) != "" && strings.Trim(found.Name, digits+".") == "" &&
		!strings.HasSuffix(found.Before, "/") && !strings.HasSuffix(found.Before, "@")
	return !isNetwork && found.Name[0] != '*' && !strings.HasSuffix(found.Name, "-") && !strings.HasSuffix(found.Name, CutSuffix)
}

// hostForm is what a name's labels alone make of it.
type hostForm int

const (
	noHost hostForm = iota
	// plainHost is an IP address, a name in a known domain, or a Service's with svc.
	plainHost
	// bareService is NAME.NAMESPACE, and oddHost a longer name in a domain that nobody knows. A file or a class may have either form.
	bareService
	oddHost
)

// readHost sets Service or IsPrivate. IsTarget is that of the setting.
func (e *Endpoint) readHost(m Mention, isTarget bool) hostForm {
	service := SplitService(e.Host)
	if m.followsVariable && service.Domain == "" {
		// The variable is the Service's name.
		if whole := SplitService("*." + e.Host); whole.Domain != "" {
			service = whole
		}
	}
	_, isData := serverByScheme(m.Scheme)
	_, isNumbered := StatefulSetOf(service.Pod)
	_, last := cutLastLabel(e.Host)
	switch {
	case service.Domain != "":
		// A public name may have svc in it too.
		if service.HasUsualDomain() || m.Scheme != "https" {
			e.Service = service
		}
		return plainHost
	case isOutsideName(e.Host) && !isCalledAsService(m, service, isTarget):
		// In ranker.ml:8080, a country's domain is more likely a namespace. To name it as a host opens it either way.
		e.IsPrivate = isPrivate(e.Host) || strings.Count(e.Host, ".") == 1 && len(last) == len("ml") && last != "io" && hasOddPort(m)
		return plainHost
	case m.Scheme != "" && m.Port == "" && !isData && !isAny(m.Scheme, webSchemes+" "+callSchemes):
		// In a URI such as ivo://org.example, nothing is called.
		return noHost
	case m.Name != e.Host || last[0] < 'a' || e.Host[0] == '-' || InCluster("."+e.Host) || e.Host == "cluster.local" || m.followsVariable,
		!m.InURL && isAny(last, fileEndings):
		return noHost
	case service.Name == "" || service.Pod != "" && !isNumbered:
		e.IsPrivate = true
		return oddHost
	case service.Name[0] < 'a' || strings.Contains(e.Host, "_"):
		return noHost
	}
	e.Service = service
	return bareService
}

func hasOddPort(m Mention) bool {
	return m.Port != "" && m.Port != "80" && m.Port != "443" && !isAny(m.Scheme, "https wss")
}

// isCalledAsService is for a namespace whose name is also a top-level domain. No public site is called as
// http://billing.prod or otel.tools:4317, and a route's backend is seldom one.
func isCalledAsService(m Mention, service Service, isTarget bool) bool {
	const usualNamespaces = "prod data search tools services network storage security systems management"
	isWord := len(service.Namespace) > 3 && !isAny(service.Namespace, "test example info name") || isAny(service.Namespace, "dev app")
	isPlain := m.Scheme != "" && !isAny(m.Scheme, "https wss") && (m.Scheme != "http" || isAny(service.Namespace, usualNamespaces))
	return service.Name != "" && service.Pod == "" && isWord && (isPlain || isTarget && m.Scheme != "https" || hasOddPort(m)) && !isPrivate(service.String()) && !m.followsVariable
}

// standsAlone is true for a name that is all of a value or an argument. In a program, host = config.host is no address.
func standsAlone(m Mention, setting Setting) bool {
	if m.rest != "" && !strings.ContainsAny(m.rest[:1], " \t\r\n\"',;<)]}/:\\") || strings.HasPrefix(m.rest, ": ") || strings.HasPrefix(m.rest, ":\n") {
		return false
	}
	if lead := strings.TrimRight(m.lead, " \t"); lead != "" && !strings.ContainsAny(lead[len(lead)-1:], "=:\"',[(>-\n") && !m.followsHostWord() {
		return false
	}
	isQuoted := strings.HasSuffix(m.Before, `"`) || strings.HasSuffix(m.Before, "'")
	return isQuoted || !isAny(path.Ext(setting.Key), programs)
}

// isNamedAsServer is for a setting such as SMTP_RELAY or DB_PRIMARY, which has no word for a host.
func (e *Endpoint) isNamedAsServer(words []string) bool {
	_, isServer := serverByWords(words)
	_, last := cutLastLabel(e.Host)
	// Newer top-level domains are common words, which a topic's or a class's name may end in too.
	looksLikeHost := e.IsPrivate || strings.Count(e.Host, ".") >= 2 && (len(last) <= 3 || isAny(last, "test example cloud"))
	isMailRelay := hasAny(words, mailWords) && slices.Contains(words, "relay")
	// With any other word last, as in KAFKA_TOPIC or ORACLE_VERSION, it names something on that server.
	_, endsInServer := serverByWords([]string{lastOf(words)})
	isWhole := endsInServer && !isAny(lastOf(words), "queue database db") || isAny(lastOf(words), generalWords) || slices.Contains(words, "host")
	return e.Service.Name == "" && looksLikeHost && (isServer || isMailRelay) && isWhole
}

// classify says what kind of server it is, and on which ports.
func (e *Endpoint) classify(m Mention, setting Setting, words []string) {
	isWeb := isAny(e.Scheme, webSchemes)
	line := lastLine(m.Before) + m.Name + firstLine(m.After)
	port := cmp.Or(m.Port, portAfter(m))
	around := words
	if _, isNamed := serverByWords(words); !isNamed || port == "" && !m.InURL {
		var beside string
		around, beside = surroundings(m, setting, e.Key, words)
		if !m.InURL {
			port = cmp.Or(port, beside)
		}
	}
	kind, isData := serverByScheme(e.Scheme)
	if !isData && (!hasAny(words, linkWords) && !isList(words) || !m.InURL && !isList(words) && hostKey.MatchString(ending(e.Key))) {
		kind, isData = serverByWords(around)
		// Rails has MAILER_DEFAULT_URL_HOST for the links in its mail.
		if hasAny(around, mailWords) && !hasAny(around, "url asset base") && !m.InURL && !isData {
			kind, isData = serverByScheme("smtp")
		}
	}
	if first, _, _ := strings.Cut(e.Host, "."); !isData && !isList(words) && !hasAny(words, linkWords) && strings.Count(e.Host, ".") > 1 {
		// A host such as smtp.example.com says it itself. Over HTTP, db.example.com may as well be a page about one.
		if !isWeb && !setting.IsAddress {
			kind, isData = serverByWords(Words(first))
		}
		isData = isData || isAny(first, "s3 minio object-storage objectstorage") || strings.Contains(e.Host, ".s3.")
	}
	if !isData && !isWeb && strings.Contains(line, "=") && connectionString.MatchString(line) {
		kind, isData = serverByScheme("jdbc")
	}
	isStore := isManaged(e.Host) && !isList(words) && (!isWeb || !hasAny(words, linkWords))
	e.IsData = isData || isStore || isAny(port, dataPorts)
	e.Ports, e.HasPort = portsOf(port, e.Scheme, kind, isStore), port != "" || isWeb
	if match := inlinePassword.FindStringSubmatch(line); match != nil && e.Password == "" && isRealValue(match[1]) {
		e.Password = match[1]
	}
	if e.IsData {
		if match := databasePath.FindStringSubmatch(m.rest); match != nil {
			e.Database = match[1]
		}
		return
	}
	isBare := e.Service.Name != "" && e.Service.Domain == ""
	isLink := hasAny(words, linkWords) && e.Password == ""
	speaksAPI := e.Scheme == "" || isWeb || isAny(e.Scheme, callSchemes)
	e.IsAPI = speaksAPI && !isBare && !isLink && (hasAny(words, apiWords) || looksLikeAPI(e.Host) || e.Password != "" || setting.IsAddress)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// portAfter reads the port in SQL Server's host,1433 and in nc -z host 5432.
func portAfter(m Mention) string {
	if strings.HasPrefix(m.rest, ",") || strings.HasPrefix(m.rest, " ") && m.followsHostWord() {
		return leadingPort(m.rest[1:])
	}
	return ""
}

// surroundings returns a key's words with those that say more where it is as general as host, and the port that is set beside it.
func surroundings(m Mention, setting Setting, key string, words []string) (around []string, port string) {
	const general = generalWords + " external name command args connection string"
	context, port := setting.Around, setting.Port
	if setting.Value != m.Name {
		within := blockAround(setting.Value, m.Start, m.Start+len(m.Name), key)
		port = cmp.Or(within.port(key), port)
		switch {
		case m.followsHostWord():
			// The program's name is on the line, as in psql -h.
			return Words(lastPart(lastLine(m.lead)) + " " + context), port
		case setting.isFile():
			context = within.name + " " + lastPart(setting.Key)
		default:
			context += " " + within.name
		}
		if !m.InURL && hostKey.MatchString(ending(key)) {
			context = within.drivers() + " " + context
		}
	}
	if slices.ContainsFunc(Words(lastPart(key)), func(word string) bool { return !isAny(word, general) }) {
		context = ""
	}
	return slices.Concat(words, Words(context+" "+setting.ReadAs)), port
}

func portsOf(written, scheme string, kind server, isStore bool) []string {
	switch {
	case written != "":
		return []string{written}
	case scheme == "http" || scheme == "ws":
		return []string{"80"}
	case scheme == "https" || scheme == "wss", kind.ports == "" && isStore:
		return []string{"443"}
	}
	return strings.Fields(kind.ports)
}

// looksLikeAPI is true for a host such as api.example.com, ordersapi.example.com or billing.internal.example.com.
func looksLikeAPI(host string) bool {
	first, _, _ := strings.Cut(host, ".")
	return strings.HasSuffix(first, "api") || hasAny(Words(host), "api internal prod production")
}

// CutForm returns what takes the place of a host as it is written.
func CutForm(written string) string {
	// No suffix can follow an IPv6 address.
	if ip, err := netip.ParseAddr(strings.Trim(written, "[]")); err == nil && ip.Is6() {
		return strings.ReplaceAll(ip.StringExpanded(), ":", "-") + CutSuffix
	}
	return written + CutSuffix
}
