package nodepool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// A rollout moves capacity from nodes that must go to the current pool, which
// may be the pool that they are in. Replacing outdated nodes, moving to a
// successor pool and scaling in with draining are all this one mechanism.
//
// Its only state is the rollout mark, which holds the size to keep and shows
// that bounds, cordons and shields have yet to be put back.
type rollout struct {
	*planner
	target *comparison
	// begun means that the planner has taken over the size.
	begun                          bool
	size, maxSurge, maxUnavailable int
}

// poolNode is a node with its pool and, if it has joined, its place in the cluster.
type poolNode struct {
	Node
	pool     *Pool
	member   Member
	outdated bool
}

func (n poolNode) joined() bool  { return n.member.Name != "" }
func (n poolNode) healthy() bool { return n.State == NodeRunning && n.member.Ready }

// takesPods is false for a node that someone else has cordoned.
func (n poolNode) takesPods() bool {
	return n.healthy() && (!n.member.Unschedulable || n.member.Draining)
}

func (p *planner) newRollout(target *comparison) *rollout {
	r := &rollout{planner: p, target: target}
	desired := p.plan.Status.Nodes.Desired
	marked, err := strconv.Atoi(target.marks[rolloutLabel])
	r.begun = err == nil || len(p.older()) > 0
	if err != nil {
		marked = desired
	}
	r.size = p.req.Spec.Scaling.size(marked).Desired

	strategy := p.req.Spec.UpdateStrategy
	// The spec has been validated, so these cannot fail.
	r.maxSurge, _ = intstr.GetScaledValueFromIntOrPercent(cmp.Or(strategy.MaxSurge, new(intstr.FromInt32(1))), r.size, true)
	r.maxUnavailable, _ = intstr.GetScaledValueFromIntOrPercent(cmp.Or(strategy.MaxUnavailable, new(intstr.FromInt32(0))), r.size, false)
	if r.maxSurge == 0 && r.maxUnavailable == 0 {
		r.maxUnavailable = 1
	}
	if p.req.Spec.Scaling.Autoscaling != nil {
		// What is beyond our own surge, the autoscaler has added for the load.
		r.size = p.req.Spec.Scaling.size(max(r.size, desired-r.maxSurge)).Desired
	}
	return r
}

// replacing reports whether outdated nodes may be replaced now: not while
// their replacements would be outdated too.
func (r *rollout) replacing() bool {
	return r.rolls() && !slices.ContainsFunc(r.target.changes, func(c Change) bool {
		return c.Waits != "" && (c.outdates || c.Reach == ReachNewPool)
	})
}

// surplus is how far the current pool is above the most that the spec allows.
func (r *rollout) surplus() int {
	return r.target.pool.Status.Nodes.Desired - r.req.Spec.Scaling.size(MaxNodes).Desired
}

func (r *rollout) active() bool {
	return r.begun || r.replacing() && r.plan.Status.Nodes.Outdated > 0 || r.req.Spec.Drain != nil && r.surplus() > 0
}

func (r *rollout) summary() *Rollout {
	summary := &Rollout{Nodes: max(r.surplus(), 0), MaxSurge: r.maxSurge, MaxUnavailable: r.maxUnavailable}
	if outdated := r.plan.Status.Nodes.Outdated; r.replacing() && (outdated > 0 || r.needsSuccessor()) {
		summary.Nodes, summary.Successor = outdated, r.needsSuccessor() || len(r.older()) > 0
	}
	return summary
}

// poolNodes returns the nodes of the current and older pools; for Remove, of all.
func (p *planner) poolNodes() ([]poolNode, error) {
	if p.nodes == nil {
		return nil, &need{kind: needNodes, pools: p.pools}
	}
	if p.members == nil {
		return nil, &need{kind: needMembers}
	}
	pools := p.pools
	if p.req.Intent != Remove {
		pools = append([]Pool{p.pools[0]}, p.older()...)
	}
	var nodes []poolNode
	for i := range pools {
		h := parseHistory(pools[i].Spec.Labels[templateLabel])
		for _, node := range p.nodes[pools[i].Status.ID] {
			if pools[i].State == PoolDeleting {
				node.State = NodeDeleting
			}
			nodes = append(nodes, poolNode{node, &pools[i], p.members[node.ID], i > 0 || h.outdated(node)})
		}
	}
	return nodes, nil
}

// unreachable guards against a kubeconfig for the wrong cluster, in which
// every node would seem to have no pods.
func (p *planner) unreachable(nodes []poolNode) string {
	if len(p.members) > 0 || !slices.ContainsFunc(nodes, func(n poolNode) bool { return n.State == NodeRunning }) {
		return ""
	}
	return "drain: none of the pool's nodes is in the kubeconfig's cluster; correct the kubeconfig, or remove drain to go on without draining"
}

// planNodes plans the next step of the rollout.
func (r *rollout) planNodes() error {
	if r.req.Spec.Drain == nil {
		// Draining was given up midway. Nothing more can be removed safely.
		r.planWithoutRemoving(len(r.older()) > 0)
		return nil
	}
	nodes, err := r.poolNodes()
	if err != nil {
		return err
	}
	if why := r.unreachable(nodes); why != "" {
		r.growTo(r.size - r.olderDesired())
		r.wait(StateStalled, why)
		return nil
	}
	if r.req.Spec.UpdateStrategy.Paused && r.plan.Status.Nodes.Outdated > 0 && r.begun {
		r.planWithoutRemoving(true)
		return nil
	}

	staying, leaving := r.sort(nodes)
	if len(leaving) == 0 && r.surplus() <= 0 && (len(r.older()) == 0 || !r.replacing()) {
		r.finish(nodes)
		return nil
	}
	retiring := r.pick(staying, leaving)
	r.report(staying, leaving, retiring)
	for _, next := range []func(){
		func() { r.updateWith(r.target.remark(r.rules, rolloutLabel, strconv.Itoa(r.size))) },
		func() { r.loosenBounds(nodes) },
		func() { r.deleteEmptied(nodes) },
		func() { r.surge(nodes) },
		func() { r.retire(nodes, retiring) },
	} {
		if next(); r.busy() {
			return nil
		}
	}
	r.waiting = r.plan.Blocked == nil
	return nil
}

// sort parts the nodes into those that stay and those that must go, the
// cheapest to lose first. It leaves out outdated nodes that may not be replaced.
func (r *rollout) sort(nodes []poolNode) (staying, leaving []poolNode) {
	nodes = filter(nodes, func(n poolNode) bool { return n.State != NodeDeleting })
	rank := func(n poolNode) int {
		return slices.Index([]bool{!n.healthy(), n.member.Draining, n.outdated, true}, true)
	}
	slices.SortFunc(nodes, func(a, b poolNode) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	replace := r.replacing() && !r.target.history.changing
	surplus := r.surplus()
	for _, n := range nodes {
		if n.outdated && replace {
			leaving = append(leaving, n)
			if n.pool.Status.ID == r.target.pool.Status.ID {
				surplus--
			}
		} else if n.pool.Status.ID == r.target.pool.Status.ID {
			staying = append(staying, n)
		}
	}
	surplus = max(min(surplus, len(staying)-r.req.Spec.Scaling.size(MaxNodes).Desired), 0)
	return staying[surplus:], append(leaving, staying[:surplus]...)
}

// pick returns the leaving nodes that the pool can do without now.
func (r *rollout) pick(staying, leaving []poolNode) []poolNode {
	floor := r.size - r.maxUnavailable
	arrived := len(filter(staying, poolNode.takesPods))
	serving := arrived + len(filter(leaving, poolNode.healthy))
	// Counting unhealthy nodes against the budget as well keeps an outage of
	// the whole cluster from looking like leave to remove every node.
	budget := arrived + len(leaving) - floor
	surplusOnly := len(staying) >= r.size && !slices.ContainsFunc(leaving, poolNode.healthy)
	var picked []poolNode
	for _, n := range leaving {
		switch {
		case n.State == NodeStarting:
			// Neither cloud can remove a node that it is still setting up.
			continue
		case r.plan.Status.Nodes.Outdated == 0 || surplusOnly:
		case budget <= 0 || n.healthy() && serving <= floor:
			continue
		}
		picked = append(picked, n)
		budget--
		if n.healthy() {
			serving--
		}
	}
	return picked
}

func (r *rollout) report(staying, leaving, retiring []poolNode) {
	state, message := StateRollingOut, countNodes(len(leaving))+" left to replace"
	if r.plan.Status.Nodes.Outdated == 0 {
		message = countNodes(len(leaving)) + " left to remove"
	}
	unready := filter(staying, func(n poolNode) bool { return !n.takesPods() })
	stuck := filter(unready, func(n poolNode) bool {
		return n.State == NodeFailed || !n.Created.IsZero() && r.now.Sub(n.Created) > readyDeadline
	})
	switch shortage := r.plan.Status.Shortage; {
	case len(retiring) > 0:
		state, message = StateDraining, message+"; draining "+countNodes(len(retiring))+r.recall.holdingNodes()
	case shortage != nil:
		state, message = StateStalled, message+"; new nodes are not arriving: "+shortage.Message
	case len(stuck) > 0:
		state, message = StateStalled, fmt.Sprintf("%s; new node %s has failed, is not Ready or is cordoned", message, stuck[0].ID)
	case len(unready) > 0:
		message += "; waiting for " + countNodes(len(unready)) + " to turn Ready"
	}
	if r.plan.Blocked == nil {
		r.plan.State, r.plan.Message = state, message
	}
}

// loosenBounds lets every pool shrink and the current one surge. It also
// withdraws orders for nodes that are not wanted and have not come.
func (r *rollout) loosenBounds(nodes []poolNode) {
	for i, pool := range append([]Pool{r.target.pool}, r.older()...) {
		if pool.State == PoolDeleting {
			continue
		}
		size := Size{Desired: pool.Status.Nodes.Desired}
		own := filter(nodes, func(n poolNode) bool { return n.pool.Status.ID == pool.Status.ID && n.State != NodeDeleting })
		if !slices.ContainsFunc(own, func(n poolNode) bool { return n.State == NodeStarting }) {
			size.Desired = min(size.Desired, max(len(own), r.wanted(i == 0, own)))
		}
		if bounds := r.req.Spec.Scaling.Autoscaling; bounds != nil {
			size.Autoscaling = &Bounds{Max: min(max(bounds.Max+r.maxSurge, size.Desired), MaxNodes)}
			if live := pool.Spec.Scaling.Autoscaling; i > 0 && live != nil {
				size.Autoscaling.Max = max(live.Max, size.Desired)
			}
		}
		if r.resize(pool, size); r.busy() {
			return
		}
	}
}

// wanted is the most nodes that a pool has a use for.
func (r *rollout) wanted(current bool, own []poolNode) int {
	if !current {
		return 0
	}
	most := r.req.Spec.Scaling.size(MaxNodes).Desired
	if r.replacing() {
		most += len(filter(own, func(n poolNode) bool { return n.outdated }))
	}
	return most
}

func (r *rollout) deleteEmptied(nodes []poolNode) {
	for _, pool := range r.older() {
		empty := pool.Status.Nodes.Total == 0 && !slices.ContainsFunc(nodes, func(n poolNode) bool { return n.pool.Status.ID == pool.Status.ID })
		if empty && pool.State == PoolActive {
			r.take(fieldDelete, &step{delete: &deleteStep{pool: pool}})
			return
		}
	}
}

// surge orders as many new nodes as fit under the ceiling, where nodes that
// are still being removed count too.
func (r *rollout) surge(nodes []poolNode) {
	if !r.replacing() {
		r.growTo(r.size - r.olderDesired())
		return
	}
	room, outdated := r.size+r.maxSurge-r.olderDesired(), 0
	for _, n := range nodes {
		if n.State == NodeDeleting {
			room--
		} else if n.outdated && n.pool.Status.ID == r.target.pool.Status.ID {
			outdated++
		}
	}
	r.growTo(min(room, r.size+outdated, MaxNodes))
}

func (r *rollout) olderDesired() int {
	return r.plan.Status.Nodes.Desired - r.target.pool.Status.Nodes.Desired
}

func (r *rollout) growTo(desired int) {
	size := sizeOf(r.target.pool)
	if desired <= size.Desired {
		return
	}
	size.Desired = desired
	if bounds := size.Autoscaling; bounds != nil {
		size.Autoscaling = &Bounds{Min: bounds.Min, Max: max(bounds.Max, desired)}
	}
	r.resize(r.target.pool, size)
}

func (r *rollout) retire(nodes, retiring []poolNode) {
	next := &nodeStep{retire: filter(retiring, func(n poolNode) bool { return n.pool.State == PoolActive })}
	chosen := map[string]bool{}
	for _, n := range retiring {
		chosen[n.ID] = true
	}
	for _, n := range nodes {
		switch {
		case !n.joined() || chosen[n.ID] || n.State == NodeDeleting:
		case n.member.Draining:
			next.release = append(next.release, n.member)
		case r.req.Spec.Scaling.Autoscaling != nil && !n.outdated && !n.member.Shielded && r.plan.Status.Nodes.Outdated > 0:
			next.shield = append(next.shield, n.member)
		}
	}
	if len(next.retire)+len(next.release)+len(next.shield) > 0 {
		r.take(fieldNodes, &step{nodes: next})
	}
}

// finish gives the nodes back to the scheduler and the autoscaler, then the size to its owner.
func (r *rollout) finish(nodes []poolNode) {
	next := &nodeStep{}
	for _, n := range nodes {
		if n.State != NodeDeleting && (n.member.Draining || n.member.Shielded) {
			next.release = append(next.release, n.member)
		}
	}
	if r.plan.State == StateUpToDate {
		r.plan.State, r.plan.Message = StateRollingOut, "finishing"
	}
	if len(next.release) > 0 {
		r.take(fieldNodes, &step{nodes: next})
		return
	}
	// Nodes that are still being removed count against the ceiling to the end.
	if slices.ContainsFunc(nodes, func(n poolNode) bool { return n.State == NodeDeleting }) {
		r.waiting = true
		return
	}
	r.planWithoutRemoving(len(r.older()) > 0)
}

// planWithoutRemoving keeps the pools at their size while a rollout is held,
// or else ends the rollout.
func (r *rollout) planWithoutRemoving(held bool) {
	pool := r.target.pool
	if held {
		if r.growTo(r.size - r.olderDesired()); !r.busy() {
			r.plan.Action = ActionNone
		}
		if r.plan.Blocked == nil {
			r.plan.State, r.plan.Message = StatePaused, fmt.Sprintf("the rollout is held with %s outdated; it goes on under an unpaused RollingUpdate",
				countNodes(r.plan.Status.Nodes.Outdated))
		}
		return
	}
	if r.resize(pool, r.req.Spec.Scaling.size(max(pool.Status.Nodes.Desired, r.size))); r.busy() || r.plan.Blocked != nil {
		return
	}
	marks := maps.Clone(r.target.marks)
	delete(marks, rolloutLabel)
	if h := r.target.history; r.plan.Status.Nodes.Outdated == 0 && len(h.eras) > 0 {
		h.eras = nil
		marks[templateLabel] = h.String()
	}
	r.updateWith(r.target.update(r.rules, nil, marks))
}
