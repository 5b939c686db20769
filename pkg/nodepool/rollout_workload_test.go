package nodepool_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const startupTaint = "node.cilium.io/agent-not-ready"

func TestNewNodesThatKeepAStartupTaintReplaceNone(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.replicas(3)
		// The spec gives the taint to every node, and the agent has cleared it on the old ones.
		r.spec.Taints = []nodepool.Taint{{Key: startupTaint, Value: "true", Effect: nodepool.NoSchedule}}
		old := r.settle()
		r.work.KubeNodes()
		r.work.StartupTaint = startupTaint
		r.change()
		r.reach(nodepool.StateStalled, "has the taint "+startupTaint)
		if r.holds(nodepool.StateStalled); r.survivors(old) != 3 || r.cordoned() > 0 {
			r.fail("%d old nodes are left and %d cordoned, want 3 and none", r.survivors(old), r.cordoned())
		}
		r.work.StartupTaint = ""
		r.finish(3)
	})
}

func TestEvictedPodsThatFindNoNodeStallARollout(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.replicas(3)
		old := r.settle()
		r.work.NoRoom = true
		r.change()
		r.until("the stall", func() bool { return r.last.State == nodepool.StateStalled })
		r.reach(nodepool.StateStalled, "evicted pods find no node: default/web-0, default/web-1")
		r.until("later", func() bool { return len(r.nodeIDs()) == 4 && r.last.State == nodepool.StateStalled })
		if r.holds(nodepool.StateStalled); r.survivors(old) != 2 {
			r.fail("%d old nodes are left, want 2", r.survivors(old))
		}
		r.spec.UpdateStrategy.Paused = true
		r.holds(nodepool.StatePaused)
		r.spec.UpdateStrategy.Paused = false
		r.holds(nodepool.StateStalled)
		r.work.NoRoom = false
		r.finish(3)
	})
}

func TestARolloutInOneBatchIsNotDoneWhileItsPodsArePending(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.replicas(2)
		r.limits("100%", "0")
		old := r.settle()
		r.work.NoRoom = true
		r.change()
		r.until("the old nodes are gone", func() bool { return r.survivors(old) == 0 })
		r.holds(nodepool.StateStalled)
		r.work.NoRoom = false
		r.finish(2)
	})
}

func TestAnEvenlySpreadPoolStaysSo(t *testing.T) {
	eachWay(t, func(r *roller) {
		if r.cloud.Name != nodepool.Tencent {
			return // Only TKE has the setting.
		}
		wantInEachZone := func(want int) {
			zones := map[string]int{}
			for _, node := range r.sim.Nodes(r.cloud.ClusterID) {
				zones[node.Zone]++
			}
			if !maps.Equal(zones, map[string]int{sim.TencentZone: want, sim.TencentZone2: want}) {
				r.fail("the zones have %v, want %d each", zones, want)
			}
		}
		r.spreadEvenly()
		r.replicas(4)
		r.settle()
		r.change()
		r.finish(4)
		wantInEachZone(2)
		r.replicas(2)
		r.finish(2)
		wantInEachZone(1)
		r.revert()
		r.finish(2)
		wantInEachZone(1)
	})
}

func TestAProtectedNodeIsNeverChosen(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.replicas(3)
		old := r.settle()
		r.protect(old[2], true)
		r.replicas(2)
		if left := r.settle(); !slices.Equal(left, []string{old[0], old[2]}) {
			r.fail("a scale-in left %v of %v", left, old)
		}

		r.change()
		r.reach(nodepool.StateNodesOutdated, "node "+old[2])
		if r.holds(nodepool.StateNodesOutdated); r.survivors(old) != 1 || len(r.nodeIDs()) != 2 || r.work.Untidy() != nil {
			r.fail("a rollout left %v of %v: %v", r.nodeIDs(), old, r.work.Untidy())
		}

		r.replicas(0)
		r.reach(nodepool.StateStalled, "node "+old[2])
		r.protect(old[2], false)
		r.finish(0)
	})
}

func TestALockThatCCEOnlyCountsHoldsEveryNode(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		if f.cloud.Name != nodepool.Huawei {
			return
		}
		r := newRoller(f)
		r.replicas(2)
		old := r.settle()
		r.sim.ProtectNode(old[0], true)
		r.replicas(1)
		r.reach(nodepool.StateStalled, "the cloud protects 1 node of its pool and does not say which")
		r.work.Protect(old[0], true)
		if left := r.settle(); !slices.Equal(left, old[:1]) {
			r.fail("%v is left of %v", left, old)
		}
	})
}

func TestADrainTimeoutEndsAWaitThatABudgetWouldNot(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.replicas(2)
		r.settle()
		r.work.Budget, r.spec.Drain.Timeout = 0, "10m"
		r.replicas(1)
		r.until("the cordon", func() bool { return r.cordoned() > 0 })
		time.Sleep(time.Hour) // Nobody evicts meanwhile, so this does not count.
		began := time.Now()
		// The fixture's own steps would report the undrained node.
		for len(r.sim.Removals()) == 0 && time.Since(began) < time.Hour {
			time.Sleep(30 * time.Second)
			if r.crashing {
				r.restart()
			}
			if _, err := r.client.Apply(r.Context(), r.req); err != nil {
				r.Fatal(err)
			}
		}
		if took := time.Since(began); took < 9*time.Minute || took > 12*time.Minute {
			r.fail("the node went after %v, want 10m", took)
		}
	})
}

func TestAHeldNodeDoesNotStopTheOthers(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.replicas(4)
		r.limits("2", "0")
		old := r.settle()
		r.work.Hold(old[0], true)
		r.change()
		r.until("the others are gone", func() bool { return r.survivors(old) == 1 })
		r.holds(nodepool.StateDraining)
		r.work.Hold(old[0], false)
		r.finish(4)
	})
}

func TestANewBidReplacesNoNode(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		r := newRoller(f)
		r.replicas(2)
		r.spec.Billing.Spot = &nodepool.Spot{MaxPrice: "0.50"}
		old := r.settle()
		r.spec.Billing.Spot = &nodepool.Spot{MaxPrice: "0.80"}
		writes := len(r.sim.Writes())
		if r.finish(2); r.survivors(old) != 2 || len(r.sim.Writes()) == writes {
			r.fail("%d of 2 nodes are left, after %d writes", r.survivors(old), len(r.sim.Writes())-writes)
		}
	})
}

func TestAnAnnotationOnEveryNodeProtectsNone(t *testing.T) {
	eachWay(t, func(r *roller) {
		if r.cloud.Name != nodepool.Tencent {
			return // Only TKE has the setting.
		}
		r.spec.Tencent.Annotations = nodepool.TextMap{"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"}
		r.replicas(2)
		for _, id := range r.settle() {
			r.work.Protect(id, true)
		}
		r.change()
		r.finish(2)
	})
}
