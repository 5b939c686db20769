package nodepool

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// planRemove deletes every pool that is the owner's. A pool that is not counts as absent.
func (p *planner) planRemove() error {
	p.plan.Ready = false
	if !p.plan.Exists {
		if pool, listed := p.cluster.byID[p.record.PoolID]; listed {
			p.warn("pool %s does not carry this object's mark and is left running", pool.Status.ID)
		}
		return nil
	}
	p.plan.Action = ActionDelete
	standing := filter(p.pools, func(pool Pool) bool { return pool.State != PoolDeleting })
	if len(standing) == 0 {
		message := "the cloud is deleting the pool"
		if len(p.pools) == 0 {
			message = "a create was sent; waiting to see whether it made a pool"
		}
		p.wait(StateDeleting, message)
		return nil
	}
	p.plan.State, p.plan.Message = StateDeleting, "deleting the pool"
	if isTrue(cmp.Or(p.req.Spec.DeletionProtection, standing[0].Spec.DeletionProtection)) {
		p.block(fmt.Errorf("%w: set deletionProtection to false to delete the pool", ErrProtected))
		return nil
	}
	if err := p.checkCopies(); err != nil {
		return err
	}
	if p.leftovers == nil {
		return &need{kind: needLeftovers, pools: standing}
	}
	p.plan.Warnings = append(p.plan.Warnings, p.leftovers...)

	// The current pool goes last, so that the status and the protection stay its own.
	next := &deleteStep{pool: standing[len(standing)-1]}
	if total := p.plan.Status.Nodes.Total; total > 0 && p.req.Spec.Drain == nil {
		p.warn("deleting destroys %s without draining; their pods are killed", countNodes(total))
	} else if total > 0 {
		if err := p.drainForDelete(standing, next); err != nil || p.busy() || p.plan.Blocked != nil {
			return err
		}
	}
	p.take(fieldDelete, &step{delete: next})
	return nil
}

func (p *planner) drainForDelete(pools []Pool, next *deleteStep) error {
	p.plan.Rollout = &Rollout{Nodes: p.plan.Status.Nodes.Total}
	nodes, err := p.poolNodes(pools, "")
	if err != nil {
		return err
	}
	if p.members == nil {
		return &need{kind: needMembers}
	}
	if p.wrongCluster(nodes) {
		return nil
	}
	if p.markForDrain(pools[0]); p.busy() {
		return nil
	}
	// Evicted pods would make the autoscaler grow the pools that are about to go.
	for _, pool := range pools {
		if pool.Spec.Scaling.Autoscaling != nil && pool.State != PoolPartial {
			p.resize(pool, Size{Desired: pool.Status.Nodes.Desired})
			return nil
		}
	}
	next.drain = slices.DeleteFunc(nodes, poolNode.deleting)
	p.plan.State, p.plan.Message = StateDraining, "draining "+countNodes(len(next.drain))+p.recall.holdingNodes()
	return nil
}

// markForDrain lets a later Ensure lift the cordons of a deletion that was
// abandoned. The deletion goes on without the mark if the pool cannot take it.
func (p *planner) markForDrain(pool Pool) {
	c := &comparison{pool: pool, live: pool.Spec, want: p.req.Spec}
	c.live.Labels, c.marks = splitMarks(pool.Spec.Labels)
	switch {
	case c.marks[rolloutLabel] != "" || p.unmarked || p.req.NoUpdate || pool.State == PoolPartial || p.recall.refusal(FieldMarks, p.now) != nil:
	case pool.State == PoolBusy:
		p.waiting = true
	default:
		p.updateWith(c.remark(p.rules, rolloutLabel, strconv.Itoa(p.plan.Status.Nodes.Desired)))
	}
}
