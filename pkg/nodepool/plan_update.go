package nodepool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// bootPatience is how long nodes may be missing before they are looked at one by one.
const bootPatience = 2 * time.Minute

// planUpdate works on a pool in this order: the mark, the fields, the record
// of which nodes are outdated, and last the nodes and the size, so that new
// nodes are made from the new template.
func (p *planner) planUpdate(pool Pool) error {
	if pool.State == PoolPartial {
		p.wait(StateUpdating, "the cloud does not show the whole pool yet")
		return nil
	}
	c, err := p.compare(pool)
	if err != nil {
		return err
	}
	p.weigh(c)
	if err := p.countOutdated(c); err != nil {
		return err
	}
	r := p.newRollout(c)
	p.present(c, r)

	switch {
	case p.req.NoUpdate:
		p.withhold("the management policies do not allow Update")
		p.plan.Action, p.plan.Rollout = ActionNone, nil
		if len(p.plan.Changes) > 0 {
			p.plan.State, p.plan.Message = StateDrifted, "differs in "+joinFields(p.plan.Changes)+"; the management policies do not allow updates"
		} else if p.unmarked {
			p.plan.State, p.plan.Message = StateDrifted, "the pool is not adopted, and will not be deleted with the object, until the management policies allow Update"
		}
		return nil
	case pool.State == PoolBusy:
		p.waiting = true
		return nil
	case p.unmarked:
		p.updateWith(c.remark(p.rules, OwnerLabel, mark{p.hash, max(markOf(pool).generation, 1)}.String()))
		return nil
	}

	if r.needsSuccessor() {
		if err := r.planSuccessor(); err != nil || p.busy() {
			return err
		}
	}
	if err := p.planFields(c); err != nil || p.busy() {
		return err
	}
	if r.active() {
		return r.planNodes()
	}
	p.resize(pool, p.req.Spec.Scaling.sizeFor(pool))
	if nodes := pool.Status.Nodes; p.createPending() || nodes.Ready != nodes.Desired || nodes.Total != nodes.Desired {
		return p.awaitNodes(pool)
	}
	return nil
}

// awaitNodes waits for the pool's nodes, unless all that are missing have
// failed. Nodes are listed only once they have had time to boot.
func (p *planner) awaitNodes(pool Pool) error {
	p.waiting = true
	if p.plan.next != nil || p.createPending() || p.plan.Status.Shortage != nil || p.unsettledFor < bootPatience {
		return nil
	}
	if p.nodes == nil {
		return &need{kind: needNodes, pools: p.pools}
	}
	nodes := p.nodes[pool.Status.ID]
	var failed []string
	for _, node := range nodes {
		if node.State == NodeFailed {
			failed = append(failed, node.ID)
		}
	}
	running := count(nodes, func(n Node) bool { return n.State == NodeRunning })
	if len(failed) == 0 || len(nodes) != pool.Status.Nodes.Desired || running+len(failed) != len(nodes) {
		return nil
	}
	slices.Sort(failed)
	p.waiting = false
	p.plan.failed = fmt.Errorf("%w: %s; repair or delete them in the cloud", ErrNodesFailed, strings.Join(failed[:min(len(failed), 5)], ", "))
	p.plan.Status.Shortage = &Shortage{Kind: ShortageOther, Message: p.plan.failed.Error()}
	return nil
}

func (p *planner) busy() bool { return p.plan.next != nil || p.waiting }

// weigh decides which of the changes can be applied now.
func (p *planner) weigh(c *comparison) {
	p.compared = true
	for i := range c.changes {
		change := &c.changes[i]
		p.unapplied = append(p.unapplied, change.Field)
		if change.Reach == ReachRunningNodes || change.Reach == ReachNewPool || change.outdates {
			change.Nodes = p.plan.Status.Nodes.Total
		}
		err := cmp.Or(p.recall.refusal(change.Field, p.now), p.recall.ignored(*change, p.now))
		if change.Field == FieldName {
			err = cmp.Or(err, p.checkName(c.want.Name))
		}
		switch {
		case change.Waits != "":
		case change.Reach == ReachNewPool && p.whyNotRolling() != "":
			change.Waits = "needs a new pool: " + p.whyNotRolling() + "; else create another NodePool, or revert the edit"
		case change.Reach == ReachNewPool && p.req.NoCreate:
			change.Waits = "needs a new pool, and the management policies do not allow Create"
		case err != nil:
			change.Waits = err.Error()
			p.plan.Blocked = cmp.Or(p.plan.Blocked, fmt.Errorf("%s: %w", change.Field, err))
		}
	}
}

// templateMoves reports whether the spec is taking the template somewhere new.
// Repairing a template that someone changed in the cloud is not that.
func (c *comparison) templateMoves() bool {
	return c.history.current != c.digest && (c.history.changing || slices.ContainsFunc(c.changes, func(change Change) bool {
		return change.outdates && change.Waits == ""
	}))
}

func (p *planner) countOutdated(c *comparison) error {
	counts := &p.plan.Status.Nodes
	switch known, ok := p.recall.outdatedIn(c.pool, p.now); {
	case len(c.needsNewPool()) > 0 || c.templateMoves():
		counts.Outdated = counts.Total
	case !c.history.mayHaveOutdated():
	case ok && p.nodes == nil:
		counts.Outdated += known
	case p.nodes == nil:
		return &need{kind: needNodes, pools: p.pools}
	default:
		p.outdated = new(len(filter(p.nodes[c.pool.Status.ID], func(n Node) bool { return n.State != NodeDeleting && c.history.outdated(n) })))
		counts.Outdated += *p.outdated
	}
	return nil
}

// present fills in what people see of the plan.
func (p *planner) present(c *comparison, r *rollout) {
	size := p.req.Spec.Scaling.sizeFor(c.pool)
	p.plan.Changes = slices.Clone(c.changes)
	if !r.begun {
		p.plan.Changes = append(p.plan.Changes, sizeChanges(c.pool, size)...)
	}
	if bounds := size.Autoscaling; bounds != nil && size.Desired > bounds.Max && !r.begun {
		p.warn("the pool was scaled to %s in the cloud, above its max of %d; they stay until the autoscaler or an edit of the bounds removes them",
			countNodes(size.Desired), bounds.Max)
	}
	p.warnOfEvictions(c, r.ordered()-r.most())
	if r.active() || r.needsSuccessor() {
		p.plan.Rollout = r.summary()
	}
	if r.begun {
		p.judgeReadiness(Scaling{Replicas: &r.size}, r.maxUnavailable)
	} else {
		p.judgeReadiness(p.req.Spec.Scaling, 0)
	}

	applicable := filter(p.plan.Changes, func(change Change) bool { return change.Waits == "" })
	switch {
	case p.unmarked:
		p.plan.Action = ActionAdopt
	case len(applicable) > 0 || p.plan.Rollout != nil:
		p.plan.Action = ActionUpdate
	}
	p.plan.State, p.plan.Message = p.standing(c, applicable)
}

// standing names the most pressing way in which the pool is not as its spec says.
func (p *planner) standing(c *comparison, applicable []Change) (State, string) {
	outdated, waiting := p.plan.Status.Nodes.Outdated, c.needsNewPool()
	named := p.cluster.byID[p.req.AdoptID]
	twins := filter(p.pools[1:], func(pool Pool) bool { return pool.State != PoolDeleting && markOf(pool) == markOf(c.pool) })
	switch {
	case p.unmarked:
		return StateUpdating, "marking the pool as this object's"
	case p.plan.Blocked != nil:
		return StateRefused, p.plan.Blocked.Error()
	case len(applicable) > 0:
		return StateUpdating, "changing " + joinFields(applicable)
	case named != nil && markOf(*named).hash != p.hash && !p.req.Fenced:
		return StateConflict, fmt.Sprintf("the external name is pool %s, and this object already has pool %s; use another object for it", named.Status.ID, c.pool.Status.ID)
	case p.checkCopies() != nil:
		return StateDuplicate, p.checkCopies().Error()
	case len(twins) > 0:
		return StateDuplicate, fmt.Sprintf("pool %s has the same mark as %s and is not managed; delete it in the cloud", twins[0].Status.ID, c.pool.Status.ID)
	case p.req.Spec.UpdateStrategy.Paused && p.req.Spec.UpdateStrategy.Type == RollingUpdate && (outdated > 0 || len(waiting) > 0):
		return StatePaused, fmt.Sprintf("the rollout is paused with %s outdated", countNodes(outdated))
	case len(waiting) > 0 && waiting[0].Waits != "":
		return StateNeedsNewPool, joinFields(waiting) + ": " + waiting[0].Waits
	case p.plan.Rollout != nil:
		return StateRollingOut, p.plan.Rollout.progress()
	case outdated > 0:
		return StateNodesOutdated, p.leftOutdated()
	default:
		return StateUpToDate, ""
	}
}

func (p *planner) warnOfEvictions(c *comparison, surplus int) {
	nodes := c.pool.Status.Nodes
	if gone := surplus - max(p.plan.Status.Nodes.Desired-p.plan.Status.Nodes.Total, 0); gone > 0 && p.req.Spec.Drain == nil {
		p.warn("scaling in removes %s of the cloud's choosing without draining; their pods are killed", countNodes(gone))
	}
	reachesNodes := func(change Change) bool { return change.Field == FieldTaints && change.Reach == ReachRunningNodes }
	if nodes.Total == 0 && p.rules.sized() || !slices.ContainsFunc(c.changes, reachesNodes) {
		return
	}
	where := "the pool's nodes"
	if p.rules.sized() {
		where = countNodes(nodes.Total)
	}
	for _, taint := range c.want.Taints {
		if taint.Effect == NoExecute && !slices.Contains(c.live.Taints, taint) {
			p.warn("the NoExecute taint %s evicts the pods on %s that do not tolerate it", taint.Key, where)
		}
	}
}

// planFields plans the next write of anything but the size.
func (p *planner) planFields(c *comparison) error {
	changes := filter(c.changes, func(change Change) bool { return change.Waits == "" && change.Reach != ReachNewPool })
	if slices.ContainsFunc(changes, func(change Change) bool { return p.recall.lagging(change, p.now) }) {
		p.waiting = true
		return nil
	}
	fields, marks := fieldsOf(changes), maps.Clone(c.marks)

	// The password mark is off while the login is being written, so that a
	// crash cannot leave it vouching for a password that is no longer there.
	switch digest := p.passwordDigest(); {
	case slices.Contains(fields, FieldPassword) || slices.Contains(fields, FieldKeyPair):
		delete(marks, passwordLabel)
	case digest != "" && p.recall.wrotePassword(c.pool, digest):
		marks[passwordLabel] = digest
	}
	if c.keepsMachine {
		marks[machineLabel] = p.req.Spec.Machine.size()
	} else if slices.Contains(fields, FieldInstanceTypes) {
		delete(marks, machineLabel)
	}
	template, err := p.nextHistory(c)
	if err != nil {
		return err
	}
	if template.String() != c.history.String() {
		marks[templateLabel] = template.String()
	}
	p.updateWith(c.update(p.rules, fields, marks))
	return nil
}

func (p *planner) nextHistory(c *comparison) (history, error) {
	h := c.history
	if !h.changing {
		if c.templateMoves() {
			return p.departing(c), nil
		}
		return p.restated(c), nil
	}
	if c.templateUnsettled() {
		return h, nil
	}
	if h.left == p.liveDigest(c) {
		// The change never landed, so it outdates no node.
		h.changing = false
		return h.renamed(c.digest), nil
	}
	if p.nodes == nil {
		return h, &need{kind: needNodes, pools: p.pools}
	}
	nodes := filter(p.nodes[c.pool.Status.ID], func(n Node) bool { return n.State != NodeDeleting })
	if slices.ContainsFunc(nodes, func(n Node) bool { return n.Created.IsZero() && n.State == NodeStarting }) {
		p.waiting = true
		return h, nil
	}
	return h.closed(c.digest, nodes), nil
}

// templateUnsettled reports whether a node made now would already be outdated.
func (c *comparison) templateUnsettled() bool {
	return slices.ContainsFunc(c.changes, func(change Change) bool { return change.outdates })
}

func (p *planner) updateWith(update *Update) {
	if update == nil {
		return
	}
	if p.plan.Action == ActionNone {
		p.plan.Action, p.plan.State, p.plan.Message = ActionUpdate, StateUpdating, "bringing the pool's marks up to date"
	}
	p.take(update.Changed[0], &step{update: update})
}

func (p *planner) resize(pool Pool, size Size) {
	switch {
	case size.equal(sizeOf(pool)):
	case pool.State != PoolActive:
		p.waiting = true
	default:
		p.take(fieldSize, &step{scale: &scaleStep{pool: pool, size: size}})
	}
}
