package nodepool_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
)

// Each call takes two seconds, so the second run starts at every point of the first one's create.
func TestTwoAppliesAtOnceBuyTheServersOnce(t *testing.T) {
	for delay := time.Duration(0); delay < 8*time.Second; delay += 1500 * time.Millisecond {
		t.Run(fmt.Sprint(delay), func(t *testing.T) {
			eachCloud(t, func(f *fixture) {
				f.sim.SetLatency(2 * time.Second)
				var runs sync.WaitGroup
				for range 2 {
					run := f.owner("team-a", "web")
					run.restart()
					run.req.Save = nil
					runs.Go(func() {
						if _, err := run.try(); err != nil {
							f.Errorf("Converge: %v", err)
						}
					})
					time.Sleep(delay)
				}
				runs.Wait()
				time.Sleep(time.Second)
				same(f, "nodes and removals", []int{f.pool().Active(), len(f.sim.Removals())}, []int{3, 0})
			})
		})
	}
}

func TestARunThatMissesTheLastOnesPoolBuysNoServer(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.req.Save = nil
		f.lag(sim.Replicas{MaxAge: time.Minute})
		first := f.converge().Status.ID
		f.sim.SetReplicas(sim.Replicas{Stale: 1, MinAge: time.Minute, MaxAge: time.Minute})
		f.restart()
		_, _ = f.try() // CCE refuses the name, and this run fails.
		time.Sleep(time.Minute)
		same(f, "pool, nodes and removals", fmt.Sprint(f.pool().ID, f.pool().Active(), len(f.sim.Removals())), fmt.Sprint(first, 3, 0))
	})
}

func TestAPoolThatMayNotBeUpdatedIsCreatedWithItsNodes(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.req.Save, f.req.NoUpdate = nil, true
		f.converge()
		same(f, "count", f.pool().Desired, 3)
		f.wantWrites(1)
	})
}

func TestOnlyATwinThatIsOfNoUseIsDeleted(t *testing.T) {
	for name, tc := range map[string]struct {
		protected bool
		parked    int
		use       func(f *fixture, twin string)
		pools     int
	}{
		"Unused":       {pools: 1},
		"Protected":    {protected: true, pools: 2},
		"ParksServers": {parked: 2, pools: 2},
		"HoldsAServer": {use: func(f *fixture, twin string) { f.sim.AddManualNode(twin) }, pools: 2},
		"CountsLag": {pools: 2, use: func(f *fixture, twin string) {
			f.lag(sim.Replicas{Stale: 1, MinAge: time.Minute, MaxAge: time.Minute, Operations: []string{"DescribeClusterNodePools", "DescribeAutoScalingGroups"}})
			f.sim.Resize(twin, 2)
			time.Sleep(30 * time.Second)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := &fixture{T: t, cloud: testcloud.Tencent, sim: simtest.New(t, sim.Options{})}
				f.restart()
				f = f.owner("team-a", "web")
				f.converge()
				first, twin := f.pool(), ""
				if other := f.owner("team-a", "other"); tc.parked == 0 {
					other.spec.Scaling.Replicas, other.spec.DeletionProtection = new(0), &tc.protected
					twin = other.converge().Status.ID
				} else {
					twin = f.sim.AddPool(f.cloud.ClusterID, sim.ConsolePool{Name: "other", Parked: tc.parked})
				}
				f.sim.EditPool(twin, func(e *sim.PoolEdit) { e.Name, e.Labels = first.Name, first.Labels })
				time.Sleep(10 * time.Minute)
				if tc.use != nil {
					tc.use(f, twin)
				}
				f.converge()
				time.Sleep(time.Minute)
				same(f, "pools", len(f.sim.Pools(f.cloud.ClusterID)), tc.pools)
			})
		})
	}
}
