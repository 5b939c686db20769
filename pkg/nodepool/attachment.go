package nodepool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"
)

// AttachedTag is the cloud tag that the attach call itself puts on a server.
// Its value is a stored format: the owner's hash, a dash, and a digest of the
// settings. The key has no dot or slash, which ECS may refuse.
const AttachedTag = "nodepool-crossplane-attached"

// AttachWindow is how long an attach is given to show up before it is reported
// as unconfirmed. It is never sent again.
const AttachWindow = 10 * time.Minute

// An AttachmentDriver is the part of a [Driver] that adds existing servers to clusters.
type AttachmentDriver interface {
	// ClusterNodes returns every node of the cluster or an error, never a part.
	// It returns ErrClusterNotFound as [Driver.List] does.
	ClusterNodes(ctx context.Context, clusterID string) ([]ClusterNode, error)

	// Server reads a server, whether or not it is a node.
	Server(ctx context.Context, id string) (Server, error)

	// Obstacles says why the server cannot be attached as the spec asks, and
	// join the pool if that is not nil: one phrase each, or none. A server that
	// is in any cluster has an obstacle.
	Obstacles(ctx context.Context, spec AttachmentSpec, server Server, pool *Pool) (Obstacles, error)

	// Attach reinstalls the server and makes it a node, in exactly one write
	// that carries the spec's tags. Unless the rules say JoinsLater, that write
	// also puts it into the pool, if one is given. A failure of this one server
	// inside a successful reply is ErrFailed. The result names the cloud's job, if it has one.
	Attach(ctx context.Context, spec AttachmentSpec, poolID string) (job string, err error)

	// JobFailure returns why an attach's job failed, or nothing if it has not.
	JobFailure(ctx context.Context, job string) (string, error)

	// JoinPool moves a node that is in no pool into one, without a reinstall.
	// It is called only under the rule JoinsLater.
	JoinPool(ctx context.Context, node ClusterNode, pool Pool) error

	// Detach takes the node out of its cluster in one write, and never destroys
	// its server. The spec may lack its password. A node that is gone is no error.
	Detach(ctx context.Context, spec AttachmentSpec, node ClusterNode) error
}

// Obstacles are the reasons why a server cannot be attached.
type Obstacles []string

// Unless records an obstacle if a demand is not met.
func (o *Obstacles) Unless(met bool, format string, args ...any) {
	if !met {
		*o = append(*o, fmt.Sprintf(format, args...))
	}
}

// AttachmentRules is what the planner knows about attaching servers on a cloud.
type AttachmentRules struct {
	// Validate returns the spec's faults under the cloud's own limits. The spec
	// may also break the common rules. With attach set it also demands what
	// only the reinstall needs.
	Validate func(spec AttachmentSpec, attach bool) Faults
	// JoinsLater means that a node joins its pool in a write of its own.
	JoinsLater bool
	// PoolsDestroy means that a pool treats an attached server as one that it made.
	PoolsDestroy bool
	// DetachErases means that a detach reinstalls the server.
	DetachErases bool
}

// ClusterNode is a server as its cluster knows it.
type ClusterNode struct {
	Node
	// ServerID is empty while the cloud does not say yet.
	ServerID, PoolID string
	// Phase and Failure are the cloud's own words.
	Phase, Failure, Address string
}

// Server is a machine, in a cluster or not.
type Server struct {
	// Exists is false only if the cloud has proved the server absent.
	Exists bool
	Tags   map[string]string
	// Native is whatever else the driver needs in order to judge the server.
	Native any
}

// AttachRecord is how far an attachment has got. Once it has a State, no attach is sent.
type AttachRecord struct {
	ServerID string      `json:"serverID"`
	State    AttachState `json:"state"`
	// Job is the cloud's id of the attach, and Failure the last word on why it did not work.
	Job     string `json:"job,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// AttachState is the last thing known of an attach.
type AttachState string

// The states of an attach.
const (
	AttachSent   AttachState = "Sent"
	AttachFailed AttachState = "Failed"
	// AttachJoined means that the server has been seen in the cluster, whoever put it there.
	AttachJoined AttachState = "Joined"
)

// An attachmentStep has a node unless it attaches, and a pool if it joins one.
type attachmentStep struct {
	what Field
	node ClusterNode
	pool Pool
}

// planAttachment shares one read of a cluster's nodes among all its attachments.
func (v *visit) planAttachment(ctx context.Context, f freshness) (Plan, error) {
	nodes, err := v.readNodes(ctx, f)
	if errors.Is(err, ErrClusterNotFound) && v.req.Intent == Remove {
		return Plan{Action: ActionNone, State: StateAbsent, Done: true, Attachment: AttachmentStatus{Cloud: v.rules.Cloud}}, nil
	}
	if err != nil {
		return unread(err)
	}

	known := &attachmentFacts{spec: *v.req.Attachment}
	known.node, known.member = nodes.value[known.spec.ServerID]
	base := v.factsFrom(&snapshot{stamp: nodes.stamp})
	base.record = v.attachRecord()
	for {
		p := attachmentPlanner{&planner{facts: base}, known}
		err := p.finish(p.run())
		lacking, ok := errors.AsType[*need](err)
		if ok {
			if err = v.gatherAttachment(ctx, known, lacking.kind, f); err == nil {
				continue
			}
			p.plan.State = "" // What was seen so far would mislead.
		}
		if known.member {
			v.guests.arrived(known.spec.ServerID)
		}
		return v.conclude(ctx, p.planner, err)
	}
}

func (v *visit) readNodes(ctx context.Context, f freshness) (*reading[map[string]ClusterNode], error) {
	return v.cluster.nodes.get(ctx, v.Client, f, func() (map[string]ClusterNode, error) {
		nodes, err := v.driver.ClusterNodes(ctx, v.cluster.id)
		byServer := make(map[string]ClusterNode, len(nodes))
		for _, node := range nodes {
			byServer[node.ServerID] = node
		}
		return byServer, err
	})
}

// attachRecord corrects the stored record by what this Client knows to have been sent, or not.
func (v *visit) attachRecord() Record {
	record, o, serverID := v.record, v.owner, v.req.Attachment.ServerID
	if record.Creating.SentAt != 0 && record.Creating.SentAt == o.unsent {
		record.Creating, record.Attach = PendingCreate{}, AttachRecord{}
	}
	if o.creating.SentAt > record.Creating.SentAt && record.Attach.State == "" {
		record.Creating, record.Attach = o.creating, AttachRecord{ServerID: serverID, State: AttachSent}
	}
	return record
}

func (v *visit) gatherAttachment(ctx context.Context, known *attachmentFacts, kind needKind, f freshness) error {
	switch kind {
	case needServer:
		// Only the tag of a node at rest is worth no call on every look.
		age := freshness{after: f.after}
		if known.member && v.record.Creating.SentAt == 0 && v.record.Attach.State == AttachJoined && v.req.Intent != Remove && f.maxAge > 0 {
			age.maxAge = slowFacts
		}
		server, err := v.owner.server.get(ctx, v.Client, age, func() (Server, error) { return v.driver.Server(ctx, known.spec.ServerID) })
		if err == nil {
			known.server = &server.value
			v.restsOn(server.stamp)
		}
		return err
	case needPools:
		pools, err := v.read(ctx, v.cluster, f)
		if known.pools = pools; err == nil {
			v.restsOn(pools.stamp)
		}
		return err
	case needObstacles:
		obstacles, err := v.driver.Obstacles(ctx, known.spec, *known.server, known.pool)
		known.obstacles = append([]string{}, obstacles...)
		return err
	default:
		// The job only explains, so a failed read must not hide the rest.
		failure, _ := v.driver.JobFailure(ctx, v.record.Attach.Job)
		failure = cleanText(failure, v.req.Spec)
		known.jobFailure = &failure
		return nil
	}
}

// restsOn keeps the oldest read behind a plan, so that a write is planned again if any is stale.
func (v *visit) restsOn(read stamp) {
	if read.tick < v.seen.tick {
		v.seen = &snapshot{stamp: read}
	}
}

func (v *visit) executeAttachment(ctx context.Context, next *attachmentStep) error {
	switch next.what {
	case fieldCreate:
		return v.attach(ctx, next.pool.Status.ID)
	case fieldPool:
		return v.driver.JoinPool(ctx, next.node, next.pool)
	default:
		return v.driver.Detach(ctx, *v.req.Attachment, next.node)
	}
}

// attach records the attach before it sends it, and takes the record back only on proof that nothing was done.
func (v *visit) attach(ctx context.Context, poolID string) error {
	spec := *v.req.Attachment
	spec.Tags = merged(spec.Tags, map[string]string{AttachedTag: v.hash + "-" + spec.digest()})
	if err := v.guests.admit(spec.ServerID, v.hash, poolID); err != nil {
		return err
	}
	before, sending := v.record, v.here
	// No two attempts share a time, so that an unsent one cannot stand for a later one.
	sending.Creating = PendingCreate{SentAt: max(time.Now().Unix(), v.owner.unsent) + 1}
	sending.Attach = AttachRecord{ServerID: spec.ServerID, State: AttachSent}
	if err := v.save(ctx, sending); err != nil {
		// The record may have been stored all the same.
		v.owner.unsent = sending.Creating.SentAt
		v.guests.forget(spec.ServerID)
		return err
	}
	v.owner.creating = sending.Creating

	job, err := v.driver.Attach(ctx, spec, poolID)
	sending.Attach.Job = job
	switch {
	case refused(err):
		v.owner.creating, v.owner.unsent = PendingCreate{}, sending.Creating.SentAt
		v.guests.forget(spec.ServerID)
		return errors.Join(err, v.save(ctx, before))
	case errors.Is(err, ErrFailed):
		sending.Creating, sending.Attach.State = PendingCreate{}, AttachFailed
		v.guests.arrived(spec.ServerID)
	}
	if err != nil {
		sending.Attach.Failure = cleanText(err.Error(), v.req.Spec)
	}
	// If this save fails, the stored record still holds the next attach back.
	return cmp.Or(err, v.save(ctx, sending))
}

// guests keeps the Client's attaches from crossing each other and the deletion
// of their pools while no list shows them yet.
type guests struct {
	mu       sync.Mutex
	arrivals map[string]arrival
	// closed holds when the deletion of each pool was last asked for.
	closed map[string]time.Time
}

type arrival struct {
	// poolID is empty once the server has arrived.
	hash, poolID string
	at           time.Time
}

// lock drops what is older than the window. The caller unlocks.
func (g *guests) lock() {
	g.mu.Lock()
	if g.arrivals == nil {
		g.arrivals, g.closed = map[string]arrival{}, map[string]time.Time{}
	}
	maps.DeleteFunc(g.arrivals, func(_ string, a arrival) bool { return time.Since(a.at) > AttachWindow })
	maps.DeleteFunc(g.closed, func(_ string, at time.Time) bool { return time.Since(at) > AttachWindow })
}

func (g *guests) admit(serverID, hash, poolID string) error {
	g.lock()
	defer g.mu.Unlock()
	if other, ok := g.arrivals[serverID]; ok && other.hash != hash {
		return fmt.Errorf("%w: another object has just sent an attach for server %s", ErrConflict, serverID)
	}
	if _, closed := g.closed[poolID]; closed {
		return fmt.Errorf("%w: pool %s is being deleted", ErrBusy, poolID)
	}
	g.arrivals[serverID] = arrival{hash, poolID, time.Now()}
	return nil
}

func (g *guests) forget(serverID string) {
	g.lock()
	defer g.mu.Unlock()
	delete(g.arrivals, serverID)
}

func (g *guests) arrived(serverID string) {
	g.lock()
	defer g.mu.Unlock()
	if a, ok := g.arrivals[serverID]; ok {
		a.poolID = ""
		g.arrivals[serverID] = a
	}
}

// close fails while a server is on its way into the pool, and otherwise lets no more set out.
func (g *guests) close(poolID string) error {
	g.lock()
	defer g.mu.Unlock()
	g.closed[poolID] = time.Now()
	for serverID, a := range g.arrivals {
		if a.poolID == poolID {
			return fmt.Errorf("%w: server %s is being attached to the pool, and deleting the pool now could destroy it", ErrBusy, serverID)
		}
	}
	return nil
}
