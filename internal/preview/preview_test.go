package preview_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// run makes a preview of resources in the namespace pr-7. Parameters are written as for --param.
func run(t *testing.T, built output.Built, resources string, parameters ...string) (preview.Result, error) {
	t.Helper()
	text, err := application.AddParameters("", parameters)
	if err != nil {
		t.Fatal(err)
	}
	app, err := application.New(application.Env{application.VarParameters: text, application.VarNamespace: "pr-7"})
	if err != nil {
		t.Fatal(err)
	}
	reader := &application.Reader{Expand: func(_, source string) (string, error) { return source, nil }}
	settings := preview.ReadSettings(app, reader)
	if reader.Err != nil {
		return preview.Result{}, reader.Err
	}
	settings.Explain = len(settings.DetachFrom) > 0
	built.Manifests = manifesttest.JSON(t, resources)
	return preview.Run(t.Context(), built, settings, schema.Builtin())
}

func wantManifests(t *testing.T, result preview.Result, err error, want string) {
	t.Helper()
	if wanted := manifesttest.JSON(t, want); err != nil || !slices.Equal(result.Manifests, wanted) {
		t.Errorf("%v: got\n%s\nwant\n%s", err, strings.Join(result.Manifests, "\n"), strings.Join(wanted, "\n"))
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func ingress(host string) string {
	return "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i}, spec: {rules: [{host: shop.test}, {host: '" + host + "'}]}}"
}

func TestAGeneratedNameFollowsItsNewHost(t *testing.T) {
	const resources = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c-%[1]s}, data: {a: %[2]s}}\n---\n{kind: Reader, args: [--map=c-%[1]s]}"
	hash := func(value string) string {
		return manifest.Hash(manifest.HashInput(manifest.Object{"kind": "ConfigMap", "data": map[string]any{"a": value}}))
	}
	result, err := run(t, output.Built{}, fmt.Sprintf(resources, hash("shop.test"), "shop.test"), "hosts=shop.test=b")
	wantManifests(t, result, err, fmt.Sprintf(resources, "4h2mbtbbt6", "b"))
}

func TestDataThatAStepChangesIsNotPassedOver(t *testing.T) {
	const resources = `{apiVersion: v1, kind: Service, metadata: {name: web, namespace: pr-7}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c-%[1]s, namespace: pr-7}, data: {a: %[2]s}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: names, namespace: pr-7}, data: {a: "\tc-%[1]s"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: address, namespace: pr-7}, data: {a: "<web.%[3]s.svc>"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: encoded, namespace: pr-7}, data: {a: %[4]s}, stringData: {b: "\n%[2]s"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: pr-7}, data: {a: "the \"shop\""}}`
	with := func(host, namespace string) string {
		hash := manifest.Hash(manifest.HashInput(manifest.Object{"kind": "ConfigMap", "data": map[string]any{"a": host}}))
		return fmt.Sprintf(resources, hash, host, namespace, manifest.EncodeData(host))
	}
	const namespace = `{"apiVersion":"v1","kind":"Namespace","metadata":{"labels":{"kustomize-preview/preview":"true"},"name":"pr-7"}}`
	built := output.Built{Move: output.Move{From: "shop", FreshNamespace: namespace}}
	result, err := run(t, built, with("SHOP.test", "Shop"), "hosts=shop.test=pr.test", "ownNamespace=true", "detachFrom=shop")
	wantManifests(t, withoutFence(result), err, namespace+"\n---\n"+with("pr.test", "pr-7"))
}

func TestAHostIsCoveredOnlyByItsOwnPlaceholder(t *testing.T) {
	inRule := manifest.Path{"spec", "rules", "0", "host"}.Shape()
	for name, c := range map[string]struct {
		built   output.Built
		covered bool
	}{
		"no placeholder":           {output.Built{}, false},
		"written there":            {output.Built{Filled: []fill.Text{{Text: "api-7.test", Shape: inRule}}, SpelledHosts: []string{"api-7.test"}}, true},
		"assembled":                {output.Built{Filled: []fill.Text{{Text: "7"}}}, true},
		"alike, and spelled":       {output.Built{Filled: []fill.Text{{Text: "7"}}, SpelledHosts: []string{"api-7.test"}}, false},
		"only a part of one label": {output.Built{Filled: []fill.Text{{Text: "pi"}}}, false},
	} {
		if _, err := run(t, c.built, ingress("api-7.test"), "hosts=shop.test=pr.test"); (err == nil) != c.covered {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnInvalidNameBlamesAVariableOnlyIfOneWentIn(t *testing.T) {
	place := fill.Place{File: "k.yaml", Line: 3}
	for _, c := range []struct {
		host, filled string
		want         fill.Place
	}{
		{"Fix_it.test", "Fix_it.test", place},
		{"pr-Fix_it.test", "Fix_it", place},
		{strings.Repeat("a", 64) + ".test", strings.Repeat("a", 64), place},
		{"<domain>", "42", fill.Place{}},
		{"<domain>", "a", fill.Place{}},
	} {
		_, err := run(t, output.Built{HadPlaceholders: true, Filled: []fill.Text{{Text: c.filled, Place: place}}}, ingress(c.host))
		invalid, ok := errors.AsType[*preview.InvalidNamesError](err)
		if !ok || invalid.Names[0].Place != c.want || strings.Contains(err.Error(), "slug") != (c.want == place) {
			t.Errorf("%s: got %v", c.host, err)
		}
	}
}

func TestAPlainKustomizationIsNotJudged(t *testing.T) {
	result, err := run(t, output.Built{}, ingress("<domain>"))
	wantManifests(t, result, err, ingress("<domain>"))
}

func TestNothingLeavesTheOwnNamespace(t *testing.T) {
	const own = "{apiVersion: v1, kind: Namespace, metadata: {name: pr-7}}\n---\n"
	for resources, want := range map[string]string{
		"{apiVersion: v1, kind: Namespace, metadata: {name: shop}}":                            "also has Namespace/shop",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}}":              "ConfigMap/c is left in the namespace shop",
		"{kind: X, metadata: {name: x}}\n---\n{kind: X, metadata: {name: x, namespace: pr-7}}": "two resources become X/x",
	} {
		_, err := run(t, output.Built{}, own+resources, "ownNamespace=true")
		wantError(t, err, want)
	}
	_, err := run(t, output.Built{Move: output.Move{AddedNamespace: true}}, own, "ownNamespace=true")
	wantError(t, err, "the render has no resources")
}

func TestAPreviewEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := preview.Run(ctx, output.Built{}, preview.Settings{AllowEmpty: true}, schema.Builtin()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEveryStepsErrorIsMasked(t *testing.T) {
	built := output.Built{HadPlaceholders: true, Secrets: []string{"Hunter2", strings.Repeat("hunter3-", 40)}}
	for resources, parameters := range map[string][]string{
		ingress("hunter2.test"):                                                           {"hosts=shop.test=pr.test"},
		"{kind: X, metadata: {name: x, namespace: hunter2}}":                              {"ownNamespace=true"},
		"{kind: X, metadata: {name: x, labels: {Hunter2!: a}}}":                           nil,
		"{kind: X, metadata: {name: " + strings.Repeat("x", 90) + built.Secrets[1] + "}}": nil,
	} {
		_, err := run(t, built, resources, parameters...)
		invalid, _ := errors.AsType[*preview.InvalidNamesError](err)
		if shown := fmt.Sprintf("%v %#v", err, invalid); !strings.Contains(shown, "***") || strings.Contains(shown, "unter") {
			t.Errorf("got %s", shown)
		}
	}
}
