package preview

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// FenceName is that of the NetworkPolicy which closes a detached preview. Those for the API server start with it.
const FenceName = "kustomize-preview-fence"

const namespaceNameLabel = "kubernetes.io/metadata.name"

func webPorts() []string { return []string{"80", "443"} }

func isWebPort(port string) bool { return slices.Contains(webPorts(), port) }

// OpenShift's DNS pods listen on 5353.
func dnsPorts() []string { return []string{"53", "5353"} }

// identityRanges have the servers that give out a node's cloud identity: link-local ones, Alibaba's, Azure's and Oracle's.
func identityRanges() []string {
	return []string{"169.254.0.0/16", "100.100.100.200/32", "168.63.129.16/32", "192.0.0.0/24"}
}

// closedRanges are the identity ranges, and those that clusters and private networks use.
func closedRanges() []string {
	return []string{"10.0.0.0/8", "100.64.0.0/10", "168.63.129.16/32", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15", "240.0.0.0/4"}
}

// destination is one egress rule of the fence. With no field but ports, it is every address.
type destination struct {
	namespaces []string
	network    netip.Prefix
	except     []string
	// ports is empty for all. tcpOnly leaves out UDP.
	ports   []string
	tcpOnly bool
}

// addFence runs after the steps that drop resources, since what it opens depends on the pods that stay.
func (d *draft) addFence() error {
	if len(d.DetachFrom) == 0 {
		return nil
	}
	destinations := d.destinations()
	d.apply(detachFrom, func(object manifest.Object) Change { return d.narrowPolicy(object, destinations) })
	rules := []any{map[string]any{"to": []any{map[string]any{"podSelector": map[string]any{}}}}}
	for _, next := range destinations {
		rules = append(rules, next.rule())
	}
	policies := append([]manifest.Object{d.egressPolicy(FenceName, map[string]any{}, rules...)}, d.apiServerPolicies()...)
	for object := range d.each() {
		if id := manifest.Identify(object); id.Kind == "NetworkPolicy" && strings.HasPrefix(id.Name, FenceName) {
			return fmt.Errorf("parameter detachFrom: %s has a name that the preview's own policies use; rename it", id)
		}
	}
	// The Namespace is first. Both kubectl and Argo CD then apply the policies before anything that starts a pod.
	d.objects = slices.Insert(d.objects, 1, policies...)
	return nil
}

func (d *draft) destinations() []destination {
	everywhere := netip.PrefixFrom(netip.IPv4Unspecified(), 0)
	// A rule for the pods of kube-dns would miss a cache on the node.
	all := []destination{{ports: dnsPorts()}, {network: everywhere, except: closedRanges(), ports: webPorts(), tcpOnly: true}}
	all = append(all, d.controlPlanes()...)
	for _, namespace := range slices.Sorted(maps.Keys(d.open.namespaces)) {
		all = append(all, destination{namespaces: []string{namespace}})
	}
	for _, allowed := range d.open.networks {
		all = append(all, destination{network: allowed.network, ports: strings.Fields(allowed.port)})
	}
	ports := map[string]bool{}
	for _, host := range d.open.hosts {
		maps.Copy(ports, host.given)
		maps.Copy(ports, host.found)
	}
	if len(ports) > 0 {
		all = append(all, destination{network: everywhere, except: identityRanges(), ports: slices.Sorted(maps.Keys(ports))})
	}
	return all
}

func (to destination) rule() map[string]any {
	rule := map[string]any{}
	var peers, ports []any
	for _, namespace := range to.namespaces {
		peers = append(peers, map[string]any{"namespaceSelector": map[string]any{"matchLabels": map[string]any{namespaceNameLabel: namespace}}})
	}
	if to.network.IsValid() {
		block := map[string]any{"cidr": to.network.String()}
		for _, closed := range to.except {
			block["except"] = append(manifest.List(block, "except"), closed)
		}
		peers = append(peers, map[string]any{"ipBlock": block})
	}
	for _, port := range to.ports {
		ports = append(ports, map[string]any{"protocol": "TCP", "port": json.Number(port)})
		if !to.tcpOnly {
			ports = append(ports, map[string]any{"protocol": "UDP", "port": json.Number(port)})
		}
	}
	if peers != nil {
		rule["to"] = peers
	}
	if ports != nil {
		rule["ports"] = ports
	}
	return rule
}

func (d *draft) egressPolicy(name string, pods map[string]any, rules ...any) manifest.Object {
	return manifest.Object{
		"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy",
		"metadata": map[string]any{"name": name, "namespace": d.Namespace},
		"spec":     map[string]any{"podSelector": pods, "policyTypes": []any{"Egress"}, "egress": rules},
	}
}

// apiServerPolicies has one for each set of pods that needs the API server. Its rule names no address, since that
// differs between clusters, and Cilium matches no node by an ipBlock.
func (d *draft) apiServerPolicies() []manifest.Object {
	bound := d.boundAccounts()
	selectors := map[string]map[string]any{}
	add := func(selector map[string]any) {
		text, _ := manifest.Encode(selector) // Decoded JSON always encodes.
		selectors[manifest.Hash(text)] = selector
	}
	for object := range d.each() {
		if label := manifest.KindFor(object).APIPods; label != "" {
			add(operatorPods(label, manifest.Identify(object).Name))
		}
		if len(bound) == 0 || manifest.IsSuspended(object) {
			continue
		}
		for _, pod := range manifest.Pods(object) {
			if template := manifest.Map(pod.Value); template != nil && (bound[accountOf(template)] || bound[everyAccount]) {
				add(selectorOf(object, template))
			}
		}
	}
	var policies []manifest.Object
	for hash := range until(d, slices.Sorted(maps.Keys(selectors))) {
		policies = append(policies, d.egressPolicy(FenceName+"-api-"+hash, selectors[hash], destination{ports: []string{"443", "6443"}, tcpOnly: true}.rule()))
	}
	return policies
}

const everyAccount = "*"

// boundAccounts returns the preview's ServiceAccounts that a RoleBinding gives rights to.
func (d *draft) boundAccounts() map[string]bool {
	bound := map[string]bool{}
	for object := range d.each() {
		if !strings.HasSuffix(manifest.Text(object, "kind"), "RoleBinding") {
			continue
		}
		for _, subject := range manifest.Maps(object, "subjects.*") {
			name, namespace := manifest.Text(subject, "name"), manifest.Text(subject, "namespace")
			switch {
			case subject["kind"] == "ServiceAccount" && (namespace == "" || namespace == d.Namespace):
				bound[name] = true
			case subject["kind"] == "Group" && name == accountsGroup+d.Namespace:
				bound[everyAccount] = true
			}
		}
	}
	return bound
}

func accountOf(template map[string]any) string {
	return append(manifest.Texts(template, "spec.serviceAccountName spec.serviceAccount"), "default")[0]
}

// selectorOf returns a selector for a workload's pods. Where it has none, as a Job has not, its pods get a label for that.
func selectorOf(workload manifest.Object, template map[string]any) map[string]any {
	const label = "kustomize-preview/api-server"
	if selector := manifest.Selector(workload); len(manifest.Find(selector, "*.*")) > 0 {
		return selector
	}
	manifest.Ensure(template, "metadata", "labels")[label] = "true"
	return map[string]any{"matchLabels": map[string]any{label: "true"}}
}

// operatorPods returns the selector for a kind's APIPods.
func operatorPods(label, name string) map[string]any {
	key, value, hasValue := strings.Cut(label, "=")
	switch {
	case value == "*":
		return map[string]any{"matchExpressions": []any{map[string]any{"key": key, "operator": "Exists"}}}
	case hasValue:
		name = strings.Replace(value, "NAME", name, 1)
	}
	return map[string]any{"matchLabels": map[string]any{key: name}}
}
