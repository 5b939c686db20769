package nodepool_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestStaggeredClustersAreReadApartAndOnceAnInterval(t *testing.T) {
	const clusters, poolsEach, polls = 30, 3, 4
	testcloud.Each(t, func(t *testing.T, cloud testcloud.Cloud) {
		clouds := sim.New(sim.Options{Latency: 100 * time.Millisecond})
		client := nodepool.NewClient(cloud.Driver(t, clouds), nodepool.Options{MaxAge: time.Minute, Stagger: true})
		end := time.Now().Add((1 + polls) * time.Minute)
		var pools sync.WaitGroup
		for range clusters {
			id := clouds.AddCluster(sim.ClusterSpec{Cloud: testcloud.Pick(cloud, sim.Tencent, sim.Huawei)})
			for i := range poolsEach {
				req := nodepool.Request{Owner: nodepool.Owner{Name: fmt.Sprint("pool-", i)}, Spec: nodepool.Spec{ClusterID: id}, Intent: nodepool.Observe}
				req.AdoptID = clouds.AddPool(id, sim.ConsolePool{Name: req.Owner.Name, Size: 1, Max: 1})
				pools.Go(func() {
					time.Sleep(time.Millisecond) // Until all pools are added.
					for time.Now().Before(end) {
						plan, err := client.Plan(t.Context(), req)
						if err != nil {
							t.Error(err)
							return
						}
						time.Sleep(plan.Recheck)
					}
				})
			}
		}
		time.Sleep(time.Minute)
		clouds.ResetCalls()
		pools.Wait()

		last, inSecond, reads := map[string]time.Time{}, map[int64]int{}, 0
		for _, call := range clouds.Calls() {
			if call.Operation != cloud.ListCall {
				continue
			}
			if before, ok := last[call.ClusterID]; ok && call.Time.Sub(before) != time.Minute {
				t.Errorf("%s was read again after %s", call.ClusterID, call.Time.Sub(before))
			}
			last[call.ClusterID], reads = call.Time, reads+1
			if inSecond[call.Time.Unix()]++; inSecond[call.Time.Unix()] > 4 {
				t.Errorf("over 4 clusters were read at %s", call.Time)
			}
		}
		if reads != clusters*polls {
			t.Errorf("got %d reads, want %d", reads, clusters*polls)
		}
	})
}
