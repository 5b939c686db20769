package nodepool_test

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestAPoolCanBeHandedBack(t *testing.T) {
	eachCloud(t, func(a *fixture) {
		b := a.owner("team-b", "web")
		b.req.TransferFrom = a.converge().Status.Mark
		b.spec.Scaling.Replicas = new(5)
		a.req.TransferFrom = b.converge().Status.Mark
		a.sim.ResetCalls()
		for range 10 {
			_, _ = a.try()
			time.Sleep(time.Minute)
			_, _ = b.try()
			time.Sleep(time.Minute)
		}
		if n := len(a.sim.Writes()); n > 3 {
			a.Errorf("%d writes and %d nodes removed in 10 polls", n, len(a.sim.Removals()))
		}
	})
}

func TestASpentTransferTakesNoOtherPool(t *testing.T) {
	eachCloud(t, func(a *fixture) {
		b := a.owner("team-b", "api")
		b.spec.Name, b.spec.Scaling.Replicas = "api", new(1)
		b.req.TransferFrom = a.converge().Status.Mark
		moved := b.converge().Status.ID
		time.Sleep(time.Hour)
		again := a.owner("team-a", "web") // the old object was deleted; the name is used again
		id := again.converge().Status.ID
		a.sim.DeletePool(moved)
		plan, err := b.try()
		if pool, _ := a.sim.Pool(id); plan.Status.ID == id {
			a.Errorf("b took team-a's new pool: now %q with %d nodes (%v)", pool.Name, pool.Desired, err)
		}
	})
}

func TestTheOldOwnerMakesNoPoolAfterTheHeirsRollout(t *testing.T) {
	eachCloud(t, func(a *fixture) {
		b := a.owner("team-b", "web")
		b.req.TransferFrom = a.converge().Status.Mark
		r := newRoller(b)
		b.spec.OS = ""
		b.converge()
		a.fails(nodepool.ErrConflict, "mark")
		r.setType(a.cloud.LargeType)
		b.converge()
		time.Sleep(5 * time.Minute)
		_, err := a.try()
		if n := len(a.sim.Pools(a.cloud.ClusterID)); n != 1 {
			a.Errorf("%d pools; the old object says %v", n, err)
		}
	})
}

func TestATransferWaitsForARolloutToEnd(t *testing.T) {
	eachCloud(t, func(a *fixture) {
		r := newRoller(a)
		r.replicas(6)
		r.settle()
		r.setType(a.cloud.LargeType)
		r.midway()
		b := a.owner("team-b", "web")
		b.req.Spec, b.req.Drainer, b.req.TransferFrom = *a.spec.DeepCopy(), a.req.Drainer, r.last.Status.Mark
		_, _ = b.try()
		_, err := a.try()
		if pools := a.sim.Pools(a.cloud.ClusterID); len(pools) != 1 {
			a.Errorf("%d pools and %d nodes for a pool of 6; the old object says %v", len(pools), len(r.nodeIDs()), err)
		}
	})
}
