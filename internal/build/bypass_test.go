package build_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/build"
)

// aroundAndThrough returns the build of a directory with that text, and the same with a parameter that changes nothing
// but sends all of it through kustomize.
func aroundAndThrough(t *testing.T, text, parameters string) (around, through string) {
	host := fakeHost{openTree(t, tree{"all.yaml": "---\n" + text})}
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "tmp"), 0o700))
	build := func(more string) string {
		request := job(t, `[{"name": "sourceType", "string": "directory"}`+parameters+more+"]", "pr-1", false)
		return answer(t, build.NewBuilder(dir, host), request)
	}
	return build(""), build(`, {"name": "patches", "string": "[]"}`)
}

func TestWhatGoesAroundKustomizeIsWhatItWouldGive(t *testing.T) {
	const others = `
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: z, namespace: shop}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{image: web, envFrom: [{configMapRef: {name: z}}]}]}}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`
	thing := func(metadata, spec string) string {
		return "{apiVersion: example.test/v1, kind: Thing, metadata: {name: m, " + metadata + "}, spec: {" + spec + "}}"
	}
	for _, text := range []string{
		thing("annotations: {a: ' b', c: '1', d: '', e: 'yes'}", `a: " x\n\ty \n\n", b: "2020-01-01", c: null, d: [], e: {}, "y": "<é>", "1": "0x1", f: -1, g: ""`),
		thing("annotations: null", ""), thing("annotations: {a: 1, b: null}", ""), thing(`annotations: {a: "\n a\n"}`, ""),
		thing("annotations: {config.kubernetes.io/local-config: 'true'}", ""), thing("annotations: {internal.config.kubernetes.io/path: a}", ""),
		thing("", "a: 1.0e+21, b: 123456789012345678901234567890, c: -0.0, d: 0.50"), thing("", `a: "\N\L\x7f\r"`), thing("", "a: [null]"),
		thing("", `"<<": {a: b}`), thing("", `? `+strings.Repeat("k", 2000)+`: a`),
		thing("", "a: {initContainers: [{image: web}]}"), thing("", "volumes: null"),
		thing("", "") + "\n---\n" + thing("namespace: default", ""),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: 5}}", "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: m}}",
		"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: List, metadata: {name: m}, items: [{apiVersion: v1, kind: Namespace, metadata: {name: shop}}]}]}",
		"{apiVersion: v1, kind: Secret, metadata: {name: m, annotations: {internal.config.kubernetes.io/needsHashSuffix: enabled}}}\n---\n" +
			"{apiVersion: v1, kind: ServiceAccount, metadata: {name: m}, imagePullSecrets: [{name: m}]}",
		"{apiVersion: v1, kind: ThingList, metadata: {name: m}, items: 1}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: kustomize-preview-keeps-this-place, annotations: {}}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}",
		"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: m}, spec: {containers: [{image: web}]}}",
	} {
		for _, parameters := range []string{
			"", `, {"name": "images", "array": ["web:2"]}`, `, {"name": "namePrefix", "string": "p-"}`,
			", " + ownNamespace, ", " + ownNamespace + `, {"name": "detachFrom", "array": ["shop"]}`,
		} {
			if around, through := aroundAndThrough(t, text+others, parameters); around != through {
				t.Errorf("%.200s with %s gave\n%.1000s\nand not\n%.1000s", text, parameters, around, through)
			}
		}
	}
	many := others
	for i := range 230 {
		many += fmt.Sprintf("\n---\n{apiVersion: v1, kind: %s, metadata: {name: p%d}, spec: {containers: [{image: web}]}}", []string{"Pod", "Thing"}[i%2], i)
	}
	if around, through := aroundAndThrough(t, many, `, {"name": "images", "array": ["web:2"]}`); around != through || strings.Count(around, `"image":"web:2"`) != 231 {
		t.Errorf("got %s", around)
	}
}

// Each field on the way to a reference or an image gets each wrong shape in turn.
func TestWhatKustomizeWouldRefuseDoesNotGoAroundIt(t *testing.T) {
	for kind, paths := range map[string]string{
		"Thing":                            "spec.template.spec spec.jobTemplate.spec.template.spec",
		"ServiceAccount":                   "imagePullSecrets.name",
		"RoleBinding":                      "roleRef.name subjects",
		"Role":                             "rules.resourceNames",
		"Ingress":                          "spec.rules.http.paths.backend.service.name spec.defaultBackend.service.name spec.tls.secretName",
		"HorizontalPodAutoscaler":          "spec.scaleTargetRef.name",
		"MutatingWebhookConfiguration":     "webhooks.clientConfig.service",
		"Node":                             "spec.configSource.configMap",
		"PersistentVolume":                 "spec.azureFile.secretName",
		"StorageClass":                     "parameters.secretRef",
		"StatefulSet":                      "spec.volumeClaimTemplates.spec.storageClassName",
		"ValidatingAdmissionPolicyBinding": "spec.policyName",
		"Pod": "spec.containers.env.valueFrom.secretKeyRef.name spec.initContainers.env.valueFrom.configMapKeyRef spec.containers.envFrom.configMapRef " +
			"spec.volumes.projected.sources.secret spec.volumes.persistentVolumeClaim.claimName",
	} {
		apiVersion := "v1"
		parameters := ""
		switch {
		case kind == "Thing":
			parameters = `, {"name": "images", "array": ["web:2"]}`
		case strings.HasPrefix(kind, "Role"):
			apiVersion = "rbac.authorization.k8s.io/v1"
		case strings.HasSuffix(kind, "Configuration"), strings.HasSuffix(kind, "PolicyBinding"):
			apiVersion = "admissionregistration.k8s.io/v1"
		}
		for path := range strings.FieldsSeq(paths) {
			keys := strings.Split(path, ".")
			for depth := range keys {
				for _, wrong := range []string{"a", "[a]", "{a: b}"} {
					field := strings.Join(keys[:depth+1], ": {") + ": " + wrong + strings.Repeat("}", depth)
					text := "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: m}, " + field + "}"
					if around, through := aroundAndThrough(t, text, parameters); around != through {
						t.Errorf("%s gave\n%s\nand not\n%s", text, around, through)
					}
				}
			}
		}
	}
}

func TestBatchesGiveWhatOneRunDoes(t *testing.T) {
	const service = `
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings#, namespace: shop}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: account#, namespace: shop}}
---
{apiVersion: v1, kind: Service, metadata: {name: "#", namespace: shop}, spec: {selector: {a: b}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: local#, annotations: {config.kubernetes.io/local-config: "true"}}}`
	const users = `
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web#, namespace: shop}, spec: {template: {spec: {serviceAccountName: account#,
  containers: [{image: web, envFrom: [{configMapRef: {name: settings#}}, {secretRef: {name: local#}}]}]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: binding#}, subjects: [{kind: ServiceAccount, name: account#, namespace: shop}]}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: hook#}, webhooks: [{clientConfig: {service: {name: "#", namespace: shop}}}]}`
	text := "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
	for _, part := range []string{service, users} {
		for i := range 20 {
			text += strings.ReplaceAll(part, "#", strconv.Itoa(i))
		}
	}
	for _, parameters := range []string{
		", " + ownNamespace, `, {"name": "namespace", "string": "other"}, {"name": "images", "array": ["web:2"]}`,
		`, {"name": "namePrefix", "string": "p-"}, {"name": "nameSuffix", "string": "-s"}`,
		`, {"name": "commonLabels", "map": {"pr": "1"}}, {"name": "commonAnnotations", "map": {"pr": "1"}}`,
	} {
		for more, mayBeRefused := range map[string]bool{
			"": false, "\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: second}}": true,
			"\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings0, namespace: second}}": true,
		} {
			around, through := aroundAndThrough(t, text+more, parameters)
			if around != through || !mayBeRefused && strings.Count(around, `"kind":"Deployment"`) != 20 {
				t.Errorf("%s with %s gave\n%.2000s\nand not\n%.2000s", more, parameters, around, through)
			}
		}
	}
}
