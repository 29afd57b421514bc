package infer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
)

// randomFor returns the same reference for each mention of one of production's values. Value is "" for one in a store.
func (g *guesser) randomFor(value, name string) string {
	if value == "" {
		value = "\x00" + name
	}
	if g.randoms[value] == "" {
		stem := placeholder.Slug(name, 60)
		name = stem
		for count := 2; slices.Contains(slices.Collect(maps.Values(g.randoms)), "${random."+name+"}"); count++ {
			name = fmt.Sprint(stem, "-", count)
		}
		g.randoms[value] = "${random." + name + "}"
	}
	return g.randoms[value]
}

// replaceCredentials gives a new value to each of production's that the manifests spell out.
func (g *guesser) replaceCredentials() {
	for _, c := range g.containers {
		for _, s := range c.settings {
			g.replaceIn(s)
		}
	}
	for _, from := range g.keys() {
		if s := g.read(from.key, from); s != nil {
			g.replaceIn(s)
		}
	}
}

func (g *guesser) replaceIn(s *setting) {
	text := s.value
	if s.from.name == "" {
		text = g.written(s)
	} else if content, _, _ := g.content(s.from.kind, s.from.name); content.Keys[s.from.key] != nil {
		text = content.Value(s.from.key)
	}
	found := address.Credentials(address.Setting{Key: s.name, Value: text}, s.from.kind == "Secret")
	namesSecret := strings.HasSuffix(strings.ToLower(s.name), "secret") && len(g.providers.Of("Secret", text)) > 0
	if s.isStored || namesSecret || g.assigned[g.placeOf(s)] != nil || strings.HasPrefix(s.from.key, ".docker") {
		return
	}
	if len(found) == 0 || strings.TrimSpace(found[0].Value) != strings.TrimSpace(text) {
		if len(found)+len(g.serversIn(s)) > 0 && (s.from.name == "" || !strings.Contains(text, hole)) {
			g.changeInside(s, text, found)
		}
		return
	}
	value := g.randomFor(strings.TrimSpace(text), s.name)
	if shaped, _, has := g.shaped(s, value); has {
		value = shaped
	}
	g.assign(s, value, "Production's credentials stand in the manifests. Previews get random ones, which no outside party takes.")
}

// written returns a variable's value with its $(NAME) still in it.
func (*guesser) written(s *setting) (text string) {
	for _, variable := range manifest.Maps(s.in.fields, "env.*") {
		if variable["name"] == s.name {
			text = manifest.Text(variable, "value")
		}
	}
	return text
}

// shaped returns a value for a setting that 32 hex digits would break.
func (g *guesser) shaped(s *setting, random string) (value, why string, has bool) {
	for _, shape := range conventions().Shapes {
		if (shape.Names.matches(s.name) || shape.Values.matches(s.value)) && (g.OwnHost != "" || !strings.Contains(shape.Value, "HOST")) {
			value = strings.Replace(shape.Value, "RANDOM", random, 1)
			if value == "PORT" {
				value = s.in.port()
			}
			value = strings.NewReplacer("RANDOM", strings.TrimSuffix(random, "}")+".2}", "HOST", g.OwnHost).Replace(value)
			return value, shape.Why, true
		}
	}
	return "", "", false
}

// shapeStored is for the values in a store that generateMissing would get wrong.
func (g *guesser) shapeStored() {
	for _, c := range g.containers {
		for _, s := range c.settings {
			if !s.isStored || s.from.kind != "Secret" || g.assigned[g.placeOf(s)] != nil || g.isOptional(s) {
				continue
			}
			_, _, has := g.shaped(s, "")
			name := wordsOf(s.name)
			switch {
			case has:
				value, why, _ := g.shaped(s, g.randomFor("", g.baseName(s.from.name)+"-"+s.from.key))
				g.assign(s, value, s.name+" is in a store, and "+why+".")
			case len(name) > 0 && words("url uri issuer").has(name[len(name)-1]) && !NamesServer(s.name):
				g.assign(s, "https://"+placeholder.Slug(s.name, 60)+address.CutSuffix, "These addresses are in a store. They lead nowhere until you give one for previews.")
			}
		}
	}
}

func (*guesser) isOptional(s *setting) bool {
	return slices.ContainsFunc(manifest.Maps(s.in.fields, "env.*"), func(variable map[string]any) bool {
		return variable["name"] == s.name && manifest.Get(variable, "valueFrom", "secretKeyRef", "optional") == true
	})
}

// askAboutOpaque is for an application of which no database is in sight, since its settings may all be in a store.
func (g *guesser) askAboutOpaque() {
	hasDatabase := slices.ContainsFunc(g.servers, func(s *server) bool { return s.kind.isDatabase() }) || len(g.questions) > 0
	for _, c := range g.containers {
		for _, secret := range c.opaque {
			s := &setting{name: "DATABASE_URL", from: origin{"Secret", secret, "DATABASE_URL"}, in: c}
			if hasDatabase || g.hasBroughtDatabase() {
				s.name, s.from.key = "KEY", "KEY"
				g.ask(s, "VALUE", "Only a store knows the keys of these Secrets, so previews get none. Add those that the application needs:")
				continue
			}
			k := cmp.Or(onlyKindIn(secret, kindNamed("database")), g.onlyKindAround(kindNamed("database"), g.Objects...), kindNamed("postgres"))
			g.questions = append(g.questions, Entry{
				Comment: "Only a store knows the keys of Secret/" + g.baseName(secret) + ". If a database is among them, uncomment this and its line in set:",
				Key:     "db", Value: "{type: " + k.Type + "}", IsQuestion: true,
			})
			g.ask(s, "${services.db.url}", "With the service db, and under the name that the application reads:")
			hasDatabase = true
		}
	}
}

func (g *guesser) hasBroughtDatabase() bool {
	return slices.ContainsFunc(g.brought, func(b *brought) bool { return b.kind.isDatabase() })
}
