package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
	"github.com/kustomize-preview/kustomize-preview/internal/text/search"
)

// cutter makes the addresses outside a preview lead nowhere. Many clusters enforce no NetworkPolicy, so the fence is not enough.
type cutter struct {
	*draft
	providers manifest.Providers
	// claimed are the names that the preview's own routes take, and filled those that a placeholder made.
	claimed, filled map[string]bool
	// mapped is isMapped's index.
	mapped map[string]bool
	// readAs has the variables that get one key of a ConfigMap or a Secret, by its kind, name and key.
	readAs map[[3]string]string
	// cut has the first address with each host that was cut.
	cut map[string]Address
	// noted has what was found in the resource at hand, by its entry for allow.
	noted map[string]Cut
}

func (d *draft) newCutter() *cutter {
	c := &cutter{
		draft: d, providers: manifest.NewProviders(d.objects), claimed: map[string]bool{}, filled: d.filledNames(),
		readAs: map[[3]string]string{}, cut: map[string]Address{}, noted: map[string]Cut{},
	}
	for object := range d.each() {
		for _, name := range manifest.ClaimedNames(object) {
			c.claimed[name] = true
		}
		for _, pod := range manifest.Pods(object) {
			c.noteReaders(manifest.Maps(pod.Value, "spec.containers.*.env.* spec.initContainers.*.env.*"))
		}
	}
	d.open = d.readOpenings(c.claimed)
	return c
}

func (c *cutter) noteReaders(variables []map[string]any) {
	for _, variable := range variables {
		for _, form := range [...][2]string{{"ConfigMap", "configMapKeyRef"}, {"Secret", "secretKeyRef"}} {
			if source := manifest.Map(variable, "valueFrom", form[1]); source != nil {
				c.readAs[[3]string{form[0], manifest.Text(source, "name"), manifest.Text(source, "key")}] = manifest.Text(variable, "name")
			}
		}
	}
}

// filledNames returns the names with a dot that set gave, or that a placeholder had a part in. A default that stands in the file is not one.
func (d *draft) filledNames() map[string]bool {
	names := map[string]bool{}
	for filled := range until(d, slices.Concat(d.built.Filled, d.setTexts())) {
		if !strings.Contains(filled.Text, ".") {
			continue
		}
		made := map[string]bool{}
		for found := range hostname.Names(filled.Text) {
			if strings.Contains(found.Name, ".") {
				made[strings.ToLower(found.Name)] = true
			}
		}
		for found := range hostname.Names(filled.Source) {
			delete(made, strings.ToLower(found.Name))
		}
		maps.Copy(names, made)
	}
	return names
}

// cutAddresses reaches kept resources too. Only allow keeps an address.
func (c *cutter) cutAddresses() error {
	for object := range c.each() {
		c.cutBackends(object)
		c.noteEndpoints(object)
		c.rewrite(object, mayHoldHost, c.cutIn)
	}
	if len(c.cut) > 0 {
		hosts := search.NewAnyCase(slices.Collect(maps.Keys(c.cut)))
		for object := range c.each() {
			c.rewrite(object, hosts.AnyIn, c.cutAgain)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.open.hosts)) {
		if host := c.open.hosts[name]; !host.isMet && !host.isMapped && len(host.given) == 0 && !c.IsEarlier {
			if !address.IsSQLInstance(name) {
				return fmt.Errorf("%s: the manifests have no address with the host %s, so its port is not known; write it as %[2]s:PORT", c.Origins.Of("allow", name), name)
			}
			c.open.admit(address.Endpoint{Host: name, Ports: address.SQLProxyPorts()})
		}
	}
	return nil
}

func mayHoldHost(text string) bool {
	return strings.ContainsAny(text, ".:") || strings.Contains(text, "/instances/")
}

// rewrite calls change for each text of a resource that is worth a look, and that something may connect to.
func (c *cutter) rewrite(object manifest.Object, isWorthALook func(string) bool, change func(manifest.Object, address.Setting) string) {
	id := manifest.Identify(object)
	kind := manifest.KindOf(id)
	manifest.RewriteContentAt(object, func(spot *manifest.Spot, text string) string {
		if spot.Path[0] == "apiVersion" || !isWorthALook(text) || c.ended() || !mayConnect(kind, spot.Path) {
			return text
		}
		root, path := spot.Above(3)
		setting := address.SettingAt(object, root, path, text)
		setting.IsTarget = spot.Path.Is(kind.Targets)
		setting.ReadAs = c.readAs[[3]string{id.Kind, id.Name, setting.Key}]
		return change(object, setting)
	})
	c.recordNoted()
}

// mayConnect is false for the fields that hold a name, a claim, a rule or a gate, and for those that must be an IP address.
func mayConnect(kind *manifest.Kind, path manifest.Path) bool {
	const others = `metadata.name **.labels.* **.matchLabels.* **.selector.* **.nodeSelector.* **.hostAliases.*.ip **.hostAliases.*.hostnames.*
		**.dnsConfig.nameservers.* **.dnsConfig.searches.* **.mountPath **.subPath **.nfs.server`
	if !manifest.MayHoldAddress(path) || path.Is(others) {
		return false
	}
	for _, patterns := range [...]manifest.Patterns{kind.Uncut, kind.Gates, kind.SecretKeys, kind.Hosts, kind.TLSHosts, kind.HostRules, kind.OtherHosts, kind.FixedAddresses} {
		if patterns != "" && path.IsUnder(patterns) {
			return false
		}
	}
	// The ingress controller calls a gate itself. To cut that would lock everyone out.
	return !path.Is("**.annotations.*") || manifest.MarkOf(path.Last()) == manifest.NoMark && path.Last() != "kubectl.kubernetes.io/last-applied-configuration"
}

func (c *cutter) cutIn(object manifest.Object, setting address.Setting) string {
	var result strings.Builder
	last := 0
	for e := range address.Endpoints(setting) {
		if c.ended() {
			break
		}
		if e.HasNoHost || e.Start < last {
			continue
		}
		e.Service = c.serviceOf(e)
		if c.isOwn(e) || isPartOfKubernetes(e) || c.open.admit(e) {
			continue
		}
		found := Address{Host: e.Host, Setting: setting.Key, Allow: allowEntry(e), Namespace: e.Service.Namespace}
		found.IsDatabase = e.IsData && !e.IsMail() && !slices.ContainsFunc(e.Ports, isWebPort) && !strings.HasPrefix(e.Scheme, "http")
		isPublic := !e.IsPrivate && e.Service.Name == ""
		// An alias with no port may stand for a database, under a name of one word that is never cut.
		isBlindAlias := setting.IsAddress && (!e.HasPort || !isWebPort(e.Ports[0]))
		switch {
		case !c.filled[e.Host] && (!isPublic || e.IsData || isBlindAlias):
			result.Grow(len(setting.Value) - last)
			result.WriteString(setting.Value[last:e.Start])
			result.WriteString(address.CutForm(setting.Value[e.Start:e.End]))
			last = e.End
			c.note(object, CutAddress, found)
		case !isPublic || len(e.Ports) > 0 && !slices.ContainsFunc(e.Ports, isWebPort):
			c.note(object, BlockedAddress, found)
		}
	}
	if last == 0 {
		return setting.Value
	}
	return result.String() + setting.Value[last:]
}

// cutAgain cuts a host that was cut elsewhere where nothing says what it is, as in PRIMARY=orders.example.com.
// A URL or a port says what it is, and a name with one dot is more often a domain or a queue.
func (c *cutter) cutAgain(object manifest.Object, setting address.Setting) string {
	return hostname.ReplaceEach(c.ctx, setting.Value, func(found hostname.Match) string {
		first, wasCut := c.cut[strings.ToLower(found.Name)]
		if !wasCut || strings.Count(found.Name, ".") < 2 || strings.Trim(found.Name, "0123456789.") == "" || c.open.hosts[first.Host] != nil {
			return found.Name
		}
		if m := address.Read(found); m.InURL || m.Port != "" || !m.IsHost() || m.IsOnlyListed(setting.Key) || strings.HasSuffix(found.Before, "/") {
			return found.Name
		}
		first.Setting = setting.Key
		c.note(object, CutAddress, first)
		return address.CutForm(found.Name)
	})
}

// note keeps the same one of several finds, in whatever order a walk has met them.
func (c *cutter) note(object manifest.Object, change Change, found Address) {
	if first, known := c.cut[found.Host]; change == CutAddress && (!known || found.Allow < first.Allow) {
		c.cut[found.Host] = found
	}
	first, known := c.noted[found.Allow]
	if c.Explain && (!known || cmp.Or(strings.Compare(found.Setting, first.Address.Setting), strings.Compare(found.Host, first.Address.Host)) < 0) {
		c.noted[found.Allow] = Cut{Parameter: detachFrom, Object: object, Change: change, Address: found}
	}
}

func (c *cutter) recordNoted() {
	for _, entry := range slices.Sorted(maps.Keys(c.noted)) {
		c.cuts = append(c.cuts, c.noted[entry])
	}
	clear(c.noted)
}

// serviceOf is for a namespace that is called shop or dev, so that db.shop reads as a public name.
func (c *cutter) serviceOf(e address.Endpoint) address.Service {
	service := address.SplitService(e.Host)
	_, isNumbered := address.StatefulSetOf(service.Pod)
	isKnown := c.isProduction(service.Namespace) || service.Namespace == c.Namespace || c.open.namespaces[service.Namespace]
	if isKnown && e.Service.Name == "" && e.Scheme != "https" && (service.Pod == "" || isNumbered || e.IsPrivate) {
		return service
	}
	return e.Service
}

func (c *cutter) isOwn(e address.Endpoint) bool {
	if c.claimed[e.Host] || e.Service.Namespace == c.Namespace {
		return true
	}
	// DNS takes db-0.db for a pod of the Service db first. It finds no pod for orders.db, which is in the namespace db.
	dot := strings.LastIndexByte(e.Host, '.')
	pod, service := e.Host[:max(dot, 0)], e.Host[dot+1:]
	_, isNumbered := address.StatefulSetOf(pod)
	isPod := isNumbered || strings.HasPrefix(pod, "_")
	return isPod && len(c.providers.Of("Service", service)) > 0
}

// isPartOfKubernetes is true for DNS, the API server and a mesh's control plane, which the fence opens where they are needed.
func isPartOfKubernetes(e address.Endpoint) bool {
	isDNS := e.HasPort && e.Ports[0] == "53" || strings.Contains(e.Service.Name, "dns") && (e.Service.Namespace == "kube-system" || e.Service.Namespace == "openshift-dns")
	return isDNS || e.Service.Name == "kubernetes" && e.Service.Namespace == "default" || strings.HasPrefix(e.Service.Name, "istiod") || e.Service.Namespace == "linkerd"
}

// cutBackends is for a route that names a Service by its namespace. The ingress controller is outside the fence.
func (c *cutter) cutBackends(route manifest.Object) {
	for _, need := range manifest.KindFor(route).Needs {
		if !need.Backend {
			continue
		}
		for _, backend := range manifest.Maps(route, need.At) {
			service := address.Service{Name: manifest.Text(backend, "name"), Namespace: manifest.Text(backend, "namespace"), Domain: "svc"}
			e := address.Endpoint{Host: service.String(), Service: service}
			if service.Name != "" && service.Namespace != "" && service.Namespace != c.Namespace && !c.open.admit(e) {
				backend["namespace"] = c.Namespace
				c.note(route, CutAddress, Address{Host: e.Host, Setting: "a backend", Allow: allowEntry(e), Namespace: service.Namespace})
			}
		}
	}
}

// noteEndpoints is for kept ones. Their addresses have to stay valid, so only the fence stops calls to them.
func (c *cutter) noteEndpoints(object manifest.Object) {
	for host := range until(c.draft, manifest.Texts(object, manifest.KindFor(object).Endpoints)) {
		if e := (address.Endpoint{Host: strings.ToLower(host)}); !c.open.admit(e) {
			c.note(object, BlockedAddress, Address{Host: e.Host, Setting: "an endpoint", Allow: allowEntry(e)})
		}
	}
}
