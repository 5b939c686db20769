package nodepool_test

import (
	"errors"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestADetachDrains(t *testing.T) {
	for name, free := range map[string]func(*testcloud.Workload, *nodepool.AttachmentSpec){
		"Drained":  func(w *testcloud.Workload, _ *nodepool.AttachmentSpec) { w.Budget = 2 },
		"TimedOut": func(_ *testcloud.Workload, s *nodepool.AttachmentSpec) { s.Drain = &nodepool.Drain{Timeout: "5s"} },
		"Skipped":  func(_ *testcloud.Workload, s *nodepool.AttachmentSpec) { s.Drain = &nodepool.Drain{Skip: new(true)} },
	} {
		t.Run(name, func(t *testing.T) {
			eachAttachment(t, func(r *rig, spec *nodepool.AttachmentSpec) {
				r.ends(nil)
				work := testcloud.NewWorkload(r.sim, r.cloud.ClusterID)
				work.Budget, work.Err = 0, errors.New("certificate expired")
				r.req.Intent, r.req.Drainer = nodepool.Remove, work.Drainer
				r.stays(work.Err, "drain.skip")

				work.Err = nil
				var plan nodepool.Plan
				for range 5 {
					plan, _ = r.client.Apply(r.Context(), r.req)
					time.Sleep(time.Second)
				}
				r.same("state", nodepool.StateDraining, plan.State)
				r.same("nodes while the budget holds", 1, len(r.sim.Nodes(r.cloud.ClusterID)))

				free(work, spec)
				r.ends(nil)
				r.same("nodes", 0, len(r.sim.Nodes(r.cloud.ClusterID)))
			})
		})
	}
}
