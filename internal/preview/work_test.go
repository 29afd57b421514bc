package preview_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
)

func TestNothingStartsByItself(t *testing.T) {
	const (
		job     = "{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {%s}}, spec: {template: {spec: {serviceAccountName: a}}}}"
		account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, annotations: {%snote: a}}}"
		cronJob = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {suspend: %v}}"
	)
	early := fmt.Sprintf(account, "helm.sh/hook: pre-install, helm.sh/hook-weight: '1', ")
	wantRows(t, map[string]row{
		"a CronJob":              {fmt.Sprintf(cronJob, false), fmt.Sprintf(cronJob, true)},
		"a suspended one":        stays(fmt.Sprintf(cronJob, true)),
		"Argo CD's hook":         dropped(fmt.Sprintf(job, "j", "argocd.argoproj.io/hook: PreSync")),
		"Helm's hook":            dropped(fmt.Sprintf(job, "j", "helm.sh/hook: post-upgrade")),
		"a delete hook":          dropped(fmt.Sprintf(account, "helm.sh/hook: pre-delete, ")),
		"a hook that runs none":  {early, fmt.Sprintf(account, "")},
		"what a kept hook needs": stays(early + and + fmt.Sprintf(job, "kept", "argocd.argoproj.io/hook: PreSync")),
	}, detaching("keep=Job/kept")...)
}

// detachedObjects returns a preview's resources without its Namespace.
func detachedObjects(t *testing.T, resources string) []manifest.Object {
	t.Helper()
	result, err := run(t, movedFromShop(), resources, detaching()...)
	if err != nil {
		t.Fatal(err)
	}
	return manifesttest.Parse(t, strings.Join(result.Manifests[1:], and))
}

func TestAJobsNameFollowsItsSpec(t *testing.T) {
	nameOf := func(name, spec string) string {
		job := fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {%s}}", name, spec)
		return manifest.Identify(detachedObjects(t, job)[0]).Name
	}
	first := nameOf("seed", "backoffLimit: 1")
	if manifest.WithoutHash(first) != "seed" || first == "seed" || first == nameOf("seed", "backoffLimit: 2") {
		t.Errorf("%s does not follow the spec", first)
	}
	if first != nameOf("seed", "backoffLimit: 1, ttlSecondsAfterFinished: 5") {
		t.Error("the time to live is still in the spec")
	}
	long := strings.Repeat("a", 62)
	if one, other := nameOf(long+"1", ""), nameOf(long+"2", ""); len(one) != 63 || one == other {
		t.Errorf("long names become %s and %s", one, other)
	}
}

func TestWhatWaitsForAJobFollowsItsName(t *testing.T) {
	objects := detachedObjects(t,
		"{apiVersion: batch/v1, kind: Job, metadata: {name: seed, annotations: {argocd.argoproj.io/sync-options: 'Replace=true,Force=true,Validate=false'}}, spec: {}}"+and+
			"{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {initContainers: [{args: [job, seed, kubectl wait job/seed, seed]}]}}"+and+
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [{resources: [jobs], resourceNames: [seed]}, {resources: [secrets], resourceNames: [seed]}]}")
	job, pod, role := objects[0], objects[1], objects[2]
	got := fmt.Sprint(manifest.Annotation(job, manifest.SyncOptions), manifest.Texts(pod, "spec.initContainers.*.args.*"), manifest.Texts(role, "rules.*.resourceNames.*"))
	if want := fmt.Sprintf("Validate=false[job %[1]s kubectl wait job/%[1]s seed] [%[1]s seed]", manifest.Identify(job).Name); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
