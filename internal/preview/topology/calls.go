package topology

import (
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/text/hostname"
)

// dataKey is one key of a ConfigMap or a Secret, by the node of its name.
type dataKey struct {
	owner int
	key   string
}

type datum struct {
	node int
	text string
}

// addAddresses leads from a node to each Service whose address is in a setting.
func (g *Graph) addAddresses(from int, namespace string, setting address.Setting) {
	last := -1
	for found := range hostname.Names(setting.Value) {
		if g.ended() {
			return
		}
		// A file may name one Service on every line.
		if to, isCall := g.called(found, namespace, setting.Key); isCall && to != last {
			g.addBoth(from, to)
			last = to
		}
	}
}

// called returns the node of the Service that a name means to a pod in that namespace.
func (g *Graph) called(found hostname.Match, namespace, field string) (to int, isCall bool) {
	if variable, isVariable := strings.CutSuffix(found.Name, "_SERVICE_HOST"); isVariable {
		to, isCall = g.names[name{variableKind, namespace, variable}]
		return to, isCall && (strings.HasSuffix(found.Before, "$") || strings.HasSuffix(found.Before, "$(") || strings.HasSuffix(found.Before, "${"))
	}
	for service := range address.Readings(found.Name, namespace) {
		if to, known := g.find(name{"Service", service.Namespace, service.Name}); known {
			return to, service.IsCalled(address.Read(found), field)
		}
	}
	return 0, false
}

// addData gives each key of a ConfigMap or a Secret a node, since a workload may read only that one.
func (g *Graph) addData(at int, object manifest.Object) {
	id, namespace := manifest.Identify(object), g.Namespace(at)
	if !id.Is("", "ConfigMap") && !id.Is("", "Secret") {
		return
	}
	owner := g.names[name{id.Kind, namespace, id.Name}]
	g.nodes[owner].isData = true
	for _, setting := range address.Settings(object) {
		key := g.newNode()
		g.addBoth(at, key)
		g.addAddresses(key, namespace, setting)
		g.data[dataKey{owner, setting.Key}] = datum{key, setting.Value}
	}
}

// addCalls reads the addresses that a resource has, or gets from a ConfigMap or a Secret.
func (g *Graph) addCalls(at int, object manifest.Object) {
	namespace := g.Namespace(at)
	if g.nodes[at].isWorkload || isService(object) {
		for _, setting := range address.Settings(object) {
			g.addAddresses(at, namespace, setting)
		}
	}
	// An ExternalSecret may write an address around what it fetches.
	for _, field := range manifest.Find(object, "spec.target.template.data.*") {
		g.addAddresses(at, namespace, address.Setting{Key: field.Path.Last(), Value: manifest.Text(field.Value)})
	}
	if !g.nodes[at].isWorkload {
		return
	}
	for _, container := range manifest.Containers(object) {
		g.addReads(at, container)
	}
	for _, pod := range manifest.Pods(object) {
		const volumes manifest.Patterns = "spec.volumes.* spec.volumes.*.projected.sources.*"
		for _, volume := range manifest.Maps(pod.Value, volumes) {
			g.addVolume(at, "ConfigMap", manifest.Map(volume, "configMap"))
			g.addVolume(at, "Secret", manifest.Map(volume, "secret"))
		}
	}
}

func (g *Graph) addReads(at int, container map[string]any) {
	for _, source := range manifest.List(container, "envFrom") {
		g.addRead(at, read{kind: "ConfigMap", name: manifest.Text(source, "configMapRef", "name")})
		g.addRead(at, read{kind: "Secret", name: manifest.Text(source, "secretRef", "name")})
	}
	for _, variable := range manifest.List(container, "env") {
		for _, form := range [...][2]string{{"ConfigMap", "configMapKeyRef"}, {"Secret", "secretKeyRef"}} {
			source := manifest.Map(variable, "valueFrom", form[1])
			g.addRead(at, read{kind: form[0], name: manifest.Text(source, "name"), key: manifest.Text(source, "key"), variable: manifest.Text(variable, "name")})
		}
	}
}

func (g *Graph) addVolume(at int, kind string, source map[string]any) {
	whole := read{kind: kind, name: manifest.Text(source, "name")}
	if whole.name == "" {
		whole.name = manifest.Text(source, "secretName")
	}
	items := manifest.List(source, "items")
	if len(items) == 0 {
		g.addRead(at, whole)
	}
	for _, item := range items {
		g.addRead(at, read{kind: kind, name: whole.name, key: manifest.Text(item, "key")})
	}
}

// read is a workload's use of a ConfigMap or a Secret. With no key it reads them all.
type read struct{ kind, name, key, variable string }

func (g *Graph) addRead(at int, r read) {
	const longestLabel = 63
	namespace := g.Namespace(at)
	owner, found := g.find(name{r.kind, namespace, r.name})
	if !found || r.name == "" {
		return
	}
	if r.key == "" || !g.nodes[owner].isData {
		g.addSend(at, owner)
		return
	}
	value, found := g.data[dataKey{owner, r.key}]
	if !found {
		return
	}
	g.addSend(at, value.node)
	// Only the variable's name may tell that a word is a host, as when MAIL_HOST is read from the key mail.
	if len(value.text) <= longestLabel {
		g.addAddresses(at, namespace, address.Setting{Key: r.variable, Value: value.text})
	}
}
