package pool

import (
	"slices"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// listLags reports whether the list of pools is known to be older than something that has happened.
func (f *Facts) listLags() bool {
	for id, trace := range f.Traces {
		if pool := f.Cluster.ByID[id]; pool == nil && trace.MayBeUnlisted(f.ReadAt) || pool != nil && trace.Outruns(*pool) {
			return !f.ClusterGone
		}
	}
	return false
}

// awaitList concludes nothing from a list that lags. It keeps only the status, and the record stays as it is.
func (p *planner) awaitList(d decision) decision {
	d = p.observe(d)
	d.Record, d.Exists = p.Record, true
	d.Details.Status.ID = p.Record.PoolID
	switch {
	case p.Intent == plan.Remove:
		d.Ready = false
		return d.Doing(plan.ActionDelete, plan.StateDeleting, plan.AwaitingReads).Then(plan.Wait)
	case len(p.pools) == 0:
		return d.Waiting(plan.StateCreating, plan.AwaitingReads)
	}
	return d.Doing(plan.ActionUpdate, plan.StateUpdating, plan.AwaitingReads).Then(plan.Wait)
}

// traces adds what the list proves of the owner's pools: that one exists, has grown, or is being deleted.
func (p *planner) traces() marks.Traces {
	traces := p.Traces
	for i, pool := range p.pools {
		trace := traces[pool.Status.ID]
		if i == 0 && pool.Status.ID != p.Record.PoolID && trace.Seen == 0 && live(pool) {
			trace.Seen = p.Now.Unix() + 1
		}
		if trace.Active() {
			trace = trace.Counting(pool)
			trace.Gone = trace.Gone || !live(pool)
		}
		traces = traces.With(pool.Status.ID, trace, p.Now)
	}
	return traces
}

// afterUpdate returns a pool's trace after a write that carried the given fields, and that is sure to have worked or not.
func (r Request) afterUpdate(trace marks.Trace, update driver.Update, written []model.Field, sure bool) marks.Trace {
	if sure && slices.Contains(written, model.FieldMarks) {
		trace = trace.Marked(update.Pool.Spec.Labels).Marked(update.Target.Labels)
	}
	if slices.ContainsFunc(written, func(field model.Field) bool { return field != model.FieldMarks }) {
		trace = trace.Edited(update, written, r.Spec)
	}
	return trace.Counting(update.Pool)
}

// mayHideNodes reports whether the pool's nodes were listed, and may be more than that list shows.
func (f *Facts) mayHideNodes(pool driver.Pool) bool {
	return f.Nodes.ByPool.Known && f.Traces[pool.Status.ID].MayHideNodes(pool, f.Nodes.ByPool.Value[pool.Status.ID])
}

// mayAddTwice reports whether a change may have been written already, and would add something again.
func (p *planner) mayAddTwice(pool driver.Pool, changes []plan.Change) bool {
	return slices.ContainsFunc(changes, func(change plan.Change) bool {
		return p.rules.Fields[change.Field].Accumulates && p.Traces[pool.Status.ID].ShowsReplaced(pool, change.Field)
	})
}

// mayDisagree reports whether a pool is so new, or so lately deleted, that one read may have it and the next not.
func (f *Facts) mayDisagree() bool {
	for _, pool := range f.Cluster.ByOwner[f.OwnerHash] {
		if trace := f.Traces[pool.Status.ID]; f.Record.Pending() || trace.Deleting || trace.MayBeUnlisted(f.ReadAt) {
			return true
		}
	}
	return false
}
