package nodepool_test

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// rewind runs what comes first on fresh reads, and then has every read show the time before it, for a minute.
func (r *rig) rewind(first func()) {
	r.sim.SetReplicas(sim.Replicas{MaxAge: time.Minute})
	time.Sleep(time.Minute)
	first()
	r.sim.SetReplicas(sim.Replicas{Stale: 1, MinAge: time.Minute, MaxAge: time.Minute})
	r.restart()
}

func TestANodeIsNotTakenForGoneOnAListFromBeforeItsAttach(t *testing.T) {
	eachAttachment(t, func(r *rig, _ *nodepool.AttachmentSpec) {
		r.rewind(func() { r.ends(nil) })
		r.req.Intent = nodepool.Remove
		plan := r.plan()
		r.same("exists and done", []bool{true, false}, []bool{plan.Exists, plan.Done})
	})
}

func TestAWriteOnAnOldReadKeepsTheOptionsJustWritten(t *testing.T) {
	eachRig(t, func(r *rig) {
		spec := &nodepool.AutoscalerSpec{Place: nodepool.Place{ClusterID: r.cloud.ClusterID}}
		r.req.Autoscaler, spec.ScaleDown.UnneededMinutes = spec, new(7)
		r.rewind(func() { r.ends(nil) })
		spec.ScaleDown.UnneededMinutes, spec.ScaleDown.MaxEmptyNodes = nil, new(4)
		r.ends(nil)
		r.same("unneeded minutes", "7", string(r.sim.Autoscaler(r.cloud.ClusterID).Options[r.cloud.UnneededOption()]))
	})
}
