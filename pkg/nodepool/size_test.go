package nodepool_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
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

func TestDisjointBoundsConverge(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.autoscale(5, 8)
		f.sim.Resize(f.converge().Status.ID, 6)
		f.converge()
		for _, want := range [][]int{{1, 3, 3}, {10, 15, 10}} {
			f.autoscale(want[0], want[1])
			f.converge()
			same(f, "min, max and size", []int{f.pool().Min, f.pool().Max, f.pool().Active()}, want)
		}
		var rejected []string
		for _, call := range f.sim.Calls() {
			if call.Code != "" {
				rejected = append(rejected, call.Operation)
			}
		}
		// By rejecting the minimum alone, TKE proves that the count is below it.
		same(f, "rejected calls", rejected, map[nodepool.Cloud][]string{nodepool.Tencent: {f.cloud.UpdateCall}}[f.cloud.Name])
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

func TestOnlyNewBoundsScaleAnAutoscaledPoolIn(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		if f.cloud.Name == nodepool.Tencent {
			f.Skip("TKE keeps the count within the bounds")
		}
		f.autoscale(2, 4)
		f.sim.Resize(f.converge().Status.ID, 6)
		f.wantQuiet()
		says(f, strings.Join(f.plan().Warnings, "\n"), "6 nodes", "above its max of 4")
		f.autoscale(2, 5)
		same(f, "size", f.converge().Status.Nodes.Total, 5)
	})
}

func TestAMachineSizeResolvesToATypeThatGivesNodes(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.spec.Machine = nodepool.Machine{CPU: new(2), MemoryGiB: new(4)}
		same(f, "ready nodes", f.converge().Status.Nodes.Ready, 3)
	})
}

func TestAMachineSizeDropsFallbacksOfAnotherSize(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		if f.cloud.Name == nodepool.Tencent {
			f.Skip("TKE takes no fallback of another size")
		}
		f.autoscale(1, 3)
		f.spec.Network.Zones = []string{sim.HuaweiZone}
		for range 2 {
			f.spec.Machine = nodepool.Machine{InstanceTypes: []string{f.cloud.Type, f.cloud.LargeType}}
			f.converge()
			f.spec.Machine = nodepool.Machine{CPU: new(2), MemoryGiB: new(4)}
			same(f, "types", f.converge().Status.InstanceTypes, []string{f.cloud.Type})
		}
	})
}

func TestAFailedNodeIsNamedAndEndsTheWait(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.converge()
		f.sim.FailBoots(f.cloud.ClusterID, true)
		f.spec.Scaling.Replicas = new(4)
		first, _ := f.try()
		failed := f.pool().Nodes[3].ID
		f.fails(nodepool.ErrNodesFailed, failed)
		same(f, "status", f.plan().Status, first.Status)
		same(f, "ready", first.Ready, false)

		f.sim.FailBoots(f.cloud.ClusterID, false)
		f.sim.DeleteNode(failed)
		same(f, "ready nodes", f.converge().Status.Nodes.Ready, 4)
	})
}

// deaf accepts every size and does nothing.
type deaf struct {
	nodepool.Driver
	calls int
}

func (d *deaf) Scale(context.Context, driver.Pool, driver.Size) error { d.calls++; return nil }

func TestASizeThatTheCloudIgnoresIsReportedNotRewritten(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		f.converge()
		driver := &deaf{Driver: f.cloud.Driver(f, f.sim)}
		f.client, f.spec.Scaling.Replicas = nodepool.NewClient(driver, nodepool.Options{}), new(4)
		f.fails(nodepool.ErrNotHonoured, "size")
		f.fails(nodepool.ErrNotHonoured, "size")
		same(f, "tries", driver.calls, 3)
	})
}
