package infer

import (
	"cmp"
	"regexp"
	"slices"
)

// framework is an entry of conventions.yaml, which explains the fields.
type framework struct {
	Name, File, Run, Database, Secret string
	Signs                             pattern
}

func (g *guesser) hasFile(name string) bool { return g.fileText(name) != "" }

func (g *guesser) fileText(name string) string {
	if g.ReadFile == nil || name == "" {
		return ""
	}
	data, _ := g.ReadFile(name) // Most are not there.
	return string(data)
}

// runsOwnCode is true for a container whose image is built from the repository.
func (g *guesser) runsOwnCode(c *container) bool { return slices.Contains(g.OwnImages, c.image()) }

// frameworkOf goes by a container's settings, or by the repository's files. IsCertain is true where those have the framework's command.
func (g *guesser) frameworkOf(c *container) (found *framework, isCertain bool) {
	for _, f := range conventions().Frameworks {
		hasSign := slices.ContainsFunc(c.settings, func(s *setting) bool { return f.Signs.matches(s.name) })
		// A repository may build a proxy too, which has no settings.
		mayBeIt := hasSign || g.runsOwnCode(c) && len(c.settings)+len(c.opaque) > 0 && len(g.OwnImages) == 1
		if isCertain = mayBeIt && g.hasFile(f.File); isCertain || hasSign {
			return f, isCertain
		}
	}
	return nil, false
}

// readName finds a variable in a sample of .env, and in Rails's database.yml.
var readName = regexp.MustCompile(`(?m)^(?:export )?([A-Z][A-Z0-9_]*)=(.*)$|^[^#\n]*ENV(?:\[|\.fetch\()["']([A-Z][A-Z0-9_]*)`)

// addUnseen gives a container the settings that its code reads and that can only be in a Secret whose keys are not known.
// Those are its database's and its queue's, where it has no other address for them.
func (g *guesser) addUnseen(c *container) {
	if len(c.opaque) == 0 {
		return
	}
	seen := groupsOf(c)
	add := func(name, sample string) {
		s := &setting{name: name, isStored: true, hints: sample, from: origin{"Secret", c.opaque[len(c.opaque)-1], name}, in: c}
		g.interpret(s)
		isWanted := s.kind != nil && s.role != noRole && s.role != driverRole && s.topic == "" && (s.kind.isDatabase() || s.kind.Type == "redis")
		isSeen := func(gr *group) bool { return gr.kind.mayBe(s.kind) && len(gr.locators()) > 0 }
		if isWanted && c.setting(name) == nil && !slices.ContainsFunc(seen, isSeen) {
			c.add(s)
		}
	}
	for _, file := range conventions().SettingFiles.list() {
		for _, match := range readName.FindAllStringSubmatch(g.fileText(file), -1) {
			if g.runsOwnCode(c) {
				add(cmp.Or(match[1], match[3]), match[2])
			}
		}
	}
	if f, isCertain := g.frameworkOf(c); isCertain && f.Database != "" {
		seen = groupsOf(c)
		add(f.Database, "")
	}
}

// addFrameworkSecrets gives each framework the value that it does not start without. Production may have that in a
// store, or in a file that a key from the store opens.
func (g *guesser) addFrameworkSecrets() {
	for _, c := range g.containers {
		f, _ := g.frameworkOf(c)
		if f == nil || f.Secret == "" || c.setting(f.Secret) != nil {
			continue
		}
		s := &setting{name: f.Secret, in: c}
		switch {
		case len(c.opaque) > 0:
			s.from = origin{"Secret", c.opaque[len(c.opaque)-1], f.Secret}
		case c.setting("RAILS_MASTER_KEY") == nil || !c.runs():
			continue
		}
		random := g.randomFor("", f.Secret)
		shaped, _, _ := g.shaped(s, random)
		g.assign(s, cmp.Or(shaped, random), f.Name+" does not start without this, and the manifests do not show it.")
	}
}
