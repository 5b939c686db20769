package nodepool

import (
	"cmp"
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
	// marked means that the target has the rollout mark. begun means that the
	// planner has taken over the size, as it also does while there are two pools.
	marked, begun                  bool
	size, maxSurge, maxUnavailable int
}

func (p *planner) newRollout(target *comparison) *rollout {
	r := &rollout{planner: p, target: target}
	scaling, strategy := p.req.Spec.Scaling, p.req.Spec.UpdateStrategy
	size, err := strconv.Atoi(target.marks[rolloutLabel])
	if r.marked = err == nil; !r.marked {
		size = r.ordered()
	}
	r.begun, r.size = r.marked || len(p.older()) > 0, scaling.size(size).Desired

	// The spec has been validated, so these cannot fail.
	r.maxSurge, _ = intstr.GetScaledValueFromIntOrPercent(cmp.Or(strategy.MaxSurge, new(intstr.FromInt32(1))), r.size, true)
	r.maxUnavailable, _ = intstr.GetScaledValueFromIntOrPercent(cmp.Or(strategy.MaxUnavailable, new(intstr.FromInt32(0))), r.size, false)
	if r.maxSurge == 0 && r.maxUnavailable == 0 {
		r.maxUnavailable = 1
	}
	// What is beyond our own surge, the autoscaler has added for the load.
	r.size = scaling.size(max(r.size, r.ordered()-r.maxSurge)).Desired
	return r
}

// standingOlder returns the older pools that are not being deleted.
func (r *rollout) standingOlder() []Pool {
	return filter(r.older(), func(pool Pool) bool { return pool.State != PoolDeleting })
}

func (r *rollout) standingPools() []Pool { return append(r.standingOlder(), r.target.pool) }

// ordered is how many nodes the pools have asked the cloud for.
func (r *rollout) ordered() int { return r.orderedByOlder() + r.target.pool.Status.Nodes.Desired }

func (r *rollout) orderedByOlder() int {
	total := 0
	for _, pool := range r.standingOlder() {
		total += pool.Status.Nodes.Desired
	}
	return total
}

// most is how many nodes the spec allows.
func (r *rollout) most() int {
	most := r.req.Spec.Scaling.size(MaxNodes).Desired
	if !r.marked && r.req.Spec.Scaling.Autoscaling != nil {
		// The autoscaler bounds each pool alone, and would put back what we took.
		most = max(most, r.req.Spec.Scaling.sizeFor(r.target.pool).Desired) + r.orderedByOlder()
	}
	return most
}

// whyNotRolling is empty if the spec lets nodes be replaced now.
func (p *planner) whyNotRolling() string {
	switch strategy := p.req.Spec.UpdateStrategy; {
	case slices.ContainsFunc(p.pools, func(pool Pool) bool { return pool.Spec.Billing.Prepaid != nil }):
		return neverPrepaid
	case p.rules.Refuses("updateStrategy") != "":
		return p.rules.Refuses("updateStrategy")
	case strategy.Type != RollingUpdate:
		return "set updateStrategy.type to RollingUpdate to replace the nodes"
	case strategy.Paused:
		return "set updateStrategy.paused to false"
	case p.checkCopies() != nil:
		return p.checkCopies().Error()
	}
	return ""
}

const neverPrepaid = "a rollout never discards prepaid servers"

// replacing reports whether outdated nodes may be replaced now: not while
// their replacements would be outdated too.
func (r *rollout) replacing() bool {
	return r.whyNotRolling() == "" && !slices.ContainsFunc(r.target.changes, func(c Change) bool {
		return c.Waits != "" && (c.outdates || c.Reach == ReachNewPool)
	})
}

func (r *rollout) paused() bool {
	strategy := r.req.Spec.UpdateStrategy
	return strategy.Type == RollingUpdate && strategy.Paused && r.plan.Status.Nodes.Outdated > 0
}

func (r *rollout) active() bool {
	return r.begun || r.replacing() && r.plan.Status.Nodes.Outdated > 0 || r.req.Spec.Drain != nil && r.ordered() > r.most()
}

func (r *rollout) summary() *Rollout {
	summary := &Rollout{Nodes: max(r.ordered()-r.most(), 0), MaxSurge: r.maxSurge, MaxUnavailable: r.maxUnavailable}
	if outdated := r.plan.Status.Nodes.Outdated; r.replacing() && (outdated > 0 || r.needsSuccessor()) {
		summary.Nodes, summary.Successor = outdated, r.needsSuccessor() || len(r.older()) > 0
	}
	return summary
}

func (r *Rollout) progress() string {
	if r.Nodes == 0 {
		return "finishing"
	}
	return countNodes(r.Nodes) + " left to go"
}

// planNodes plans the next step of the rollout.
func (r *rollout) planNodes() error {
	nodes, err := r.poolNodes(append(r.older(), r.target.pool), r.target.pool.Status.ID)
	if err != nil {
		return err
	}
	// Missing nodes are ordered even if the cluster cannot be reached.
	if r.grow(nodes, r.size); r.busy() {
		return nil
	}
	if r.req.Spec.Drain == nil {
		r.giveUp(nodes)
		return nil
	}
	if r.members == nil {
		return &need{kind: needMembers}
	}
	if r.wrongCluster(nodes) {
		return nil
	}
	roster := r.roster(nodes)
	if r.paused() {
		r.pause(roster)
	} else {
		r.advance(roster)
	}
	return nil
}

// first runs the planning functions until one has found something to do or to wait for.
func (r *rollout) first(plans ...func()) {
	for _, plan := range plans {
		if !r.busy() {
			plan()
		}
	}
}

func (r *rollout) advance(roster roster) {
	retiring := r.pick(roster)
	unfinished := len(roster.leaving) > 0 || r.ordered() > r.most()
	if unfinished {
		r.report(roster, retiring)
		// Without the mark, a restart would forget what the steps below do.
		if update := r.target.remark(r.rules, rolloutLabel, strconv.Itoa(r.size)); update != nil {
			r.updateWith(update)
			return
		}
	}
	r.first(
		func() { r.setBounds(roster) },
		func() { r.withdraw(roster) },
		func() { r.deleteEmptied(roster.all) },
		func() { r.grow(roster.all, r.size+roster.replaced) },
		func() { r.tend(roster, retiring) },
		func() { r.waiting = unfinished && r.plan.Blocked == nil },
		func() { r.finish(roster.all) },
	)
}

// pause gives cordoned nodes back, since whoever pauses may need them.
func (r *rollout) pause(roster roster) {
	if r.marked {
		r.first(func() { r.setBounds(roster) }, func() { r.tend(roster, nil) })
	}
	for i, change := range r.plan.Changes {
		if change.Field == FieldReplicas || change.Field == FieldAutoscaling {
			r.plan.Changes[i].Waits = "no node is removed while the rollout is paused"
		}
	}
	r.rest()
	r.say(StatePaused, "the rollout is paused with "+countNodes(r.plan.Status.Nodes.Outdated)+" outdated; no node is removed until it resumes")
}

// giveUp ends a rollout whose drain settings were removed.
func (r *rollout) giveUp(nodes []poolNode) {
	if r.marked {
		r.warn("drain was removed during a rollout, so nodes that it had cordoned or shielded stay so")
	}
	r.first(
		func() { r.shrink(r.most(), func(Pool) int { return 0 }) },
		func() { r.setBounds(roster{}) },
		func() { r.deleteEmptied(nodes) },
		func() { r.finish(nodes) },
	)
}

// finish takes the mark off once all that was leaving has left.
func (r *rollout) finish(nodes []poolNode) {
	if r.plan.Blocked != nil {
		return
	}
	r.waiting = r.createPending() || slices.ContainsFunc(nodes, poolNode.deleting) || slices.ContainsFunc(r.older(), func(pool Pool) bool {
		return pool.State != PoolActive && pool.Status.Nodes.Total == 0
	})
	if r.waiting {
		return
	}
	counts, marks := r.plan.Status.Nodes, maps.Clone(r.target.marks)
	delete(marks, rolloutLabel)
	if h := r.target.history; counts.Outdated == 0 && len(h.eras) > 0 {
		h.eras = nil
		marks[templateLabel] = h.String()
	}
	if update := r.target.update(r.rules, nil, marks); update != nil {
		r.updateWith(update)
		return
	}

	// What is left may not be replaced.
	r.rest()
	r.waiting = counts.Ready != counts.Desired
	if r.plan.State == StateRollingOut && counts.Outdated > 0 {
		r.say(StateNodesOutdated, r.leftOutdated())
	}
}

func (p *planner) leftOutdated() string {
	return countNodes(p.plan.Status.Nodes.Outdated) + " made to an earlier spec; " + cmp.Or(p.whyNotRolling(), neverPrepaid)
}

// rest takes the promise of a rollout out of the plan.
func (r *rollout) rest() {
	if r.plan.Rollout = nil; !r.busy() {
		r.plan.Action = ActionNone
	}
}

// say sets the state, unless a refusal is the greater news.
func (r *rollout) say(state State, message string) {
	if r.plan.Blocked == nil {
		r.plan.State, r.plan.Message = state, message
	}
}
