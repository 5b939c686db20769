package nodepool_test

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestRaisingTheMinimumRemovesNoNode(t *testing.T) {
	for name, replicas := range map[string]sim.Replicas{
		"AllReads":  {Stale: 1},
		"Native":    {Stale: 1},
		"TheCounts": {Stale: 1, Operations: []string{"DescribeAutoScalingGroups", "ListNodePools"}},
	} {
		t.Run(name, func(t *testing.T) {
			eachCloud(t, func(f *fixture) {
				if name == "Native" && f.cloud.Name == nodepool.Tencent {
					f.req.Spec = testcloud.NativeSpec()
				}
				f.autoscale(2, 10)
				f.converge()
				replicas.MinAge, replicas.MaxAge = time.Minute, time.Minute
				f.lag(replicas)
				f.sim.Resize(f.pool().ID, 8)
				f.autoscale(3, 10)
				f.converge()
				same(f, "min, count and removals", []int{f.pool().Min, f.pool().Desired, len(f.sim.Removals())}, []int{3, 8, 0})
			})
		})
	}
}
