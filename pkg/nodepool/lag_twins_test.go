package nodepool_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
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
