package preview

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
	"github.com/kustomize-preview/kustomize-preview/internal/text/suggest"
)

// setter applies the parameter set. It also looks at what was dropped, since an entry for that is no typo.
type setter struct {
	*stock
	// variables has the entries of env by their name, and holders the Secrets and ConfigMaps by each of their keys.
	variables map[string][]variable
	holders   map[string][][2]string
	readers   map[[2]string][]reader
	prefixed  []reader
	// named has the real names of each kind, by all that a parameter may call them. workloads has those with containers.
	named     map[[2]string][]string
	workloads map[[2]string]owner
}

type owner struct {
	object    manifest.Object
	isDropped bool
}

type variable struct {
	owner
	container, entry map[string]any
}

type reader struct {
	owner
	manifest.Read
}

func (s *stock) applySet() error {
	if len(s.Set) == 0 {
		return nil
	}
	t := &setter{
		stock: s, variables: map[string][]variable{}, holders: map[string][][2]string{}, readers: map[[2]string][]reader{},
		named: map[[2]string][]string{}, workloads: map[[2]string]owner{},
	}
	for object := range until(s.draft, s.dropped) {
		t.index(owner{object, true})
	}
	for object := range s.each() {
		t.index(owner{object, false})
	}
	var problems []string
	for left := s.Set; len(left) > 0 && !s.ended(); {
		assignment, count := left[0], 1
		var err error
		switch {
		case assignment.Inner != "":
			for count < len(left) && [3]string{left[count].Kind, left[count].Name, left[count].Key} == [3]string{assignment.Kind, assignment.Name, assignment.Key} {
				count++
			}
			assignment, err = t.setInside(left[:count])
		case assignment.Kind == "":
			err = t.setEverywhere(assignment, s.fill(set, assignment.Value))
		case assignment.IsForData():
			err = t.setInData(assignment, s.fill(set, assignment.Value))
		default:
			err = t.setInWorkload(assignment, s.fill(set, assignment.Value))
		}
		if left = left[count:]; err != nil && !s.IsEarlier {
			problems = append(problems, fmt.Sprintf("%s: %s: %v", s.Origins.Of(set, assignment.Written), assignment, err))
		}
		if len(problems) == mostProblemsShown {
			break
		}
	}
	return problemList(problems)
}

func (t *setter) index(o owner) {
	for _, product := range manifest.Products(o.object) {
		if product.Kind != "Secret" && product.Kind != "ConfigMap" || strings.HasSuffix(product.Name, "*") {
			continue
		}
		t.name(product.Kind, product.Name)
		for key := range manifest.ContentOf(o.object, product.Name).Keys {
			t.spend(100)
			t.holders[key] = append(t.holders[key], [2]string{product.Kind, product.Name})
		}
	}
	containers := manifest.Containers(o.object)
	if len(containers) == 0 {
		return
	}
	kind, name := manifest.Text(o.object, "kind"), manifest.NameOrStem(o.object)
	t.name(kind, name)
	t.workloads[[2]string{kind, name}] = o
	for _, container := range containers {
		for _, entry := range manifest.List(container, "env") {
			name := manifest.Text(entry, "name")
			t.variables[name] = append(t.variables[name], variable{o, container, manifest.Map(entry)})
		}
	}
	for _, read := range manifest.Reads(o.object) {
		t.name(read.Kind, read.Name)
		t.readers[[2]string{read.Kind, read.Name}] = append(t.readers[[2]string{read.Kind, read.Name}], reader{o, read})
		if read.Prefix != "" {
			t.prefixed = append(t.prefixed, reader{o, read})
		}
	}
}

func (t *setter) name(kind, name string) {
	if slices.Contains(t.named[[2]string{kind, name}], name) {
		return
	}
	for _, form := range formsOf(t.built.Move, name) {
		t.spend(len(t.named[[2]string{kind, form}]))
		t.named[[2]string{kind, form}] = append(t.named[[2]string{kind, form}], name)
	}
}

// namesOf lists what the resources of a kind may be called.
func (t *setter) namesOf(kind string) (names []string) {
	for key, real := range t.named {
		if key[0] == kind && key[1] == t.built.Move.BaseName(real[0]) {
			names = append(names, key[1])
		}
	}
	return t.forSuggestion(names)
}

// forSuggestion counts the work of finding the nearest of some names, which only an error does.
func (d *draft) forSuggestion(names []string) []string {
	const perName = 4000
	if d.spend(perName * len(names)); d.ended() {
		return nil
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *setter) holds(read manifest.Read, key string) bool {
	t.spend(len(t.holders[key]))
	return slices.Contains(t.holders[key], [2]string{read.Kind, read.Name})
}

func (t *setter) setEverywhere(a supply.Assignment, value supply.Value) (err error) {
	isMatched := len(t.variables[a.Key])+len(t.holders[a.Key]) > 0
	for _, found := range t.variables[a.Key] {
		if !found.isDropped {
			err = cmp.Or(err, t.assign(found.object, found.entry, a.KeyFor(), value))
		}
	}
	for _, holder := range t.holders[a.Key] {
		err = cmp.Or(err, t.setKey(holder, a, value))
	}
	t.spend(len(t.prefixed))
	for _, read := range t.prefixed {
		if key, has := strings.CutPrefix(a.Key, read.Prefix); has && t.holds(read.Read, key) {
			isMatched = true
			err = cmp.Or(err, t.setInContainer(read.owner, read.Container, a, value))
		}
	}
	if isMatched {
		return err
	}
	names := t.forSuggestion(slices.AppendSeq(slices.Collect(maps.Keys(t.variables)), maps.Keys(t.holders)))
	remedy := fmt.Sprintf("to add it, write Deployment/NAME/%s or Secret/NAME/%[1]s", a.Key)
	if nearest, likely := suggest.Likely(a.Key, names); likely {
		remedy = "did you mean " + nearest + "? Or, " + remedy
	}
	return errors.New("no container, ConfigMap or Secret has it; " + remedy)
}

func (t *setter) setInContainer(o owner, container map[string]any, a supply.Assignment, value supply.Value) error {
	if o.isDropped {
		return nil
	}
	entry, _ := t.variableOf(container, a.Key)
	return t.assign(o.object, entry, a.KeyFor(), value)
}

func (t *setter) setInData(a supply.Assignment, value supply.Value) (err error) {
	names := t.named[[2]string{a.Kind, a.Name}]
	if len(names) == 0 {
		if nearest, likely := suggest.Likely(a.Name, t.namesOf(a.Kind)); likely && isSlip(a.Name, nearest) {
			return fmt.Errorf("no pod reads a %s of that name; did you mean %s?", a.Kind, nearest)
		}
		names = []string{a.Name}
	}
	for _, name := range names {
		holder := [2]string{a.Kind, name}
		if a.Kind == "ConfigMap" && value.IsGenerated && len(t.readers[holder]) == 0 {
			return errors.New("a generated value cannot stand in a ConfigMap, and no pod reads this one; put it into a Secret")
		}
		err = cmp.Or(err, t.setKey(holder, a, value))
		t.holders[a.Key] = append(t.holders[a.Key], holder)
	}
	return err
}

// isSlip is for a name that may as well be new. So it has to be closer to the other than a typo that is certain.
func isSlip(name, other string) bool {
	withoutDigits := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return -1
			}
			return r
		}, text)
	}
	const shortest = 6
	return len(name) >= shortest && withoutDigits(name) != withoutDigits(other) && levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other)) <= 1
}

// setKey writes into the resource where it can. Otherwise each pod that reads the key gets the value in its place.
func (t *setter) setKey(holder [2]string, a supply.Assignment, value supply.Value) (err error) {
	object := t.writable(holder[0], holder[1])
	if object != nil && (holder[0] == "Secret" || !value.IsGenerated) {
		t.write(object, a.Key, value)
		return nil
	}
	readers := t.readers[holder]
	if object != nil {
		delete(manifest.Map(object, "data"), a.Key)
		delete(manifest.Map(object, "binaryData"), a.Key)
		delete(object, "immutable")
	}
	for read := range until(t.draft, readers) {
		switch t.spend(len(read.Keys) + 1); {
		case read.isDropped || !read.Takes(a.Key):
		case read.Volume != nil:
			t.spendOnText(a.Key + strings.Join(read.Keys, ""))
			project(read.Read, a.Key, a.KeyFor())
			err = cmp.Or(err, t.inValuesSecret(a.KeyFor(), value))
		case read.Variable != nil:
			// An entry for the variable's own name may have been here first.
			if slices.Contains(manifest.Texts(read.Variable, "valueFrom.*.name"), read.Name) {
				err = cmp.Or(err, t.assign(read.object, read.Variable, a.KeyFor(), value))
			}
		default:
			entry, isNew := t.variableOf(read.Container, read.Prefix+a.Key)
			if isNew || manifest.Text(entry, "valueFrom", "secretKeyRef", "name") == ValuesSecret && a.Kind != "" {
				err = cmp.Or(err, t.assign(read.object, entry, a.KeyFor(), value))
			}
		}
	}
	return err
}

// project has a volume take one key's file from ValuesSecret.
func project(read manifest.Read, key, valueKey string) {
	if read.Volume["projected"] == nil {
		field := map[string]string{"Secret": "secret", "ConfigMap": "configMap"}[read.Kind]
		projected := map[string]any{"sources": []any{map[string]any{field: read.Source}}}
		if mode, has := read.Source["defaultMode"]; has {
			projected["defaultMode"] = mode
		}
		delete(read.Source, "defaultMode")
		delete(read.Source, "secretName")
		delete(read.Volume, field)
		read.Source["name"], read.Volume["projected"] = read.Name, projected
	}
	var moved, left []any
	for _, item := range manifest.Maps(read.Source, "items.*") {
		if item["key"] == key {
			item["key"], moved = valueKey, append(moved, item)
		} else {
			left = append(left, item)
		}
	}
	projected := manifest.Map(read.Volume, "projected")
	sources := manifest.List(projected, "sources")
	switch {
	case len(read.Keys) == 0:
		// Two entries of set may name one key.
		sources = slices.DeleteFunc(sources, func(source any) bool {
			return manifest.Text(source, "secret", "name") == ValuesSecret && slices.Contains(manifest.Texts(source, "secret.items.*.path"), key)
		})
		moved = []any{map[string]any{"key": valueKey, "path": key}}
	case len(moved) == 0:
		return
	case len(left) == 0:
		// With no items, it would take every key.
		clear(read.Source)
		sources = slices.DeleteFunc(sources, func(source any) bool { return len(manifest.Find(source, "*.*")) == 0 })
	default:
		read.Source["items"] = left
	}
	projected["sources"] = append(sources, map[string]any{"secret": map[string]any{"name": ValuesSecret, "items": moved}})
}

// setInWorkload sets a variable in the containers that have it, or else adds it to all.
func (t *setter) setInWorkload(a supply.Assignment, value supply.Value) (err error) {
	names := t.named[[2]string{a.Kind, a.Name}]
	for key := range t.workloads {
		if t.spend(1); strings.HasSuffix(a.Name, "*") && key[0] == a.Kind && isNamed(t.built.Move.BaseName(key[1]), a.Name) {
			names = append(names, key[1])
		}
	}
	if len(names) == 0 {
		var all []string
		for key := range t.workloads {
			all = append(all, key[0]+"/"+t.built.Move.BaseName(key[1]))
		}
		return errors.New("the render has no such workload; " + supply.Choices(a.Kind+"/"+a.Name, t.forSuggestion(all)))
	}
	for _, name := range names {
		err = cmp.Or(err, t.setIn(t.workloads[[2]string{a.Kind, name}], a, value))
	}
	return err
}

func (t *setter) setIn(workload owner, a supply.Assignment, value supply.Value) (err error) {
	containers := manifest.Containers(workload.object)
	var having []map[string]any
	for container := range until(t.draft, containers) {
		own := manifest.Texts(container, "env.*.name")
		t.spend(200 * (1 + len(own) + len(manifest.List(container, "envFrom"))))
		if slices.Contains(own, a.Key) || t.getsFromElsewhere(container, a.Key) {
			having = append(having, container)
		}
	}
	if len(having) == 0 {
		for _, other := range manifest.Texts(workload.object, manifest.KindFor(workload.object).Pods.Below("spec.containers.*.env.*.name")) {
			if t.spend(len(other) * len(a.Key)); !t.ended() && isSlip(a.Key, other) {
				return fmt.Errorf("it has no such variable; did you mean %s? To add one with a name so like that, use the parameter patches", other)
			}
		}
		having = containers
	}
	for _, container := range having {
		err = cmp.Or(err, t.setInContainer(workload, container, a, value))
	}
	return err
}

func (t *setter) getsFromElsewhere(container map[string]any, name string) bool {
	return slices.ContainsFunc(manifest.List(container, "envFrom"), func(source any) bool {
		key, has := strings.CutPrefix(name, manifest.Text(source, "prefix"))
		secret, configMap := manifest.Text(source, "secretRef", "name"), manifest.Text(source, "configMapRef", "name")
		return has && (t.holds(manifest.Read{Kind: "Secret", Name: secret}, key) || t.holds(manifest.Read{Kind: "ConfigMap", Name: configMap}, key))
	})
}
