package nodepool

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// readyDeadline is how long a node may take to turn Ready before the rollout
// is called stalled. It goes on by itself if the node then does.
const readyDeadline = 15 * time.Minute

// poolNode is a node with its pool and, if it has joined, its place in the cluster.
type poolNode struct {
	Node
	pool     *Pool
	member   Member
	outdated bool
}

func (n poolNode) joined() bool   { return n.member.Name != "" }
func (n poolNode) deleting() bool { return n.State == NodeDeleting }

// stillborn nodes never ran a pod and never will.
func (n poolNode) stillborn() bool { return n.State == NodeFailed && !n.joined() }
func (n poolNode) healthy() bool   { return n.State == NodeRunning && n.member.Ready }

// takesPods is false for a node that someone else has cordoned.
func (n poolNode) takesPods() bool {
	return n.healthy() && (!n.member.Unschedulable || n.member.Draining)
}

// loss ranks nodes by what removing them costs.
func (n poolNode) loss() int {
	if n.Prepaid {
		return 6
	}
	return slices.Index([]bool{n.stillborn(), !n.healthy(), !n.takesPods(), n.member.Draining, n.outdated, true}, true)
}

func cheapestFirst(a, b poolNode) int {
	if order := cmp.Compare(a.loss(), b.loss()); order != 0 {
		return order
	}
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
}

// poolNodes returns the pools' nodes. All but the current pool's are outdated.
func (p *planner) poolNodes(pools []Pool, currentID string) ([]poolNode, error) {
	if p.nodes == nil {
		return nil, &need{kind: needNodes, pools: p.pools}
	}
	nodes := make([]poolNode, 0, p.plan.Status.Nodes.Total)
	for i, pool := range pools {
		h := parseHistory(pool.Spec.Labels[templateLabel])
		for _, node := range p.nodes[pool.Status.ID] {
			if pool.State == PoolDeleting {
				node.State = NodeDeleting
			}
			nodes = append(nodes, poolNode{node, &pools[i], p.members[node.ID], pool.Status.ID != currentID || h.outdated(node)})
		}
	}
	return nodes, nil
}

// wrongCluster stalls the plan if the kubeconfig seems to be for another
// cluster, in which every node would seem to have no pods.
func (p *planner) wrongCluster(nodes []poolNode) bool {
	wrong := len(p.members) == 0 && slices.ContainsFunc(nodes, func(n poolNode) bool { return n.State == NodeRunning })
	if wrong {
		p.wait(StateStalled, "drain: none of the pool's nodes is in the kubeconfig's cluster; correct the kubeconfig, or remove drain to go on without draining")
	}
	return wrong
}

// A roster parts a rollout's nodes into those that stay and those that must go.
type roster struct {
	// all includes the nodes that are being deleted.
	all []poolNode
	// leaving has the cheapest to lose first.
	staying, leaving []poolNode
	// replaced counts the leaving nodes that are outdated and not merely too many.
	replaced int
}

func (r *rollout) roster(nodes []poolNode) roster {
	slices.SortFunc(nodes, cheapestFirst)
	replace := r.paused() || r.replacing() && !r.target.history.changing
	replaces := func(n poolNode) bool { return replace && n.outdated && !n.Prepaid }
	surplus := count(nodes, func(n poolNode) bool { return !n.deleting() && !replaces(n) }) - r.most()

	ro := roster{all: nodes}
	for _, n := range nodes {
		switch {
		case n.deleting():
		case replaces(n):
			ro.leaving, ro.replaced = append(ro.leaving, n), ro.replaced+1
		case surplus > 0:
			ro.leaving, surplus = append(ro.leaving, n), surplus-1
		default:
			ro.staying = append(ro.staying, n)
		}
	}
	return ro
}

// pick returns the leaving nodes that the pool can do without now.
func (r *rollout) pick(ro roster) []poolNode {
	// Unhealthy nodes use up the budget too, so that an outage of the whole
	// cluster does not look like leave to remove every node.
	budget := count(ro.staying, poolNode.takesPods) + len(ro.leaving) - (r.size - r.maxUnavailable)
	free := count(ro.leaving, func(n poolNode) bool { return n.stillborn() || ro.replaced == 0 && !n.takesPods() })
	// Neither cloud can remove a node that it is still setting up.
	return filter(ro.leaving[:min(max(budget, free), len(ro.leaving))], func(n poolNode) bool { return n.State != NodeStarting })
}

func (r *rollout) report(ro roster, retiring []poolNode) {
	left := countNodes(ro.replaced) + " left to replace"
	if ro.replaced == 0 {
		left = countNodes(max(len(ro.leaving), r.ordered()-r.most())) + " left to remove"
	}
	awaited := append(filter(ro.staying, func(n poolNode) bool { return !n.takesPods() }),
		filter(ro.leaving, func(n poolNode) bool { return n.State == NodeStarting })...)
	stuck := slices.IndexFunc(awaited, func(n poolNode) bool {
		return n.State == NodeFailed || !n.Created.IsZero() && r.now.Sub(n.Created) > readyDeadline
	})
	switch shortage := r.plan.Status.Shortage; {
	case len(retiring) > 0:
		r.say(StateDraining, left+"; draining "+countNodes(len(retiring))+r.recall.holdingNodes())
	case stuck >= 0:
		r.say(StateStalled, fmt.Sprintf("%s; node %s %s", left, awaited[stuck].ID, awaited[stuck].trouble()))
	case shortage != nil:
		r.say(StateStalled, left+"; new nodes are not arriving: "+shortage.Message)
	case len(awaited) > 0:
		r.say(StateRollingOut, left+"; waiting for "+countNodes(len(awaited))+" to turn Ready")
	case r.size == MaxNodes && r.maxUnavailable == 0 && len(r.older()) == 0:
		r.say(StateStalled, fmt.Sprintf("%s; a pool of %d nodes has no room to surge, so set updateStrategy.maxUnavailable", left, MaxNodes))
	default:
		r.say(StateRollingOut, left)
	}
}

// trouble says why a node takes no pods.
func (n poolNode) trouble() string {
	switch {
	case n.State == NodeFailed:
		return "has failed; correct the spec, or delete the node in the cloud to try again"
	case !n.joined():
		return "has not joined the cluster"
	case !n.healthy():
		return "is not Ready"
	default:
		return "is cordoned"
	}
}

func count[T any](items []T, match func(T) bool) int {
	n := 0
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}
