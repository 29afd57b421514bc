package build_test

import (
	"errors"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
)

// guard is a tree that is built for the value first, and then asked for with second. Without its rule in
// cache/admission*.go, the cached build would serve second.
type guard struct {
	name          string
	files         tree
	parameters    string
	first, second string
	// reason is why the cache has to refuse, or "" where it has to serve.
	reason cache.Reason
}

const (
	labelled     = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {l: ${V}}, annotations: {a: ${V}}}, data: {d: ${V}}}"
	plainMap     = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {d: x}}"
	namespace    = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
	addLabel     = `'[{"op": "add", "path": "/metadata/labels", "value": {"hit": "here"}}]'`
	ownNamespace = `{"name": "ownNamespace", "string": "true"}`
	podReading   = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: web, envFrom: [{secretRef: {name: s}}]}]}}"
	localSecret  = `secretGenerator: [{name: s, literals: ["a=${V}"], options: {annotations: {config.kubernetes.io/local-config: "true"}}}]`
)

func with(resource, kustomization string) tree {
	return tree{"k": "resources: [r.yaml]\n" + kustomization, "r.yaml": resource}
}

func (t tree) and(name, text string) tree {
	t[name] = text
	return t
}

func jsonPatch(operation string) string {
	return "patches: [{target: {kind: ConfigMap}, patch: '[" + operation + "]'}]"
}

func featureGuards() []guard {
	return []guard{
		{name: "replacements", reason: cache.Replacements, first: "a.b", second: "c.d", files: with(labelled,
			"replacements: [{source: {kind: ConfigMap, fieldPath: data.d, options: {delimiter: .}}, targets: [{select: {name: c}, fieldPaths: [metadata.name]}]}]")},
		{name: "vars", reason: cache.Vars, first: "a", second: "$(NAME)", files: with(
			"{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {a: ${V}}}}", "vars: [{name: NAME, objref: {apiVersion: v1, kind: Pod, name: p}}]")},
		{name: "openapi", reason: cache.OpenAPI, first: "a", second: "b", files: with(
			"{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: {env: [{value: ${V}, n: 1}]}}",
			"openapi: {path: s.json}\npatches: [{patch: '{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: {env: [{value: b, m: 2}]}}'}]").
			and("s.json", `{"definitions": {"F": {"x-kubernetes-group-version-kind": [{"group": "x", "kind": "F", "version": "v1"}], "properties": {"spec": {"properties":
				{"env": {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "value", "x-kubernetes-patch-strategy": "merge"}}}}}}}`)},
		{name: "configurations", reason: cache.Configurations, first: "a", second: "c", files: with(labelled, "namePrefix: p-\nconfigurations: [n.yaml]").
			and("n.yaml", "nameReference: [{kind: ConfigMap, fieldSpecs: [{path: data/d}]}]")},
		{name: "crds", reason: cache.CRDs, first: "a", second: "c", files: with(
			plainMap+"\n---\n{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: {matchLabels: {name: ${V}}}}", "namePrefix: p-\ncrds: [f.json]").
			and("f.json", `{"x.F": {"Schema": {"properties": {"apiVersion": {}, "kind": {}, "metadata": {}, "spec": {"$ref": "x.S"}}}},
				"x.S": {"Schema": {"properties": {"matchLabels": {"x-kubernetes-object-ref-api-version": "v1", "x-kubernetes-object-ref-kind": "ConfigMap"}}}}}`)},
		{name: "label fields", reason: cache.LabelFields, first: "a", second: "s", files: with(podReading,
			"secretGenerator: [{name: s}]\nlabels: [{pairs: {name: ${V}}, fields: [{kind: Pod, path: spec/containers/envFrom/secretRef}]}]")},
		{name: "image pattern", reason: cache.ImagePattern, first: "a", second: "b", files: tree{
			"k": "resources: [base]\nimages: [{name: 'web.b', newName: other}]", "base/k": "resources: [r.yaml]\nimages: [{name: web, newTag: ${V}}]", "base/r.yaml": podReading}},
		{name: "builtin plugin", reason: cache.PatchSelector, first: "a", second: "b", files: with(labelled, "transformers: [t.yaml]").
			and("t.yaml", "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, target: {labelSelector: l=b}, patch: "+addLabel+"}")},
	}
}

func patchGuards() []guard {
	const moved = "namespace: ${V}\n"
	return []guard{
		{name: "label selector", reason: cache.PatchSelector, first: "a", second: "b", files: with(labelled, "patches: [{target: {labelSelector: l=b}, patch: "+addLabel+"}]")},
		{name: "annotation selector", reason: cache.PatchSelector, first: "a", second: "b",
			files: with(labelled, "patches: [{target: {annotationSelector: a=b}, patch: "+addLabel+"}]")},
		{name: "late patch by namespace", reason: cache.ValueForm, first: "pr-1", second: "pr-2",
			files: with(plainMap, moved+"patchesJson6902: [{target: {kind: ConfigMap, name: c, namespace: pr-2}, patch: "+addLabel+"}]")},
		{name: "late patch by the Namespace's name", reason: cache.ValueForm, first: "pr-1", second: "pr-2",
			files: with(namespace, moved+"patchesJson6902: [{target: {kind: Namespace, name: pr-2}, patch: "+addLabel+"}]")},
		{name: "parameter's patch by the added Namespace's name", reason: cache.ValueForm, first: "pr-1", second: "pr-2", files: with(plainMap, ""),
			parameters: "[" + ownNamespace + `, {"name": "patches", "string": "[{target: {name: pr-2}, patch: '{kind: N, metadata: {name: n, labels: {a: b}}}'}]"}]`},
		{name: "parameter's patch that spells the Namespace's name", reason: cache.PatchSelector, first: "pr-1", second: "pr-2", files: with(plainMap, ""),
			parameters: "[" + ownNamespace + `, {"name": "patches", "string": "[{patch: '{apiVersion: v1, kind: Namespace, metadata: {name: pr-1, labels: {a: b}}}'}]"}]`},
		{name: "test", reason: cache.FailsWithTokens, first: "a", second: "b", files: with(labelled, jsonPatch(`{"op": "test", "path": "/data/d", "value": "a"}`))},
		{name: "copy", reason: cache.PatchOperation, first: "a", second: "s",
			files: with(readingPod("a: ${V}"), secretS+"patches: [{target: {kind: Pod}, patch: '["+copyToRef+"]'}]")},
		{name: "new kind by JSON patch", reason: cache.PatchOperation, first: "a", second: "1", files: with(labelled, jsonPatch(`{"op": "replace", "path": "/kind", "value": "X"}`))},
		{name: "new group by JSON patch", reason: cache.PatchOperation, first: "a", second: "1", files: with(labelled, jsonPatch(`{"op": "replace", "path": "/apiVersion", "value": "x/v1"}`))},
		{name: "whole resource by JSON patch", reason: cache.PatchOperation, first: "a", second: "b", files: with(labelled,
			jsonPatch(`{"op": "replace", "path": "", "value": {"apiVersion": "v1", "kind": "X", "metadata": {"name": "x", "labels": {"l": "${V}"}}}}`))},
		{name: "new kind by merge patch", reason: cache.PatchOperation, first: "a", second: "1", files: with(labelled,
			"patches: [{target: {kind: ConfigMap}, options: {allowKindChange: true}, patch: '{kind: X, metadata: {name: c}}'}]")},
		{name: "number over a token", reason: cache.PatchQuotes, first: "a", second: "a: b", files: with(labelled,
			"patches: [{target: {name: c}, patch: '{kind: Any, metadata: {name: c}, data: {d: 5}}'}]")},
		{name: "indented lines over a token", reason: cache.PatchQuotes, first: "a", second: "a: b", files: with(labelled, "patches: [{target: {name: c}, path: p.yaml}]").
			and("p.yaml", `{kind: Any, metadata: {name: c}, data: {d: "\n\tx\n"}}`)},
		{name: "patch that only kustomize parses", reason: cache.UnparsedFile, first: "a", second: "b", files: with(labelled, "patches: [{target: {name: c}, path: p.yaml}]").
			and("p.yaml", "- {op: copy, from: /data/d, path: /metadata/name}\n---\n{ never read")},
	}
}

func fieldGuards() []guard {
	const definition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: fs.x}, spec: {group: x, names: {kind: F},
  versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {matchLabels: {additionalProperties: {x-kubernetes-int-or-string: true}}}}}}}}]}}`
	ingress := func(annotation string) tree {
		return with("{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i, annotations: {"+annotation+": ${V}}}}", "secretGenerator: [{name: s}]\nconfigMapGenerator: [{name: s}]")
	}
	return []guard{
		{name: "a name", reason: cache.FieldNotCopied, first: "a", second: "s", files: with("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {imagePullSecrets: [{name: ${V}}]}}", "secretGenerator: [{name: s}]")},
		{name: "a base's namespace", reason: cache.FieldNotCopied, first: "a", second: "b", files: tree{
			"k": "resources: [base]\npatches: [{target: {namespace: b}, patch: " + addLabel + "}]", "base/k": "namespace: ${V}\nresources: [r.yaml]", "base/r.yaml": plainMap}},
		{name: "annotation that names a Secret", reason: cache.FieldNotCopied, first: "a", second: "s", files: ingress("nginx.ingress.kubernetes.io/auth-secret")},
		{name: "annotation that names a ConfigMap", reason: cache.FieldNotCopied, first: "a", second: "s", files: ingress("nginx.ingress.kubernetes.io/fastcgi-params-configmap")},
		{name: "annotation that directs kustomize", reason: cache.FieldNotCopied, first: "yep", second: "false", files: ingress("config.kubernetes.io/local-config")},
		{name: "annotation of kustomize's older domain", reason: cache.FieldNotCopied, first: "a", second: "b", files: ingress("config.k8s.io/id")},
		{name: "annotation that directs us", reason: cache.FieldNotCopied, first: "true", second: "false", files: ingress("kustomize-preview/keep")},
		{name: "common annotation that directs kustomize", reason: cache.FieldNotCopied, first: "yep", second: "false",
			files: with(plainMap, "commonAnnotations: {config.kubernetes.io/local-config: ${V}}")},
		{name: "a cast", reason: cache.FieldNotCopied, first: "1", second: "2", files: with("{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: {args: [${V|int}]}}", "")},
		{name: "a YAML tag", reason: cache.FieldNotCopied, first: "1", second: "2", files: with("{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: {matchLabels: {a: !!int ${V}}}}", "")},
		{name: "a type by a CRD in the build", reason: cache.FieldType, first: "a", second: "1",
			files: with(definition+"\n---\n{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: {matchLabels: {a: ${V}}}}", "")},
		{name: "the hash of what is not shipped", reason: cache.HiddenToken, first: "a", second: "b", files: with(podReading, localSecret)},
		{name: "base64 outside a core Secret", reason: cache.HiddenToken, first: "a", second: "b", files: tree{
			"k": `secretGenerator: [{name: s, literals: ["a=${V}"], options: {disableNameSuffixHash: true}}]` + "\npatches: [{target: {name: s}, path: p.yaml}]",
			// This annotation is how kustomize passes on allowKindChange.
			"p.yaml": "{kind: Vault, metadata: {name: s, annotations: {internal.config.kubernetes.io/allowKindChange: enabled}}}"}},
	}
}

func valueGuards() []guard {
	const binding = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: a, namespace: other}]}`
	const overFolded = "patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {d: ${V}}}'}]"
	const folded = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n  annotations:\n    a: >\n      x\ndata:\n  d: >-\n    x\n"
	return []guard{
		{name: "white space in front", reason: cache.ValueForm, first: "a", second: "\n\ta\n", files: tree{"k": `configMapGenerator: [{name: c, literals: ["a=${V}"]}]`}},
		{name: "nothing", reason: cache.ValueForm, first: "a", second: "", files: with(labelled, "")},
		{name: "a variable that comes to count as unset", reason: cache.ValueForm, first: "a", second: "",
			files: with("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {hostname: 'a${ARGOCD_ENV_V:?}'}}", "")},
		{name: "an unprintable character", reason: cache.ValueForm, first: "a", second: "a\u0085b", files: tree{"k": `configMapGenerator: [{name: c, literals: ["a=${V}"]}]`}},
		{name: "lines patched over a folded block", reason: cache.ValueForm, first: "a", second: "a\n  b\nc\n", files: with(folded, overFolded)},
		{name: "lines annotated over a folded block", reason: cache.ValueForm, first: "a", second: "a\n  b\nc\n", files: with(folded, "commonAnnotations: {a: ${V}}")},
		{name: "a number with no schema", reason: cache.ValueForm, first: "a", second: "1", files: with("{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: {args: [${V}]}}", "")},
		{name: "no tag", reason: cache.ValueForm, first: "a", second: "", files: with(podReading, `images: [{name: web, newTag: "${V}"}]`)},
		{name: "a namespace that is written elsewhere", reason: cache.ValueForm, first: "pr-1", second: "other", files: with(binding, "namespace: ${V}\nnamePrefix: p-")},
		{name: "the default namespace", reason: cache.ValueForm, first: "pr-1", second: "default", files: with(plainMap, "namespace: ${V}")},
		{name: "two names that become one", reason: cache.ValueForm, first: "a", second: "b", files: tree{
			"k": `configMapGenerator: [{name: s, literals: ["a=${V}"]}, {name: s-4h2mbtbbt6, literals: [a=b], options: {disableNameSuffixHash: true}}]`}},
		{name: "a variable beside an unset one", reason: cache.ValueForm, first: "a", second: "b",
			files: with("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {d: '${V}${ARGOCD_ENV_U}'}}", jsonPatch(`{"op": "remove", "path": "/data"}`))},
	}
}

// These keep the guards from being wider than they need to be.
func servedRows() []guard {
	return []guard{
		{name: "labels, annotations and data", first: "a", second: "1", files: with(labelled, jsonPatch(`{"op": "add", "path": "/data/e", "value": 5}`))},
		{name: "lines patched over a literal block", first: "a", second: "a\n  b\n", files: with("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  d: |\n    x\n",
			"patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {d: ${V}}}'}]")},
		{name: "a generated Secret and its readers", first: "a", second: "b", files: with(podReading, `secretGenerator: [{name: s, literals: ["a=${V}"]}]`)},
		{name: "the added Namespace with parameters", first: "pr-1", second: "pr-2", files: with(plainMap, ""),
			parameters: "[" + ownNamespace + `, {"name": "commonLabels", "map": {"pr": "${V}"}}]`},
		{name: "names that only their hashes put in order", first: "a", second: "b", files: tree{
			"k": `configMapGenerator: [{name: s, literals: ["a=${V}"]}, {name: s-4, literals: [a=a]}, {name: s-4i, literals: [a=a]}]`}},
		{name: "a late patch of another kind", first: "pr-1", second: "pr-2",
			files: with(plainMap, "namespace: ${V}\npatchesJson6902: [{target: {kind: ConfigMap, name: c}, patch: "+addLabel+"}]")},
	}
}

func TestEachGuardOfTheCache(t *testing.T) {
	for _, rows := range [][]guard{
		featureGuards(), patchGuards(), fieldGuards(), valueGuards(), servedRows(),
		copyGuards(), scalarGuards(), namespaceGuards(), varGuards(), schemaGuards(), pluginGuards(), servedCopies(), servedFeatures(),
	} {
		for _, row := range rows {
			t.Run(row.name, row.check)
		}
	}
}

func (g guard) check(t *testing.T) {
	builder := newBuilder(t, g.files)
	t.Cleanup(func() {
		if builder.Tainted() {
			openapi.ResetOpenAPI()
		}
	})
	first := job(t, g.parameters, g.first, true)
	cached, err := builder.Run(first, targetOf(first))
	must(t, err)
	own, err := fillWith(cached.Build, first)
	must(t, err)
	if want := answer(t, builder, job(t, g.parameters, g.first, false)); own != want {
		t.Errorf("for its own value, the build differs:\n%s\nand should be\n%s", own, want)
	}

	second := job(t, g.parameters, g.second, false)
	got, err := fillWith(cached.Build, second)
	var reason cache.Reason
	if refusal, refused := errors.AsType[*cache.Refusal](err); refused {
		reason = refusal.Reason
	} else if want := answer(t, builder, second); got != want {
		t.Errorf("the cached build differs:\n%s\nand should be\n%s", got, want)
	}
	if reason != g.reason {
		t.Errorf("the reason is %q, want %q", reason, g.reason)
	}
}
