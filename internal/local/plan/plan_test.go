package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

func TestOnlyTheFieldsThatAreRefusedForceAReplacement(t *testing.T) {
	const (
		secret  = "apiVersion: v1, kind: Secret, %s"
		service = "apiVersion: v1, kind: Service, spec: {%s}"
		claim   = "apiVersion: v1, kind: PersistentVolumeClaim, spec: {%s}"
		job     = "apiVersion: batch/v1, kind: Job, spec: {template: {spec: {containers: [{name: a, %s}]}}}"
		waiting = "apiVersion: batch/v1, kind: Job, spec: {suspend: true, template: {spec: {containers: [{name: a, %s}]}}}"
	)
	for _, row := range []struct{ resource, before, after, forcing string }{
		{secret, "", "type: Opaque", ""},
		{secret, "type: Opaque", "type: kubernetes.io/tls, data: {a: YQ==}", "type"},
		{secret, "immutable: true, data: {a: YQ==, b: YQ==}", "immutable: true, data: {b: Yg==}, stringData: {a: a}", "data.b"},
		{service, "clusterIP: None", "", ""},
		{service, "", "clusterIP: None, ports: [{port: 80}]", "spec.clusterIP"},
		{claim, "resources: {requests: {storage: 9Gi}}", "resources: {requests: {storage: 10Gi}}, volumeName: a", ""},
		{claim, "resources: {requests: {storage: 10Gi}}", "resources: {requests: {storage: 9Gi}}, volumeMode: Filesystem", "spec.resources.requests.storage"},
		{claim, "storageClassName: ''", "storageClassName: a", "spec.storageClassName"},
		{job, "image: 'a:1'", "image: 'a:2', imagePullPolicy: IfNotPresent", "spec.template.spec.containers[a].image"},
		{job, "image: 'a@sha256:0'", "image: 'a@sha256:0', imagePullPolicy: IfNotPresent", ""},
		{job, "", "resources: {limits: {cpu: 1}}", "spec.template.spec.containers[a].resources.limits.cpu"},
		// Kubernetes takes this from 1.36 on.
		{waiting, "", "resources: {limits: {cpu: 1}}", ""},
		{"apiVersion: example.test/v1, kind: Job, spec: {%s}", "template: a", "template: b", ""},
	} {
		side := func(text string) plan.Side {
			return plan.Side{Objects: manifesttest.Parse(t, "{metadata: {name: x}, "+fmt.Sprintf(row.resource, text)+"}")}
		}
		step := plan.New(side(row.before), side(row.after))[0]
		var forcing []string
		for _, field := range step.Fields {
			if field.Immutable {
				forcing = append(forcing, field.Path.String())
			}
		}
		want := plan.Replace
		if row.forcing == "" {
			want = plan.Change
		}
		if step.Action != want || strings.Join(forcing, " ") != row.forcing {
			t.Errorf("from %q to %q: got %s by %q, want %s by %q", row.before, row.after, step.Action, forcing, want, row.forcing)
		}
	}
}
