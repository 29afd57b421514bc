package topology

import (
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func isService(object manifest.Object) bool { return manifest.Is(object, "", "Service") }

func (g *Graph) nodeOf(index map[name]int, key name) int {
	at, known := index[key]
	if !known {
		at = g.newNode()
		index[key] = at
	}
	return at
}

// addProducts leads from each name to the resource that has it, or whose controller makes it.
func (g *Graph) addProducts(at int, object manifest.Object) {
	namespace := g.Namespace(at)
	isSecretSource := manifest.KindFor(object).Role == manifest.SecretSource
	for i, product := range manifest.Products(object) {
		if product.Kind == anyKind || product.Kind == variableKind {
			continue
		}
		index := g.names
		if start, isFamily := strings.CutSuffix(product.Name, "-*"); isFamily {
			index, product.Name = g.families, start+"-"
		}
		named := g.nodeOf(index, name{product.Kind, namespace, product.Name})
		g.addUse(named, at)
		// To read the certificate that an Ingress orders is no call of that Ingress.
		if isItself := i == 0; isItself || product.Kind == "Service" || isSecretSource {
			g.addSend(named, at)
		}
		if product.Kind == "Service" {
			g.nodes[at].hasService = true
		}
	}
	if id := manifest.Identify(object); !g.nodes[at].isWorkload && mayBeGuessed(id) {
		g.addUse(g.nodeOf(g.names, name{anyKind, namespace, id.Name}), at)
	}
}

// mayBeGuessed is false where a wrong guess does harm: an autoscaler or a claim never turns healthy without its workload,
// and a route would go with whatever happens to have its name as a value.
func mayBeGuessed(id manifest.ID) bool {
	role := manifest.KindOf(id).Role
	return role != manifest.Autoscaler && role != manifest.Route && !id.Is("", "PersistentVolumeClaim")
}

// addBaseName lets an address find a Service by the name that it had before a prefix or a suffix.
func (g *Graph) addBaseName(at int, object manifest.Object) {
	if !isService(object) || g.BaseName == nil {
		return
	}
	key := name{"Service", g.Namespace(at), g.BaseName(manifest.Identify(object).Name)}
	if _, taken := g.names[key]; !taken {
		g.addBoth(g.nodeOf(g.names, key), at)
	}
}

// find returns the node of a name that something in the render provides.
func (g *Graph) find(key name) (at int, found bool) {
	at, found = g.names[key]
	if found || len(g.families) == 0 || len(key.name) > manifest.LongestName {
		return at, found
	}
	for end := range len(key.name) {
		if key.name[end] != '-' {
			continue
		}
		if at, found := g.families[name{key.kind, key.namespace, key.name[:end+1]}]; found {
			return at, true
		}
	}
	return 0, false
}

// findWorkload returns the workload of that kind and name in a resource's namespace.
func (g *Graph) findWorkload(beside int, kind, workload string) (at int, found bool) {
	named, found := g.names[name{kind, g.Namespace(beside), workload}]
	if !found {
		return 0, false
	}
	return g.owner(named), g.nodes[g.owner(named)].isWorkload
}

// owner returns the first resource that has, or makes, the name with that node.
func (g *Graph) owner(named int) int { return g.nodes[named].uses[0] }
