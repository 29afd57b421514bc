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
		"a CronJob":             {fmt.Sprintf(cronJob, false), fmt.Sprintf(cronJob, true)},
		"a suspended one":       stays(fmt.Sprintf(cronJob, true)),
		"Argo CD's hook":        dropped(fmt.Sprintf(job, "j", "argocd.argoproj.io/hook: PreSync")),
		"Helm's hook":           dropped(fmt.Sprintf(job, "j", "helm.sh/hook: post-upgrade")),
		"a delete hook":         dropped(fmt.Sprintf(account, "helm.sh/hook: pre-delete, ")),
		"a hook that runs none": {early, fmt.Sprintf(account, "")},
		"a database as a hook":  changes("{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, annotations: {helm.sh/hook: pre-install, note: a}}}", "helm.sh/hook: pre-install, ", ""),
		"a wave":                {fmt.Sprintf(account, "argocd.argoproj.io/sync-wave: '2', helm.sh/hook-weight: '1', "), fmt.Sprintf(account, "")},
		"a kept one's wave":     changes("{apiVersion: v1, kind: Secret, metadata: {name: kept, annotations: {argocd.argoproj.io/sync-wave: '2', note: a}}}", "argocd.argoproj.io/sync-wave: '2', ", ""),
		"a last wave":           {fmt.Sprintf(account, "argocd.argoproj.io/sync-options: 'PruneLast=true,Delete=confirm', "), fmt.Sprintf(account, "")},
		"what a kept delete hook needs": changes(fmt.Sprintf(account, "helm.sh/hook: pre-delete, ")+and+
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r, annotations: {helm.sh/hook: pre-delete, note: a}}}"+and+
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b, annotations: {helm.sh/hook: pre-delete, note: a}}, roleRef: {name: r}, subjects: [{kind: ServiceAccount, name: a}]}"+and+
			"{apiVersion: v1, kind: Pod, metadata: {name: kept, labels: {kustomize-preview/api-server: 'true'}, annotations: {helm.sh/hook: pre-delete}}, spec: {serviceAccountName: a}}",
			"helm.sh/hook: pre-delete, ", ""),
	}, detaching("keep=*/kept")...)
}

func TestAKeptHookBecomesAJobThatRetries(t *testing.T) {
	const (
		hook = "annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded}"
		pod  = "{restartPolicy: Never, activeDeadlineSeconds: 60, containers: [{name: c}]}"
		spec = "spec: {backoffLimit: 0, activeDeadlineSeconds: 60, podFailurePolicy: {}, template: {spec: " + pod + "}}}"
		want = `{"backoffLimit":2147483647,"template":{"spec":{"containers":[{"name":"c"}],"restartPolicy":"OnFailure"}}}`
	)
	for _, resource := range []string{
		"{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, " + hook + "}, " + spec,
		"{apiVersion: batch/v1, kind: Job, metadata: {generateName: migrate-, " + hook + "}, " + spec,
		"{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, " + spec,
		"{apiVersion: v1, kind: Pod, metadata: {name: migrate, " + hook + "}, spec: " + pod + "}",
	} {
		job := detachedObjects(t, resource, "keep=*/migrate")[0]
		id := manifest.Identify(job)
		got, err := manifest.Encode(job["spec"])
		if err != nil || got != want || id.Kind != "Job" || id.Name != "migrate-"+manifest.Hash(want) || len(manifest.HookOf(job)) > 0 {
			t.Errorf("%s becomes %v", resource, job)
		}
	}
}

func TestAJobFollowsTheJobThatItWaitsFor(t *testing.T) {
	const job = "{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {template: {spec: {containers: [{args: [%s]}]}}}}" + and
	seeds := map[string]bool{}
	for _, version := range []string{"one", "two"} {
		jobs := detachedObjects(t, fmt.Sprintf(job+job+job, "seed", "job/migrate", "migrate", version, "loop", "job/loop"))
		for waiter, awaited := range map[int]int{0: 1, 2: 2} {
			got := manifest.Texts(jobs[waiter], "spec.template.spec.containers.*.args.*")
			if want := "job/" + manifest.Identify(jobs[awaited]).Name; got[0] != want {
				t.Errorf("it waits for %s, not %s", got, want)
			}
		}
		seeds[manifest.Identify(jobs[0]).Name] = true
	}
	if len(seeds) != 2 {
		t.Errorf("the spec changes, and the name is always %v", seeds)
	}
}

// detachedObjects returns a preview's resources without its Namespace and its fence.
func detachedObjects(t *testing.T, resources string, parameters ...string) []manifest.Object {
	t.Helper()
	result, err := run(t, movedFromShop(), resources, detaching(parameters...)...)
	if err != nil {
		t.Fatal(err)
	}
	return manifesttest.Parse(t, strings.Join(withoutFence(result).Manifests[1:], and))
}

func TestAJobsNameFollowsItsSpec(t *testing.T) {
	nameOf := func(name, spec string) string {
		job := fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {%s}}", name, spec)
		return manifest.Identify(detachedObjects(t, job)[0]).Name
	}
	first := nameOf("seed", "parallelism: 1")
	if manifest.WithoutHash(first) != "seed" || first == "seed" || first == nameOf("seed", "parallelism: 2") {
		t.Errorf("%s does not follow the spec", first)
	}
	if first != nameOf("seed", "parallelism: 1, ttlSecondsAfterFinished: 5") {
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
