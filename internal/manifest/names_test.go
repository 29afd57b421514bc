package manifest_test

import (
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func TestEachFormAtItsBoundaries(t *testing.T) {
	letters := func(count int) string { return strings.Repeat("a", count) }
	for _, row := range []struct {
		form              manifest.Form
		good, bad, saying string
	}{
		{manifest.Subdomain, letters(253), letters(254), "it has 254 characters and may have 253"},
		{manifest.DNSLabel, letters(63), letters(64), "may have 63"},
		{manifest.ServiceName, "42-web", "web.42", "it may have only lower-case"},
		{manifest.JobName, letters(63), letters(64), "may have 63"},
		{manifest.CronJobName, letters(52), letters(53), "may have 52"},
		{manifest.PathSegment, "A:" + letters(2000), "a/b", "other than / and %"},
		{manifest.PathSegment, "$PR", "${PR}", "a placeholder that was not filled"},
		{manifest.LabelKey, "a.test/" + letters(63), "a.test/" + letters(64), "a name of up to 63"},
		{manifest.LabelValue, "", "fix/1", "it may have only letters"},
		{manifest.HostName, letters(63) + ".test", letters(64) + ".test", "parts of up to 63"},
		{manifest.RouteHost, "*." + letters(64), "a.*.test", "after an optional *."},
		{manifest.IngressHost, "192.0.2.256", "192.0.2.01", "not an IP address"},
	} {
		if problem := row.form.Problem(row.good); problem != "" {
			t.Errorf("%q: %s", row.good, problem)
		}
		if problem := row.form.Problem(row.bad); !strings.Contains(problem, row.saying) {
			t.Errorf("%q: got %q, want %q in it", row.bad, problem, row.saying)
		}
	}
}

func TestWhereInvalidNamesAreFound(t *testing.T) {
	const (
		templated = `spec: {selector: {a: "${a}"}, template: {metadata: {labels: {a: "${a}"}}, spec: {nodeSelector: {a: "${a}"}}}}`
		affinity  = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {a: a/b}}}]}}"
	)
	longHost := strings.Repeat("a", 64) + ".test"
	for _, row := range []struct{ resource, want string }{
		{"apiVersion: v1, kind: Pod, metadata: {name: A, namespace: a.b}, spec: {nodeSelector: {a: a/b, b: a/b}}", "metadata.name metadata.namespace spec.nodeSelector.a spec.nodeSelector.b"},
		{
			"apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {" + affinity + "}}}}}",
			"spec.jobTemplate.spec.template.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchLabels.a",
		},
		{
			"apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {egress: [{to: [{namespaceSelector: {matchExpressions: [{key: a b, values: [a, a/b]}]}}]}]}",
			"spec.egress[0].to[0].namespaceSelector.matchExpressions[0].key spec.egress[0].to[0].namespaceSelector.matchExpressions[0].values[1]",
		},
		{"apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {rules: [{host: ''}, {host: '*'}], tls: [{hosts: [192.0.2.1]}]}", "spec.rules[1].host"},
		{"apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, spec: {hostnames: [" + longHost + ", A.test]}", "spec.hostnames[1]"},
		{"apiVersion: route.openshift.io/v1, kind: Route, spec: {host: " + longHost + "}", "spec.host"},
		{"apiVersion: v1, kind: ReplicationController, " + templated, "spec.selector.a spec.template.metadata.labels.a spec.template.spec.nodeSelector.a"},
		{"apiVersion: argoproj.io/v1alpha1, kind: Rollout, " + templated, "spec.template.metadata.labels.a spec.template.spec.nodeSelector.a"},
		{"apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {template: {spec: {" + affinity + "}}}", ""},
		{"apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, " + templated, ""},
		{"apiVersion: serving.knative.dev/v1, kind: Service, metadata: {labels: {a: a/b}}, " + templated, "metadata.labels.a"},
	} {
		var paths []string
		for _, name := range manifest.Names(object(t, "{"+row.resource+"}")) {
			if name.Form.Problem(name.Text) != "" {
				paths = append(paths, name.Path.String())
			}
		}
		if got := strings.Join(paths, " "); got != row.want {
			t.Errorf("%s:\ngot  %s\nwant %s", row.resource, got, row.want)
		}
	}
}
