package nodepool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

// A visit is one request's turn at its pool. It gathers facts for the planner
// and carries out the planner's step.
type visit struct {
	*Client
	req             Request
	hash            string
	key, accountKey []byte
	cluster         *cluster
	owner           *owner
	// here is a record of the place being looked at, and record the one so far.
	here, record Record
	drainer      Drainer
	// seen is the snapshot behind the last plan.
	seen *snapshot
}

// maxAge keeps a pool on the move from being shown the same read twice.
func (v *visit) maxAge() time.Duration {
	switch {
	case v.req.Fresh:
		return 0
	case v.owner.unsettledAt.IsZero():
		return v.options.MaxAge
	default:
		return min(v.owner.interval, v.options.MaxAge)
	}
}

// lastDue returns the cluster's last moment in the stagger up to the given time, or zero without one.
func (v *visit) lastDue(at time.Time) time.Time {
	if !v.options.Stagger || v.options.MaxAge <= 0 {
		return time.Time{}
	}
	sum := sha256.Sum256([]byte(v.cluster.id))
	offset := int64(binary.BigEndian.Uint64(sum[:]) >> 2)
	return at.Add(-time.Duration(at.UnixNano()+offset) % v.options.MaxAge)
}

func (v *visit) plan(ctx context.Context, maxAge time.Duration) (Plan, error) {
	came := v.ticks.Add(1)
	plan, err := v.planFrom(ctx, freshness{after: v.owner.wrote, maxAge: maxAge, notBefore: v.lastDue(time.Now())})
	// Only a read that began after the question can prove that a pool is absent.
	if v.seen != nil && v.seen.tick < came && !plan.Exists && (v.req.Intent == Remove || v.req.Record.PoolID != "" || v.req.Record.Attach.State == AttachJoined) {
		return v.planFrom(ctx, freshness{after: came})
	}
	return plan, err
}

func (v *visit) planFrom(ctx context.Context, f freshness) (Plan, error) {
	v.seen = nil
	switch {
	case v.req.Autoscaler != nil:
		return v.planAutoscaler(ctx, f)
	case v.req.Attachment != nil:
		return v.planAttachment(ctx, f)
	}
	s, err := v.read(ctx, v.cluster, f)
	if err != nil {
		return Plan{Action: ActionNone}, err
	}
	known := v.factsFrom(s)
	if o := v.owner; o.creating.SentAt > known.record.Creating.SentAt {
		known.record.Creating = o.creating
	}

	var p *planner
	for {
		p = &planner{facts: known}
		err = p.run()
		lacking, ok := errors.AsType[*need](err)
		if !ok {
			break
		}
		if err = v.gather(ctx, known, lacking); err != nil {
			break
		}
	}
	return v.conclude(ctx, p, err)
}

// factsFrom returns what every plan starts with.
func (v *visit) factsFrom(s *snapshot) *facts {
	v.seen = s
	v.owner.recall.forgetOnEdit(v.req.subject())
	now := time.Now()
	return &facts{
		rules: v.rules, req: v.req, hash: v.hash, key: v.key, accountKey: v.accountKey, cluster: s, here: v.here, record: v.record,
		now: now, unsettledFor: now.Sub(cmp.Or(v.owner.unsettledAt, now)), recall: v.owner.recall,
	}
}

// conclude learns from a plan and stores its record.
func (v *visit) conclude(ctx context.Context, p *planner, err error) (Plan, error) {
	if err != nil {
		p.plan.next = nil
	}
	v.learn(p, err)
	if saveErr := v.save(ctx, p.plan.Record); saveErr != nil {
		return p.plan, saveErr
	}
	return p.plan, err
}

// gather fetches the fact that the planner lacks.
func (v *visit) gather(ctx context.Context, known *facts, lacking *need) error {
	switch lacking.kind {
	case needComplete:
		pool, err := v.driver.Complete(ctx, lacking.pools[0], v.rules.setsPerPool(&v.req.Spec))
		if known.completed == nil {
			known.completed = map[string]Pool{}
		}
		known.completed[lacking.pools[0].Status.ID] = pool
		return err
	case needOffers:
		spec := lacking.spec
		placement := compact(Spec{ClusterID: spec.ClusterID, Network: Network{SubnetIDs: spec.Network.SubnetIDs, Zones: spec.Network.Zones}, Billing: spec.Billing})
		offers, err := v.offers.get(ctx, placement, func() ([]Offer, error) { return v.driver.Offers(ctx, spec) })
		known.offers = append([]Offer{}, offers...)
		return err
	case needNodes:
		known.nodes = map[string][]Node{}
		for _, pool := range lacking.pools {
			nodes, err := v.driver.Nodes(ctx, pool)
			if err != nil {
				return err
			}
			known.nodes[pool.Status.ID] = nodes
		}
	case needMembers:
		return v.inspect(ctx, known)
	case needLeftovers:
		known.leftovers = []string{}
		for _, pool := range lacking.pools {
			leftovers, err := v.driver.Leftovers(ctx, pool)
			if err != nil {
				return err
			}
			known.leftovers = append(known.leftovers, leftovers...)
		}
	}
	return nil
}

func (v *visit) inspect(ctx context.Context, known *facts) (err error) {
	if v.req.Drainer == nil {
		return Faults{{Path: "drain", Rule: "needs Request.Drainer"}}
	}
	if v.drainer, err = v.req.Drainer(ctx); err != nil {
		return fmt.Errorf("drain: %w", err)
	}
	var ids []string
	for _, nodes := range known.nodes {
		for _, node := range nodes {
			ids = append(ids, node.ID)
		}
	}
	if known.members, err = v.drainer.Inspect(ctx, ids); err != nil {
		return fmt.Errorf("drain: %w", err)
	}
	if known.members == nil {
		known.members = map[string]Member{}
	}
	return nil
}

// learn updates the owner's memory from a plan, and sets the plan's Recheck.
func (v *visit) learn(p *planner, err error) {
	o := v.owner
	o.creating = p.plan.Record.Creating
	if err == nil && p.compared {
		o.recall.landed(p.unapplied)
	}
	if p.outdated != nil {
		pool := p.pools[0]
		o.recall.outdated = outdatedCount{pool.Status.ID, pool.Spec.Labels[templateLabel], pool.Status.Nodes, *p.outdated, p.now}
	}

	switch {
	case p.plan.failed != nil:
		// It stays unsettled, so that the next plan looks at the nodes again.
		o.interval = v.options.MaxAge
	case p.plan.Done:
		o.unsettledAt, o.interval, o.recall.holding = time.Time{}, v.options.MaxAge, nil
		if p.plan.Blocked == nil {
			o.recall.last = nil
		}
	case o.unsettledAt.IsZero():
		o.unsettledAt, o.interval = p.now, minRecheck
	case p.now.Sub(o.unsettledAt) > slowFacts:
		o.interval = max(maxRecheck, v.options.MaxAge)
	default:
		o.interval = min(max(p.now.Sub(o.unsettledAt)/4, minRecheck), maxRecheck)
	}
	// Counting from the read brings all pools of a cluster back together, to share the next.
	from := p.cluster.readAt
	if p.plan.Done {
		from = cmp.Or(v.lastDue(from), from)
	}
	p.plan.Recheck = max(o.interval-p.now.Sub(from), min(o.interval, minRecheck/5))
}

func (v *visit) save(ctx context.Context, record Record) error {
	if record != v.record && v.req.Save != nil {
		if err := v.req.Save(ctx, record); err != nil {
			return fmt.Errorf("saving the record: %w", err)
		}
	}
	v.record = record
	return nil
}
