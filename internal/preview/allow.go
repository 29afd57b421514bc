package preview

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
)

// Each address is tried on each network, and a policy with more entries than this would be a mistake anyway.
const mostAllowed = 256

// allowance is one entry of the parameter allow. It has a namespace, a network or a host.
type allowance struct {
	// service, if set, is the one Service of the namespace whose address stays.
	namespace, service string
	network            netip.Prefix
	host               string
	// port is "" for all of a network's, and for those that the manifests give a host.
	port string
}

func parseAllowance(text string) (a allowance, isValid bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if namespace, found := strings.CutPrefix(text, "namespace/"); found {
		return allowance{namespace: namespace}, manifest.DNSLabel.Problem(namespace) == ""
	}
	if address.IsSQLInstance(text) {
		return allowance{host: text}, true
	}
	if network, isNetwork := parseNetwork(text); isNetwork {
		return allowance{network: network}, true
	}
	if at := strings.LastIndexByte(text, ':'); at >= 0 {
		port, err := strconv.ParseUint(text[at+1:], 10, 16)
		if err != nil || port == 0 {
			return a, false
		}
		text, a.port = text[:at], strconv.FormatUint(port, 10)
	}
	if network, isNetwork := parseNetwork(text); isNetwork {
		a.network = network
		return a, true
	}
	a.host = strings.TrimSuffix(text, ".")
	if service := address.ServiceOf(a.host); service.Name != "" {
		a.namespace, a.service = service.Namespace, service.Name
	}
	isName := strings.Contains(a.host, ".") && !strings.Contains(a.host, "*") && strings.Trim(a.host, "0123456789.") != ""
	return a, isName && manifest.HostName.Problem(strings.ReplaceAll(a.host, "_", "a")) == ""
}

func parseNetwork(text string) (netip.Prefix, bool) {
	if ip, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil && ip.Zone() == "" {
		return netip.PrefixFrom(ip, ip.BitLen()), true
	}
	network, err := netip.ParsePrefix(text)
	return network.Masked(), err == nil
}

// openings are what the parameters let a preview reach outside its namespace.
type openings struct {
	// namespaces is true for those that are named as a whole, and false for those that one of services opens.
	namespaces map[string]bool
	services   map[[2]string]bool
	networks   []allowance
	hosts      map[string]*openHost
}

// openHost is a host outside the cluster. A policy cannot name one, so its ports open to every address.
type openHost struct {
	// given are the ports in its entries, and found those that the manifests have for it.
	given, found map[string]bool
	// takesAnyPort is true if an entry has no port.
	takesAnyPort bool
	// isMapped is true if only the hosts parameter names it. isMet is true once the render has shown it.
	isMapped, isMet bool
}

// readOpenings takes the names that the preview's routes claim. Those lead to the ingress controller, which serves production too.
func (d *draft) readOpenings(claimed map[string]bool) *openings {
	o := &openings{namespaces: map[string]bool{}, services: map[[2]string]bool{}, hosts: map[string]*openHost{}}
	for _, entry := range d.Allow {
		allowed, _ := parseAllowance(entry) // ReadSettings has refused any other.
		o.add(allowed, false)
	}
	for _, host := range d.Hosts {
		if allowed, isValid := parseAllowance(host); isValid && !claimed[host] {
			// An IP address opens only the ports that the manifests have, as a name does.
			allowed.network, allowed.host = netip.Prefix{}, host
			o.add(allowed, true)
		}
	}
	if d.Baseline != "" {
		o.namespaces[d.Baseline] = true
	}
	delete(o.namespaces, d.Namespace)
	return o
}

func (o *openings) add(allowed allowance, isMapped bool) {
	switch {
	case allowed.namespace != "":
		o.namespaces[allowed.namespace] = o.namespaces[allowed.namespace] || allowed.service == ""
		o.services[[2]string{allowed.namespace, allowed.service}] = true
	case allowed.network.IsValid():
		o.networks = append(o.networks, allowed)
	default:
		host := o.hosts[allowed.host]
		if host == nil {
			host = &openHost{given: map[string]bool{}, found: map[string]bool{}, isMapped: isMapped}
			o.hosts[allowed.host] = host
		}
		if allowed.port == "" {
			host.takesAnyPort = true
		} else {
			host.given[allowed.port] = true
		}
	}
}

// admit reports whether an address is allowed, and notes the ports that the fence then has to open.
func (o *openings) admit(e address.Endpoint) bool {
	if service := e.Service; service.Name != "" && (o.namespaces[service.Namespace] || o.services[[2]string{service.Namespace, service.Name}]) {
		return true
	}
	// Where we have only guessed the port, the one in the entry is the right one.
	isOnPort := func(port string) bool { return !e.HasPort || port == e.Ports[0] }
	if ip, err := netip.ParseAddr(e.Host); err == nil && slices.ContainsFunc(o.networks, func(allowed allowance) bool {
		return allowed.network.Contains(ip) && (allowed.port == "" || isOnPort(allowed.port))
	}) {
		return true
	}
	host := o.hosts[e.Host]
	if host == nil {
		return false
	}
	host.isMet = true
	if host.takesAnyPort {
		ports := e.Ports
		if len(ports) == 0 && !host.isMapped {
			ports = webPorts()
		}
		for _, port := range ports {
			host.found[port] = true
		}
	}
	return host.takesAnyPort || !e.HasPort || host.given[e.Ports[0]]
}

// admitServer is for a host that no pod connects to itself, so that the fence need not open for it.
func (o *openings) admitServer(host string) bool {
	host = strings.ToLower(host)
	if named := o.hosts[host]; named != nil {
		named.isMet = true
		return true
	}
	return o.admit(address.Endpoint{Host: host, Service: address.ServiceOf(host)})
}

// allowEntry returns what to list in allow for an address.
func allowEntry(e address.Endpoint) string {
	host := e.Host
	switch {
	case e.Service.Name == "*":
		return "namespace/" + e.Service.Namespace
	case e.Service.Name != "":
		return e.Service.Name + "." + e.Service.Namespace + ".svc"
	case !e.HasPort:
		return host
	case strings.Contains(host, ":"):
		host = "[" + host + "]"
	}
	return host + ":" + e.Ports[0]
}
