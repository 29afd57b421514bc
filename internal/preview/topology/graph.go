// Package topology works out how the resources of a render hang together: who sends requests to whom, and what uses what.
//
//	graph := topology.New(ctx, objects, topology.Options{Destination: "pr-7"})
//	callers := graph.Callers(listed)
//
// A resource is known by its index in the objects. The graph grows in proportion to them, except that each selector may
// have to be tried on each pod template. After the context has ended, the answers mean nothing.
package topology

import (
	"cmp"
	"context"
	"iter"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// Options say how names are to be read.
type Options struct {
	// Destination is the namespace of the resources that name none.
	Destination string
	// BaseName returns a name as the overlay's files have it. An address may still spell a Service that way.
	BaseName func(string) string
}

// Graph has a node for each resource, and more for what many of them share, such as a name or one key of a ConfigMap.
// The extra nodes keep the number of edges small.
type Graph struct {
	Options
	ctx     context.Context
	objects []manifest.Object
	nodes   []node
	names   map[name]int
	// families has the names that stand for all that start so, such as an operator's logs-es-.
	families map[name]int
	entries  []int
	data     map[dataKey]datum
}

type node struct {
	// sendsTo leads the way that requests go, and receivesFrom back.
	sendsTo, receivesFrom []int
	// uses leads to what has to exist for this to work.
	uses []int
	// pods is a Service's node for all that it selects. It is 0 for any other node, and for a Service that selects nothing.
	pods                   int
	isWorkload, hasService bool
	// isData is true for the name of a ConfigMap or a Secret that the render has whole.
	isData bool
	// isDivided is true for the pods of a Service that a mesh has subsets of.
	isDivided bool
	// steering is, for the pods of a Service, the node that leads to a mesh's routes for it, or 0.
	steering int
}

type name struct{ kind, namespace, name string }

// The kinds of name that are no kind of resource.
const (
	// anyKind is for what a custom resource may mean by a bare name.
	anyKind = ""
	// variableKind is for what the kubelet calls a Service, such as MAIL in MAIL_SERVICE_HOST.
	variableKind = "$"
)

// New reads the resources, and changes none.
func New(ctx context.Context, objects []manifest.Object, options Options) *Graph {
	g := &Graph{
		Options: options, ctx: ctx, objects: objects, nodes: make([]node, len(objects), 4*len(objects)),
		names: make(map[name]int, 2*len(objects)), families: map[name]int{}, data: map[dataKey]datum{},
	}
	for at, object := range g.each() {
		g.nodes[at].isWorkload = manifest.RunsPods(object)
		g.addProducts(at, object)
	}
	g.addSelectors()
	for at, object := range g.each() {
		g.addBaseName(at, object)
		g.addCanary(at, object)
	}
	for at, object := range g.each() {
		g.addData(at, object)
	}
	for at, object := range g.each() {
		g.addCalls(at, object)
		g.addRoutes(at, object)
		g.addUses(at, object)
	}
	return g
}

func (g *Graph) ended() bool { return g.ctx.Err() != nil }

func (g *Graph) each() iter.Seq2[int, manifest.Object] {
	return func(yield func(int, manifest.Object) bool) {
		for at, object := range g.objects {
			if g.ended() || !yield(at, object) {
				return
			}
		}
	}
}

// Namespace returns the one that a resource goes to.
func (g *Graph) Namespace(at int) string {
	return cmp.Or(manifest.Text(g.objects[at], "metadata", "namespace"), g.Destination)
}

func (g *Graph) newNode() int {
	g.nodes = append(g.nodes, node{})
	return len(g.nodes) - 1
}

func (g *Graph) addSend(from, to int) {
	g.nodes[from].sendsTo = append(g.nodes[from].sendsTo, to)
	g.nodes[to].receivesFrom = append(g.nodes[to].receivesFrom, from)
}

func (g *Graph) addUse(user, used int) { g.nodes[user].uses = append(g.nodes[user].uses, used) }

// addBoth is for a call: what is called has to exist.
func (g *Graph) addBoth(from, to int) {
	g.addSend(from, to)
	g.addUse(from, to)
}

// reach returns the nodes that the edges lead to from the starts, and the starts themselves.
func (g *Graph) reach(starts []int, edges func(at int) []int) map[int]bool {
	reached := map[int]bool{}
	var left []int
	visit := func(nodes []int) {
		for _, at := range nodes {
			if !reached[at] {
				reached[at] = true
				left = append(left, at)
			}
		}
	}
	visit(starts)
	for len(left) > 0 && !g.ended() {
		at := left[len(left)-1]
		left = left[:len(left)-1]
		visit(edges(at))
	}
	return reached
}
