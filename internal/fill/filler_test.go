package fill_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
)

func options(value string) fill.Options {
	return fill.Options{Variables: map[string]string{"ARGOCD_ENV_V": value}, Limits: limit.Defaults(), Schemas: schema.Builtin()}
}

func TestAValueTakesItsFieldsType(t *testing.T) {
	const deployment, custom = "apiVersion: apps/v1\nkind: Deployment\nspec:\n  ", "apiVersion: x/v1\nkind: X\nspec:\n  "
	for _, c := range []struct{ text, value, want string }{
		{deployment + `replicas: "${V}"`, "3", "replicas: 3"},
		{deployment + "paused: ${V}", "TRUE", "paused: true"},
		{deployment + "selector: {matchLabels: {a: ${V}}}", "3", `a: "3"`},
		{custom + "a: ${V}", "3", "a: 3"},
		{custom + "a: ${V}", "007", `a: "007"`},
		{custom + `a: "${V}"`, "3", `a: "3"`},
		{custom + `a: "${V|int}"`, "3", "a: 3"},
		{custom + "a: !!int ${V}", "0x10", "a: 16"},
		// Quotes would pass to the number that a patch puts here.
		{custom + "a: ${V}", "-1s", "a: -1s"},
		{custom + "a: ${V}", "é,(x)#1", "a: é,(x)#1"},
		{custom + "a: ${V}", "no", `a: "no"`},
		{custom + "a: ${V}", "a: b", `a: "a: b"`},
		{custom + "a: ${V}", "a\nb", `a: "a\nb"`},
	} {
		got, err := fill.New(options(c.value)).Resources("r.yaml", []byte(c.text))
		if err != nil || !strings.HasSuffix(string(got), " "+c.want+"\n") {
			t.Errorf("%s with %q: got %s, %v", c.text, c.value, got, err)
		}
	}
}

func TestOnlyABuiltinsOwnFieldsAreTyped(t *testing.T) {
	const config = "{apiVersion: builtin, kind: X, labels: {create: ${V}, debug: ${V}}, fieldSpecs: [{create: ${V}}], valuesInline: {labels: {a: ${V}}}}"
	got, err := fill.New(options("true")).Plugins("t.yaml", []byte(config))
	want := `{"apiVersion":"builtin","fieldSpecs":[{"create":true}],"kind":"X","labels":{"create":"true","debug":"true"},"valuesInline":{"labels":{"a":"true"}}}`
	if err != nil || manifesttest.JSON(t, string(got))[0] != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAFaultHasItsPlace(t *testing.T) {
	_, err := fill.New(options("a")).Resources("r.yaml", []byte("kind: X\n---\ndata:\n  a: 1\n  ${V}: 2\n"))
	if fault, ok := errors.AsType[*fill.Error](err); !ok || fault.Place != (fill.Place{File: "r.yaml", Line: 5}) {
		t.Errorf("got %v", err)
	}
}

// build stands for kustomize: it fills one file and changes nothing.
func build(t *testing.T, given fill.Options, text string) (*fill.Filler, []manifest.Object) {
	filler := fill.New(given)
	filled, err := filler.Resources("r.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return filler, manifesttest.Parse(t, string(filled))
}

func TestSettleProbesOnlyInDoubt(t *testing.T) {
	const definition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: x, names: {kind: X},
  versions: [{name: v1, schema: {openAPIV3Schema: {properties: {size: {type: integer}}}}}]}}`
	const resources = "{apiVersion: x/v1, kind: X, metadata: {name: ours}, size: '${V}'}\n---\n{apiVersion: x/v1, kind: X, metadata: {name: theirs}, size: '3'}"
	for _, c := range []struct {
		text       string
		probeFails bool
		want       string
		probes     int
	}{
		{resources, false, `["3","3"]`, 0},
		{resources + "\n---\n" + definition, false, `[3,"3"]`, 1},
		{resources + "\n---\n" + definition, true, `["3","3"]`, 1},
	} {
		probes := 0
		filler, objects := build(t, options("3"), c.text)
		err := filler.Settle(objects, func(probe *fill.Probe) ([]manifest.Object, error) {
			probes++
			if c.probeFails {
				return nil, errors.New("a function refused the tracer")
			}
			given := options("3")
			given.Probe = probe
			_, probed := build(t, given, c.text)
			return probed, nil
		})
		got, _ := manifest.Encode([]any{objects[0]["size"], objects[1]["size"]})
		if err != nil || got != c.want || probes != c.probes {
			t.Errorf("got %s after %d probes, %v; want %s after %d", got, probes, err, c.want, c.probes)
		}
	}
}

func TestAnUnsetVariableMattersOnlyOnceItIsRequired(t *testing.T) {
	filler, objects := build(t, options("a"), "{apiVersion: v1, kind: ConfigMap, data: {a: ${ARGOCD_ENV_U}}}")
	if err := filler.Missing(); err != nil {
		t.Errorf("an overlay could still replace it, and yet: %v", err)
	}
	if err := filler.RequireResources(objects); !errors.Is(err, fill.ErrUnset) || filler.Missing() == nil {
		t.Errorf("got %v, then %v", err, filler.Missing())
	}
}
