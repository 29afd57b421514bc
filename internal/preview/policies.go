package preview

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// narrowPolicy removes the egress rules that go further than the fence. Policies add up, so one of those would undo it.
func (d *draft) narrowPolicy(object manifest.Object, fence []destination) Change {
	if egress := manifest.KindFor(object).Egress; egress != "" {
		return stripEgress(object, egress)
	}
	if id := manifest.Identify(object); !id.Is("networking.k8s.io", "NetworkPolicy") {
		return unchanged
	}
	rules := slices.DeleteFunc(manifest.Find(object, "spec.egress.*"), func(rule manifest.Field) bool { return d.ended() || d.staysInside(rule.Value, fence) })
	return when(strip(object, rules), LostEgress)
}

// stripEgress is for Cilium's policies. Cilium refuses one with no rule left.
func stripEgress(policy manifest.Object, egress manifest.Patterns) Change {
	if !stripAt(policy, egress) {
		return unchanged
	}
	isEmpty := func(spec manifest.Field) bool {
		return len(manifest.Find(spec.Value, "ingress ingressDeny egressDeny")) == 0
	}
	specs := manifest.Find(policy, "spec specs.*")
	empty := slices.DeleteFunc(slices.Clone(specs), func(spec manifest.Field) bool { return !isEmpty(spec) })
	if len(empty) == len(specs) {
		return DroppedEgress
	}
	strip(policy, empty)
	return LostEgress
}

func (d *draft) staysInside(rule any, fence []destination) bool {
	peers := manifest.List(rule, "to")
	if len(peers) == 0 {
		peers = []any{nil}
	}
	return !slices.ContainsFunc(peers, func(peer any) bool {
		isOwn := manifest.Get(peer, "podSelector") != nil && manifest.Get(peer, "namespaceSelector") == nil || namespaceOf(peer) == d.Namespace
		return !isOwn && !slices.ContainsFunc(fence, func(to destination) bool { return to.hasPorts(manifest.List(rule, "ports")) && to.hasPeer(peer) })
	})
}

// namespaceOf returns the one namespace that a peer selects by its name, or "".
func namespaceOf(peer any) string {
	return manifest.Text(peer, "namespaceSelector", "matchLabels", namespaceNameLabel)
}

func (to destination) hasPorts(ports []any) bool {
	const mostCompared = 16
	isBeyond := func(port any) bool {
		protocol := cmp.Or(manifest.Text(port, "protocol"), "TCP")
		return manifest.Get(port, "endPort") != nil || !slices.Contains(to.ports, fmt.Sprint(manifest.Get(port, "port"))) ||
			protocol != "TCP" && (to.tcpOnly || protocol != "UDP")
	}
	return len(to.ports) == 0 || len(ports) > 0 && len(ports) <= mostCompared && !slices.ContainsFunc(ports, isBeyond)
}

func (to destination) hasPeer(peer any) bool {
	if !to.network.IsValid() {
		return len(to.namespaces) == 0 || slices.Contains(to.namespaces, namespaceOf(peer))
	}
	network, err := netip.ParsePrefix(manifest.Text(peer, "ipBlock", "cidr"))
	if err != nil || network.Bits() < to.network.Bits() || !to.network.Contains(network.Addr()) {
		return false
	}
	return !slices.ContainsFunc(to.except, func(closed string) bool {
		return network.Overlaps(netip.MustParsePrefix(closed)) && !slices.Contains(manifest.List(peer, "ipBlock", "except"), any(closed))
	})
}
