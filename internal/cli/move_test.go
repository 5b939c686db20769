package cli_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const (
	sixNodes = ", scaling: {replicas: 6}"
	twoToTen = ", scaling: {autoscaling: {min: 2, max: 10}}"
	onOld    = "cluster: old"
	onNew    = "cluster: new"
	onBoth   = "placements: [{cluster: old}, {cluster: new}]"
	emptyOld = "placements: [{cluster: old, weight: 0}, {cluster: new}]"
)

// twoClusters has the descriptions old and new. Only new uses the large type, so it can sell out alone.
type twoClusters struct {
	*fixture
	old, new string
}

func eachWithTwoClusters(t *testing.T, test func(*testing.T, twoClusters)) {
	each(t, func(t *testing.T, f *fixture) {
		cloud := map[nodepool.Cloud]sim.Cloud{nodepool.Tencent: sim.Tencent, nodepool.Huawei: sim.Huawei}[f.cloud.Name]
		c := twoClusters{f, f.cloud.ClusterID, f.AddCluster(sim.ClusterSpec{Cloud: cloud})}
		c.describe("old", c.old, f.cloud.Type, f.cloud.Spec().Login.KeyPair)
		c.describe("new", c.new, f.cloud.LargeType, f.cloud.Spec().Login.KeyPair)
		test(t, c)
	})
}

func (c twoClusters) describe(name, id, instanceType, keyPair string) {
	spec := c.cloud.Spec()
	spec.ClusterID, spec.Scaling, spec.Machine.InstanceTypes, spec.Login.KeyPair = id, nodepool.Scaling{}, []string{instanceType}, keyPair
	c.write(name, `{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: `+name+`},
  data: {providerConfigRef: {kind: ClusterProviderConfig, name: `+c.config()+`}, forProvider: `+c.json(spec)+`}}`)
}

func (c twoClusters) claim(spec string) {
	c.write("claim", `{apiVersion: platform.nodepool.crossplane.io/v1alpha1, kind: WorkerPool, metadata: {name: web, namespace: default}, spec: {`+spec+`}}`)
}

func (c twoClusters) ready(cluster string) (nodes int) {
	for _, pool := range c.Pools(cluster) {
		nodes += pool.Active()
	}
	return nodes
}

func (c twoClusters) wantReady(inOld, inNew int) {
	c.t.Helper()
	if gotOld, gotNew := c.ready(c.old), c.ready(c.new); gotOld != inOld || gotNew != inNew {
		c.t.Errorf("%d and %d nodes are ready, want %d and %d", gotOld, gotNew, inOld, inNew)
	}
}

// autoscaledTo applies a claim on the old cluster, and does the autoscaler's part.
func (c twoClusters) autoscaledTo(nodes int, scaling string) {
	c.t.Helper()
	c.claim(onOld + scaling)
	c.run(0, "apply --yes")
	c.Resize(c.Pools(c.old)[0].ID, nodes)
	time.Sleep(10 * time.Minute)
}

// keeping fails the test if fewer nodes than the floor are ready at any moment of the work.
func (c twoClusters) keeping(floor int, work func()) {
	c.t.Helper()
	done, fewest := make(chan struct{}), make(chan int)
	go func() {
		for least := floor; ; {
			least = min(least, c.ready(c.old)+c.ready(c.new))
			select {
			case <-done:
				fewest <- least
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	defer func() {
		close(done)
		if least := <-fewest; least < floor {
			c.t.Errorf("the ready nodes fell to %d, below %d", least, floor)
		}
	}()
	work()
}

func TestAMoveWaitsUntilTheNewNodesTakePods(t *testing.T) {
	eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
		c.claim(onOld + sixNodes)
		c.run(0, "apply --yes")

		drainers := testcloud.NewDrainers(c.Sim)
		drainers.Of(c.new).ReadyAfter, c.env.NewDrainer = 15*time.Minute, drainers.New
		c.claim(onNew + sixNodes)
		c.run(1, "apply --yes --timeout 10m", "not deleted, because the run ended")
		c.wantReady(6, 6)
		c.run(0, "apply --yes --timeout 10m")
		c.wantReady(0, 6)
	})
}

func TestAProtectedClaimMovesAndLeavesNoPool(t *testing.T) {
	eachWithTwoClusters(t, func(t *testing.T, c twoClusters) {
		c.claim(onOld + sixNodes + ", deletionProtection: true")
		c.run(0, "apply --yes")
		c.claim(onNew + ", scaling: {replicas: 0}, deletionProtection: true")
		c.run(1, "plan", "deletion protection is on")
		c.claim(onNew + sixNodes + ", deletionProtection: true")
		c.keeping(6, func() { c.run(0, "apply --yes", "2 done") })
		if pools := c.Pools(c.old); len(pools) > 0 {
			t.Errorf("the old pool is left: %+v", pools)
		}
	})
}

func TestAMoveSparesAShieldedNode(t *testing.T) {
	eachWithTwoClusters(t, func(t *testing.T, c twoClusters) {
		if c.cloud.Name != nodepool.Tencent {
			t.Skip("only TKE shields nodes in the cloud")
		}
		c.claim(onOld + sixNodes)
		c.run(0, "apply --yes")
		shielded := c.Pools(c.old)[0].Nodes[0].ID
		c.ProtectNode(shielded, true)
		c.claim(onNew + sixNodes)
		c.run(1, "apply --yes --timeout 30m", "could not be emptied", shielded)
		c.wantReady(1, 6)
		c.ProtectNode(shielded, false)
		c.run(0, "apply --yes")
		c.wantReady(0, 6)
	})
}

func TestAClaimMakesBeforeItBreaks(t *testing.T) {
	for name, tc := range map[string]struct {
		placed       string
		inOld, inNew int
	}{
		"AddAPlacement":    {onBoth, 3, 3},
		"EmptyAPlacement":  {emptyOld, 0, 6},
		"ChangeTheCluster": {onNew, 0, 6},
	} {
		t.Run(name, func(t *testing.T) {
			eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
				c.claim(onOld + sixNodes)
				c.run(0, "apply --yes")
				c.claim(tc.placed + sixNodes)
				c.keeping(6, func() {
					c.run(2, "plan", fmt.Sprintf("warning: keeps %d nodes until", 6-tc.inOld))
					c.describe("new", c.new, c.cloud.LargeType, strings.Replace(c.cloud.Spec().Login.KeyPair, "k", "kk", 1))
					c.run(1, "apply --yes", "because another of the claim's pools has failed")
					c.wantReady(6, 0)

					c.describe("new", c.new, c.cloud.LargeType, c.cloud.Spec().Login.KeyPair)
					c.run(0, "apply --yes", "2 done")
				})
				c.wantReady(tc.inOld, tc.inNew)
				c.run(0, "plan", "No changes")
			})
		})
	}
}

func TestASoldOutDestinationAndAChangeOfMind(t *testing.T) {
	eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
		c.claim(onOld + sixNodes)
		c.run(0, "apply --yes")
		c.LimitStock(c.cloud.LargeType, 4)
		c.keeping(6, func() {
			c.claim(emptyOld + sixNodes)
			c.run(1, "apply --yes --timeout 10m", "shortage (Stock)", "not scaled in, because the run ended")
			c.wantReady(6, 4)
			c.run(1, "apply --yes --timeout 10m", "keeps 2 nodes")
			c.wantReady(2, 4)
			c.claim(onOld + sixNodes)
			c.run(0, "apply --yes")
		})
		c.wantReady(6, 0)
	})
}

func TestALowerSizeAppliesDuringAStalledMove(t *testing.T) {
	eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
		c.claim(onOld + sixNodes)
		c.run(0, "apply --yes")
		c.LimitStock(c.cloud.LargeType, 0)
		c.claim(emptyOld + ", scaling: {replicas: 4}")
		c.run(1, "apply --yes --timeout 10m")
		c.wantReady(4, 0)
	})
}

func TestAMoveDoesNotWaitForThePoolThatItLeaves(t *testing.T) {
	eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
		c.LimitStock(c.cloud.Type, 4)
		c.claim(onOld + sixNodes)
		c.run(1, "apply --yes --timeout 10m")
		c.claim(emptyOld + sixNodes)
		c.keeping(4, func() { c.run(0, "apply --yes --timeout 10m") })
		c.wantReady(0, 6)
	})
}

func TestNodesAreCountedAgainAfterTheAnswer(t *testing.T) {
	eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
		c.claim(onBoth + sixNodes)
		c.run(0, "apply --yes")
		c.Resize(c.Pools(c.old)[0].ID, 6)
		time.Sleep(10 * time.Minute)
		c.answer(func() {
			c.LimitStock(c.cloud.LargeType, 0)
			c.Resize(c.Pools(c.new)[0].ID, 0)
			time.Sleep(time.Minute)
		})
		c.run(1, "apply --timeout 10m", "scaling.replicas: 6 -> 3", "not scaled in")
		c.wantReady(6, 0)
	})
}

func TestCoverStaysUntilStockReturns(t *testing.T) {
	eachWithTwoClusters(t, func(t *testing.T, c twoClusters) {
		c.LimitStock(c.cloud.LargeType, 1)
		c.claim(onBoth + sixNodes)
		c.run(1, "apply --yes --timeout 10m")
		c.run(1, "apply --yes --timeout 10m", "scaling.replicas: 3 -> 5")
		c.wantReady(5, 1)
		c.keeping(6, func() {
			c.run(0, "plan", "No changes")
			c.run(1, "apply --yes --timeout 10m")
			if removals := c.Removals(); len(removals) > 0 {
				t.Errorf("%d nodes were removed", len(removals))
			}
			c.RestoreStock(c.cloud.LargeType)
			time.Sleep(30 * time.Minute)
			c.run(0, "apply --yes", "scaling.replicas: 5 -> 3")
		})
		c.wantReady(3, 3)
	})
}

func TestAnAutoscaledClaimMovesAtItsPresentSize(t *testing.T) {
	eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
		c.autoscaledTo(8, twoToTen)
		c.claim(onNew + twoToTen)
		c.keeping(8, func() { c.run(0, "apply --yes", "min is 8 until", "2 done") })
		c.wantReady(0, 8)
		c.run(0, "plan", "No changes")
	})
}

// loseOldAfterTheAnswer makes the old cluster's API fail for a while, once the plan is confirmed.
func (c twoClusters) loseOldAfterTheAnswer(outage time.Duration) {
	var until atomic.Int64
	c.Intercept(func(call sim.Call) sim.Fault {
		if call.ClusterID == c.old && time.Now().Unix() < until.Load() {
			return sim.Fault{Kind: sim.LoseRequest}
		}
		return sim.Fault{}
	})
	c.answer(func() { until.Store(time.Now().Add(outage).Unix()) })
}

func TestAMoveKeepsItsSizeThroughABriefOutage(t *testing.T) {
	eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
		c.autoscaledTo(8, twoToTen)
		c.claim(onNew + twoToTen)
		c.loseOldAfterTheAnswer(10 * time.Second)
		c.keeping(8, func() { c.run(0, "apply", "2 done") })
		c.wantReady(0, 8)
	})
}

func TestAPoolThatCannotBeReadIsNotDeleted(t *testing.T) {
	eachWithTwoClusters(t, func(_ *testing.T, c twoClusters) {
		c.autoscaledTo(8, twoToTen)
		c.claim(onNew + twoToTen)
		c.loseOldAfterTheAnswer(20 * time.Minute)
		c.keeping(8, func() {
			c.run(1, "apply", `not deleted, because the nodes in cluster "old" could not be counted`)
			c.wantReady(8, 8)
			time.Sleep(20 * time.Minute)
			c.run(0, "apply --yes")
		})
		if pools := c.Pools(c.old); len(pools) > 0 {
			c.t.Errorf("the old pool is left: %+v", pools)
		}
	})
}

func TestRetriesOfAStalledMoveOrderNoMore(t *testing.T) {
	const twoToFifty = ", scaling: {autoscaling: {min: 2, max: 50}}"
	eachWithTwoClusters(t, func(t *testing.T, c twoClusters) {
		c.autoscaledTo(8, twoToFifty)
		c.claim(emptyOld + twoToFifty)
		c.LimitStock(c.cloud.LargeType, 0)
		for try := range 3 {
			c.run(1, "apply --yes --timeout 5m")
			if desired := c.Pools(c.new)[0].Desired; desired != 8 {
				t.Fatalf("try %d: %d nodes are ordered, want 8", try, desired)
			}
		}
		c.wantReady(8, 0)
	})
}

func TestAHeldPoolKeepsItsBoundsWhileTheNewOneIsBroken(t *testing.T) {
	for name, tc := range map[string]struct {
		placed             string
		min, nodes, endMax int
	}{
		"HeldNodes":   {emptyOld, 2, 2, 0},
		"AboveItsMin": {emptyOld, 2, 8, 0},
		"OnlyItsMax":  {onBoth, 0, 4, 5},
		"Empty":       {emptyOld, 0, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			eachWithTwoClusters(t, func(t *testing.T, c twoClusters) {
				scaling := fmt.Sprintf(", scaling: {autoscaling: {min: %d, max: 10}}", tc.min)
				c.autoscaledTo(tc.nodes, scaling)
				c.claim(tc.placed + scaling)
				c.describe("new", c.new, c.cloud.LargeType, strings.Replace(c.cloud.Spec().Login.KeyPair, "k", "kk", 1))
				c.run(1, "apply --yes", "not scaled in, because another of the claim's pools has failed")
				if old := c.Pools(c.old)[0]; old.Min != tc.min || old.Max != 10 {
					t.Errorf("the old pool has the bounds %d..%d, want %d..10", old.Min, old.Max, tc.min)
				}

				c.describe("new", c.new, c.cloud.LargeType, c.cloud.Spec().Login.KeyPair)
				c.keeping(tc.nodes, func() { c.run(0, "apply --yes", "2 done") })
				if old := c.Pools(c.old)[0]; old.Max != tc.endMax {
					t.Errorf("the old pool ends with a max of %d, want %d", old.Max, tc.endMax)
				}
				c.run(0, "plan", "No changes")
			})
		})
	}
}

func TestAnEmptyPoolOutlastsABrokenSuccessor(t *testing.T) {
	const fromZero = ", scaling: {autoscaling: {min: 0, max: 10}}"
	eachWithTwoClusters(t, func(t *testing.T, c twoClusters) {
		c.autoscaledTo(0, fromZero)
		c.claim(onNew + fromZero)
		c.describe("new", c.new, c.cloud.LargeType, strings.Replace(c.cloud.Spec().Login.KeyPair, "k", "kk", 1))
		c.run(1, "apply --yes", "not deleted, because another of the claim's pools has failed")
		if pools := c.Pools(c.old); len(pools) != 1 || pools[0].Deleting {
			t.Errorf("the old cluster has %+v, want its pool", pools)
		}
	})
}
