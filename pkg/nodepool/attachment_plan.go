package nodepool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// These stand for an attachment's parts in its changes.
const (
	fieldServer   Field = "serverID"
	fieldPool     Field = "pool"
	fieldSettings Field = "settings"
)

// startOver is the only way to a second attach, and takes a person.
const startOver = "it is not attached again, since that would erase it; to do so all the same, remove the server's tag " +
	AttachedTag + " if it has one, then delete this object and create it again"

// attachmentFacts is what a plan for an attachment depends on, beside the common facts.
type attachmentFacts struct {
	spec   AttachmentSpec
	node   ClusterNode
	member bool
	// pool is the one that the spec names, once it is found.
	pool *Pool

	// These are nil until asked for.
	server     *Server
	pools      *snapshot
	obstacles  []string
	jobFailure *string
}

type attachmentPlanner struct {
	*planner
	known *attachmentFacts
}

func (p attachmentPlanner) run() error {
	k := p.known
	p.plan = Plan{Action: ActionNone, State: StateAbsent, Record: p.record, Attachment: AttachmentStatus{Cloud: p.rules.Cloud}}
	if was := p.record.Attach.ServerID; was != "" && was != k.spec.ServerID {
		return Faults{{Path: string(fieldServer), Rule: "cannot be changed from " + was}}
	}
	if k.server == nil && (k.member || p.req.Intent == Ensure) {
		return &need{kind: needServer}
	}
	troubled := k.node.State == NodeFailed || !k.member && p.record.Attach.State == AttachSent
	if k.jobFailure == nil && p.record.Attach.Job != "" && troubled {
		return &need{kind: needJob}
	}
	p.observe()

	switch {
	case p.req.Intent == Remove:
		p.planDetach()
	case p.req.Intent == Observe && k.member:
		p.plan.State = StateObserved
	case p.req.Intent == Observe:
		p.plan.Message = "the server is not in the cluster"
	case k.member:
		return p.planMember()
	default:
		return p.planOutsider()
	}
	return nil
}

// tag returns the parts of the server's [AttachedTag], and whether it has one.
func (p attachmentPlanner) tag() (owner, settings string, tagged bool) {
	if p.known.server == nil {
		return "", "", false
	}
	value, tagged := p.known.server.Tags[AttachedTag]
	owner, settings, _ = strings.Cut(value, "-")
	return owner, settings, tagged
}

// ours goes by the tag alone. After a lost request, a record cannot tell our attach from someone else's.
func (p attachmentPlanner) ours() bool {
	owner, _, _ := p.tag()
	return owner == p.hash
}

// observe fills in the status and the record.
func (p attachmentPlanner) observe() {
	k, record, status := p.known, &p.plan.Record, &p.plan.Attachment
	jobFailure := *cmp.Or(k.jobFailure, new(""))
	switch {
	case k.member:
		creating, job := record.Creating, record.Attach.Job
		*record = p.here
		record.Creating, record.Attach = creating, AttachRecord{ServerID: k.spec.ServerID, State: AttachJoined, Job: job}
	case jobFailure != "":
		record.Attach.State, record.Attach.Failure = AttachFailed, jobFailure
	}
	overdue := p.cluster.readAt.After(time.Unix(record.Creating.SentAt, 0).Add(AttachWindow))
	if overdue || k.member && p.ours() || record.Attach.State == AttachFailed {
		record.Creating = PendingCreate{}
	}
	p.plan.Exists, status.Failure = k.member || p.createPending(), record.Attach.Failure
	if !k.member {
		return
	}
	p.plan.Ready = k.node.State == NodeRunning
	status.NodeID, status.PoolID, status.Phase, status.Address = k.node.ID, k.node.PoolID, k.node.Phase, k.node.Address
	status.Failure, status.Adopted = cleanText(cmp.Or(k.node.Failure, jobFailure), p.req.Spec), !p.ours() && !p.createPending()
	if !k.node.Created.IsZero() {
		status.AddedAt = k.node.Created.UTC().Format(time.RFC3339)
	}
}

// planOutsider attaches a server only if neither the record nor the cloud knows of an earlier attach.
func (p attachmentPlanner) planOutsider() error {
	k, past := p.known, p.plan.Record.Attach
	_, _, tagged := p.tag()
	switch {
	case p.createPending():
		p.wait(StateCreating, "the attach was sent, and the node is not listed yet")
	case !k.server.Exists && past.State == AttachJoined:
		p.stop(StateDetached, fmt.Errorf("%w: the server has left the cluster and no longer exists; delete this object", ErrNotAttached))
	case !k.server.Exists:
		p.stop(StateIneligible, fmt.Errorf("serverID: %w: the account has no server %s in %s", ErrIneligible, k.spec.ServerID, p.here.Region))
	case past.State == AttachFailed:
		p.stop(StateFailed, fmt.Errorf("%w: the attach failed and may have reinstalled the server (%s); %s", ErrFailed, past.Failure, startOver))
	case past.State == AttachSent:
		why := cmp.Or(past.Failure, "no failure was reported")
		p.stop(StateUnconfirmed, fmt.Errorf("%w: an attach was sent and made no node (%s); %s", ErrNotAttached, why, startOver))
	case past.State != "":
		p.stop(StateDetached, fmt.Errorf("%w: the server has left the cluster; %s", ErrNotAttached, startOver))
	case tagged:
		p.stop(StateDetached, fmt.Errorf("%w: the server carries the tag of an earlier attach and is not in the cluster; %s", ErrNotAttached, startOver))
	default:
		return p.planAttach()
	}
	return nil
}

func (p attachmentPlanner) check(attach bool) error {
	spec := p.known.spec
	faults := p.rules.CheckAttachment(spec, attach)
	if attach && spec.Login.PasswordSecretRef != nil && spec.Login.Password == "" {
		faults.Add("login.passwordSecretRef", "the password is empty, or its Secret cannot be read")
	}
	return p.checkRegion(faults)
}

func (p attachmentPlanner) planAttach() error {
	k := p.known
	if err := cmp.Or(p.check(true), p.findPool()); err != nil {
		return err
	}
	if k.spec.Pool != nil && k.pool == nil && !p.req.AwaitPool {
		return p.noPool()
	}
	if k.obstacles == nil {
		return &need{kind: needObstacles}
	}
	if len(k.obstacles) > 0 {
		p.stop(StateIneligible, fmt.Errorf("serverID: %w: %s", ErrIneligible, cleanText(strings.Join(k.obstacles, "; "), p.req.Spec)))
		return nil
	}

	p.plan.Changes = append([]Change{{Field: fieldServer, To: k.spec.ServerID, Reach: ReachRunningNodes, Nodes: 1}}, k.spec.Set()...)
	if k.spec.Pool != nil {
		p.plan.Changes = append(p.plan.Changes, p.poolChange())
	}
	if p.req.NoCreate {
		p.plan.Message = "the server is not in the cluster, and the management policies do not allow attaching it"
		p.withhold("the management policies do not allow Create")
		return nil
	}
	if !k.spec.AllowErase {
		p.withoutConsent("attaching reinstalls server %s and erases its disks; set allowErase: true to go ahead", k.spec.ServerID)
		return nil
	}
	if k.spec.Pool != nil && !p.mayJoin() {
		return nil
	}
	p.warn("attaching reinstalls server %s: its system disk, and each data disk that the cloud formats, is erased", k.spec.ServerID)
	p.plan.Action, p.plan.State, p.plan.Message = ActionCreate, StateCreating, "attaching the server"
	next := &attachmentStep{what: fieldCreate}
	if k.spec.Pool != nil {
		if k.pool == nil || k.pool.State != PoolActive {
			p.wait(StateCreating, "waiting for the pool")
			return nil
		}
		next.pool = *k.pool
	}
	p.take(fieldCreate, &step{attachment: next})
	return nil
}

// findPool looks for the pool that the spec names. A NodePool's is found by its mark, as the NodePool finds it.
func (p attachmentPlanner) findPool() error {
	k := p.known
	switch {
	case k.spec.Pool == nil:
		return nil
	case k.pools == nil:
		return &need{kind: needPools}
	}
	var pools []Pool
	if ref := k.spec.Pool.NodePoolRef; ref != nil {
		pools = k.pools.byOwner[Owner{ID: p.req.Owner.ID, Namespace: p.req.Owner.Namespace, Name: ref.Name}.Hash()]
	} else if pool, listed := k.pools.byID[k.spec.Pool.ID]; listed {
		pools = []Pool{*pool}
	}
	if pools = filter(pools, func(pool Pool) bool { return pool.State != PoolDeleting }); len(pools) > 0 {
		k.pool = new(slices.MaxFunc(pools, func(a, b Pool) int { return cmp.Compare(markOf(a).generation, markOf(b).generation) }))
	}
	return nil
}

func (p attachmentPlanner) noPool() error {
	if ref := p.known.spec.Pool.NodePoolRef; ref != nil {
		return fmt.Errorf("pool.nodePoolRef: %w: cluster %s has no pool with the mark of NodePool %s/%s; for a pool that is only observed, give pool.id",
			ErrNotFound, p.here.ClusterID, p.req.Owner.Namespace, ref.Name)
	}
	return fmt.Errorf("pool.id: %w: cluster %s has no pool %s", ErrNotFound, p.here.ClusterID, p.known.spec.Pool.ID)
}

func (p attachmentPlanner) poolChange() Change {
	change := Change{Field: fieldPool, From: p.known.node.PoolID, Reach: ReachRunningNodes, Nodes: 1}
	if pool := p.known.spec.Pool; pool.NodePoolRef != nil {
		change.To = "NodePool " + pool.NodePoolRef.Name
	} else {
		change.To = pool.ID
	}
	return change
}

// mayJoin asks for consent where a pool destroys what joins it.
func (p attachmentPlanner) mayJoin() bool {
	k := p.known
	switch {
	case !p.rules.Attachment.PoolsDestroy:
		return true
	case !k.spec.Pool.AllowDestroy:
		p.withoutConsent("on %s a pool owns what joins it, and may destroy server %s when it shrinks, is rolled or is deleted; set pool.allowDestroy: true to go ahead",
			p.rules.Cloud, k.spec.ServerID)
		return false
	}
	p.warn("the pool will own server %s, and may destroy it when it shrinks, is rolled or is deleted", k.spec.ServerID)
	if k.pool == nil || k.pool.Spec.Scaling.Autoscaling == nil {
		p.warn("the server counts toward the pool's size: a NodePool that is held at its replicas then removes one node, which may be this one")
	}
	return true
}

func (p attachmentPlanner) withoutConsent(format string, args ...any) {
	err := fmt.Errorf("%w: %s", ErrNoConsent, fmt.Sprintf(format, args...))
	p.withhold(err.Error())
	p.stop(StateNeedsConsent, err)
}

func (p attachmentPlanner) planMember() error {
	k := p.known
	switch {
	case k.node.State == NodeDeleting:
		p.wait(StateDetached, "the node is leaving the cluster")
		return nil
	case k.node.State == NodeFailed:
		p.stop(StateFailed, fmt.Errorf("%w: the node is %s: %s", ErrFailed, k.node.Phase, cmp.Or(p.plan.Attachment.Failure, "the cloud gives no reason")))
		return nil
	case k.node.State == NodeStarting || p.createPending():
		p.wait(StateCreating, "the node is being installed")
		return nil
	}
	if err := cmp.Or(p.check(false), p.findPool()); err != nil {
		return err
	}
	p.plan.State = StateUpToDate
	if _, settings, _ := p.tag(); !p.ours() {
		p.plan.State, p.plan.Message = StateAdopted, "the server was a node already, so nothing is applied to it and it stays one when this object is deleted"
	} else if settings != k.spec.digest() {
		p.differs(Change{Field: fieldSettings, From: settings, To: k.spec.digest(), Reach: ReachRunningNodes, Nodes: 1},
			"the settings were edited after the attach, and only another reinstall could apply them; undo the edit")
	}
	if k.spec.Pool != nil && (k.pool == nil || k.pool.Status.ID != k.node.PoolID) {
		p.planJoin()
	}
	return nil
}

// planJoin never moves a node between pools. Nor does it put one back where the
// attach itself joins, since there a pool sets its guests free before its deletion.
func (p attachmentPlanner) planJoin() {
	k, change := p.known, p.poolChange()
	switch {
	case !p.ours():
		p.differs(change, "the node is not in the pool, and a node that was adopted is left untouched")
	case k.pool == nil && !p.req.AwaitPool:
		p.differs(change, p.noPool().Error())
	case k.node.PoolID != "" || !p.rules.Attachment.JoinsLater:
		p.differs(change, "the node is not in the pool, and can join one only as it is attached; move it in the console, or edit pool")
	case p.req.NoUpdate:
		p.differs(change, "the node is not in the pool, and the management policies do not allow Update")
	default:
		if !p.mayJoin() {
			change.Waits = p.plan.Message
		} else if p.plan.Action = ActionUpdate; k.pool == nil || k.pool.State != PoolActive {
			p.wait(StateUpdating, "waiting for the pool")
		} else {
			p.plan.State, p.plan.Message = StateUpdating, "moving the node into its pool"
			p.take(fieldPool, &step{attachment: &attachmentStep{what: fieldPool, node: k.node, pool: *k.pool}})
		}
		p.plan.Changes = append(p.plan.Changes, change)
	}
}

// differs reports a change that will not be applied.
func (p attachmentPlanner) differs(change Change, why string) {
	change.Waits = why
	p.plan.Changes, p.plan.State, p.plan.Message = append(p.plan.Changes, change), StateDrifted, why
}

// planDetach undoes only what this owner's attach did. Any other server counts as absent.
func (p attachmentPlanner) planDetach() {
	k := p.known
	p.plan.Ready = false
	switch {
	case p.createPending():
		p.plan.Action = ActionDelete
		p.wait(StateDeleting, "an attach was sent; waiting to see whether it made a node")
	case !k.member:
	case !p.ours():
		p.plan.Exists = false
		p.warn("server %s does not carry this object's tag and stays in the cluster", k.spec.ServerID)
	case k.node.State == NodeDeleting:
		p.plan.Action = ActionDelete
		p.wait(StateDeleting, "the cloud is detaching the server")
	case p.rules.Attachment.DetachErases && !k.spec.AllowErase:
		p.withoutConsent("on %s detaching reinstalls server %s and erases its disks; set allowErase: true, or leave Delete out of managementPolicies to keep the node",
			p.rules.Cloud, k.spec.ServerID)
	default:
		p.plan.Action, p.plan.State, p.plan.Message = ActionDelete, StateDeleting, "detaching the server"
		p.warn("the node leaves the cluster without being drained; server %s keeps running, and costing money", k.spec.ServerID)
		if p.rules.Attachment.DetachErases {
			p.warn("detaching reinstalls server %s and erases its disks", k.spec.ServerID)
		}
		p.take(fieldDelete, &step{attachment: &attachmentStep{what: fieldDelete, node: k.node}})
	}
}
