package nodepool

import "slices"

// setBounds gives the pools room to shrink and to surge while nodes are being
// replaced, and the spec's bounds otherwise. It moves no count.
func (r *rollout) setBounds(ro roster) {
	for _, pool := range r.standingPools() {
		current := pool.Status.ID == r.target.pool.Status.ID
		size := Size{Desired: pool.Status.Nodes.Desired, Autoscaling: r.boundsFor(pool, current, ro.replaced > 0)}
		if r.busy() || size.equal(sizeOf(pool)) || !current && pool.State != PoolActive {
			continue
		}
		// The shields take over from the minimum, so they come first.
		if shields := r.nodeWork(ro, nil).shield; len(shields) > 0 {
			r.take(fieldNodes, &step{nodes: &nodeStep{shield: shields}})
		} else {
			r.resize(pool, size)
		}
	}
}

func (r *rollout) boundsFor(pool Pool, current, replacing bool) *Bounds {
	spec, desired := r.req.Spec.Scaling.Autoscaling, pool.Status.Nodes.Desired
	switch live := pool.Spec.Scaling.Autoscaling; {
	case spec == nil || !current && live == nil:
		return nil
	case !current:
		// It can still grow, in case its successor gets no nodes.
		return &Bounds{Max: max(min(live.Max, spec.Max), desired)}
	case replacing:
		return &Bounds{Max: max(min(spec.Max+r.maxSurge, MaxNodes), desired)}
	default:
		return &Bounds{Min: min(max(spec.Min-r.orderedByOlder(), 0), desired), Max: max(spec.Max, desired)}
	}
}

// withdraw cancels orders that are no longer wanted. A lower count lets the
// cloud choose what goes, so this is only for nodes that it says are not coming.
func (r *rollout) withdraw(ro roster) {
	delivered := func(pool Pool) int {
		own := filter(ro.all, func(n poolNode) bool { return n.pool.Status.ID == pool.Status.ID && !n.deleting() })
		if pool.Status.Shortage == nil || slices.ContainsFunc(own, func(n poolNode) bool { return n.State == NodeStarting }) {
			return pool.Status.Nodes.Desired
		}
		return len(own)
	}
	for _, pool := range r.older() {
		if r.replacing() && pool.State == PoolActive && !r.busy() {
			r.setCount(pool, min(pool.Status.Nodes.Desired, delivered(pool)))
		}
	}
	r.shrink(r.size+min(ro.replaced, r.maxSurge), delivered)
}

// shrink lowers the pools' counts toward the total, but none below its least.
func (r *rollout) shrink(total int, least func(Pool) int) {
	excess := r.ordered() - total
	for _, pool := range r.standingPools() {
		if desired := pool.Status.Nodes.Desired; excess > 0 && !r.busy() {
			r.setCount(pool, min(desired, max(desired-excess, least(pool))))
		}
	}
}

// grow orders nodes toward the total, as far as they fit under the ceiling,
// where nodes that are still being removed count too.
func (r *rollout) grow(nodes []poolNode, total int) {
	deleting := count(nodes, poolNode.deleting)
	// A count may fall before its node shows as leaving.
	have := max(r.ordered(), len(nodes)-deleting)
	if more := min(total, r.size+r.maxSurge-deleting) - have; more > 0 {
		r.setCount(r.target.pool, min(r.target.pool.Status.Nodes.Desired+more, MaxNodes))
	}
}

// setCount stretches the pool's bounds as far as the count needs.
func (r *rollout) setCount(pool Pool, desired int) {
	if desired == pool.Status.Nodes.Desired {
		return
	}
	size := Size{Desired: desired}
	if bounds := pool.Spec.Scaling.Autoscaling; bounds != nil {
		size.Autoscaling = &Bounds{Min: min(bounds.Min, desired), Max: max(bounds.Max, desired)}
	}
	if r.resize(pool, size); r.plan.next != nil {
		r.plan.next.scale.confirm = size.Autoscaling != nil || desired < pool.Status.Nodes.Desired
	}
}

func (r *rollout) deleteEmptied(nodes []poolNode) {
	for _, pool := range r.older() {
		occupied := pool.Status.Nodes != NodeCounts{} || slices.ContainsFunc(nodes, func(n poolNode) bool { return n.pool.Status.ID == pool.Status.ID })
		if !occupied && pool.State == PoolActive {
			r.take(fieldDelete, &step{delete: &deleteStep{pool: pool}})
			return
		}
	}
}

// tend drains the retiring nodes and puts the others as they should be.
func (r *rollout) tend(ro roster, retiring []poolNode) {
	if next := r.nodeWork(ro, retiring); len(next.retire)+len(next.release)+len(next.shield) > 0 {
		r.take(fieldNodes, &step{nodes: next})
	}
}

// nodeWork shields old nodes as well as new: with no minimum, the autoscaler
// would take idle ones and leave the pool below the size that it is to keep.
func (r *rollout) nodeWork(ro roster, retiring []poolNode) *nodeStep {
	next := &nodeStep{retire: filter(retiring, func(n poolNode) bool { return n.pool.State == PoolActive })}
	chosen := make(map[string]bool, len(retiring))
	for _, n := range retiring {
		chosen[n.ID] = true
	}
	shielding := r.req.Spec.Scaling.Autoscaling != nil && ro.replaced > 0
	for _, n := range ro.all {
		switch {
		case !n.joined() || n.deleting() || chosen[n.ID]:
		case n.member.Draining || n.member.Shielded && !shielding:
			next.release = append(next.release, n.member)
		case shielding && !n.member.Shielded:
			next.shield = append(next.shield, n.member)
		}
	}
	return next
}
