package rollout

import (
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// Undo lifts the cordons, and takes the mark off unless nodes are still to be replaced. It is for a
// removal that had begun and is now refused, as when someone turns protection on to stop it.
func (r *Rollout) Undo(listed Listed) Decision {
	switch {
	case !r.marked || !r.Policy.Drain.On || r.NoUpdate:
		return Decision{Idle: true}
	case !listed.ByPool.Known:
		return Decision{Need: NeedNodes}
	case !listed.Kube.Known:
		return Decision{Need: NeedKubeNodes}
	case listed.Kube.Value.Err != nil:
		return Decision{}
	}
	work, replacing := &NodeWork{}, len(r.Older)+len(r.Current.Template.Eras) > 0
	for _, n := range listed.Of(r.livePools(), r.Current.Pool.Status.ID) {
		if n.DrainBegun() && !n.Deleting() {
			kept := n.Kube.NodeMarks
			if !replacing {
				kept = driver.NodeMarks{}
			}
			work.Keep = append(work.Keep, Kept{n.Kube, kept})
		}
	}
	var next plan.Next
	switch {
	case len(work.Keep) > 0:
		next = r.Propose(work)
	case !replacing && r.Current.Pool.State == driver.PoolActive:
		next = r.Current.Update(nil, r.Current.Marks.With(marks.RolloutLabel, "")).Propose(r.Common)
	}
	return Decision{Next: next, Idle: !next.Busy()}
}
