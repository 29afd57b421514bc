package infer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// group is the settings of one container that speak of one server.
type group struct {
	in       *container
	kind     *kind
	topic    string
	settings []*setting
}

func (gr *group) all(roles ...role) []*setting {
	return slices.DeleteFunc(slices.Clone(gr.settings), func(s *setting) bool { return !slices.Contains(roles, s.role) })
}

// locators are the settings that say where the server is. A bucket's name is enough to find a cloud's.
func (gr *group) locators() []*setting {
	if kindNamed("s3").mayBe(gr.kind) {
		return gr.all(bucketRole)
	}
	return gr.all(urlRole, hostRole)
}

// known returns production's login, as far as the manifests spell it out.
func (gr *group) known() (l login) {
	for _, s := range gr.settings {
		var own login
		switch {
		case s.role == urlRole && s.link != nil:
			own = s.link.login
		case s.role == hostRole && strings.HasPrefix(s.value, "/cloudsql/"):
			own.host = "localhost"
		case s.role == hostRole:
			_, rest, _ := strings.Cut(s.value, "://")
			own.host, own.port = splitHost(strings.TrimSuffix(cmp.Or(rest, s.value), "/"))
		case s.role == portRole:
			own.port = s.value
		case s.role == userRole:
			own.user = s.value
		case s.role == databaseRole:
			own.database = s.value
		}
		l.complete(own)
	}
	return l
}

// complete takes the parts that it lacks.
func (l *login) complete(other login) {
	for mine, theirs := range map[*string]string{&l.host: other.host, &l.port: other.port, &l.user: other.user, &l.database: other.database} {
		if *mine == "" && !strings.Contains(theirs, hole) {
			*mine = theirs
		}
	}
}

// groupsOf sorts a container's settings. DB_HOST and POSTGRES_PASSWORD are one group, unless each kind has an address of its own.
func groupsOf(c *container) (groups []*group) {
	// A URL comes first, so that a login goes with it and not with a name that is left over.
	whole := &group{settings: c.settings}
	for _, s := range append(whole.all(urlRole), slices.DeleteFunc(slices.Clone(c.settings), func(s *setting) bool { return s.role == urlRole })...) {
		if s.kind == nil || s.role == noRole || s.value == "" && !s.isStored && s.role != passwordRole {
			continue
		}
		if address := c.addressBeside(s); s.kind.isVague() && address != nil && address.kind.mayBe(s.kind) {
			s.kind = address.kind
		}
		next := &group{in: c, kind: s.kind, topic: s.topic, settings: []*setting{s}}
		at := slices.IndexFunc(groups, func(other *group) bool {
			return other.kind == s.kind && other.topic == s.topic && other.agreesWith(next)
		})
		if at < 0 {
			groups = append(groups, next)
		} else {
			groups[at].settings = append(groups[at].settings, s)
		}
	}
	for _, isSameTopic := range []bool{true, false} {
		for _, next := range slices.Clone(groups) {
			fits := slices.DeleteFunc(slices.Clone(groups), func(other *group) bool {
				isHalf := next.kind.isVague() && next.kind.isDatabase() && len(other.locators()) == 0 || len(next.locators()) == 0
				if !isSameTopic {
					isHalf = len(next.locators()) == 0 && len(other.locators()) > 0
				}
				return other == next || !isHalf || !other.kind.mayBe(next.kind) || isSameTopic && other.topic != next.topic || !other.agreesWith(next)
			})
			if len(fits) == 1 {
				fits[0].join(next)
				groups = slices.DeleteFunc(groups, func(other *group) bool { return other == next })
			}
		}
	}
	return groups
}

// addressBeside returns SPRING_DATASOURCE_URL for SPRING_DATASOURCE_PASSWORD, or nil.
func (c *container) addressBeside(s *setting) *setting {
	if at := strings.LastIndexAny(s.name, "_."); at > 0 {
		if other := c.setting(s.name[:at+1] + "URL"); other != nil && other.kind != nil {
			return other
		}
	}
	return nil
}

func (gr *group) agreesWith(other *group) bool {
	mine, theirs := gr.known().database, other.known().database
	return mine == "" || theirs == "" || mine == theirs || !gr.kind.isDatabase()
}

func (gr *group) join(other *group) {
	gr.settings = append(gr.settings, other.settings...)
	if gr.kind.isVague() {
		gr.kind = other.kind
	}
}

// onlyKindIn returns the one kind that a text speaks of, among those that may be meant. It returns nil for none, and for several.
func onlyKindIn(text string, vague *kind) *kind {
	return onlyKind(vague, func(k *kind) bool { return k.Signs.matches(text) })
}

func onlyKind(vague *kind, holds func(*kind) bool) *kind {
	found := slices.DeleteFunc(slices.Clone(conventions().Kinds), func(k *kind) bool { return !vague.OneOf.has(k.Type) && k.Type != otherType || !holds(k) })
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// settle finds out which kind a vague group means, from the nearest sign. It says what that was.
func (g *guesser) settle(gr *group) (why string) {
	if only := gr.kind.OneOf.list(); len(only) == 1 {
		if only[0] != "s3" || g.usesS3(gr.in) {
			gr.kind = kindNamed(only[0])
		}
		return ""
	}
	var drivers, hints []string
	for _, s := range gr.settings {
		if s.role == driverRole || s.role == portRole {
			drivers = append(drivers, s.value)
		}
		hints = append(hints, s.hints)
	}
	known, around := gr.known(), gr.kind
	// Beside MONGO_URI, DATABASE_URL is another database.
	if slices.ContainsFunc(gr.in.settings, func(s *setting) bool { return s.kind == kindNamed("mongodb") && s.role == urlRole }) {
		around = &kind{OneOf: words(strings.Replace(string(around.OneOf), "mongodb", "", 1))}
	}
	for _, sign := range []struct {
		what string
		kind func() *kind
	}{
		{"its port or its driver", func() *kind { return onlyKindIn(strings.Join(drivers, " ")+" "+known.port, gr.kind) }},
		{"the names of its host, its Secret and its keys", func() *kind { return onlyKindIn(strings.Join(hints, " ")+" "+known.host, gr.kind) }},
		{"the rest of that workload", func() *kind { return g.onlyKindAround(around, gr.in.workload) }},
		{"the other manifests", func() *kind { return g.onlyKindAround(around, g.Objects...) }},
		{"the libraries in this repository", func() *kind {
			return onlyKind(around, func(k *kind) bool { return k.Libraries.matches(g.libraries()) })
		}},
		{"the server that the chart can bring", func() *kind { return onlyKindRun(around, topKey, g.ChartValues) }},
		{"this repository's Compose file", func() *kind {
			return onlyKindRun(around, composeImage, g.textOf(conventions().ComposeFiles))
		}},
	} {
		if found := sign.kind(); found != nil {
			gr.kind = found
			return sign.what
		}
	}
	return ""
}

var (
	topKey       = regexp.MustCompile(`(?m)^([\w-]+):`)
	composeImage = regexp.MustCompile(`(?m)^\s+image:\s*["']?(?:\S*/)?([\w-]+)`)
)

// onlyKindRun returns the one kind that goes by a name which the finder finds in a text.
func onlyKindRun(vague *kind, finder *regexp.Regexp, text string) *kind {
	found := finder.FindAllStringSubmatch(text, -1)
	return onlyKind(vague, func(k *kind) bool {
		return slices.ContainsFunc(found, func(match []string) bool {
			return k.Type != otherType && k.Signs.matches(match[1]) || k.Images.has(match[1])
		})
	})
}

// onlyKindAround does not count the kinds that no service stands in for, which any manifest may mention for other reasons.
func (g *guesser) onlyKindAround(vague *kind, objects ...manifest.Object) *kind {
	return onlyKind(vague, func(k *kind) bool {
		return k.Type != otherType && slices.ContainsFunc(objects, func(object manifest.Object) bool { return g.mentions(object, k.Signs) })
	})
}

func (g *guesser) mentions(object manifest.Object, signs pattern) bool {
	key := mention{manifest.Identify(object), signs}
	if _, isKnown := g.mentioned[key]; !isKnown {
		text, _ := manifest.Encode(object) // Decoded JSON always encodes.
		g.mentioned[key] = key.id.Kind != "CustomResourceDefinition" && signs.matches(text)
	}
	return g.mentioned[key]
}

type mention struct {
	id    manifest.ID
	signs pattern
}

// usesS3 tells an S3 bucket from one of another cloud.
func (*guesser) usesS3(c *container) bool {
	return slices.ContainsFunc(c.settings, func(s *setting) bool {
		return kindNamed("s3").Words.hasAny(wordsOf(s.name+" "+s.hints)) || strings.EqualFold(s.value, "s3") || strings.Contains(s.value, ".amazonaws.com")
	})
}
