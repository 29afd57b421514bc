package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// portsConfigMap has NAME_PORT for each service.
const portsConfigMap = "kustomize-preview-ports"

// pointAtServices applies each service's replaces.
func (d *draft) pointAtServices() error {
	hosts := d.replacedHosts()
	if len(hosts) == 0 {
		return nil
	}
	proxied := d.removeProxies(hosts)
	maps.DeleteFunc(hosts, func(host, _ string) bool { return proxied[host] })
	var aliases []manifest.Object
	unused := d.replace(hosts, func(object manifest.Object, service string) {
		d.noteGiven(object, "/"+service, supply.Value{Services: []string{service}})
		if manifest.Is(object, "", "Service") {
			aliases = append(aliases, object)
		}
	})
	// DNS adds no search domain to an alias's target.
	for _, alias := range aliases {
		if target := strings.TrimSuffix(manifest.Text(alias, "spec", "externalName"), "."); target != "" && !strings.Contains(target, ".") {
			manifest.Map(alias, "spec")["externalName"] = address.Service{Name: target, Namespace: d.Namespace, Domain: clusterDomain}.String()
		}
	}
	if len(unused) == 0 || d.IsEarlier {
		return nil
	}
	service := d.replacedHosts()[unused[0]]
	return fmt.Errorf("%s: %s: replaces has %s, which matches nothing in the render; correct it or remove it", d.Origins.Of(services, service, unused[0]), service, unused[0])
}

// addServices runs after only, which would otherwise leave a service to the baseline.
func (d *draft) addServices() error {
	if len(d.Services)+len(d.Setup) == 0 {
		return nil
	}
	const perServer = 80 << 10
	providers := manifest.NewProviders(d.objects)
	var made []manifest.Object
	add := func(name string, objects ...manifest.Object) error {
		for _, object := range objects {
			if id := manifest.Identify(object); len(providers.Of(id.Kind, id.Name)) > 0 {
				return fmt.Errorf("%s: %s: the render has a %s already; give the service another name", d.Origins.Of(services, name), name, id)
			}
		}
		made = append(made, objects...)
		return nil
	}
	d.findBroughtServers()
	for service := range until(d, d.Services) {
		d.spend(perServer)
		d.noteRandom(services)
		if err := add(service.Name, d.Server(service)...); err != nil {
			return err
		}
	}
	err := add(portsConfigMap, d.overrideServiceLinks()...)
	if len(d.Setup) > 0 {
		d.spend(perServer)
		err = cmp.Or(err, add(supply.MarksName, d.MarksServer(d.cappedStorage("1Gi"))...))
	}
	d.widenPolicies()
	d.addFirst(made...)
	return err
}

// overrideServiceLinks keeps a Service named redis from giving each pod REDIS_PORT=tcp://... As a container's first
// source of variables, the ConfigMap wins over that, and loses to all that the container sets itself.
func (d *draft) overrideServiceLinks() []manifest.Object {
	if len(d.Services) == 0 {
		return nil
	}
	ports := map[string]any{}
	for _, service := range d.Services {
		ports[strings.ToUpper(strings.ReplaceAll(service.Name, "-", "_"))+"_PORT"] = strconv.Itoa(service.Port)
	}
	for object := range d.each() {
		for _, pod := range manifest.Pods(object) {
			if manifest.Get(pod.Value, "spec", "enableServiceLinks") == false {
				continue
			}
			for _, container := range manifest.Maps(pod.Value, "spec.containers.* spec.initContainers.*") {
				d.spendOnText("")
				container["envFrom"] = append([]any{map[string]any{"configMapRef": map[string]any{"name": portsConfigMap}}}, manifest.List(container, "envFrom")...)
			}
		}
	}
	return []manifest.Object{d.Resource("v1", "ConfigMap", portsConfigMap, map[string]any{"data": ports})}
}

// widenPolicies adds to production's own. A new policy for the same pods would close all that it does not name.
func (d *draft) widenPolicies() {
	podsWith := func(label string) []any {
		return []any{map[string]any{"podSelector": map[string]any{"matchExpressions": []any{map[string]any{"key": label, "operator": "Exists"}}}}}
	}
	for object := range d.each() {
		spec := manifest.Map(object, "spec")
		if spec == nil || !manifest.Is(object, "networking.k8s.io", "NetworkPolicy") {
			continue
		}
		d.spendOnText("")
		// A step has lost the labels by which Services select, and a policy may admit by those too.
		if len(d.Setup) > 0 && manifest.Limits(object, "Ingress") {
			spec["ingress"] = append(manifest.List(spec, "ingress"), map[string]any{"from": podsWith(supply.StepLabel)})
		}
		// The fence opens the whole namespace.
		if len(d.DetachFrom) == 0 && manifest.Limits(object, "Egress") {
			spec["egress"] = append(manifest.List(spec, "egress"), map[string]any{"to": podsWith(supply.ServerLabel)})
		}
	}
}

// findBroughtServers finds the databases and queues that the manifests run themselves.
func (d *draft) findBroughtServers() {
	d.isServer = map[manifest.ID]bool{}
	for object := range d.each() {
		id := manifest.Identify(object)
		if suffix, port, has := strings.Cut(manifest.KindFor(object).Answers, ":"); has {
			number, _ := strconv.Atoi(port) // kinds.yaml has a number.
			d.brought = append(d.brought, supply.Address{Host: id.Name + suffix, Port: number})
		}
		if len(d.Setup) == 0 || !id.Is("", "Service") {
			continue
		}
		ports := slices.DeleteFunc(manifest.Find(object, "spec.ports.*.port"), func(port manifest.Field) bool { return !isDataPort(port) })
		if len(ports) == 0 {
			continue
		}
		workloads := d.lastingBehind(object)
		for _, workload := range workloads {
			d.isServer[manifest.Identify(workload)] = true
		}
		if number, err := strconv.Atoi(fmt.Sprint(ports[0].Value)); err == nil && len(workloads) > 0 {
			d.brought = append(d.brought, supply.Address{Host: id.Name, Port: number})
		}
	}
}

// lastingBehind returns the workloads that a Service selects, and that have pods.
func (d *draft) lastingBehind(service manifest.Object) (workloads []manifest.Object) {
	selector := manifest.Map(service, "spec", "selector")
	for object := range d.each() {
		d.spend(100 + len(selector))
		if isLasting(object) && manifest.Runs(object) && selectsPlainly(selector, manifest.Map(object, "spec", "template", "metadata", "labels")) {
			workloads = append(workloads, object)
		}
	}
	return workloads
}

func selectsPlainly(selector, labels map[string]any) bool {
	for key, value := range selector {
		if text, isText := labels[key].(string); !isText || value != text {
			return false
		}
	}
	return len(selector) > 0
}
