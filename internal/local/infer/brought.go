package infer

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

// brought is a server that the manifests run themselves. A preview has it too, and needs only a login that both sides know.
type brought struct {
	kind       *kind
	host, port string
	// login has the server's own settings, by their role.
	login map[role][]*setting
	in    *container
}

func (g *guesser) isServer(c *container) bool {
	return slices.ContainsFunc(g.brought, func(b *brought) bool { return b.in == c })
}

func (g *guesser) findBrought() {
	for _, object := range g.Objects {
		id := manifest.Identify(object)
		if suffix, port, answers := strings.Cut(manifest.KindOf(id).Answers, ":"); answers {
			g.addOperators(object, id.Name+suffix, port)
		}
		if !id.Is("", "Service") {
			continue
		}
		for _, c := range g.behind(object) {
			k := kindThat(func(k *kind) bool { return k.Images.has(path.Base(c.image())) })
			ports := manifest.Find(object, "spec.ports.*.port")
			if k == nil || c.isInit() || len(ports) == 0 || manifest.KindFor(c.workload).Role == manifest.Task || strings.HasSuffix(id.Name, "metrics") {
				continue
			}
			b := &brought{kind: k, host: id.Name, port: fmt.Sprint(ports[0].Value), login: map[role][]*setting{}, in: c}
			for next, names := range k.Login {
				b.login[next] = slices.DeleteFunc(slices.Clone(c.settings), func(s *setting) bool { return !names.has(s.name) })
			}
			if match := passwordArgument.FindStringSubmatch(strings.Join(manifest.Texts(c.fields, "command.* args.*"), " ")); match != nil && c.setting(match[1]) != nil {
				b.login[passwordRole] = []*setting{c.setting(match[1])}
			}
			g.brought = append(g.brought, b)
		}
	}
}

// passwordArgument finds the variable from which Redis takes its password.
var passwordArgument = regexp.MustCompile(`--requirepass[ =]"?\$[({]?(\w+)`)

// addOperators reads the login of CloudNativePG, which takes it from a Secret that the manifests name.
func (g *guesser) addOperators(object manifest.Object, host, port string) {
	b := &brought{kind: onlyKindIn(port, kindNamed("database")), host: host, port: port, login: map[role][]*setting{}}
	if secret := manifest.Text(object, "spec", "bootstrap", "initdb", "secret", "name"); secret != "" {
		database := cmp.Or(manifest.Text(object, "spec", "bootstrap", "initdb", "database"), "app")
		owner := cmp.Or(manifest.Text(object, "spec", "bootstrap", "initdb", "owner"), database)
		b.login[databaseRole], b.login[userRole] = []*setting{{value: database}}, []*setting{{value: owner}}
		if password := g.read("password", origin{"Secret", secret, "password"}); password != nil {
			b.login[passwordRole] = []*setting{password}
		}
		if user := g.read("username", origin{"Secret", secret, "username"}); user != nil && user.isStored {
			g.assign(user, Escape(owner), "The owner of "+g.subject(object)+"'s database.")
		}
	}
	g.brought = append(g.brought, b)
}

func (g *guesser) broughtAt(host string) *brought {
	for service := range address.Readings(host, "") {
		if at := slices.IndexFunc(g.brought, func(b *brought) bool { return b.host == service.Name }); at >= 0 {
			return g.brought[at]
		}
	}
	return nil
}

// nearest takes the server whose name has most in common with the client's. Of a server's several Services, the shortest
// name is the one for clients.
func nearest(candidates []*brought, gr *group) *brought {
	mine := wordsOf(manifest.Identify(gr.in.workload).Name + " " + gr.topic)
	score := func(b *brought) int {
		theirs := wordsOf(b.host)
		common := len(slices.DeleteFunc(slices.Clone(theirs), func(word string) bool { return !slices.Contains(mine, word) }))
		if words("headless hl read replica replicas slave").hasAny(theirs) {
			common = -1
		}
		return 1000*common - len(b.host)
	}
	return slices.MaxFunc(candidates, func(a, b *brought) int { return score(a) - score(b) })
}

// connect gives a client and a server of the manifests the same login, where a store had either's. B may be nil.
func (g *guesser) connect(gr *group, b *brought) {
	if b == nil {
		return
	}
	why := "The login of " + b.host + ", which the manifests run themselves."
	known := gr.known()
	to := login{host: b.host, port: b.port}
	// use gives the server its part of a login, once a client has that.
	use := func(next role, value string) string {
		for _, s := range b.login[next] {
			if next == passwordRole || !s.isKnown() {
				g.assign(s, value, why)
			} else if next != passwordRole {
				return Escape(s.value)
			}
		}
		return value
	}
	for _, s := range gr.settings {
		isShared := s.from.name != "" && slices.ContainsFunc(b.login[s.role], func(theirs *setting) bool { return theirs.from == s.from })
		hasPassword := s.role == passwordRole && s.value != "" || s.link != nil && s.link.password != "" && !strings.Contains(s.link.password, hole) && s.from.name != ""
		isAstray := (s.role == urlRole || s.role == hostRole) && known.host != "" && g.serviceAt(known.host) == nil
		if s.isKnown() && !hasPassword && !isAstray || !s.isStored && s.from.name == "" && !s.isKnown() || isShared && s.role == passwordRole && !s.isKnown() {
			continue
		}
		if len(b.login[passwordRole]) > 0 && (s.role == urlRole || s.role == passwordRole) {
			to.password = use(passwordRole, g.randomFor(b.login[passwordRole][0].value, b.host))
		} else if b.in == nil && (s.role == urlRole || s.role == passwordRole) {
			g.ask(s, "", "An operator makes the password of "+b.host+". Read it from that Secret with the parameter patches.")
			continue
		}
		if s.role == urlRole || s.role == userRole {
			to.user = use(userRole, cmp.Or(Escape(known.user), b.kind.Superuser, "default"))
		}
		if s.role == urlRole || s.role == databaseRole {
			to.database = use(databaseRole, cmp.Or(Escape(known.database), map[string]string{"postgres": to.user, "rabbitmq": "/"}[b.kind.Type], "app"))
		}
		if value, has := valueFor(s, gr, to, b.kind); has {
			g.assign(s, value, why)
		}
	}
}

// unreadPasswords finds the servers whose password is to be replaced, and of which no client in the manifests has a copy.
func (g *guesser) unreadPasswords() (doubts []string) {
	for _, b := range g.brought {
		for _, s := range b.login[passwordRole] {
			mentions := slices.DeleteFunc(slices.Clone(g.containers), func(c *container) bool {
				return c == b.in || !slices.ContainsFunc(c.settings, func(other *setting) bool { return strings.Contains(other.value, s.value) && other.kind != nil })
			})
			doubt := fmt.Sprintf("Previews get another password for %s, and no client has a setting for it. If one has it built in, remove that line from set.", b.host)
			if b.in != nil && s.isKnown() && s.value != "" && len(mentions) == 0 && g.assigned[g.placeOf(s)] == nil && !slices.Contains(doubts, doubt) {
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}
