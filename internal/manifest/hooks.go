package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// The annotations that direct a sync.
const (
	ArgoHook    = "argocd.argoproj.io/hook"
	HelmHook    = "helm.sh/hook"
	SyncOptions = "argocd.argoproj.io/sync-options"
)

// Hook lists the phases in which a resource is a hook, by Argo CD's names or Helm's. It is empty for an ordinary resource.
type Hook []string

// HookOf reads the annotations as Argo CD does: its own wins, Skip is no hook, and neither is Helm's crd-install.
func HookOf(object Object) Hook {
	phases := Items(Annotation(object, ArgoHook))
	if len(phases) == 0 {
		phases = Items(Annotation(object, HelmHook))
	}
	return slices.DeleteFunc(phases, func(phase string) bool { return phase == "Skip" || phase == "crd-install" })
}

// IsSkipped is true for a resource that tells Argo CD not to apply it.
func IsSkipped(object Object) bool { return strings.TrimSpace(Annotation(object, ArgoHook)) == "Skip" }

// IsNeverApplied is true for what Argo CD skips, and for Helm's test and rollback hooks, which it does not support.
func IsNeverApplied(object Object) bool {
	hook := HookOf(object)
	isSupported := func(phase string) bool {
		return !strings.HasPrefix(phase, "test") && !strings.HasSuffix(phase, "-rollback")
	}
	return IsSkipped(object) || len(hook) > 0 && !slices.ContainsFunc(hook, isSupported)
}

// Before reports whether it runs ahead of the ordinary resources.
func (h Hook) Before() bool { return h.has("PreSync", "pre-install", "pre-upgrade") }

// After reports whether it runs once they are healthy.
func (h Hook) After() bool {
	return !h.Before() && h.has("PostSync", "post-install", "post-upgrade", "test", "test-success")
}

// Deploys reports whether it is a part of deploying, unlike a hook for deletion, tests, failure or rollback.
func (h Hook) Deploys() bool {
	return h.Before() || h.has("Sync", "PostSync", "post-install", "post-upgrade")
}

// Deletes is true for a hook that runs when its Application is deleted.
func (h Hook) Deletes() bool { return h.has("PreDelete", "PostDelete", "pre-delete", "post-delete") }

func (h Hook) has(phases ...string) bool {
	return slices.ContainsFunc(h, func(phase string) bool { return slices.Contains(phases, phase) })
}

// RunsPods reports whether applying a resource starts pods, now or later.
func RunsPods(object Object) bool {
	kind := KindFor(object)
	return kind.IsPod || kind.Pods != "" || kind.Role == Task || kind.Role == Schedule
}

// IsSuspended reports whether a resource has a field that stops its work, and that is set.
func IsSuspended(object Object) bool {
	return slices.ContainsFunc(Find(object, KindFor(object).Suspend), func(field Field) bool { return field.Value == true })
}

// Runs is false for a workload that is suspended, scaled to nothing, or never applied.
func Runs(object Object) bool {
	replicas := Find(object, KindFor(object).Replicas)
	return !IsSuspended(object) && !IsNeverApplied(object) && (len(replicas) != 1 || fmt.Sprint(replicas[0].Value) != "0")
}
