package infer

import (
	"fmt"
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
