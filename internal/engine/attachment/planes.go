package attachment

import (
	"fmt"

	"github.com/nodepools/provider-nodepool/internal/engine/gate"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/internal/engine/reads"
)

// arbitrate keeps a control plane from detaching a server, or handing it to a
// pool, while another plane has the same object. One that did not attach the
// server bids in its tag first, as for a pool, but only once it has such a step to take.
func (f *Facts) arbitrate(d decision) decision {
	if f.Plane.ID == "" || d.Record.Attach.State == "" {
		return d
	}
	d.Record.Plane = f.Standing()
	// Sending an attach writes a record with no standing.
	if f.Record.Plane.Plane == "" && f.Record.Attach.State == marks.AttachSent {
		d.Record.Plane.Held = true
	}
	if f.Node == nil || !f.ours() || f.Intent == plan.Observe {
		return d
	}
	s := d.Record.Plane
	tag, _ := marks.TagOf(f.Server.Value)
	if theirs := tag.HasBid() && tag != tag.WithBid(marks.Bid{Plane: s.Plane, At: s.Bid}); theirs && f.Intent == plan.Ensure && !f.NoUpdate {
		if refusal := f.retag(tag.Refusing()); refusal.Step != nil {
			d.Need, d.Error, d.Next = nil, nil, refusal
			return d.Doing(plan.ActionUpdate, plan.StateUpdating, "telling another control plane, which has the same "+f.Terms.Owner+", that the server is in use")
		}
	}
	if s.Held || !d.Due() {
		return d
	}
	return f.bid(d, tag)
}

// bid holds back the decision's step until no other plane has objected for long enough.
func (f *Facts) bid(d decision, tag marks.ServerTag) decision {
	s := d.Record.Plane.Bidding(f.Now)
	own := tag.WithBid(marks.Bid{Plane: s.Plane, At: s.Bid})
	// A plane at rest reads its servers less often than it polls.
	window := f.Plane.Window() + reads.SlowFacts
	next, won := plan.Wait, false
	switch {
	// Another newcomer that has bid over ours goes first.
	case s.Refused == s.Bid || tag == own.Refusing() || tag != own && tag.HasBid() && s.Since != 0:
		s, next = s.Interrupted(), plan.Next{}
		s.Refused = s.Bid
	case tag != own:
		s, next = s.Interrupted(), f.retag(own)
	default:
		s, won = s.Unanswered(f.ReadAt, window)
	}
	if d.Record.Plane = s; won {
		return d
	}

	d.Next, d.Warnings = plan.Next{}, nil
	switch {
	case s.Refused != 0 && f.Intent == plan.Remove:
		d.Exists, d.Action = false, plan.ActionNone
		return d.Warning("server " + f.Spec.ServerID + " is managed by another control plane and stays in the cluster")
	case s.Refused != 0:
		return d.Then(next).Stopped(plan.StateConflict, fmt.Errorf("%w: another control plane has the same %s and manages server %s, so this one changes nothing; %s",
			plan.ErrConflict, f.Terms.Owner, f.Spec.ServerID, f.Plane.Cures))
	}
	return d.In(d.State, fmt.Sprintf("another control plane may manage the server, and has %s to say so before this one goes on", window)).Then(next)
}

func (f *Facts) retag(tag marks.ServerTag) plan.Next {
	return f.policy().Weigh(gate.Retag{ServerID: f.Spec.ServerID, Server: f.Server.Value, Tag: tag}).Propose(&f.Common)
}
