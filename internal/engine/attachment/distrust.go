package attachment

import (
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// readsLag reports whether the node or its server is shown as it was before the attach or the detach.
func (f *Facts) readsLag() bool {
	trace := f.Traces[f.Spec.ServerID]
	if f.Node == nil {
		return trace.MayBeUnlisted(f.ReadAt)
	}
	_, tagged := marks.TagOf(f.Server.Value)
	return trace.Gone && f.Node.State != driver.NodeDeleting || trace.Tagged && !tagged && trace.MayBeUnlisted(f.ReadAt)
}

// awaitReads concludes nothing, and leaves the record as it is.
func (f *Facts) awaitReads(d decision) decision {
	d = f.observe(d)
	d.Record, d.Exists, d.Details.Adopted = f.Record, true, false
	if f.Intent == plan.Remove {
		d.Ready = false
		return d.Doing(plan.ActionDelete, plan.StateDeleting, plan.AwaitingReads).Then(plan.Wait)
	}
	return d.Waiting(plan.StateCreating, plan.AwaitingReads)
}

// traces adds what the reads prove: that the server has joined, has its tag, or is leaving.
func (f *Facts) traces() marks.Traces {
	trace := f.Traces[f.Spec.ServerID]
	switch {
	case f.Node == nil:
	case f.Node.State == driver.NodeDeleting:
		trace.Gone = trace.Active()
	case f.Record.Pending() && f.ours() && !trace.Tagged, f.Record.Attach.State != marks.AttachJoined && trace.Seen == 0:
		trace.Seen, trace.Tagged = f.Now.Unix()+1, f.ours()
	}
	return f.Traces.With(f.Spec.ServerID, trace, f.Now)
}
