package summary_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/summary"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

func TestImagesAreThoseThatGetPulled(t *testing.T) {
	got := summary.New(t.Context(), inputOf(t, rendered(t, `
{apiVersion: v1, kind: Pod, spec: {initContainers: [{image: "init:1"}], containers: [{image: "web@sha256:0"}, {image: "init:1"}], volumes: [{image: {reference: "model:1"}}]}}
---
{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, spec: {imageName: "postgres:17"}}
---
{apiVersion: batch/v1, kind: CronJob, spec: {suspend: true, jobTemplate: {spec: {template: {spec: {containers: [{image: suspended}]}}}}}}
---
{apiVersion: v1, kind: Pod, metadata: {annotations: {helm.sh/hook: test}}, spec: {containers: [{image: test}]}}
---
{apiVersion: v1, kind: ConfigMap, data: {image: logo.png}}`))).Images
	if want := []string{"init:1", "model:1", "postgres:17", "web@sha256:0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWorkloadChangesWithWhatItReads(t *testing.T) {
	const resources = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, template: {metadata: {labels: {app: web}}, spec: {containers: [{envFrom: [{configMapRef: {name: settings}}]}]}}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {template: {spec: {volumes: [{secret: {secretName: keys}}, {secret: {secretName: sealed}}]}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: other, namespace: other}, spec: {template: {metadata: {labels: {app: web}}, spec: {volumes: [{configMap: {name: settings}}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: front}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: setting}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: keys}, data: {a: unread}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {a: private}}
---
{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: sealed}, spec: {encryptedData: {a: cipher}}}`
	for _, row := range []struct{ old, replacement, want string }{
		{"replicas: 1", "replicas: 2", "web"},
		{"a: setting", "a: b", "web"},
		{"a: private", "a: b", "db"},
		{"a: cipher", "a: b", "db"},
		{"a: unread", "a: b", ""},
		{"port: 80", "port: 81", "web"},
		{"{name: settings}, data", "{name: renamed}, data", "web"},
		{"name: web", "name: shop", "shop"},
	} {
		in := changeOf(t, rendered(t, resources), rendered(t, strings.Replace(resources, row.old, row.replacement, 1)))
		if got := summary.New(t.Context(), in).Changes.Workloads; got == nil || strings.Join(got, " ") != row.want {
			t.Errorf("from %q to %q: got %q, want %q", row.old, row.replacement, got, row.want)
		}
	}
}

func TestNoSecretsValueShowsWhereItIsRepeated(t *testing.T) {
	resources := func(value string) workspace.Preview {
		return rendered(t, strings.NewReplacer("VALUE", value, "ENCODED", manifest.EncodeData(value)).Replace(`
{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: ENCODED}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, args: [--key=VALUE], env: [{name: URL, value: "db://u:VALUE@db"}]}]}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i}, spec: {rules: [{host: a.test, http: {paths: [{path: /hook/VALUE}]}}]}}`))
	}
	in := changeOf(t, resources("hunter-old"), resources("hunter-new"))
	in.Report.Findings = []check.Finding{{Subject: "hunter-new", Message: "it has hunter-new", Remedy: "Drop hunter-new."}}
	got := summary.New(t.Context(), in)
	for _, text := range []string{got.Text(terminal.Plain), got.Markdown(), got.JSON()} {
		if strings.Contains(text, "hunter") || strings.Contains(text, "aHVudGVy") || !strings.Contains(text, "http://a.test/hook/***") || !strings.Contains(text, "env[URL]") {
			t.Errorf("got:\n%s", text)
		}
	}
}

// A gap in a name that stands whole elsewhere on the page would tell the value, and spoil the line that accepts the finding.
func TestAFindingShowsAValueThatIsAWorkloadsName(t *testing.T) {
	in := inputOf(t, rendered(t, `
{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {user: orders}}
---
{apiVersion: v1, kind: Pod, metadata: {name: orders}}`))
	in.Report.Findings = []check.Finding{{Subject: "Pod/orders"}}
	if got := summary.New(t.Context(), in).Findings[0].Subject; got != "Pod/orders" {
		t.Errorf("got %s", got)
	}
}

func TestAWorkloadWithNoPodDoesNotCountAsRunning(t *testing.T) {
	got := summary.New(t.Context(), inputOf(t, rendered(t, `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, template: {}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: spare}, spec: {replicas: 0, template: {}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: mail}, spec: {suspend: true}}
---
{apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}}`))).Text(terminal.Plain)
	const want = "1 of 4 run\n  Deployment/web\n  Deployment/spare is scaled to zero\n  CronJob/mail is suspended\n  Pod/test is never applied\n"
	if !strings.Contains(got, want) {
		t.Errorf("got:\n%s", got)
	}
}
