package nodepool_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestAnAutoscaledPoolStartsAtItsInitialSize(t *testing.T) {
	for _, c := range []struct{ min, max, initial, want int }{{1, 6, 4, 4}, {0, 6, 2, 2}, {3, 6, 1, 3}, {1, 6, 9, 6}} {
		for _, saved := range []bool{true, false} {
			t.Run(fmt.Sprint(c, saved), func(t *testing.T) {
				eachCloud(t, func(f *fixture) {
					if !saved {
						f.req.Save = nil
					}
					f.spec.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: c.min, Max: c.max, Initial: c.initial}}
					f.converge()
					same(f, "min, max and size", []int{f.pool().Min, f.pool().Max, f.pool().Desired}, []int{c.min, c.max, c.want})
				})
			})
		}
	}
}

func TestTheInitialSizeLeavesARunningPoolToItsAutoscaler(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.spec.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Max: 6, Initial: 4}}
		id := f.converge().Status.ID
		for _, size := range []int{6, 0} {
			f.sim.Resize(id, size)
			time.Sleep(5 * time.Minute)
			f.sim.ResetCalls()
			f.spec.Scaling.Autoscaling.Initial--
			f.restart()
			f.converge()
			f.wantWrites(0)
			same(f, "size", f.pool().Desired, size)
		}
	})
}

func TestARunThatStopsAfterTheCreateStillReachesTheInitialSize(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.req.Save = nil
		f.spec.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 1, Max: 6, Initial: 4}}
		if _, err := f.client.Apply(f.Context(), f.req); err != nil {
			f.Fatal(err)
		}
		time.Sleep(time.Minute)
		f.restart()
		f.converge()
		same(f, "size and removals", []int{f.pool().Desired, len(f.sim.Removals())}, []int{4, 0})
	})
}
