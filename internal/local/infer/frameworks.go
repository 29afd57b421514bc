package infer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// framework is an entry of conventions.yaml, which explains the fields.
type framework struct {
	Name, File, Run, Database, Secret string
	Signs                             pattern
}

func (g *guesser) hasFile(name string) bool {
	if g.ReadFile == nil {
		return false
	}
	_, err := g.ReadFile(name)
	return err == nil
}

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

// readName finds a variable in a .env file, and where Ruby, Python, Prisma and Spring read one.
var readName = regexp.MustCompile(`(?m)^(?:export )?([A-Z][A-Z0-9_]*)=(.*)$|^[^#\n]*(?:(?:ENV|environ|env|getenv)(?:\.\w+)?[\[(]["']|\$\{)([A-Z][A-Z0-9_]*)`)

// djangoSettings finds the module that manage.py names.
var djangoSettings = regexp.MustCompile(`DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]*settings)`)

// listReadNames returns the variables that the repository's code reads, each with its sample value.
func (g *guesser) listReadNames() (names [][2]string) {
	files := conventions().SettingFiles.list()
	if match := djangoSettings.FindStringSubmatch(g.fileText("manage.py")); match != nil {
		for _, ending := range conventions().DjangoSettings.list() {
			files = append(files, strings.ReplaceAll(match[1], ".", "/")+ending)
		}
	}
	for _, file := range files {
		for _, match := range readName.FindAllStringSubmatch(g.fileText(file), -1) {
			names = append(names, [2]string{cmp.Or(match[1], match[3]), match[2]})
		}
	}
	return names
}

// addUnseen gives a container the settings that its code reads and that can only be in a Secret whose keys are not known.
// Those are its database's and its queue's, where it has no other address for them.
func (g *guesser) addUnseen(c *container) {
	if len(c.opaque) == 0 {
		return
	}
	seen := groupsOf(c)
	add := func(name, sample, topic string) {
		s := &setting{name: name, isStored: true, hints: sample, from: origin{"Secret", c.opaque[len(c.opaque)-1], name}, in: c}
		g.interpret(s)
		s.fitRoleToValue()
		isWanted := s.kind != nil && s.role != noRole && s.role != driverRole && (s.topic == "" || s.topic == topic) && (s.kind.isDatabase() || s.kind.Type == "redis")
		isSeen := func(gr *group) bool { return gr.kind.mayBe(s.kind) && len(gr.locators()) > 0 }
		if isWanted && c.setting(name) == nil && !slices.ContainsFunc(seen, isSeen) {
			c.add(s)
		}
	}
	if g.runsOwnCode(c) {
		// Some applications put their own name before each variable's.
		own := wordsOf(path.Base(c.image()))
		for _, read := range g.readNames() {
			add(read[0], read[1], append(own, "")[0])
		}
	}
	if f, isCertain := g.frameworkOf(c); isCertain && f.Database != "" {
		seen = groupsOf(c)
		add(f.Database, "", "")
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
