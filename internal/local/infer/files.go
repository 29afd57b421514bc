package infer

// A file, an argument or a value such as JAVA_OPTS may hold several settings. Those are changed one by one, in place.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

// inner is a setting inside a text.
type inner struct {
	address.Pair
	meaning
	value string
}

func (next inner) name() string { return next.Path[strings.LastIndexByte(next.Path, '.')+1:] }

func innersOf(text string) (inners []inner) {
	for _, pair := range address.Pairs(text) {
		inners = append(inners, inner{pair, meaningOf(pair.Path), text[pair.Start:pair.End]})
	}
	return inners
}

// fileServer is a place in a text at which a server is named.
type fileServer struct {
	*server
	holder    manifest.ID
	key, host string
	offset    int
	// block is the path of the settings beside it, with a dot at its end, or "".
	block string
}

// distance is less for a setting that more likely speaks of this server. It is not ok for one that speaks of something else.
func (f fileServer) distance(next inner, k *kind) (distance int, ok bool) {
	const reach = 400
	distance = max(next.Start-f.offset, f.offset-next.Start)
	switch {
	case next.End < f.offset && f.offset-next.End <= len("@tcp(") && next.name() == "password":
		return -reach - 1, true
	case next.kind != nil && k != nil && !next.kind.mayBe(k):
		return 0, false
	case f.block != "" && strings.HasPrefix(next.Path, f.block):
		return min(distance, reach) - reach, true
	case f.block != "" && k == nil:
		return 0, false
	}
	return distance, distance < reach && (next.kind != nil || f.block == "" && !strings.Contains(next.Path, "."))
}

// nearest returns the value of the setting with a role that is most likely the server's, or "".
func (f fileServer) nearest(inners []inner, wanted role, k *kind) (value string) {
	least := 0
	for _, next := range inners {
		if distance, ok := f.distance(next, k); ok && next.role == wanted && (value == "" || distance < least) {
			value, least = next.value, distance
		}
	}
	return value
}

// findInFiles finds the servers that only a file or an argument names.
func (g *guesser) findInFiles() {
	// A later text may tell what a host is.
	defer func() {
		for i := range g.inFiles {
			g.inFiles[i].server = cmp.Or(g.inFiles[i].server, g.serverAt(g.inFiles[i].host))
		}
		g.inFiles = slices.DeleteFunc(g.inFiles, func(place fileServer) bool { return place.server == nil })
	}()
	for _, object := range g.Objects {
		if manifest.IsNeverApplied(object) || manifest.KindFor(object).Role == manifest.Autoscaler {
			continue
		}
		for _, text := range address.Settings(object) {
			text.Value = strings.ReplaceAll(text.Value, address.CutSuffix, "")
			var inners []inner
			for e := range address.Endpoints(text) {
				if !e.IsData || e.HasNoHost || g.serviceAt(e.Host) != nil || address.IsSQLInstance(e.Host) {
					continue
				}
				if inners == nil {
					inners = innersOf(text.Value)
				}
				g.addFromFile(object, text, e, inners)
			}
		}
	}
}

// serverAt returns the one that takes a host's place, or nil.
func (g *guesser) serverAt(host string) *server {
	if at := slices.IndexFunc(g.servers, func(s *server) bool { return slices.Contains(s.replaces, host) }); at >= 0 {
		return g.servers[at]
	}
	return nil
}

func (g *guesser) addFromFile(object manifest.Object, text address.Setting, e address.Endpoint, inners []inner) {
	place := fileServer{holder: manifest.Identify(object), key: text.Key, host: e.Host, offset: e.Start, server: g.serverAt(e.Host)}
	// The first is the line's own, such as a whole connection string.
	around := slices.DeleteFunc(slices.Clone(inners), func(next inner) bool { return e.Start < next.Start || e.Start >= next.End })
	if len(around) > 0 {
		place.block = strings.TrimSuffix(around[0].Path, around[0].name())
	}
	k := kindInFile(text, e, around, place.nearest(inners, driverRole, nil))
	if place.server != nil || k == nil || k.Type == otherType {
		g.inFiles = append(g.inFiles, place)
		return
	}
	known := login{host: e.Host, database: strings.TrimPrefix(e.Database, "/")}
	if e.HasPort {
		known.port = e.Ports[0]
	}
	for _, next := range append(around, inner{value: text.Value}) {
		if l := parseLink(next.value); l != nil {
			known.complete(l.login)
		}
	}
	known.complete(login{user: place.nearest(inners, userRole, k), database: place.nearest(inners, databaseRole, k)})
	isHidden := g.HidesSecrets && object["kind"] == "Secret"
	if isHidden {
		known.user, known.database = "", ""
	}
	at := slices.IndexFunc(g.servers, func(s *server) bool {
		return s.kind == k && (!k.isDatabase() || !isHidden && s.production.database == known.database)
	})
	if at < 0 {
		at = len(g.servers)
		g.servers = append(g.servers, &server{kind: k, from: text.Key + " of " + g.subject(object)})
	}
	place.server = g.servers[at]
	place.production.complete(known)
	place.addHost(e.Host)
	g.inFiles = append(g.inFiles, place)
}

// kindInFile goes by the nearest sign. Around are the settings whose value has the address.
func kindInFile(text address.Setting, e address.Endpoint, around []inner, driver string) *kind {
	if e.Scheme != "" {
		return kindOfScheme(e.Scheme)
	}
	found := kindThat(func(k *kind) bool {
		isMail := len(e.Ports) > 0 && k.Type == "smtp" && words("25 465 587").has(e.Ports[0])
		return isMail || len(e.Ports) > 0 && k.Signs.matches(e.Ports[0]) && (e.HasPort || len(e.Ports) < 3)
	})
	// Beside DB_CONNECTION=mysql, SEARCH_HOST is still no database.
	if slices.ContainsFunc(around, func(next inner) bool {
		return next.kind != nil && next.kind.isDatabase() || next.kind == nil && len(wordsOf(next.name())) == 1
	}) {
		found = cmp.Or(found, onlyKindIn(driver, kindNamed("database")))
	}
	for _, next := range append(around, inner{value: text.Value, meaning: meaningOf(text.Key)}) {
		if l := parseLink(next.value); l != nil {
			found = cmp.Or(found, l.kind)
		}
		if next.kind != nil && !next.kind.isVague() && next.kind.Type != "s3" {
			found = cmp.Or(found, next.kind)
		}
	}
	return found
}

// serversIn returns those that a setting's text names.
func (g *guesser) serversIn(s *setting) []fileServer {
	holder, key := manifest.ID{Kind: s.from.kind, Name: s.from.name}, s.from.key
	if s.from.name == "" {
		holder, key = manifest.Identify(s.in.workload), s.name
	}
	return slices.DeleteFunc(slices.Clone(g.inFiles), func(named fileServer) bool {
		return named.holder.Kind != holder.Kind || named.holder.Name != holder.Name || named.key != key
	})
}

// serverOf returns the one that a setting inside their text speaks of, or nil.
func serverOf(next inner, servers []fileServer) (found *server) {
	least := 0
	for _, named := range servers {
		if distance, ok := named.distance(next, named.kind); ok && (found == nil || distance < least) {
			found, least = named.server, distance
		}
	}
	return found
}

// changeInside replaces the credentials that a text has, and fits what it says of a server to the preview's own.
func (g *guesser) changeInside(s *setting, text string, credentials []address.Setting) {
	inners, servers, values := innersOf(text), g.serversIn(s), map[int]string{}
	// A service has not taken a hidden user or database, so the text takes the service's.
	isHidden, rewritten := g.HidesSecrets && s.from.kind == "Secret", 0
	for at, next := range inners {
		name, to := next.name(), serverOf(next, servers)
		isCredential := slices.ContainsFunc(credentials, func(found address.Setting) bool {
			return strings.HasPrefix(next.value, strings.TrimRight(found.Value, "}")) && (next.IsCalled(found.Key) || name == "password")
		})
		relinked := ""
		if isHidden {
			relinked = linkTo(servers, next.value)
		}
		switch {
		case next.Start < rewritten:
		case relinked != "":
			values[at], rewritten = relinked, next.End
		case isHidden && to != nil && (next.role == userRole || next.role == databaseRole) && to.kind.isDatabase():
			values[at] = to.field(string(next.role))
		case isCredential && to != nil && address.IsPassword(strings.Join(wordsOf(name), "_")):
			values[at] = to.field("password")
		case isCredential:
			values[at] = g.randomFor(next.value, name)
		case to != nil && next.role == tlsRole:
			if off, has := withoutTLS(&setting{name: name, value: next.value}, to.kind); has {
				values[at] = off
			}
		}
	}
	for _, at := range slices.Sorted(maps.Keys(values)) {
		place := g.placeOf(s) + "#" + shortestName(inners, values, at)
		if g.assigned[place] == nil {
			g.assigned[place] = &assignment{to: s, value: values[at], why: "What follows a # is a setting inside that text, which has production's login.", isInner: true}
			g.order = append(g.order, place)
		}
	}
}

// linkTo returns a link of the same form that leads to a service, without the given one's login. It returns "" for a text
// that is no link to one of the servers.
func linkTo(servers []fileServer, text string) string {
	text = strings.ReplaceAll(text, address.CutSuffix, "")
	s := &setting{value: text, link: parseLink(text)}
	at := slices.IndexFunc(servers, func(named fileServer) bool { return s.link != nil && s.link.host == named.host })
	if at < 0 {
		return ""
	}
	s.keepOnlyAddress()
	return s.link.write(servers[at].fields(), servers[at].kind)
}

// shortestName returns the end of a setting's path that names none which is to get another value.
func shortestName(inners []inner, values map[int]string, at int) string {
	path := inners[at].Path
	for start := len(path); start > 0; {
		start = strings.LastIndexByte(path[:start-1], '.') + 1
		isClear := true
		for other, next := range inners {
			isClear = isClear && (!next.IsCalled(path[start:]) || values[other] == values[at])
		}
		// A later pull request may add another setting of so common a name.
		if isClear && path[start:] != "enabled" {
			return path[start:]
		}
	}
	return path
}
