package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// server is one that production gets from outside, and that becomes a service.
type server struct {
	kind *kind
	name string
	// production is its login there, as far as that is known.
	production login
	groups     []*group
	// replaces has its hosts, and the instances of its SQL proxies.
	replaces, buckets []string
	// marks are what tells it from another: a host, a Secret's key, or an image's variable.
	marks map[string]bool
	// from says where it was first seen, and why what tells its type, if that is not the same.
	from, why string
}

func (s *server) addHost(host string) {
	if host != "" && !slices.Contains(s.replaces, host) {
		s.replaces = append(s.replaces, host)
	}
}

func (g *guesser) findServers() {
	var loose []*group
	for _, c := range g.containers {
		if g.isServer(c) {
			continue
		}
		for _, gr := range groupsOf(c) {
			if len(gr.locators()) == 0 {
				loose = append(loose, gr)
			} else {
				g.place(gr)
			}
		}
	}
	g.findInFiles()
	for _, gr := range loose {
		g.placeLogin(gr)
	}
}

func isLoopback(host string) bool {
	return host == "localhost" || strings.HasPrefix(host, "127.") || host == "0.0.0.0"
}

// place finds a group's server.
func (g *guesser) place(gr *group) {
	known := gr.known()
	host, instances := known.host, []string(nil)
	switch service := g.serviceAt(host); {
	case isLoopback(host), host == "":
		instances = proxiedBy(gr, g.containersOf(gr.in.workload))
		if host != "" && len(instances) == 0 {
			return
		}
		host = ""
	case service == nil:
	case len(proxiedBy(gr, g.behind(service))) > 0:
		host, instances = "", proxiedBy(gr, g.behind(service))
	case manifest.Text(service, "spec", "type") == "ExternalName":
		host = strings.ToLower(strings.TrimSuffix(manifest.Text(service, "spec", "externalName"), address.CutSuffix))
	case manifest.Is(service, "", "Service") && manifest.Selector(service) == nil:
		// Its Endpoints are written by hand, and dropped.
		host = ""
	default:
		g.connect(gr, g.broughtAt(host))
		return
	}
	why := ""
	if gr.kind.isVague() {
		why = g.settle(gr)
	}
	brought := slices.DeleteFunc(slices.Clone(g.brought), func(b *brought) bool { return b.kind != gr.kind })
	switch {
	case gr.kind.Type == otherType:
	case gr.kind.isVague():
		g.askForType(gr)
	// A host of one word with no Service is most likely that server under a name that the overlay has changed.
	case !strings.Contains(host, ".") && len(instances) == 0 && len(brought) > 0:
		g.connect(gr, nearest(brought, gr))
	default:
		s := g.serverFor(gr, host, why)
		for _, replaced := range append(instances, host) {
			s.addHost(replaced)
		}
	}
}

// serviceAt returns the Service of the render that a host names, or the operator's resource that makes it.
func (g *guesser) serviceAt(host string) manifest.Object {
	for service := range address.Readings(host, "") {
		if found := g.providers.Of("Service", service.Name); len(found) > 0 && host != "" && (service.Namespace == "" || slices.Contains(g.Namespaces, service.Namespace)) {
			return found[0]
		}
	}
	return nil
}

func (g *guesser) containersOf(workload manifest.Object) []*container {
	id := manifest.Identify(workload)
	return slices.DeleteFunc(slices.Clone(g.containers), func(c *container) bool { return manifest.Identify(c.workload) != id })
}

// behind returns the containers that a Service leads to.
func (g *guesser) behind(service manifest.Object) []*container {
	selector := manifest.Selector(service)
	return slices.DeleteFunc(slices.Clone(g.containers), func(c *container) bool {
		return selector == nil || !manifest.Selects(manifest.Requirements(selector), manifest.Map(c.workload, "spec", "template", "metadata", "labels"))
	})
}

// proxiedBy returns the instances of the SQL proxies among some containers. A proxy with none in sight gives "".
func proxiedBy(gr *group, containers []*container) (instances []string) {
	for _, c := range containers {
		if !gr.kind.isDatabase() || gr.kind.Type == "mongodb" || !address.IsSQLProxy(c.fields) {
			continue
		}
		texts := manifest.Texts(c.fields, "command.* args.*")
		for _, s := range c.settings {
			texts = append(texts, s.value)
		}
		instances = append(instances, address.SQLInstances(strings.Join(texts, " "))...)
		if len(instances) == 0 {
			instances = []string{manifest.Text(c.fields, "name")}
		}
	}
	return instances
}

// serverFor returns the server that the group shares with an earlier one, or a new one. Only databases have to be kept apart.
func (g *guesser) serverFor(gr *group, host, why string) *server {
	known := gr.known()
	marks := []string{"image " + gr.in.image() + " " + gr.topic}
	if host != "" {
		marks = append(marks, "host "+host)
	}
	for _, s := range gr.locators() {
		if s.from.name != "" {
			marks = append(marks, fmt.Sprint(s.from))
		}
	}
	at := slices.IndexFunc(g.servers, func(s *server) bool {
		isOtherDatabase := s.production.database != "" && known.database != "" && s.production.database != known.database
		return s.kind == gr.kind && (!s.kind.isDatabase() || !isOtherDatabase && slices.ContainsFunc(marks, func(mark string) bool { return s.marks[mark] }))
	})
	if at < 0 {
		at = len(g.servers)
		g.servers = append(g.servers, &server{kind: gr.kind, marks: map[string]bool{}, why: why, from: g.describe(gr.locators()[0])})
	}
	s := g.servers[at]
	s.groups = append(s.groups, gr)
	s.production.complete(known)
	for _, mark := range marks {
		s.marks[mark] = true
	}
	for _, locator := range gr.locators() {
		// A replica has a host of its own.
		if own := (&group{kind: gr.kind, settings: []*setting{locator}}).known().host; !isLoopback(own) && g.serviceAt(own) == nil {
			s.addHost(own)
		}
		if locator.role == bucketRole && locator.isKnown() && supply.IsBucket(locator.value) && !slices.Contains(s.buckets, locator.value) {
			s.buckets = append(s.buckets, locator.value)
		}
	}
	return s
}

// placeLogin is for a user and a password with no address beside them. That is then in a file, or in the image.
func (g *guesser) placeLogin(gr *group) {
	if len(gr.all(passwordRole)) == 0 || gr.kind.Type == otherType || kindNamed("s3").mayBe(gr.kind) {
		return
	}
	servers := slices.DeleteFunc(slices.Clone(g.servers), func(s *server) bool { return !s.kind.mayBe(gr.kind) })
	brought := slices.DeleteFunc(slices.Clone(g.brought), func(b *brought) bool { return !b.kind.mayBe(gr.kind) })
	switch {
	case len(servers) == 1 && len(brought) == 0:
		servers[0].groups = append(servers[0].groups, gr)
		servers[0].production.complete(gr.known())
	case len(servers) == 0 && len(brought) > 0:
		g.connect(gr, nearest(brought, gr))
	}
}

// findInFiles finds the servers that only a file or an argument names.
func (g *guesser) findInFiles() {
	for _, object := range g.Objects {
		if manifest.IsNeverApplied(object) || manifest.KindFor(object).Role == manifest.Autoscaler {
			continue
		}
		for _, text := range address.Settings(object) {
			text.Value = strings.ReplaceAll(text.Value, address.CutSuffix, "")
			for e := range address.Endpoints(text) {
				isKnown := slices.ContainsFunc(g.servers, func(s *server) bool { return slices.Contains(s.replaces, e.Host) })
				if e.IsData && !e.HasNoHost && !isKnown && g.serviceAt(e.Host) == nil && !address.IsSQLInstance(e.Host) {
					g.addFromFile(object, text, e)
				}
			}
		}
	}
}

var (
	userInFile     = regexp.MustCompile(`(?i)\buser(?:name)?["']?\s*[:=]\s*["']?([\w.-]+)["']?\s*(?:[,;&\n]|$)`)
	databaseInFile = regexp.MustCompile(`(?i)\b(?:database|dbname|db_?name)["']?\s*[:=]\s*["']?([\w-]+)["']?\s*(?:[,;&\n]|$)`)
)

func (g *guesser) addFromFile(object manifest.Object, text address.Setting, e address.Endpoint) {
	k := kindOfScheme(e.Scheme)
	if k == nil && e.Scheme == "" && len(e.Ports) > 0 {
		k = kindThat(func(k *kind) bool {
			isMail := k.Type == "smtp" && words("25 465 587").has(e.Ports[0])
			return isMail || k.Signs.matches(e.Ports[0]) && (e.HasPort || len(e.Ports) < 3)
		})
	}
	if k == nil || k.Type == otherType {
		return
	}
	near := blockAround(text.Value, e.Start)
	known := login{host: e.Host, database: strings.TrimPrefix(e.Database, "/")}
	if e.HasPort {
		known.port = e.Ports[0]
	}
	if match := regexp.MustCompile(`://([\w.-]+)[:@][^\s/]*` + regexp.QuoteMeta(e.Host)).FindStringSubmatch(near); match != nil {
		known.user = match[1]
	}
	for part, finder := range map[*string]*regexp.Regexp{&known.user: userInFile, &known.database: databaseInFile} {
		if match := finder.FindStringSubmatch(near); match != nil && *part == "" {
			*part = match[1]
		}
	}
	at := slices.IndexFunc(g.servers, func(s *server) bool {
		return s.kind == k && (!k.isDatabase() || s.production.database == known.database)
	})
	if at < 0 {
		at = len(g.servers)
		g.servers = append(g.servers, &server{kind: k, from: text.Key + " of " + g.subject(object)})
	}
	g.servers[at].production.complete(known)
	g.servers[at].addHost(e.Host)
	g.inFiles = append(g.inFiles, fileServer{g.servers[at], manifest.Identify(object), text.Key, e.Start})
}

// blockAround returns the lines that are indented at least as far as the one at an offset, up to a blank line or a [section].
// A login further away may be another server's.
func blockAround(text string, offset int) string {
	const reach = 300
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	lines := strings.Split(text[max(0, start-reach):min(len(text), offset+reach)], "\n")
	own := strings.Count(text[max(0, start-reach):start], "\n")
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	belongs := func(line string) bool {
		return strings.TrimSpace(line) != "" && line[0] != '[' && indent(line) >= indent(lines[own])
	}
	first, last := own, own
	for first > 0 && belongs(lines[first-1]) {
		first--
	}
	for last+1 < len(lines) && belongs(lines[last+1]) {
		last++
	}
	return strings.Join(lines[first:last+1], "\n")
}

// fileServer is a place in a file at which a server is named.
type fileServer struct {
	*server
	holder manifest.ID
	key    string
	offset int
}
