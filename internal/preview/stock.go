package preview

import (
	"fmt"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// ValuesSecret has the generated values of the variables that set gives one.
const ValuesSecret = "kustomize-preview-values"

// stock knows which Secrets and ConfigMaps a preview has, and makes more.
type stock struct {
	*draft
	// present are the resources that the preview has, and lost those that were dropped.
	present, lost manifest.Providers
	dropped       []manifest.Object
	provided      globList
	// made has the new resources in order, and byName by their kind and name.
	made   []manifest.Object
	byName map[[2]string]manifest.Object
}

func (d *draft) newStock() *stock {
	s := &stock{draft: d, present: manifest.NewProviders(d.objects), provided: newGlobList(d.Provided), byName: map[[2]string]manifest.Object{}}
	for cut := range until(d, d.cuts) {
		if cut.Change.Drops {
			s.dropped = append(s.dropped, cut.Object)
		}
	}
	s.lost = manifest.NewProviders(s.dropped)
	return s
}

// writable returns the resource of that name, which it makes if nothing provides one. It returns nil for one that a
// controller or the cluster makes.
func (s *stock) writable(kind, name string) manifest.Object {
	if made := s.byName[[2]string{kind, name}]; made != nil {
		return made
	}
	providers := s.present.Of(kind, name)
	for _, object := range providers {
		if manifest.Is(object, "", kind) && !manifest.IsFilledLater(object) {
			return object
		}
	}
	if len(providers) > 0 || s.provided.has(s.ctx, s.built.Move, kind, name) || manifest.IsAlwaysThere(kind, name) {
		return nil
	}
	s.spendOnText(name)
	made := s.Resource("v1", kind, name, nil)
	s.made, s.byName[[2]string{kind, name}] = append(s.made, made), made
	return made
}

// write also lets a resource change, since a later push may bring another value.
func (s *stock) write(holder manifest.Object, key string, value supply.Value) {
	s.spendOnText(key + value.Text)
	delete(holder, "immutable")
	manifest.SetKey(holder, key, value.Text)
	s.noteGiven(holder, key, value)
	if value.Random {
		s.note(set, holder, GotRandomValue, key)
	}
}

func (s *stock) note(parameter string, object manifest.Object, change Change, key string) {
	if s.Explain {
		s.cuts = append(s.cuts, Cut{Parameter: parameter, Object: object, Change: change, Key: key})
	}
}

// inValuesSecret stores a value there.
func (s *stock) inValuesSecret(key string, value supply.Value) error {
	holder := s.writable("Secret", ValuesSecret)
	if holder == nil {
		return fmt.Errorf("parameter set: generated values go into Secret/%s, which the render or the parameter provided has too; rename that", ValuesSecret)
	}
	if _, isThere := s.given[[2]string{"Secret", ValuesSecret}][key]; !isThere {
		s.write(holder, key, value)
	}
	return nil
}

// assign gives a variable a value. Argo CD shows all but Secrets to every viewer, so a generated one is read from there.
func (s *stock) assign(owner manifest.Object, variable map[string]any, key string, value supply.Value) error {
	delete(variable, "value")
	delete(variable, "valueFrom")
	if value.IsGenerated {
		s.spendOnText(key)
		variable["valueFrom"] = supply.SecretKey(ValuesSecret, key)
		return s.inValuesSecret(key, value)
	}
	s.spendOnText(value.Text)
	variable["value"] = value.Text
	s.noteGiven(owner, key, value)
	return nil
}

// variableOf returns a container's entry of that name, which it adds if need be. A new one comes first, since only later
// entries can use it as $(NAME).
func (s *stock) variableOf(container map[string]any, name string) (variable map[string]any, isNew bool) {
	variables := manifest.List(container, "env")
	s.spend(32 * len(variables))
	for _, next := range slices.Backward(variables) {
		if manifest.Text(next, "name") == name {
			return manifest.Map(next), false
		}
	}
	variable = map[string]any{"name": name}
	container["env"] = append([]any{variable}, variables...)
	return variable, true
}

func (s *stock) fill(parameter string, template supply.Template) supply.Value {
	const perPart = 2000
	s.spend(perPart * len(template))
	if s.ended() {
		return supply.Value{}
	}
	value := template.Fill(s.Services, s.Random)
	if value.IsGenerated {
		s.noteRandom(parameter)
	}
	return value
}
