package build_test

import (
	"log"
	"os"
	"strings"
	"testing"
)

// When kustomize ends the worker, the server shows the last line of this log.
func TestKustomizesLogIsMasked(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	log.SetPrefix("kustomize: ")
	t.Cleanup(func() {
		log.SetOutput(os.Stderr)
		log.SetPrefix("")
	})
	builder := newBuilder(t, tree{"k": `secretGenerator: [{name: s, literals: [a=hunter2, b=kustomize]}]
vars: [{name: hunter2, objref: {apiVersion: v1, kind: Secret, name: s}}]`})
	answer(t, builder, job(t, "", "a", false))
	if got := logged.String(); !strings.HasPrefix(got, "kustomize: ") || !strings.HasSuffix(got, "never replaced: ***\n") {
		t.Errorf("got %q", got)
	}
}

func TestAFaultKeepsItsPlaceWhateverASecretHolds(t *testing.T) {
	builder := newBuilder(t, tree{
		"k":            "resources: [s.yaml, staging.yaml]",
		"s.yaml":       "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: staging, b: ARGOCD}}",
		"staging.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: '${ARGOCD_ENV_U:?not in staging}'}}",
	})
	if got := answer(t, builder, job(t, "", "a", false)); !strings.Contains(got, "ARGOCD_ENV_U at staging.yaml:1: not in ***") {
		t.Errorf("got %q", got)
	}
}
