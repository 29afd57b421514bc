package topology

import "slices"

// Workloads lists the resources that run pods.
func (g *Graph) Workloads() []int {
	var workloads []int
	for at := range g.objects {
		if g.nodes[at].isWorkload {
			workloads = append(workloads, at)
		}
	}
	return workloads
}

// Selected returns the workloads whose pods a Service selects. For any other resource it returns none.
func (g *Graph) Selected(service int) []int {
	if pods := g.nodes[service].pods; pods != 0 {
		return g.nodes[pods].sendsTo
	}
	return nil
}

// towardsWorkloads follows requests as far as the first workload.
func (g *Graph) towardsWorkloads(at int) []int {
	if g.nodes[at].isWorkload {
		return nil
	}
	return g.nodes[at].sendsTo
}

// BehindEntries finds what requests from outside come to, as far as the first workloads.
func (g *Graph) BehindEntries() map[int]bool { return g.reach(g.entries, g.towardsWorkloads) }

// Callers finds all that sends requests to the targets, directly or through others, and the targets themselves.
// A workload with no Service, such as a load generator, gets no request to pass on, and does not count.
func (g *Graph) Callers(targets []int) map[int]bool {
	reached := g.reach(targets, func(at int) []int { return g.nodes[at].receivesFrom })
	for _, at := range g.Workloads() {
		if !g.nodes[at].hasService {
			delete(reached, at)
		}
	}
	for _, at := range targets {
		reached[at] = true
	}
	return reached
}

// Callees returns the workloads that one calls directly, in order. Asking for each can take the square of the graph's size.
func (g *Graph) Callees(workload int) []int {
	var callees []int
	for at := range g.reach(g.nodes[workload].sendsTo, g.towardsWorkloads) {
		if g.nodes[at].isWorkload && at != workload {
			callees = append(callees, at)
		}
	}
	slices.Sort(callees)
	return callees
}

// UsedBy finds all that has to exist for the users to work, and the users themselves. That takes in a Service that one
// calls, but not the workloads behind it.
func (g *Graph) UsedBy(users []int) map[int]bool {
	return g.reach(users, func(at int) []int { return g.nodes[at].uses })
}

// CalledBy finds all that the callers' requests may come to, directly or through others, and the callers themselves.
func (g *Graph) CalledBy(callers []int) map[int]bool {
	return g.reach(callers, func(at int) []int { return g.nodes[at].sendsTo })
}
