package build_test

import (
	"fmt"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/cache"
)

const (
	valueMap  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {d: ${V}, fixed: x}}"
	fromValue = "{kind: ConfigMap, name: c, fieldPath: data.d}"
	fromFixed = "{kind: ConfigMap, name: c, fieldPath: data.fixed}"
	inOwn     = "namespace: ${V}\n"
	fromOwn   = "{kind: ConfigMap, name: c, fieldPath: metadata.namespace}"
	tagged    = "images: [{name: web, newTag: \"${V}\"}]\n"
	fromImage = "{kind: Pod, fieldPath: spec.containers.0.image"
	blockEnv  = "apiVersion: x/v1\nkind: F\nmetadata: {name: f}\nspec:\n  env:\n  - value: ${V}\n"
	copyToRef = `{"op": "copy", "from": "/metadata/annotations/a", "path": "/spec/containers/0/envFrom/0/secretRef/name"}`
	secretS   = "secretGenerator: [{name: s}]\n"
	secretOfV = "secretGenerator: [{name: s, literals: [\"a=${V}\"]}]\n"
)

func docs(texts ...string) string { return strings.Join(texts, "\n---\n") }

// custom is a resource of the kind F, which has no schema.
func custom(spec string) string {
	return "{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: " + spec + "}"
}

// copyTo is one replacement. The options are the target's.
func copyTo(source, kind, path, options string) string {
	return fmt.Sprintf("{source: %s, targets: [{select: {kind: %s}, fieldPaths: ['%s'], options: {%s}}]}", source, kind, path, options)
}

func replacing(replacements ...string) string {
	return "replacements: [" + strings.Join(replacements, ", ") + "]\n"
}

func builtin(kind, fields string) string {
	return "{apiVersion: builtin, kind: " + kind + ", metadata: {name: t}, " + fields + "}"
}

func transformed(resources, kustomization string, configs ...string) tree {
	return with(resources, kustomization+"transformers: [t.yaml]").and("t.yaml", docs(configs...))
}

func configured(resources, kustomization, configuration string) tree {
	return with(resources, kustomization+"configurations: [n.yaml]").and("n.yaml", configuration)
}

func variable(kind, name, path string) string {
	return fmt.Sprintf("vars: [{name: NAME, objref: {apiVersion: v1, kind: %s, name: %s}, fieldref: {fieldPath: '%s'}}]\n", kind, name, path)
}

func annotatedPod(annotations string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {" + annotations + "}}}"
}

func readingPod(annotations string) string {
	return strings.Replace(podReading, "{name: p}", "{name: p, annotations: {"+annotations+"}}", 1)
}

// binding has a ConfigMap with that line in its metadata. Kustomize looks for a subject's account among the resources
// that began in the subject's namespace, if any did.
func binding(namespace string) string {
	return docs("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}",
		"apiVersion: v1\nkind: ConfigMap\ndata: {d: old}\nmetadata:\n  name: c\n  "+namespace,
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: default}]}")
}

func copyGuards() []guard {
	const secretRef = "spec.containers.0.envFrom.0.secretRef"
	const twoMounts = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, volumeMounts: [{mountPath: x, name: a}]}]}}"
	both := docs(valueMap, podReading)
	return []guard{
		{name: "copy to a reference", reason: cache.Replacements, first: "a", second: "s", files: with(both, secretS+replacing(copyTo(fromValue, "Pod", secretRef+".name", "")))},
		{name: "copy to a reference, from a file", reason: cache.Replacements, first: "a", second: "s",
			files: with(both, secretS+"replacements: [{path: p.yaml}]").and("p.yaml", copyTo(fromValue, "Pod", secretRef+".name", ""))},
		{name: "copy of a copy", reason: cache.Replacements, first: "a", second: "s",
			files: with(both, secretS+replacing(copyTo(fromValue, "ConfigMap", "data.fixed", ""), copyTo(fromFixed, "Pod", secretRef+".name", "")))},
		{name: "copy of a generator's literal", reason: cache.Replacements, first: "a", second: "s",
			files: with(podReading, secretS+"configMapGenerator: [{name: c, literals: [\"d=${V}\"]}]\n"+replacing(copyTo(fromValue, "Pod", secretRef+".name", "")))},
		{name: "copy of a generator's file", reason: cache.Replacements, first: "a", second: "s",
			files: with(podReading, secretS+"configMapGenerator: [{name: c, files: [d=f]}]\n"+replacing(copyTo(fromValue, "Pod", secretRef+".name", ""))).and("f", "${V}")},
		{name: "copy of a mapping that has a name", reason: cache.Replacements, first: "a", second: "s", files: with(
			docs("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {name: ${V}}}", podReading),
			secretS+replacing(copyTo("{kind: ConfigMap, fieldPath: data}", "Pod", secretRef, "")))},
		{name: "copy to a merge key", reason: cache.Replacements, first: "a", second: "b", files: transformed(docs(valueMap, twoMounts),
			replacing(copyTo(fromValue, "Pod", "spec.containers.0.volumeMounts.0.mountPath", "")),
			builtin("PatchTransformer", "patch: '{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, volumeMounts: [{mountPath: b, readOnly: true}]}]}}'"))},
		{name: "copy to an image that is matched later", reason: cache.Replacements, first: "some", second: "web", files: tree{
			"k": "resources: [base]\nimages: [{name: web, newTag: v2}]", "base/r.yaml": both,
			"base/k": "resources: [r.yaml]\n" + replacing(copyTo(fromValue, "Pod", "spec.containers.0.image", ""))}},
		{name: "copy to a label that selects", reason: cache.PatchSelector, first: "one", second: "two", files: transformed(both,
			replacing(copyTo(fromValue, "Pod", "metadata.labels.l", "create: true")), builtin("PatchTransformer", "target: {labelSelector: l=two}, patch: "+addLabel))},
		{name: "target picked by a token", reason: cache.Replacements, first: "zz", second: "yy", files: with(
			docs(plainMap, custom("{env: [{value: ${V}, n: a}, {value: yy, n: a}]}")), replacing(copyTo(fromValue, "F", "spec.env.[value=yy].n", "")))},
		{name: "source picked by a token", reason: cache.Replacements, first: "zz", second: "yy", files: with(
			docs(plainMap, custom("{env: [{value: ${V}, n: a}, {value: yy, n: b}]}")), replacing(copyTo("{kind: F, fieldPath: 'spec.env.[value=yy].n'}", "ConfigMap", "data.d", "")))},
		{name: "target selected by a label", reason: cache.Replacements, first: "a", second: "b", files: with(labelled,
			"replacements: [{source: {kind: ConfigMap}, targets: [{select: {labelSelector: l=b}, fieldPaths: [data.e], options: {create: true}}]}]")},
		{name: "target selected by a label that is a number", reason: cache.Replacements, first: "a", second: "b", files: with(
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {'0': ${V}}}}",
			"replacements: [{source: {kind: ConfigMap}, targets: [{select: {labelSelector: 0=b}, fieldPaths: [data.e], options: {create: true}}]}]")},
		{name: "target selected by a set of labels", reason: cache.Replacements, first: "a", second: "b", files: with(labelled,
			"replacements: [{source: {kind: ConfigMap}, targets: [{select: {labelSelector: '!other,l in (c,b)'}, fieldPaths: [data.e], options: {create: true}}]}]")},
		{name: "target rejected by an annotation", reason: cache.Replacements, first: "a", second: "b", files: with(labelled,
			"replacements: [{source: {kind: ConfigMap}, targets: [{select: {}, reject: [{annotationSelector: a=b}], fieldPaths: [data.e], options: {create: true}}]}]")},
		{name: "part of a token's base64", reason: cache.Replacements, first: "a", second: "b", files: with(plainMap,
			secretOfV+replacing(copyTo("{kind: Secret, fieldPath: data.a, options: {delimiter: '3'}}", "ConfigMap", "data.d", "")))},
		{name: "text joined to a token's base64", reason: cache.Replacements, first: "a", second: "b", files: with(plainMap,
			secretOfV+replacing(copyTo("{kind: ConfigMap}", "Secret", "data.a", "delimiter: B, index: 1")))},
		{name: "copy of a label that is a number", reason: cache.PatchOperation, first: "a", second: "s", files: tree{
			"k":      "resources: [base]\n" + secretS + "patches: [{target: {kind: Pod}, patch: '[" + strings.Replace(copyToRef, "annotations/a", "labels/0", 1) + "]'}]",
			"base/k": "resources: [r.yaml]\ncommonLabels: {'0': ${V}}", "base/r.yaml": strings.Replace(podReading, "{name: p}", "{name: p, labels: {'0': x}}", 1)}},
		{name: "new metadata by replacement", reason: cache.Replacements, first: "pr-1", second: "old", files: tree{
			"k": "resources: [base]\n" + inOwn + "namePrefix: p-", "base/r.yaml": binding(""),
			"base/k": "resources: [r.yaml]\nconfigMapGenerator: [{name: g, literals: [name=c, namespace=old]}]\n" +
				"replacements: [{source: {name: g, fieldPath: data}, targets: [{select: {name: c}, fieldPaths: [metadata]}]}]"}},
		{name: "new kind by replacement", reason: cache.Replacements, first: "a", second: "1", files: with(valueMap, replacing(copyTo(fromFixed, "ConfigMap", "kind", "")))},
		{name: "part of a tag that is matched later", reason: cache.Replacements, first: "some", second: "web", files: transformed(podReading,
			tagged+replacing(copyTo(fromImage+", options: {delimiter: ':', index: 1}}", "Pod", "spec.containers.0.image", "")),
			builtin("ImageTagTransformer", "imageTag: {name: web, newTag: v2}"))},
	}
}

func scalarGuards() []guard {
	inside := func(text string) string { return docs(valueMap, custom("{text: '"+text+"'}")) }
	const folded = "apiVersion: x/v1\nkind: F\nmetadata: {name: f}\nspec:\n  text: >-\n    x\n"
	return []guard{
		{name: "delimiter in the source", reason: cache.Replacements, first: "a", second: "a.b",
			files: with(inside("x"), replacing(copyTo("{kind: ConfigMap, fieldPath: data.d, options: {delimiter: .}}", "F", "spec.text", "")))},
		{name: "delimiter in the target", reason: cache.Replacements, first: "a", second: "a.b",
			files: with(valueMap, replacing(copyTo("{kind: ConfigMap}", "ConfigMap", "data.d", "delimiter: ., index: 1")))},
		{name: "half a delimiter at the end", reason: cache.Replacements, first: "a", second: "a-", files: with(inside("x--y"),
			replacing(copyTo(fromValue, "F", "spec.text", "delimiter: '--'"), copyTo("{kind: F}", "F", "spec.text", "delimiter: '--', index: 1")))},
		{name: "delimiter in the token", reason: cache.Replacements, first: "a", second: "b",
			files: with(inside("x"), replacing(copyTo("{kind: ConfigMap, fieldPath: data.d, options: {delimiter: p}}", "F", "spec.text", "")))},
		{name: "number in a new field", reason: cache.Replacements, first: "word", second: "42", files: with(inside("x"), replacing(copyTo(fromValue, "F", "spec.new", "create: true")))},
		{name: "boolean in a new field", reason: cache.Replacements, first: "word", second: "true", files: with(inside("x"), replacing(copyTo(fromValue, "F", "spec.new", "create: true")))},
		{name: "tag in a new field", reason: cache.Replacements, first: "main", second: "1234567", files: with(docs(podReading, custom("{}")),
			tagged+replacing(copyTo(fromImage+", options: {delimiter: ':', index: 1}}", "F", "spec.new", "create: true")))},
		{name: "tag in place of a mapping", reason: cache.Replacements, first: "main", second: "1234567", files: with(docs(podReading, custom("{old: {}}")),
			tagged+replacing(copyTo(fromImage+", options: {delimiter: ':', index: 1}}", "F", "spec.old", "")))},
		{name: "number over a Secret's base64", reason: cache.PatchQuotes, first: "a", second: strings.Repeat("a", 60),
			files: tree{"k": secretOfV + "patches: [{target: {name: s}, path: p.yaml}]", "p.yaml": "kind: A\nmetadata: {name: s}\ndata:\n  a: 5555\n"}},
		{name: "split of the YAML that holds a token", reason: cache.Replacements, first: "word", second: "word.b", files: with(inside("k: v"),
			replacing(copyTo(fromValue, "F", "spec.text.k", ""), copyTo("{kind: F}", "F", "spec.text", "delimiter: ., index: 1")))},
		{name: "number over a copy with no schema", reason: cache.PatchQuotes, first: "a", second: "a: b", files: transformed(docs(valueMap, "apiVersion: x/v1\nkind: F\nmetadata: {name: f}\nspec:\n  text: x\n"),
			replacing(copyTo(fromValue, "F", "spec.text", "")), builtin("PatchJson6902Transformer", "target: {kind: F, name: f}, jsonOp: "+addLabel),
			builtin("PatchTransformer", "target: {name: f}, patch: '{kind: A, metadata: {name: f}, spec: {text: 5}}'"))},
		{name: "lines copied over a folded block", reason: cache.Replacements, first: "a", second: "a\n  b\nc\n",
			files: tree{"k": "resources: [r.yaml, f.yaml]\n" + replacing(copyTo(fromValue, "F", "spec.text", "")), "r.yaml": valueMap, "f.yaml": folded}},
		{name: "copy into the YAML of a scalar", reason: cache.Replacements, first: "word", second: "a: b", files: with(inside("k: v"), replacing(copyTo(fromValue, "F", "spec.text.k", "")))},
		{name: "copy into the JSON list of a scalar", reason: cache.Replacements, first: "word", second: `a"b`, files: with(inside(`["v"]`), replacing(copyTo(fromValue, "F", "spec.text.0", "")))},
		{name: "copy of the YAML that holds a token", reason: cache.Replacements, first: "word", second: "a.b", files: with(inside("k: v"),
			replacing(copyTo(fromValue, "F", "spec.text.k", ""), copyTo("{kind: F, fieldPath: spec.text, options: {delimiter: .}}", "ConfigMap", "data.fixed", "")))},
		{name: "token as a key of JSON", reason: cache.Replacements, first: "zz", second: "gg", files: with(inside(`{"v": 1, "hh": "x"}`),
			replacing(copyTo(fromValue, "F", "spec.text", `delimiter: "\"", index: 1`), copyTo("{kind: F}", "F", "spec.text.hh", "")))},
		{name: "number over a copy", reason: cache.PatchQuotes, first: "a", second: "a: b", files: transformed(inside("x"), replacing(copyTo(fromValue, "ConfigMap", "data.fixed", "")),
			builtin("PatchJson6902Transformer", "target: {name: c}, jsonOp: "+addLabel),
			strings.Replace(builtin("PatchTransformer", "target: {name: c}, patch: '{kind: A, metadata: {name: c}, data: {fixed: 5}}'"), "name: t", "name: u", 1))},
		{name: "lines that need quotes, copied over a token", reason: cache.FailsWithTokens, first: "a: a", second: "a",
			files: with(docs("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  d: ${V}", custom(`{text: "\tx\ny"}`)),
				replacing(copyTo("{kind: F, fieldPath: spec.text}", "ConfigMap", "data.d", "")))},
	}
}

func namespaceGuards() []guard {
	const prefixed = inOwn + "namePrefix: p-\n"
	selecting := func(selector string) string {
		return inOwn + "replacements: [{source: {kind: ConfigMap}, targets: [{select: " + selector + ", fieldPaths: [metadata.labels.hit], options: {create: true}}]}]"
	}
	return []guard{
		{name: "a resource's first namespace", reason: cache.ValueForm, first: "pr-1", second: "old", files: with(binding("namespace: # It moves.\n    old"), prefixed)},
		{name: "a first namespace with an escape", reason: cache.ValueForm, first: "pr-1", second: "old", files: with(binding(`namespace: "\x6fld"`), prefixed)},
		{name: "a first namespace by replacement", reason: cache.Replacements, first: "pr-1", second: "old", files: tree{
			"k": "resources: [base]\n" + prefixed, "base/r.yaml": binding("namespace: other"),
			"base/k": "resources: [r.yaml]\n" + replacing(copyTo(fromValue, "ConfigMap", "metadata.namespace", ""))}},
		{name: "target by namespace", reason: cache.ValueForm, first: "pr-1", second: "pr-2", files: with(plainMap, selecting("{namespace: other|pr-2}"))},
		{name: "target by a pattern of namespaces", reason: cache.Replacements, first: "dev", second: "pr-2", files: with(plainMap, selecting("{namespace: 'pr-.*'}"))},
		{name: "target by a pattern that matches the token", reason: cache.Replacements, first: "pr-1", second: "pr-2", files: with(plainMap, selecting("{namespace: 'k.*'}"))},
		{name: "target by a pattern that repeats", reason: cache.Replacements, first: "dev", second: "pr-2", files: with(plainMap, selecting("{namespace: '.{4}'}"))},
		{name: "target by the Namespace's name", reason: cache.ValueForm, first: "pr-1", second: "pr-2", files: with(docs(plainMap, namespace), selecting("{name: pr-2}"))},
		{name: "source by the Namespace's name", reason: cache.ValueForm, first: "pr-1", second: "c",
			files: with(docs(plainMap, namespace), inOwn+replacing(copyTo("{name: c, fieldPath: data.d}", "ConfigMap", "data.d", "")))},
		{name: "the Namespace's name to a reference", reason: cache.Replacements, first: "pr-1", second: "s", files: with(docs(podReading, namespace),
			inOwn+secretS+replacing(copyTo("{kind: Namespace}", "Pod", "spec.containers.0.envFrom.0.secretRef.name", "")))},
		{name: "the namespace to a reference", reason: cache.Replacements, first: "pr-1", second: "s", files: with(docs(podReading, plainMap),
			inOwn+secretS+replacing(copyTo(fromOwn, "Pod", "spec.containers.0.envFrom.0.secretRef.name", "")))},
		{name: "a resource that becomes a Namespace", reason: cache.PatchOperation, first: "pr-1", second: "s", files: with(docs(podReading, plainMap),
			inOwn+secretS+jsonPatch(`{"op": "replace", "path": "/kind", "value": "Namespace"}`)+"\n"+
				replacing(copyTo("{kind: ConfigMap}", "Pod", "spec.containers.0.envFrom.0.secretRef.name", "")))},
		{name: "the Namespace's metadata as a reference", reason: cache.Replacements, first: "pr-1", second: "s", files: with(docs(podReading, namespace),
			inOwn+secretS+replacing(copyTo("{kind: Namespace, fieldPath: metadata}", "Pod", "spec.containers.0.envFrom.0.secretRef", "")))},
		{name: "a part joined to the Namespace's name", reason: cache.Replacements, first: "dev", second: "pr-2",
			files: with(docs(plainMap, namespace), inOwn+replacing(copyTo("{kind: ConfigMap}", "Namespace", "metadata.name", "delimiter: '-', index: 1")))},
		{name: "a part joined to a subject's namespace", reason: cache.Replacements, first: "dev", second: "pr", files: with(strings.Replace(binding(""), "{name: default}}", "{name: default, namespace: pr.old}}", 1),
			prefixed+replacing(copyTo("{kind: ConfigMap, fieldPath: data.d}", "RoleBinding", "subjects.0.namespace", "delimiter: ., index: 1")))},
		{name: "replicas by the Namespace's name", reason: cache.ValueForm, first: "pr-1", second: "f",
			files: configured(docs(namespace, custom("{}")), inOwn+"replicas: [{name: f, count: 2}]\n", "replicas: [{version: v1, kind: F, path: size, create: true}, {kind: Namespace, path: size, create: true}]")},
		{name: "a first namespace by a base's prefix", reason: cache.BuiltinPlugin, first: "pr-1", second: "old", files: tree{
			"k": "resources: [base]\n" + prefixed, "base/r.yaml": binding("namespace: ld"), "base/k": "resources: [r.yaml]\ntransformers: [t.yaml]",
			"base/t.yaml": builtin("PrefixTransformer", "prefix: o, fieldSpecs: [{kind: ConfigMap, path: metadata/namespace}]")}},
		{name: "the namespace in the hash of what is not shipped", reason: cache.HiddenToken, first: "pr-1", second: "pr-2", files: with(docs(podReading, plainMap),
			inOwn+strings.Replace(localSecret, "${V}", "x", 1)+"\n"+replacing(copyTo(fromOwn, "Secret", "data.a", "")))},
		{name: "part of the namespace", reason: cache.Replacements, first: "dev", second: "pr-2",
			files: with(plainMap, inOwn+replacing(copyTo("{kind: ConfigMap, fieldPath: metadata.namespace, options: {delimiter: '-'}}", "ConfigMap", "data.d", "")))},
	}
}

func varGuards() []guard {
	const local = "{apiVersion: v1, kind: ConfigMap, metadata: {name: gg, annotations: {config.kubernetes.io/local-config: 'true'}}}"
	return []guard{
		{name: "two dollars under vars", reason: cache.Vars, first: "a", second: "a$$", files: with(annotatedPod("a: ${V}"), variable("Pod", "p", "metadata.name"))},
		{name: "var that drops a resource", reason: cache.Vars, first: "gg", second: "false",
			files: with(docs(valueMap, annotatedPod("config.kubernetes.io/local-config: $(NAME)")), variable("ConfigMap", "c", "data.d"))},
		{name: "var's name by replacement", reason: cache.Vars, first: "gg", second: "NAME", files: with(docs(valueMap, annotatedPod("a: '$(N_x_E)'")),
			strings.Replace(variable("Pod", "p", "metadata.name"), "NAME", "N_NAME_E", 1)+replacing(copyTo(fromValue, "Pod", "metadata.annotations.a", "delimiter: _, index: 1")))},
		{name: "var of a generated name", reason: cache.Vars, first: "a", second: "b", files: with(annotatedPod("a: '$(NAME).conf'"), secretOfV+variable("Secret", "s", "metadata.name"))},
		{name: "var of a reference to a generated name", reason: cache.Vars, first: "a", second: "b", files: with(
			readingPod("a: '$(NAME).conf'"), secretOfV+variable("Pod", "p", "spec.containers[0].envFrom[0].secretRef.name"))},
		{name: "var of base64 beside more of it", reason: cache.Vars, first: "gg", second: "hh", files: configured(
			"{apiVersion: v1, kind: Secret, metadata: {name: t}, data: {b: '"+strings.Repeat("YWJj", 20)+"$(NAME)'}}",
			secretOfV+variable("Secret", "s", "data.a"), "varReference: [{kind: Secret, path: data}]")},
		{name: "var of the YAML that holds a token", reason: cache.Replacements, first: "word", second: "a: b", files: with(
			docs(valueMap, annotatedPod("a: $(NAME)"), "{apiVersion: v1, kind: F, metadata: {name: f, annotations: {config.kubernetes.io/local-config: 'true'}}, spec: {text: 'k: v'}}"),
			variable("F", "f", "spec.text")+replacing(copyTo(fromValue, "F", "spec.text.k", "")))},
		{name: "var's bracket by replacement", reason: cache.Vars, first: "gg", second: "NAME)", files: with(docs(valueMap, annotatedPod("a: '$(N_x'")),
			strings.Replace(variable("Pod", "p", "metadata.name"), "NAME", "N_NAME", 1)+replacing(copyTo(fromValue, "Pod", "metadata.annotations.a", "delimiter: _, index: 1")))},
		{name: "var's opening bracket by replacement", reason: cache.Vars, first: "gg", second: "(g", files: with(docs(valueMap, annotatedPod("a: '$x$$)'")),
			variable("Pod", "p", "metadata.name")+replacing(copyTo(fromValue, "Pod", "metadata.annotations.a", "delimiter: $, index: 1")))},
		{name: "var picked by a token", reason: cache.Vars, first: "zz", second: "yy", files: with(
			"{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {a: $(NAME)}}, spec: {env: [{value: ${V}, n: a}, {value: yy, n: b}]}}", variable("Pod", "p", "spec.env.[value=yy].n"))},
		{name: "var in a name", reason: cache.HiddenToken, first: "hh", second: "gg", files: configured(
			docs(valueMap, local, "{apiVersion: v1, kind: ConfigMap, metadata: {name: $(NAME)}}"), variable("ConfigMap", "c", "data.d"), "varReference: [{path: metadata/name}]")},
	}
}

func schemaGuards() []guard {
	schema := func(list string) string {
		return `{"definitions": {"F": {"x-kubernetes-group-version-kind": [{"group": "x", "kind": "F", "version": "v1"}], "properties": {"spec": {"properties": {` + list + `}}}}}}`
	}
	return []guard{
		{name: "configured reference that is a mapping", reason: cache.Configurations, first: "a", second: "s",
			files: configured(custom("{matchLabels: {name: ${V}}}"), secretS, "nameReference: [{kind: Secret, fieldSpecs: [{path: spec/matchLabels}]}]")},
		{name: "configured image", reason: cache.Configurations, first: "a", second: "web", files: configured(valueMap, "images: [{name: web, newTag: v2}]\n", "images: [{path: data/d}]")},
		{name: "configured image in a reference", reason: cache.Configurations, first: "a", second: "b", files: configured(strings.Replace(podReading, "{name: s}", "{name: web}", 1),
			tagged+"secretGenerator: [{name: 'web:b'}]\n", "images: [{path: spec/containers/envFrom/secretRef/name}]")},
		{name: "configured prefix", reason: cache.Configurations, first: "a", second: "e3", files: configured(blockEnv, "namePrefix: '1'\n", "namePrefix: [{path: spec/env/value}]")},
		{name: "configured label field", reason: cache.Configurations, first: "a", second: "s",
			files: configured(podReading, secretS+"commonLabels: {name: ${V}}\n", "commonLabels: [{path: spec/containers/envFrom/secretRef}]")},
		{name: "configured namespace in a reference", reason: cache.Configurations, first: "pr-1", second: "s",
			files: configured(podReading, inOwn+secretS, "namespace: [{path: spec/containers/envFrom/secretRef/name}]")},
		{name: "configured reference to a Namespace", reason: cache.Configurations, first: "pr-1", second: "pr-2", files: configured(docs(namespace, custom("{in: pr-2}")),
			inOwn+"transformers: [t.yaml]\n", "nameReference: [{kind: Namespace, fieldSpecs: [{path: spec/in}]}]").
			and("t.yaml", builtin("PatchTransformer", `target: {kind: Namespace}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "other"}]'`))},
		{name: "configured namespace in the hash of what is not shipped", reason: cache.HiddenToken, first: "pr-1", second: "pr-2", files: configured(podReading,
			inOwn+strings.Replace(localSecret, "${V}", "x", 1)+"\n", "namespace: [{kind: Secret, path: data/a}]")},
		{name: "list of scalars that a schema merges", reason: cache.OpenAPI, first: "zz", second: "yy", files: with(custom("{args: [${V}]}"),
			"openapi: {path: s.json}\npatches: [{patch: '"+custom("{args: [yy]}")+"'}]").
			and("s.json", schema(`"args": {"type": "array", "items": {"type": "string"}, "x-kubernetes-patch-strategy": "merge"}`))},
	}
}

func pluginGuards() []guard {
	return []guard{
		{name: "plugin's JSON patch", reason: cache.PatchOperation, first: "a", second: "s",
			files: transformed(readingPod("a: ${V}"), secretS, builtin("PatchJson6902Transformer", "target: {name: p}, jsonOp: '["+copyToRef+"]'"))},
		{name: "plugin's number over a token", reason: cache.PatchQuotes, first: "a", second: "a: b",
			files: transformed(labelled, "", builtin("PatchStrategicMergeTransformer", "patches: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {d: 5}}'"))},
		{name: "plugin's patch by namespace", reason: cache.ValueForm, first: "pr-1", second: "pr-2",
			files: transformed(plainMap, inOwn, builtin("PatchTransformer", "target: {Namespace: pr-2}, patch: "+addLabel))},
		{name: "plugin's prefix", reason: cache.BuiltinPlugin, first: "a", second: "e3",
			files: transformed(blockEnv, "", builtin("PrefixTransformer", "prefix: '1', fieldSpecs: [{path: spec/env/value}]"))},
		{name: "plugin's label field", reason: cache.BuiltinPlugin, first: "a", second: "s",
			files: transformed(podReading, secretS, builtin("LabelTransformer", "labels: {name: ${V}}, fieldSpecs: [{path: spec/containers/envFrom/secretRef}]"))},
		{name: "plugin's image pattern", reason: cache.ImagePattern, first: "a", second: "b",
			files: transformed(podReading, tagged, builtin("ImageTagTransformer", "imageTag: {name: 'web:b', newName: other}"))},
		{name: "plugin's image pattern with a star", reason: cache.ImagePattern, first: "a", second: "bc",
			files: transformed(podReading, tagged, builtin("ImageTagTransformer", "imageTag: {name: 'web:b.*', newName: other}"))},
		{name: "plugin's replacement", reason: cache.Replacements, first: "a", second: "s", files: transformed(docs(valueMap, podReading), secretS,
			builtin("ReplacementTransformer", "replacements: ["+copyTo(fromValue, "Pod", "spec.containers.0.envFrom.0.secretRef.name", "")+"]"))},
		{name: "plugin that joins paths", reason: cache.BuiltinPlugin, first: "a", second: "a/b",
			files: transformed(valueMap, "", builtin("ValueAddTransformer", "value: x, targets: [{fieldPath: data/d, filePathPosition: 2}]"))},
	}
}

func servedCopies() []guard {
	const commit = "1234567890abcdef1234567890abcdef12345678"
	certificate := docs(plainMap, namespace, "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: t}, spec: {dnsNames: [NAME.NAMESPACE.svc]}}")
	return []guard{
		{name: "any line, copied whole", first: "a", second: `fix: "42" #7`, files: with(docs(valueMap, custom("{text: x}")), replacing(copyTo(fromValue, "F", "spec.text", "")))},
		{name: "a number in a host", first: "1", second: "42", files: with(docs(valueMap, custom("{host: pr-0-shop.test}")), replacing(copyTo(fromValue, "F", "spec.host", "delimiter: '-', index: 1")))},
		{name: "a word into the YAML of a scalar", first: "one-1", second: "two-2", files: with(docs(valueMap, custom("{text: 'k: v'}")), replacing(copyTo(fromValue, "F", "spec.text.k", "")))},
		{name: "the namespace in a certificate's name", first: "pr-1", second: "pr-2", files: with(certificate, inOwn+replacing(
			copyTo(fromOwn, "Certificate", ".spec.dnsNames.0", "delimiter: ., index: 1, create: true"), copyTo("{kind: ConfigMap}", "Certificate", ".spec.dnsNames.0", "delimiter: ., create: true")))},
		{name: "the namespace in a subject", first: "pr-1", second: "pr-2",
			files: with(docs(namespace, custom("{subjects: [{namespace: x}]}")), inOwn+replacing(copyTo("{kind: Namespace}", "F", "spec.subjects.0.namespace", "")))},
		{name: "a base that splits the namespace before the move", first: "pr-1", second: "pr-2", files: tree{"k": inOwn + "resources: [base]", "base/r.yaml": plainMap,
			"base/k": "namespace: a-b\nresources: [r.yaml]\n" + replacing(copyTo("{kind: ConfigMap, fieldPath: metadata.namespace, options: {delimiter: '-'}}", "ConfigMap", "metadata.name", ""))}},
		{name: "an image in a new field", first: "main", second: "1234567", files: with(docs(podReading, custom("{}")), tagged+replacing(copyTo(fromImage+"}", "F", "spec.new", "create: true")))},
		{name: "a commit in a new field", first: "main", second: commit, files: with(docs(podReading, custom("{}")),
			tagged+replacing(copyTo(fromImage+", options: {delimiter: ':', index: 1}}", "F", "spec.new", "create: true")))},
		{name: "the namespace in a generated ConfigMap", first: "pr-1", second: "pr-2",
			files: with(podReading, inOwn+"configMapGenerator: [{name: c, literals: [d=x]}]\n"+replacing(copyTo(fromOwn, "ConfigMap", "data.d", "")))},
		{name: "a copy by JSON patch", first: "a", second: "42", files: with(valueMap, jsonPatch(`{"op": "copy", "from": "/data/d", "path": "/data/e"}, {"op": "test", "path": "/data/fixed", "value": "x"}`))},
		{name: "a var", first: "gg", second: "42", files: with(docs(valueMap, annotatedPod("a: $(NAME), b: x-$(NAME)")), variable("ConfigMap", "c", "data.d"))},
		{name: "a var of the namespace in a hashed ConfigMap", first: "pr-1", second: "pr-2", files: configured(plainMap,
			inOwn+"configMapGenerator: [{name: g, literals: [d=$(NAME)]}]\n"+variable("ConfigMap", "c", "metadata.namespace"), "varReference: [{path: data}]")},
	}
}

func servedFeatures() []guard {
	const webhook = "{apiVersion: x/v1, kind: F, metadata: {name: f}, spec: {service: {name: c, namespace: system}}}"
	return []guard{
		{name: "configured references and namespaces", first: "pr-1", second: "pr-2", files: configured(docs(labelled, webhook), inOwn+"namePrefix: p-\n",
			"nameReference: [{kind: ConfigMap, version: v1, fieldSpecs: [{path: spec/service/name}]}]\nnamespace: [{kind: F, path: spec/service/namespace}]")},
		{name: "the namespace of a resource that changes its kind", first: "pr-1", second: "pr-2", files: with(plainMap, inOwn+jsonPatch(`{"op": "replace", "path": "/kind", "value": "X"}`))},
		{name: "a selector that asks only for the key", first: "a", second: "b", files: with(labelled, "patches: [{target: {labelSelector: 'l,other notin (x, l)'}, patch: "+addLabel+"}]")},
		{name: "a selector of another label", first: "a", second: "b", files: with(labelled, "patches: [{target: {labelSelector: '!other'}, patch: "+addLabel+"}]")},
		{name: "a late patch by the old namespace", first: "pr-1", second: "pr-2", parameters: "[" + ownNamespace + "]",
			files: with(plainMap, "namespace: shop\npatchesJson6902: [{target: {kind: ConfigMap, name: c, namespace: shop}, patch: "+addLabel+"}]")},
		{name: "a late patch by a pattern of the old namespace", first: "shop-1", second: "shop-2", parameters: "[" + ownNamespace + "]",
			files: transformed(plainMap, "namespace: shop\n", builtin("PatchTransformer", "target: {namespace: 'shop.*'}, patch: "+addLabel))},
		{name: "a late patch by a pattern of other names", first: "pr-1", second: "pr-2",
			files: transformed(docs(plainMap, namespace), inOwn, builtin("PatchTransformer", "target: {name: 'c.*'}, patch: "+addLabel))},
		{name: "an image's name with another tag", first: "a", second: "c", files: transformed(podReading, tagged, builtin("ImageTagTransformer", "imageTag: {name: 'web:b', newName: other}"))},
		{name: "a definition under crds", first: "a", second: "b", files: with(labelled, "crds: [f.yaml]").and("f.yaml", "metadata: {name: fs.x}\nspec: {group: x}")},
		{name: "a schema that merges by name", first: "a", second: "b", files: with(labelled, "openapi: {path: s.json}").
			and("s.json", `{"definitions": {"F": {"properties": {"env": {"x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}`)},
		{name: "a base's image pattern", first: "a", second: "b", files: tree{
			"k": "resources: [base]\n" + tagged, "base/k": "resources: [r.yaml]\nimages: [{name: 'web:b', newName: other}]", "base/r.yaml": podReading}},
		{name: "plugins with placeholders", first: "a", second: "42", files: transformed(podReading, "",
			builtin("LabelTransformer", "labels: {pr: ${V}}, fieldSpecs: [{path: metadata/labels, create: true}]"),
			builtin("AnnotationsTransformer", "annotations: {pr: ${V}}, fieldSpecs: [{path: metadata/annotations, create: true}]"),
			builtin("ImageTagTransformer", "imageTag: {name: web, newTag: ${V}}"),
			builtin("PrefixSuffixTransformer", "prefix: p-, fieldSpecs: [{path: metadata/name}]"))},
	}
}
