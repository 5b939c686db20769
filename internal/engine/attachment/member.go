package attachment

import (
	"cmp"
	"fmt"

	"github.com/nodepools/provider-nodepool/internal/engine/gate"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// keepMember plans for a server that is a node of the cluster.
func (f *Facts) keepMember(d decision) decision {
	switch invalid := f.check(false); {
	case f.Node.State == driver.NodeDeleting:
		return d.Waiting(plan.StateDetached, "the node is leaving the cluster")
	case f.Node.State == driver.NodeFailed:
		why := cmp.Or(d.Details.Failure, "the cloud gives no reason")
		return d.Stopped(plan.StateFailed, fmt.Errorf("%w: the node is %s: %s", driver.ErrFailed, f.Node.Phase, why))
	case f.Node.State == driver.NodeStarting || d.Record.Pending():
		return d.Waiting(plan.StateCreating, "the node is being installed")
	case invalid != nil:
		return d.Failing(invalid)
	case f.Spec.Pool != nil && !f.Pools.Known:
		return needing(d, needPools)
	}

	tag, tagged := marks.TagOf(f.Server.Value)
	switch settings := marks.Settings(f.Spec.NodeSettings); {
	case !f.ours():
		d = d.In(plan.StateAdopted, "the server was a node already, so no setting is applied to it and it stays one when this "+f.Terms.Owner+" is deleted")
	case tag.Settings != settings:
		const why = "the settings were edited after the attach, and only another reinstall could apply them; undo the edit"
		d = drifted(d, change("settings", tag.Settings, settings), why)
	default:
		d = d.In(plan.StateUpToDate, "")
	}
	if pool := f.pool(); f.Spec.Pool != nil && (pool == nil || pool.Status.ID != f.Node.PoolID) {
		d = f.join(d, pool)
	}
	if !tagged && f.Server.Value.Exists {
		return f.tagAdopted(d)
	}
	return d
}

// tagAdopted keeps a later run that has no record from taking the server for a new one, should it leave the cluster.
func (f *Facts) tagAdopted(d decision) decision {
	verdict := f.policy().Weigh(gate.TagAdopted{ServerID: f.Spec.ServerID})
	switch lacks := "server " + f.Spec.ServerID + " lacks the tag that keeps it from being erased if it leaves the cluster, and "; {
	case verdict.Refusal != nil:
		return d.Warning(lacks + f.Terms.NoUpdate)
	case f.TagRefusal != nil:
		return d.Warning(lacks + "the cloud refused to add it: " + f.clean(f.TagRefusal.Error()))
	}
	d.Changes = append(d.Changes, change("tags", "", model.AttachedTag+"="+marks.AdoptedTag))
	return d.Doing(plan.ActionUpdate, plan.StateUpdating, "tagging the server, which was a node already").Then(verdict.Propose(&f.Common))
}

// join never moves a node between pools. Nor does it put one back on a cloud
// where the attach itself joins the pool, since such a pool lets its attached servers go before it is deleted.
func (f *Facts) join(d decision, pool *driver.Pool) decision {
	move := change("pool", f.Node.PoolID, f.poolName())
	verdict := f.policy().Weigh(gate.JoinPool{Spec: f.Spec, Node: *f.Node, Pool: pool})
	switch {
	case !f.ours():
		return drifted(d, move, "the node is not in the pool, and a node that was adopted is left untouched")
	case pool == nil && !f.AwaitPool:
		return drifted(d, move, f.noPool().Error())
	case f.Node.PoolID != "" || !f.Rules.Attachment.JoinsLater:
		return drifted(d, move, "the node is not in the pool, and can join one only as it is attached; move it in the console, or edit pool")
	case f.NoUpdate:
		return drifted(d, move, "the node is not in the pool, and "+f.Terms.NoUpdate)
	case verdict.Refusal != nil:
		return drifted(d, move, verdict.Refusal.Error()).Stopped(plan.StateNeedsConsent, verdict.Refusal)
	}
	d.Changes = append(d.Changes, move)
	d = d.Warning(verdict.Warnings...).Doing(plan.ActionUpdate, plan.StateUpdating, "moving the node into its pool")
	if verdict.Permit == nil {
		return d.Waiting(plan.StateUpdating, "waiting for the pool")
	}
	return d.Then(verdict.Propose(&f.Common))
}

// drifted reports a change that will not be applied.
func drifted(d decision, change plan.Change, why string) decision {
	change.Waits = why
	d.Changes = append(d.Changes, change)
	return d.In(plan.StateDrifted, why)
}

// detach undoes only what this owner's attach did. Any other server counts as absent.
func (f *Facts) detach(d decision) decision {
	d.Ready = false
	switch {
	case d.Record.Pending():
		return d.Doing(plan.ActionDelete, plan.StateDeleting, "an attach was sent; waiting to see whether it made a node").Then(plan.Wait)
	case f.Node == nil && d.Record.Claim.On(f.Server.Value):
		d.Exists = true
		release := f.policy().Weigh(gate.ReleaseServer{ServerID: f.Spec.ServerID})
		return d.Doing(plan.ActionDelete, plan.StateDeleting, "removing the tag of an attach that was never sent").Then(release.Propose(&f.Common))
	case f.Node == nil:
		return d
	case !f.ours():
		d.Exists = false
		return d.Warning("server " + f.Spec.ServerID + " does not carry this " + f.Terms.Owner + "'s tag and stays in the cluster")
	case f.Node.State == driver.NodeDeleting:
		return d.Doing(plan.ActionDelete, plan.StateDeleting, "the cloud is detaching the server").Then(plan.Wait)
	}
	step, policy := gate.Detach{Spec: f.Spec, Server: f.Server.Value, Node: *f.Node}, f.policy()
	if err := policy.CheckDetach(step); err != nil {
		return d.Stopped(plan.StateNeedsConsent, err)
	}
	d = d.Warning(policy.DetachWarnings(step)...).Doing(plan.ActionDelete, plan.StateDeleting, "detaching the server")
	switch kube := f.Kube.Value; {
	case !policy.Drain.On:
	case !f.Kube.Known:
		return needing(d, needKubeNode)
	case kube.Err != nil:
		return d.Held(f.Terms.AwaitCluster(kube.Err))
	default:
		step.Kube, d = plan.Known(kube.ByID[f.Node.ID]), d.In(plan.StateDraining, f.History.Draining(1))
	}
	return d.Then(policy.Weigh(step).Propose(&f.Common))
}
