package manifesttest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// MayConnect reports whether the NetworkPolicies among the objects let a pod with the label app=APP open a TCP connection.
// The target is an IP address or namespace/NAME, whose pods have private addresses.
func MayConnect(objects []manifest.Object, app, target, port string) bool {
	isLimited := false
	for _, policy := range objects {
		id, rules := manifest.Identify(policy), manifest.List(policy, "spec", "egress")
		types := manifest.Texts(policy, "spec.policyTypes.*")
		limits := slices.Contains(types, "Egress") || len(types) == 0 && len(rules) > 0
		if id.Kind != "NetworkPolicy" || !limits || !manifest.Selects(manifest.Requirements(manifest.Map(policy, "spec", "podSelector")), map[string]any{"app": app}) {
			continue
		}
		isLimited = true
		for _, rule := range rules {
			hasPort := func(entry any) bool {
				return manifest.Text(entry, "protocol") != "UDP" && fmt.Sprint(manifest.Get(entry, "port")) == port
			}
			if anyOrNone(manifest.List(rule, "ports"), hasPort) && anyOrNone(manifest.List(rule, "to"), func(peer any) bool { return isPeer(peer, id.Namespace, target) }) {
				return true
			}
		}
	}
	return !isLimited
}

func anyOrNone(items []any, matches func(any) bool) bool {
	return len(items) == 0 || slices.ContainsFunc(items, matches)
}

func isPeer(peer any, own, target string) bool {
	namespace, isNamespace := strings.CutPrefix(target, "namespace/")
	if block := manifest.Map(peer, "ipBlock"); block != nil {
		if isNamespace {
			target = "10.244.1.2"
		}
		holds := func(network string) bool { return netip.MustParsePrefix(network).Contains(netip.MustParseAddr(target)) }
		return holds(manifest.Text(block, "cidr")) && !slices.ContainsFunc(manifest.Texts(block, "except.*"), holds)
	}
	if selector := manifest.Map(peer, "namespaceSelector"); selector != nil {
		return isNamespace && manifest.Selects(manifest.Requirements(selector), map[string]any{"kubernetes.io/metadata.name": namespace})
	}
	return isNamespace && namespace == own
}
