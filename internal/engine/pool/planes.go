package pool

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/engine/diff"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// arbitrate lets the plan go ahead only in the control plane that holds the pool.
//
// Two planes with the same object have the same owner hash, and so does a
// restore. Only the first plane's being alive tells these apart, so a newcomer
// asks: it writes a bid into the owner mark, which a live holder refuses on its
// next poll. A bid that stands for [plan.Plane.Window] wins the pool.
func (p *planner) arbitrate(d decision) decision {
	// A record that names no object is not read back.
	if p.Plane.ID == "" || len(p.pools) == 0 && d.Record.Object == "" {
		return p.proceed(d)
	}
	d.Record.Plane = p.Standing()
	switch {
	case p.Intent == plan.Observe || p.unmarked && p.provenID == "":
		return p.proceed(d)
	case !slices.ContainsFunc(p.pools, live):
		return p.withoutPool(d)
	}
	pool := p.contested()
	if tenure := marks.TenureOf(pool); tenure.Holder == p.Plane.ID || tenure.Holder == "" && d.Record.Plane.Held {
		d.Record.Plane.Held, d.Record.Plane.Refused = true, 0
		return p.hold(d, pool, tenure)
	}
	return p.bid(d, pool)
}

// contested is the pool whose mark says who holds them all. Planes that each
// made a twin must agree on it, so the record has no say.
func (p *planner) contested() driver.Pool {
	unrecorded := *p.Facts
	unrecorded.Record = marks.Record{}
	return slices.MinFunc(p.pools, func(a, b driver.Pool) int { return unrecorded.currentFirst(&a, &b) })
}

// ownerMark is the owner label for a pool that is made, taken on or made current.
// Without a plane of its own, a request passes on the tenure that it found.
func (p *planner) ownerMark(generation int) string {
	var tenure marks.Tenure
	if len(p.pools) > 0 && !p.unmarked {
		tenure = marks.TenureOf(p.contested())
	}
	if p.Plane.ID != "" {
		tenure.Holder = p.Plane.ID
	}
	return marks.OwnerMark{Hash: p.OwnerHash, Generation: generation}.With(tenure)
}

func (p *planner) markWith(pool driver.Pool, tenure marks.Tenure) string {
	return marks.OwnerMark{Hash: p.OwnerHash, Generation: max(marks.OwnerOf(pool).Generation, 1)}.With(tenure)
}

// writeTenure changes the owner mark alone. It takes nothing from the spec, which may be invalid or unwelcome.
func (p *planner) writeTenure(pool driver.Pool, tenure marks.Tenure) plan.Next {
	if pool.State != driver.PoolActive {
		return plan.Wait
	}
	c := diff.NewComparison(p.rules, pool, pool.Spec)
	return c.Update(nil, c.Marks.With(model.OwnerLabel, p.markWith(pool, tenure))).Propose(&p.Common)
}

// mayMark holds for a deletion whatever the policies, since it cannot go ahead without knowing who holds the pool.
func (p *planner) mayMark() bool { return !p.NoUpdate || p.Intent == plan.Remove }

func (p *planner) announcing(d decision, message string) decision {
	if p.Intent == plan.Remove {
		d.Ready = false
		return d.Doing(plan.ActionDelete, plan.StateDeleting, message)
	}
	return d.Doing(plan.ActionUpdate, plan.StateUpdating, message)
}

// hold plans for the holder. A refusal comes before all else, so that no fault in the rest of the plan costs it the pool.
func (p *planner) hold(d decision, pool driver.Pool, tenure marks.Tenure) decision {
	if tenure.Open() && p.mayMark() {
		if refusal := p.writeTenure(pool, marks.Tenure{Holder: p.Plane.ID, Bid: tenure.Bid, Refused: true}); refusal.Step != nil {
			return p.announcing(d, "telling another control plane, which has the same "+p.Terms.Owner+", that this one manages the pool").Then(refusal)
		}
	}
	d = p.proceed(d)
	if tenure.Holder == "" && !p.unmarked && p.Intent == plan.Ensure && d.Due() {
		d.Next = plan.First(plan.Next{Blocked: d.Blocked}, p.naming(d.Step, pool))
	}
	return d
}

// naming gets the holder's name onto a pool that has none, without a write for
// each pool at an upgrade. It rides on a write of the labels, and goes ahead of
// a step that does harm, which ends a fight between two planes that both think the pool theirs.
func (p *planner) naming(step plan.Step, pool driver.Pool) plan.Next {
	tenure := marks.Tenure{Holder: p.Plane.ID}
	writesLabels := func(field model.Field) bool { return field == model.FieldMarks || field == model.FieldLabels }
	if update, ok := step.(*diff.Update); ok && update.Pool.Status.ID == pool.Status.ID && slices.ContainsFunc(update.Changed, writesLabels) {
		named := *update
		named.Target.Labels = marks.Set(update.Target.Labels).With(model.OwnerLabel, p.markWith(pool, tenure)).On(nil)
		return p.Propose(&named)
	}
	if victims := step.Victims(); victims.PoolID != "" || victims.Unnamed+len(victims.NodeIDs) > 0 {
		step = cmp.Or(p.writeTenure(pool, tenure).Step, step)
	}
	return plan.Next{Step: step}
}

// bid plans for a plane that does not hold the pool. It writes nothing but the owner mark.
func (p *planner) bid(d decision, pool driver.Pool) decision {
	if !p.mayMark() {
		d.Record.Plane.Held = false
		return p.proceed(d)
	}
	s, tenure := d.Record.Plane.Bidding(p.Now), marks.TenureOf(pool)
	own := marks.Bid{Plane: p.Plane.ID, At: s.Bid}
	next, won := plan.Wait, false
	switch {
	// Of two newcomers the earlier gives way, or they would write over each other for ever.
	case s.Refused == s.Bid || tenure.Bid == own && tenure.Refused || tenure.Bid.Plane != own.Plane && tenure.Bid.After(own):
		s, next = s.Interrupted(), plan.Next{}
		s.Refused = s.Bid
	case tenure.Bid != own:
		s, next = s.Interrupted(), p.writeTenure(pool, marks.Tenure{Holder: tenure.Holder, Bid: own})
	case pool.State != driver.PoolActive: // The holder cannot answer on a pool that takes no write.
		s = s.Interrupted()
	default:
		if s, won = s.Unanswered(p.ReadAt, p.Plane.Window()); won {
			next = p.writeTenure(pool, marks.Tenure{Holder: p.Plane.ID})
		}
	}
	d.Record.Plane = s

	asking := fmt.Sprintf("another control plane may manage the pool, and has %s to say so before this one takes over", p.Plane.Window())
	switch {
	case s.Refused != 0 && p.Intent == plan.Remove:
		d.Exists, d.Ready = false, false
		return d.Warning("pool " + pool.Status.ID + " is managed by another control plane and is left running")
	case won:
		return p.announcing(d, "taking the pool over, since no other control plane has answered").Then(next)
	case s.Refused != 0:
		return p.yield(d.Then(next), "manages pool "+pool.Status.ID)
	case errors.Is(next.Blocked, plan.ErrNotHonoured): // Reads may lag by longer than three tries take.
		return p.announcing(d, asking).Then(plan.Wait)
	case !next.Wait || p.Intent == plan.Remove:
		return p.announcing(d, asking).Then(next)
	}
	return p.withoutWrites(d, asking)
}

// withoutWrites says how the pool compares while the plane waits, so that a restore that changes nothing is green at once.
func (p *planner) withoutWrites(d decision, why string) decision {
	facts := *p.Facts
	facts.NoUpdate, facts.Terms.NoUpdate = true, why
	if d = newPlanner(&facts, p.ownedPools).proceed(d); d.State == plan.StateDrifted {
		d.State = plan.StateUpdating
	}
	d.Next = plan.Wait
	return d
}

// withoutPool keeps a plane that was refused from racing the holder, which makes a lost pool again.
func (p *planner) withoutPool(d decision) decision {
	s := d.Record.Plane
	if s.Refused == 0 || p.Intent == plan.Remove {
		return p.proceed(d)
	}
	if len(p.pools) > 0 { // The holder cannot create until the old pool has gone.
		s = s.Interrupted()
	}
	var abandoned bool
	if d.Record.Plane, abandoned = s.Unanswered(p.ReadAt, p.Plane.Window()); abandoned {
		return p.proceed(d)
	}
	return p.yield(d.Then(plan.Wait), fmt.Sprintf("managed the pool, which is gone, and has %s to make it again", p.Plane.Window()))
}

func (p *planner) yield(d decision, what string) decision {
	d.Ready = false
	return d.Stopped(plan.StateConflict, fmt.Errorf("%w: another control plane has the same %s and %s, so this one changes nothing; %s; "+
		"or, for a pool of its own, use a config with another ownerID", plan.ErrConflict, p.Terms.Owner, what, p.Plane.Cures))
}
