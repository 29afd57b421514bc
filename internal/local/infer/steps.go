package infer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// steps returns the Jobs that give a database its schema and its first rows, in the order in which production runs them.
func (g *guesser) steps() (entries []Entry) {
	type step struct {
		Entry
		rank [3]int
	}
	hasService := slices.ContainsFunc(g.servers, func(s *server) bool { return s.kind.isDatabase() })
	hasDatabase := hasService || g.hasBroughtDatabase()
	var steps []step
	for _, object := range g.Objects {
		id, hook := manifest.Identify(object), manifest.HookOf(object)
		isOnce := id.Is("batch", "Job") && len(hook) == 0 || (id.Is("batch", "Job") || id.Is("", "Pod")) && hook.Deploys()
		if !isOnce || manifest.IsNeverApplied(object) || manifest.Get(object, "spec", "suspend") == true {
			continue
		}
		name := g.stableName(object)
		order, from := purposeOf(object, name)
		next := step{Entry: Entry{Value: "{job: " + Quote(name) + "}"}, rank: [3]int{phaseOf(hook), waveOf(object), order}}
		switch {
		case order >= 0:
			does := conventions().Jobs[order]
			next.Comment, next.IsQuestion = fmt.Sprintf("Its %s says that it %s.", from, does.Does), !hasDatabase
			hasCommand := !slices.ContainsFunc(manifest.Maps(object, "spec.template.spec.containers.* spec.containers.*"), func(c map[string]any) bool { return c["command"] == nil })
			if does.Once && hasCommand {
				next.Value = "{job: " + Quote(name) + ", once: true}"
			}
			if !hasDatabase {
				next.Comment += " Once previews have a database:"
			}
		case len(hook) == 0 || !hasDatabase || conventions().NotSteps.matches(name) || !slices.ContainsFunc(g.containersOf(object), (*container).callsDatabase):
			continue
		case conventions().Preparations.matches(name):
			next.Comment = "It has the database's settings, and its name says that it prepares something."
		default:
			next.Comment, next.IsQuestion = "This hook has the database's settings, and nothing says what it does. If previews need it:", true
		}
		steps = append(steps, next)
	}
	slices.SortStableFunc(steps, func(a, b step) int { return slices.Compare(a.rank[:], b.rank[:]) })
	for _, next := range steps {
		entries = append(entries, next.Entry)
	}
	if hasService && !slices.ContainsFunc(entries, func(e Entry) bool { return !e.IsQuestion }) {
		entries = append(entries, g.askForMigration()...)
	}
	return entries
}

// purposeOf returns an index of the table's jobs, or -1. A name says more than a command.
func purposeOf(job manifest.Object, name string) (order int, from string) {
	c := conventions()
	command := strings.Join(manifest.Texts(job, manifest.Patterns("spec.template.spec.containers.* spec.containers.*").Below("command.* args.*")), " ")
	for _, text := range [][2]string{{"name", name}, {"command", command}} {
		for order, does := range c.Jobs {
			if does.Signs.matches(text[1]) && !c.NotSteps.matches(name) {
				return order, text[0]
			}
		}
	}
	return -1, ""
}

func phaseOf(hook manifest.Hook) int {
	switch {
	case hook.Before():
		return -1
	case hook.After():
		return 1
	}
	return 0
}

func waveOf(object manifest.Object) int {
	wave, _ := strconv.Atoi(cmp.Or(manifest.Annotation(object, "argocd.argoproj.io/sync-wave"), manifest.Annotation(object, "helm.sh/hook-weight"))) // With none, it is 0.
	return wave
}

// StepName returns what a step of setup has to call a Job.
func StepName(job manifest.Object, in Input) string { return (&guesser{Input: in}).stableName(job) }

// stableName has a * for the part of a Job's name that differs between renders or versions.
func (g *guesser) stableName(job manifest.Object) string {
	name := g.baseName(manifest.NameOrStem(job))
	isSame := func(other manifest.Object) bool {
		return manifest.Text(other, "kind") == job["kind"] && manifest.NameOrStem(other) == manifest.NameOrStem(job)
	}
	stem := changingEnd.ReplaceAllString(name, "")
	if at := strings.LastIndexByte(name, '-'); stem == name && at > 0 && g.Again != nil && !slices.ContainsFunc(g.Again, isSame) {
		stem = name[:at]
	}
	hasStem := func(other manifest.Object) bool {
		return manifest.Text(other, "kind") == job["kind"] && !isSame(other) && strings.HasPrefix(g.baseName(manifest.NameOrStem(other)), stem+"-")
	}
	if stem == name || slices.ContainsFunc(g.Objects, hasStem) {
		return name
	}
	return stem + "-*"
}

// changingEnd is a version, a commit or a time.
var changingEnd = regexp.MustCompile(`(-v?[0-9][0-9.]*|-[0-9a-f]{7,40})+$`)

func (c *container) callsDatabase() bool {
	return slices.ContainsFunc(c.settings, func(s *setting) bool { return s.kind != nil && s.kind.isDatabase() && s.role != noRole })
}

// askForMigration is silent where a pod migrates as it starts.
func (g *guesser) askForMigration() []Entry {
	var client *container
	for _, c := range g.containers {
		texts := manifest.Texts(c.fields, "name command.* args.*")
		for _, s := range c.settings {
			texts = append(texts, s.name)
		}
		isLasting := manifest.KindFor(c.workload).Replicas != "" && manifest.Identify(c.workload).Kind != "Job"
		if isLasting && conventions().Jobs[1].Signs.matches(strings.Join(texts, " ")) {
			return nil
		}
		if client == nil && isLasting && !c.isInit() && c.callsDatabase() {
			client = c
		}
	}
	if client == nil {
		return nil
	}
	question := Entry{Comment: "No Job migrates the database. Unless the application does that as it starts, give the command:", IsQuestion: true}
	run := "[COMMAND]"
	switch f, isCertain := g.frameworkOf(client); {
	case isCertain:
		run, question = f.Run, Entry{Comment: "No Job migrates the database, and the repository has " + f.Name + "'s " + f.File + "."}
	case f != nil:
		run, question.Comment = f.Run, "No Job migrates the database. Unless the application does that as it starts, this is the usual command of "+f.Name+":"
	}
	if len(manifest.Find(client.workload, "spec.template.spec.containers.*")) > 1 {
		run += ", container: " + Quote(manifest.Text(client.fields, "name"))
	}
	question.Value = "{in: " + Quote(g.subject(client.workload)) + ", run: " + run + "}"
	return []Entry{question}
}
