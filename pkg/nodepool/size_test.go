package nodepool_test

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestRaisingMaxKeepsTheAutoscaledSize(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.autoscale(2, 10)
		f.sim.Resize(f.converge().Status.ID, 7)
		f.autoscale(2, 12)
		f.converge()
		same(f, "max and size", []int{f.pool().Max, f.pool().Desired}, []int{12, 7})
		same(f, "removed nodes", f.sim.Removals(), nil)
	})
}

func TestStatusFollowsTheAutoscalerWithoutAWrite(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.autoscale(2, 10)
		id := f.converge().Status.ID
		f.sim.ResetCalls()
		for _, size := range []int{6, 2} {
			f.sim.Resize(id, size)
			same(f, "ready while resizing", f.plan().Ready, true)
			same(f, "nodes", f.converge().Status.Nodes, nodepool.NodeCounts{Desired: size, Total: size, Ready: size})
		}
		f.wantWrites(0)
	})
}

func TestAnEditDoesNotUndoAnAutoscalerThatRacesIt(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.autoscale(2, 10)
		id := f.converge().Status.ID
		f.sim.Intercept(func(call sim.Call) sim.Fault {
			if call.Write {
				f.sim.Resize(id, 6)
			}
			return sim.Fault{}
		})
		f.spec.Labels = nodepool.Labels{"team": "web"}
		f.converge()
		same(f, "labels", f.labels(), f.spec.Labels)
		same(f, "size", f.pool().Desired, 6)
		same(f, "removed nodes", f.sim.Removals(), nil)
	})
}

func TestDisjointBoundsConvergeWithNoRejectedCall(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.autoscale(5, 8)
		f.sim.Resize(f.converge().Status.ID, 6)
		f.converge()
		for _, want := range [][]int{{1, 3, 3}, {10, 15, 10}} {
			f.autoscale(want[0], want[1])
			f.converge()
			same(f, "min, max and size", []int{f.pool().Min, f.pool().Max, f.pool().Active()}, want)
		}
		for _, call := range f.sim.Calls() {
			same(f, "error of "+call.Operation, call.Code, "")
		}
	})
}

func TestFixedSizeIsRestored(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		id := f.converge().Status.ID
		for range 5 {
			f.sim.Resize(id, 1)
			same(f, "ready nodes", f.converge().Status.Nodes.Ready, 3)
		}
	})
}

func TestShortageIsReportedAndPasses(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.sim.LimitStock(f.cloud.Type, 1)
		plan, _ := f.try()
		same(f, "ready", plan.Ready, false)
		same(f, "ready of desired", []int{plan.Status.Nodes.Ready, plan.Status.Nodes.Desired}, []int{1, 3})
		if shortage := plan.Status.Shortage; shortage == nil || shortage.Kind != nodepool.ShortageStock || shortage.Message == "" {
			f.Errorf("got shortage %+v, want one of stock with the cloud's reason", shortage)
		}
		f.sim.ResetCalls()
		f.sim.RestoreStock(f.cloud.Type)
		time.Sleep(24 * time.Hour)
		after := f.converge()
		same(f, "pool", after.Status.ID, plan.Status.ID)
		same(f, "ready, with no shortage", after.Ready && after.Status.Shortage == nil, true)
		f.wantWrites(0)
	})
}
