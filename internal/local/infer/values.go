package infer

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// assignment is an entry of set, before it has its shortest name.
type assignment struct {
	to         *setting
	value, why string
	// isInner is true for one that changes a setting inside the value.
	isQuestion, isInner bool
}

// place is what an entry of set would change: a key, or a variable of one workload.
func (g *guesser) placeOf(s *setting) string {
	if s.from.name != "" {
		return s.from.kind + "/" + g.baseName(s.from.name) + "/" + s.from.key
	}
	return g.subject(s.in.workload) + "/" + s.name
}

// assign keeps the first value for each place.
func (g *guesser) assign(s *setting, value, why string) {
	if place := g.placeOf(s); g.assigned[place] == nil {
		g.assigned[place] = &assignment{to: s, value: value, why: why}
		g.order = append(g.order, place)
	}
}

func (g *guesser) ask(s *setting, value, question string) {
	if g.assigned[g.placeOf(s)] == nil {
		g.assign(s, value, question)
		g.assigned[g.placeOf(s)].isQuestion = true
	}
}

// valueFor returns what a setting has to be for another server. It has none where production's value still holds.
func valueFor(s *setting, gr *group, to login, k *kind) (value string, has bool) {
	switch s.role {
	case urlRole:
		if s.link != nil {
			return s.link.write(to, k), true
		}
		return linkByName(s.name, len(gr.all(passwordRole)) > 0, to, k), true
	case hostRole:
		return hostValue(s, gr, to, k), true
	case portRole:
		return to.port, true
	case userRole:
		return to.user, true
	case passwordRole:
		return to.password, s.isStored || s.value != "" || k.Type != "redis"
	case databaseRole:
		if k.Type == "redis" {
			return "0", s.isStored
		}
		return to.database, true
	case tlsRole:
		return withoutTLS(s, k)
	case pathStyleRole:
		if strings.Contains(strings.ToLower(s.name), "addressing") {
			return "path", s.value != "path"
		}
		return "true", !strings.EqualFold(s.value, "true")
	case regionRole:
		return "us-east-1", s.isStored
	case driverRole:
		return k.Type, s.isStored
	}
	return "", false
}

func hostValue(s *setting, gr *group, to login, k *kind) string {
	_, port := splitHost(s.value)
	name, hasPortSetting := wordsOf(s.name), len(gr.all(portRole)) > 0
	isURL := strings.Contains(s.value, "://") || s.isStored && !words("host hostname").hasAny(name) && !hasPortSetting
	switch {
	case k.Type == "s3" && isURL:
		return cmp.Or(to.url, "http://"+to.host+":"+to.port)
	case port != "", !hasPortSetting && (k.Type == "s3" || s.isStored && slices.Contains(name, "addr")):
		return to.host + ":" + to.port
	}
	return to.host
}

// withoutTLS turns a switch off in its own spelling. No client could verify a preview's server.
func withoutTLS(s *setting, k *kind) (value string, has bool) {
	name := wordsOf(s.name)
	off := map[string]string{
		"true": "false", "True": "False", "TRUE": "FALSE", "1": "0", "yes": "no", "on": "off", "https": "http", "rediss": "redis", "amqps": "amqp", "smtps": "smtp",
		"require": "disable", "verify-ca": "disable", "verify-full": "disable", "REQUIRED": "PREFERRED", "VERIFY_CA": "PREFERRED", "VERIFY_IDENTITY": "PREFERRED",
		"always": "never", "tls": "none", "ssl": "none", "starttls": "none",
	}[s.value]
	switch {
	case !s.isStored && off == "none" && s.name == "MAIL_ENCRYPTION":
		return "null", true
	case !s.isStored:
		return off, off != ""
	case words("scheme protocol").hasAny(name):
		return cmp.Or(map[string]string{"s3": "http", "rabbitmq": "amqp"}[k.Type], k.Type), true
	case words("sslmode mode").hasAny(name) && k.Type == "postgres":
		return "disable", true
	}
	return "false", true
}

func (s *server) field(name string) string { return "${services." + s.name + "." + name + "}" }

// fields returns the references that lead to its service.
func (s *server) fields() login {
	to := login{s.field("host"), s.field("port"), s.field("user"), s.field("password"), s.field("database"), s.field("url")}
	if s.kind.Type == "s3" {
		to.user, to.password, to.url = s.field("accessKey"), s.field("secretKey"), s.field("endpoint")
	}
	return to
}

// wire points a service's settings at it, and returns its entry of services.
func (g *guesser) wire(s *server) Entry {
	to := s.fields()
	fields, actual := g.describeService(s)
	why := "These lead to " + s.name + "."
	for _, gr := range s.groups {
		for _, next := range gr.settings {
			value, has := valueFor(next, gr, to, s.kind)
			if next.role == bucketRole {
				value, has = s.field("bucket"), !slices.Contains(s.buckets, next.value)
			}
			// What is the same stays as it is. Redis asks for no password only where its host is handed out.
			isSame := next.isKnown() && map[string]string{to.port: actual.port, to.user: actual.user, to.database: actual.database}[value] == next.value && next.value != ""
			isReplaced := value == to.host && slices.Contains(s.replaces, strings.ToLower(next.value)) && s.kind.Type != "redis"
			if has && !isSame && !isReplaced {
				g.assign(next, value, why)
			}
		}
		g.addLacking(s, gr, to)
	}
	comment := "From " + s.from + "."
	if s.why != "" {
		comment += " Its type is from " + s.why + "."
	}
	for _, extension := range conventions().Extensions {
		if s.kind.Type == "postgres" && (extension.Signs.matches(g.libraries()) || slices.ContainsFunc(g.Objects, func(o manifest.Object) bool { return g.mentions(o, extension.Signs) })) {
			fields, comment = append(fields, "image: "+Quote(extension.Image)), comment+" There is a sign of "+extension.Name+"."
			break
		}
	}
	return Entry{Comment: comment, Key: s.name, Value: "{" + strings.Join(fields, ", ") + "}", Service: s.name}
}

// describeService keeps production's user, database and port where a service can have them.
func (g *guesser) describeService(s *server) (fields []string, actual login) {
	t := supply.TypeNamed(s.kind.Type)
	fields, actual = []string{"type: " + s.kind.Type}, login{port: strconv.Itoa(t.Port), user: t.User, database: t.Database}
	add := func(name string, part *string, value string) {
		if value != *part {
			*part, fields = value, append(fields, name+": "+Quote(value))
		}
	}
	hasSetting := func(roles ...role) bool {
		return slices.ContainsFunc(s.groups, func(gr *group) bool { return len(gr.all(roles...)) > 0 })
	}
	switch user := s.production.user; {
	case t.User == "" || s.kind.Type == "s3" || s.kind.Type == "smtp":
	case t.IsUser(user):
		add("user", &actual.user, user)
	case s.kind.Superuser != "" && !hasSetting(userRole, urlRole):
		// A client with no setting for it most often has this one built in.
		add("user", &actual.user, s.kind.Superuser)
	}
	if t.Database != "" && s.production.database != "" && t.IsDatabase(s.production.database) {
		add("database", &actual.database, s.production.database)
	}
	// A port that stands in a file, or is built in, has to stay. 465 tells many clients to start with TLS.
	port := s.production.port
	if s.kind.Type == "smtp" && (port == "465" || port == "" && !hasSetting(portRole, urlRole)) {
		port = "587"
	}
	if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 && s.kind.Type != "s3" && int(number) != t.PagePort && port != actual.port {
		actual.port, fields = port, append(fields, fmt.Sprint("port: ", number))
	}
	if len(s.buckets) > 0 {
		fields = append(fields, "buckets: "+quoteAll(s.buckets))
	}
	// One host may have several databases, and one service can take its place.
	s.replaces = slices.DeleteFunc(s.replaces, func(host string) bool {
		return g.isReplaced[host] || host == s.name || g.followsRelease(host) || !supply.IsReplaceable(host) || s.kind.Type == "s3" || !g.canReplace(host)
	})
	for _, host := range s.replaces {
		g.isReplaced[host] = true
	}
	if len(s.replaces) > 0 {
		fields = append(fields, "replaces: "+quoteAll(s.replaces))
	}
	return fields, actual
}

// canReplace is false for a host that stands nowhere in one piece, as where variables make it up.
func (g *guesser) canReplace(host string) bool {
	if slices.ContainsFunc(g.containers, func(c *container) bool { return address.IsSQLProxy(c.fields) && c.fields["name"] == host }) {
		return true
	}
	return (strings.Contains(host, ".") || address.IsSQLInstance(host)) && slices.ContainsFunc(g.texts(), func(text string) bool {
		return address.IsSQLInstance(host) && strings.Contains(text, host) || hostname.Mentioned(context.Background(), text, map[string]bool{host: true})[host]
	})
}

// addLacking gives a container the settings that production has elsewhere: in a Secret with unknown keys, or in a cloud identity.
func (g *guesser) addLacking(s *server, gr *group, to login) {
	add := func(name, value, why string) {
		lacking := &setting{name: name, in: gr.in}
		if len(gr.in.opaque) > 0 && s.kind.Type != "s3" {
			lacking.from = origin{"Secret", gr.in.opaque[len(gr.in.opaque)-1], name}
		}
		if other := gr.in.setting(name); other == nil {
			g.assign(lacking, value, why)
		} else if other.role != bucketRole && (other.isStored || value != "us-east-1") {
			g.assign(other, value, why)
		}
	}
	if s.kind.Type == "s3" && gr.in.runs() {
		why := "AWS's libraries read these, and so reach " + s.name + "."
		if len(gr.all(hostRole)) == 0 {
			add("AWS_ENDPOINT_URL_S3", to.url, why)
		}
		if len(gr.all(passwordRole)) == 0 {
			add("AWS_ACCESS_KEY_ID", to.user, why)
			add("AWS_SECRET_ACCESS_KEY", to.password, why)
		}
		if len(gr.all(regionRole)) == 0 {
			add("AWS_REGION", "us-east-1", why)
		}
		return
	}
	hosts := gr.all(hostRole)
	if !s.kind.isDatabase() || len(hosts) == 0 || len(gr.all(urlRole)) > 0 {
		return
	}
	stem := regexp.MustCompile(`(?i)host(name)?$|server$|addr(ess)?$|endpoint$`).ReplaceAllString(hosts[0].name, "")
	switch {
	case len(gr.all(passwordRole)) > 0:
	case len(gr.in.opaque) > 0:
		why := "The keys of that Secret are not known, so these are named after " + hosts[0].name + "."
		add(stem+"PASSWORD", to.password, why)
		if len(gr.all(userRole)) == 0 {
			add(stem+"USER", to.user, why)
			add(stem+"USERNAME", to.user, why)
		}
	case manifest.Text(gr.in.fields, "name") == manifest.Texts(gr.in.workload, manifest.KindFor(gr.in.workload).Pods.Below("spec.containers.*.name")+" spec.containers.*.name kind")[0]:
		g.ask(&setting{name: stem + "PASSWORD", in: gr.in}, to.password, "It has no setting for the password of "+s.name+". If it reads this one:")
	}
}

func (g *guesser) askForType(gr *group) {
	if gr.kind.Type == "bucket" {
		return
	}
	name, first := g.freeName(kindNamed(gr.kind.OneOf.list()[0]).Name, gr.topic), gr.locators()[0]
	if g.assigned[g.placeOf(first)] != nil {
		return
	}
	types := gr.kind.OneOf.list()
	g.questions = append(g.questions, Entry{
		Comment: fmt.Sprintf("Nothing says whether %s is %s. Choose, and uncomment its lines in set too:", g.describe(first), strings.Join(types, " or ")),
		Key:     name, Value: "{type: " + types[0] + "}", IsQuestion: true,
	})
	likely := &server{name: name, kind: kindNamed(types[0])}
	for _, s := range gr.settings {
		if value, has := valueFor(s, gr, likely.fields(), likely.kind); has {
			g.ask(s, value, "With the service "+name+":")
		}
	}
}

// entries gives each assignment its shortest name. A variable's own is enough where all of that name get one value.
func (g *guesser) entries() (entries []Entry) {
	values := map[string]map[string]bool{}
	note := func(name, place string) {
		if values[name] == nil {
			values[name] = map[string]bool{}
		}
		values[name][g.assigned[place].text()] = true
	}
	for _, c := range g.containers {
		for _, name := range manifest.Texts(c.fields, "env.*.name") {
			if c.setting(name) == nil {
				note(name, "")
			}
		}
		for _, s := range c.settings {
			note(s.name, g.placeOf(s))
		}
	}
	for _, from := range g.keys() {
		note(from.key, g.placeOf(&setting{from: from}))
	}
	isListed, lastWhy := map[string]bool{}, ""
	for _, place := range g.order {
		a := g.assigned[place]
		isOwnKey := a.to.from.name == "" || a.to.from.key == a.to.name && slices.Contains(g.keys(), a.to.from)
		// A word such as password would reach into a Secret that a later pull request adds.
		if isOwnKey && !a.isInner && a.to.name != strings.ToLower(a.to.name) && len(values[a.to.name]) == 1 && values[a.to.name][a.text()] && (a.to.from.name != "" || a.to.in.setting(a.to.name) != nil) {
			place = a.to.name
		}
		if target, _, _ := strings.Cut(place, "#"); isListed[place] || !supply.IsKey(path.Base(target)) {
			continue
		}
		next := Entry{Key: place, Value: a.value, IsQuestion: a.isQuestion}
		if match := serviceIn.FindStringSubmatch(a.value); match != nil {
			next.Service = match[1]
		}
		if a.why != lastWhy {
			next.Comment = a.why
		}
		isListed[place], lastWhy, entries = true, a.why, append(entries, next)
	}
	return entries
}

var serviceIn = regexp.MustCompile(`\$\{services\.([\w-]+)\.`)

// text is the same for two assignments that do the same, and "" for none.
func (a *assignment) text() string {
	if a == nil {
		return ""
	}
	return fmt.Sprint(a.isQuestion, a.value)
}
