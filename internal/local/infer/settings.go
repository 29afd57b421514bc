package infer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// hole stands in a value for what is filled in only in the cluster.
const hole = "__hole__"

var (
	filledLater = regexp.MustCompile(`\{\{[^}]*\}\}|\$\([\w.-]+\)`)
	bucketURL   = regexp.MustCompile(`\bs3a?://([^\s/?"']+)`)
)

// origin is a key of a Secret or a ConfigMap.
type origin struct{ kind, name, key string }

// setting is one variable of one container.
type setting struct {
	name string
	// value is "" where only a store has it, and may have holes.
	value    string
	isStored bool
	// from is the zero origin for a value that stands in the container.
	from origin
	in   *container
	// hints are the other names that it goes by: its Secret's, its key's, and those in the store.
	hints string
	meaning
	// link is its value read as a URL or a connection string, or nil.
	link *link
}

// isKnown is true for a value with nothing missing.
func (s *setting) isKnown() bool { return !s.isStored && !strings.Contains(s.value, hole) }

type container struct {
	workload manifest.Object
	fields   map[string]any
	settings []*setting
	// opaque are the Secrets of which it takes all keys, where those are not known.
	opaque []string
}

func (c *container) image() string {
	name, _, _ := util.SplitImageName(manifest.Text(c.fields, "image"))
	return name
}

// port is its first, or else the most usual one.
func (c *container) port() string {
	if ports := manifest.Find(c.fields, "ports.*.containerPort"); len(ports) > 0 {
		return fmt.Sprint(ports[0].Value)
	}
	return "8080"
}

func (c *container) isInit() bool {
	return slices.Contains(manifest.Texts(c.workload, "spec.template.spec.initContainers.*.name"), manifest.Text(c.fields, "name"))
}

// runs is false for a CronJob's, which a preview suspends.
func (c *container) runs() bool {
	return manifest.KindFor(c.workload).Role != manifest.Schedule
}

func (c *container) setting(name string) *setting {
	if at := slices.IndexFunc(c.settings, func(s *setting) bool { return s.name == name }); at >= 0 {
		return c.settings[at]
	}
	return nil
}

// add replaces one of that name, as the kubelet does.
func (c *container) add(s *setting) {
	s.in = c
	c.settings = append(slices.DeleteFunc(c.settings, func(other *setting) bool { return other.name == s.name }), s)
}

// content returns the keys of a Secret or a ConfigMap, and what makes it. It is not ok for one that an operator
// fills in the preview too.
func (g *guesser) content(kind, name string) (content manifest.Content, maker manifest.Object, ok bool) {
	for _, maker := range g.providers.Of(kind, name) {
		if manifest.Is(maker, "", kind) || manifest.KindFor(maker).Role == manifest.SecretSource {
			return manifest.ContentOf(maker, name), maker, true
		}
	}
	return manifest.Content{HasMore: true}, nil, len(g.providers.Of(kind, name)) == 0
}

// read returns nil for a value that the preview gets as production does.
func (g *guesser) read(name string, from origin) *setting {
	content, maker, ok := g.content(from.kind, from.name)
	if !ok {
		return nil
	}
	s := &setting{name: name, from: from, hints: g.baseName(from.name) + " " + from.key, value: strings.TrimSpace(content.Value(from.key))}
	s.isStored = content.Keys[from.key] == nil || g.IsMadeUp != nil && g.IsMadeUp(from.name, from.key)
	if s.isStored {
		s.value = ""
	}
	if template := manifest.Text(maker, "spec", "target", "template", "data", from.key); s.isStored && strings.Contains(template, "://") {
		s.value, s.isStored = filledLater.ReplaceAllString(strings.TrimSpace(template), hole), false
	}
	for _, item := range manifest.Maps(maker, "spec.data.*") {
		if item["secretKey"] == from.key {
			s.hints += " " + strings.Join(manifest.Texts(item, "remoteRef.key remoteRef.property"), " ")
		}
	}
	return s
}

func (g *guesser) readContainers() {
	for _, object := range g.Objects {
		if !manifest.RunsPods(object) || manifest.IsNeverApplied(object) {
			continue
		}
		for _, fields := range manifest.Containers(object) {
			c := &container{workload: object, fields: fields}
			g.readSources(c)
			g.readVariables(c)
			for _, s := range c.settings {
				s.value = strings.ReplaceAll(s.value, address.CutSuffix, "")
				g.interpret(s)
			}
			c.shareKinds()
			for _, s := range c.settings {
				s.fitRoleToValue()
				if g.HidesSecrets && s.from.kind == "Secret" {
					s.keepOnlyAddress()
				}
			}
			c.addBuckets()
			g.addUnseen(c)
			g.containers = append(g.containers, c)
		}
	}
}

func (g *guesser) readSources(c *container) {
	for _, source := range manifest.List(c.fields, "envFrom") {
		kind, name := "Secret", manifest.Text(source, "secretRef", "name")
		if name == "" {
			kind, name = "ConfigMap", manifest.Text(source, "configMapRef", "name")
		}
		content, _, ok := g.content(kind, name)
		if ok && content.HasMore && kind == "Secret" {
			c.opaque = append(c.opaque, name)
		}
		for _, key := range slices.Sorted(maps.Keys(content.Keys)) {
			c.add(g.read(manifest.Text(source, "prefix")+key, origin{kind, name, key}))
		}
	}
}

func (g *guesser) readVariables(c *container) {
	for _, variable := range manifest.List(c.fields, "env") {
		s := &setting{name: manifest.Text(variable, "name")}
		secret, configMap := manifest.Map(variable, "valueFrom", "secretKeyRef"), manifest.Map(variable, "valueFrom", "configMapKeyRef")
		switch {
		case secret != nil:
			s = g.read(s.name, origin{"Secret", manifest.Text(secret, "name"), manifest.Text(secret, "key")})
		case configMap != nil:
			s = g.read(s.name, origin{"ConfigMap", manifest.Text(configMap, "name"), manifest.Text(configMap, "key")})
		case manifest.Get(variable, "valueFrom") != nil:
			s = nil
		default:
			s.value = filledLater.ReplaceAllStringFunc(manifest.Text(variable, "value"), func(mention string) string {
				if other := c.setting(strings.Trim(mention, "$()")); other != nil && other.isKnown() {
					return other.value
				}
				return hole
			})
			s = cmp.Or(g.readFileOf(c, s), s)
		}
		if s != nil {
			c.add(s)
		}
	}
}

// readFileOf returns the setting that DB_PASSWORD_FILE stands for, where that file is a Secret's.
func (g *guesser) readFileOf(c *container, s *setting) *setting {
	name, isFile := strings.CutSuffix(s.name, "_FILE")
	if !isFile {
		return nil
	}
	for _, mount := range manifest.Maps(c.fields, "volumeMounts.*") {
		file, isBelow := strings.CutPrefix(s.value, strings.TrimSuffix(manifest.Text(mount, "mountPath"), "/"))
		file = path.Join(manifest.Text(mount, "subPath"), strings.TrimPrefix(file, "/"))
		for _, read := range manifest.Reads(c.workload) {
			if !isBelow || read.Volume == nil || read.Volume["name"] != mount["name"] {
				continue
			}
			for _, item := range manifest.Maps(read.Source, "items.*") {
				if item["path"] == file {
					return g.read(name, origin{read.Kind, read.Name, manifest.Text(item, "key")})
				}
			}
			if len(read.Keys) == 0 && supply.IsKey(file) {
				return g.read(name, origin{read.Kind, read.Name, file})
			}
		}
	}
	return nil
}

// interpret goes by the value where it is a URL, then by the variable's name, and then by its key's and its Secret's.
func (g *guesser) interpret(s *setting) {
	s.meaning = meaningOf(s.name)
	if s.kind == nil && s.from.kind == "Secret" && s.from.key != s.name {
		if other := meaningOf(g.baseName(s.from.name) + "_" + s.from.key); other.role == s.role || s.role == noRole && other.role == urlRole {
			s.meaning = other
		}
	}
	if s.kind != nil && s.kind.Type == "mail" && (s.role == hostRole || s.role == urlRole) && !conventions().MailRelays.matches(strings.Join(wordsOf(s.name), "_")) {
		s.role = noRole
	}
	s.link = parseLink(s.value)
}

// shareKinds is for names such as STORE_ENDPOINT and STORE_PASSWORD, of which only a scheme or a port tells what they are for.
func (c *container) shareKinds() {
	told, hasAddress := map[string]*kind{}, map[string]bool{}
	nameless := slices.DeleteFunc(slices.Clone(c.settings), func(s *setting) bool { return s.kind != nil || s.role == noRole || s.topic == "" })
	for _, s := range nameless {
		_, port := splitHost(s.value)
		if s.role == portRole {
			port = s.value
		}
		if s.link != nil {
			told[s.topic] = cmp.Or(s.link.kind, told[s.topic])
		} else if s.role == portRole || s.role == hostRole || s.role == urlRole {
			told[s.topic] = cmp.Or(told[s.topic], kindThat(func(k *kind) bool { return k.Signs.matches(port) }))
		}
		hasAddress[s.topic] = hasAddress[s.topic] || s.role == hostRole || s.role == urlRole
	}
	for _, s := range nameless {
		if hasAddress[s.topic] {
			s.kind = told[s.topic]
		}
	}
}

func (s *setting) fitRoleToValue() {
	isWeb := strings.HasPrefix(s.value, "http")
	switch {
	case s.link != nil && (s.link.kind != nil || s.kind != nil):
		s.role, s.kind = urlRole, cmp.Or(s.link.kind, s.kind)
	case s.kind == nil, s.isStored:
	case kindNamed("s3").mayBe(s.kind):
		if s.role == urlRole {
			s.role = hostRole
		}
	case s.role == databaseRole && s.kind.isVague() && namesDriver(s):
		s.role = driverRole
	case s.role == urlRole && !isWeb && hostAndPort.MatchString(s.value) && strings.ContainsAny(s.value, ".:"):
		s.role = hostRole
	case s.role == urlRole, s.role == hostRole && (isWeb || !hostAndPort.MatchString(strings.TrimPrefix(s.value, "tls://")) && !strings.HasPrefix(s.value, "/cloudsql/")):
		s.role = noRole
	}
}

// namesDriver is true for DB=postgres and KC_DB=mysql.
func namesDriver(s *setting) bool {
	name, k := wordsOf(s.name), onlyKindIn(s.value, kindNamed("database"))
	return k != nil && (len(name) == 1 || name[len(name)-1] == "db" && k.Words.has(s.value))
}

// addBuckets adds a setting for each bucket that only a URL names, in a value or an argument.
func (c *container) addBuckets() {
	if !c.runs() || len(manifest.HookOf(c.workload)) > 0 {
		return
	}
	texts := manifest.Texts(c.fields, "command.* args.*")
	for _, s := range c.settings {
		texts = append(texts, s.value)
	}
	for _, match := range bucketURL.FindAllStringSubmatch(strings.Join(texts, " "), -1) {
		if supply.IsBucket(match[1]) {
			c.add(&setting{name: "s3://" + match[1], value: match[1], meaning: meaning{kind: kindNamed("s3"), role: bucketRole}})
		}
	}
}

// keepOnlyAddress forgets a user's and a database's name, and a URL's options.
func (s *setting) keepOnlyAddress() {
	switch match := anyURL.FindStringSubmatch(s.value); {
	case s.link != nil && match != nil:
		s.link = parseLink(match[1] + "://" + hole + ":" + hole + "@" + match[3])
	case s.link != nil:
		s.link.user, s.link.database = "", ""
	case s.role == userRole, s.role == databaseRole, s.role == bucketRole:
		s.value, s.isStored = "", true
	}
}
