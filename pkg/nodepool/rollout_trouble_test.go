package nodepool_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func TestRolloutStallsWithTheOldNodesServing(t *testing.T) {
	cases := map[string]struct {
		trouble func(r *roller, on bool)
		says    string
		// cure is what else a node that came during the trouble needs.
		cure func(r *roller, id string)
	}{
		"SoldOut": {
			trouble: func(r *roller, on bool) {
				for _, instanceType := range []string{r.cloud.Type, r.cloud.LargeType} {
					if r.sim.RestoreStock(instanceType); on {
						r.sim.LimitStock(instanceType, 0)
					}
				}
			},
			says: "new nodes are not arriving: ", cure: func(*roller, string) {},
		},
		"FailedBoots": {
			trouble: func(r *roller, on bool) { r.sim.FailBoots(r.cloud.ClusterID, on) },
			says:    "has failed", cure: func(r *roller, id string) { r.sim.DeleteNode(id) },
		},
		"NeverReady": {
			trouble: func(r *roller, on bool) { r.work.NeverReady = on },
			says:    "is not Ready", cure: func(r *roller, id string) { r.work.SetReady(id, true) },
		},
	}
	for name, tc := range cases {
		for _, ending := range []string{"Cured", "Reverted", "RevertedAutoscaled"} {
			t.Run(name+ending, func(t *testing.T) {
				eachWay(t, func(r *roller) {
					if ending == "RevertedAutoscaled" {
						r.autoscale(3, 6)
					}
					old := r.settle()
					r.work.KubeNodes()
					tc.trouble(r, true)
					r.change()
					r.reach(nodepool.StateStalled, tc.says)
					r.holds(nodepool.StateStalled)
					if r.survivors(old) != 3 || r.cordoned() > 0 || !r.last.Ready {
						r.fail("stalled with %d old nodes, %d cordons, ready=%t", r.survivors(old), r.cordoned(), r.last.Ready)
					}
					if ending == "Cured" {
						tc.trouble(r, false)
						tc.cure(r, r.nodeIDs()[len(r.nodeIDs())-1])
						r.finish(3)
						return
					}
					r.revert()
					r.finish(3)
					same(r.fixture, "nodes", r.nodeIDs(), old)
				})
			})
		}
	}
}

func TestRolloutWaitsForABudgetAndNamesThePods(t *testing.T) {
	eachWay(t, func(r *roller) {
		old := r.settle()
		r.work.Budget, r.crashing = 0, false
		r.change()
		r.reach(nodepool.StateDraining, "pod default/web-"+slices.Min(old)+"-0: its disruption budget")
		message := r.last.Message
		r.holds(nodepool.StateDraining)
		same(r.fixture, "the message", r.last.Message, message)
		r.work.Budget = 1
		r.finish(3)
	})
}

func TestRolloutRemovesNothingInAnOutage(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.limits("100%", "0")
		old := r.settle()
		for _, id := range old {
			r.work.SetReady(id, false)
		}
		r.work.NeverReady = true
		r.change()
		r.reach(nodepool.StateStalled, "is not Ready")
		same(r.fixture, "survivors", r.survivors(old), 3)
	})
}

func TestRolloutTakesUselessNodesFirst(t *testing.T) {
	eachWay(t, func(r *roller) {
		old := r.settle()
		r.work.SetReady(old[2], false)
		r.work.Cordon(old[1], true)
		r.change()
		r.finish(3)
		removals := r.sim.Removals()
		same(r.fixture, "order", []string{removals[0].Node.ID, removals[1].Node.ID}, []string{old[2], old[1]})
	})
}

func TestRolloutTouchesNothingWithTheWrongKubeconfig(t *testing.T) {
	for name, edit := range map[string]func(*roller){
		"Rollout":  func(r *roller) { r.change() },
		"ScaleIn":  func(r *roller) { r.replicas(1) },
		"Deletion": func(r *roller) { r.req.Intent = nodepool.Remove },
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(r *roller) {
				old := r.settle()
				r.req.Drainer = testcloud.NewWorkload(r.sim, r.sim.AddCluster(sim.ClusterSpec{Cloud: sim.Tencent})).Drainer
				edit(r)
				r.reach(nodepool.StateStalled, "none of the nodes is in the kubeconfig's cluster")
				r.holds(nodepool.StateStalled)
				same(r.fixture, "nodes", r.nodeIDs(), old)
			})
		})
	}
}

func TestRolloutStillScalesOutWhileTheClusterIsUnreachable(t *testing.T) {
	eachWay(t, func(r *roller) {
		old := r.settle()
		r.work.Err = errors.New("certificate expired")
		r.change()
		r.replicas(5)
		r.reach(nodepool.StateStalled, "or set drain.skip")
		if err := r.last.Err(); !errors.Is(err, r.work.Err) || len(r.nodeIDs()) != 5 || r.survivors(old) != 3 {
			r.fail("got %v with the nodes %v", err, r.nodeIDs())
		}
		r.work.Err = nil
		r.finish(5)
	})
}

func TestRolloutDeletedMidwayLeavesNoPool(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.autoscaled(2, 5, 3)
		r.change()
		r.midway()
		r.req.Intent = nodepool.Remove
		r.gone()
	})
}

func TestRolloutDrainsAScaleInOrDeletionAndCanBeCancelled(t *testing.T) {
	cases := map[string]struct {
		autoscaled bool
		edit       func(*roller)
		left       int
	}{
		"ScaleIn":            {false, func(r *roller) { r.replicas(1) }, 1},
		"ScaleToZero":        {false, func(r *roller) { r.replicas(0) }, 0},
		"LowerMax":           {true, func(r *roller) { r.autoscale(1, 2) }, 2},
		"Deletion":           {false, func(r *roller) { r.req.Intent = nodepool.Remove }, 0},
		"AutoscaledDeletion": {true, func(r *roller) { r.req.Intent = nodepool.Remove }, 0},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			eachCloud(t, func(f *fixture) {
				r := newRoller(f)
				if r.spec.UpdateStrategy.Type = ""; tc.autoscaled {
					r.autoscale(3, 5)
				}
				old, scaling := r.settle(), r.spec.Scaling
				r.work.Budget = 0
				tc.edit(r)
				r.reach(nodepool.StateDraining, "disruption budget")
				r.holds(nodepool.StateDraining)
				same(f, "cordons", r.cordoned(), 3-tc.left)

				r.req.Intent, r.spec.Scaling = nodepool.Ensure, scaling
				r.finish(3)
				same(f, "nodes after cancelling", r.nodeIDs(), old)

				r.work.Budget, r.crashing = 1, true
				if tc.edit(r); r.req.Intent == nodepool.Remove {
					r.gone()
				} else {
					r.finish(tc.left)
				}
			})
		})
	}
}

func TestRolloutScaleInWithdrawsOrdersBeforeItDrains(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		r := newRoller(f)
		r.settle()
		r.sim.LimitStock(r.cloud.Type, 0)
		r.replicas(6)
		r.until("the shortage", func() bool { return r.last.Status.Shortage != nil })
		r.replicas(2)
		r.finish(2)
		same(f, "removals", len(r.sim.Removals()), 1)
	})
}

func TestRolloutOfAnAdoptedPoolSparesManualNodes(t *testing.T) {
	eachWay(t, func(r *roller) {
		id := r.adopt(sim.ConsolePool{Name: "old", Size: 3, Min: 3, Max: 3})
		// The console leaves the minimum in place when the autoscaler is switched off.
		r.sim.EditPool(id, func(p *sim.PoolEdit) { p.Autoscaling = false })
		r.replicas(3)
		r.spec.Huawei.Priority, r.spec.Huawei.ScaleDownCooldownMinutes = nil, nil
		var manual []string
		if r.cloud.Name == nodepool.Tencent {
			manual = append(manual, r.sim.AddManualNode(id).ID)
		}
		old := r.nodeIDs()
		r.enable()
		r.limits("0", "1")
		if r.spec.Scripts.PostInstall = "true"; r.successor {
			r.setType(otherType(r))
		}
		r.finish(3)
		same(r.fixture, "survivors", []int{r.survivors(old), r.survivors(manual)}, []int{len(manual), len(manual)})
	})
}

func TestRolloutNeedsALoginOnlyForASuccessor(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		r := newRoller(f)
		r.adopt(sim.ConsolePool{Name: "old", Size: 2, Password: true})
		r.enable()
		r.spec.Scripts.PostInstall = "true"
		r.finish(2)

		old := r.nodeIDs()
		r.setType(otherType(r))
		r.spec.Scripts.PostInstall, r.spec.Labels = "false", nodepool.Labels{"a": "b"}
		r.holds(nodepool.StateRefused)
		says(f, r.last.Message, "cannot make the successor pool", "login")
		same(f, "nodes and labels", append(r.nodeIDs(), r.labels()["a"]), append(old, "b"))

		r.spec.Login = r.cloud.Spec().Login
		r.finish(2)
	})
}

func TestRolloutRefusesAPrepaidPool(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.spec.UpdateStrategy.Type, r.spec.Billing.Prepaid = "", &nodepool.Prepaid{Months: 1}
		old := r.settle()
		r.enable()
		r.change()
		r.fails(nil, "would discard prepaid servers")

		r.spec.Billing.Prepaid = nil
		r.holds(nodepool.StateNeedsNewPool)
		says(r.fixture, r.last.Message, "never discards prepaid servers")
		same(r.fixture, "nodes", r.nodeIDs(), old)

		driver := r.cloud.Driver(r, r.sim)
		pools, listErr := driver.List(r.Context(), r.cloud.ClusterID)
		nodes, err := driver.Nodes(r.Context(), pools[0])
		if err != nil || listErr != nil || len(nodes) != 3 || !nodes[0].Prepaid {
			r.Errorf("the driver reports %+v, %v, %v; want prepaid nodes", nodes, listErr, err)
		}
	})
}

// converted reports one server as prepaid, as after a change of billing in the console.
type converted struct {
	nodepool.Driver
	id string
}

func (d converted) Nodes(ctx context.Context, pool driver.Pool) ([]driver.Node, error) {
	nodes, err := d.Driver.Nodes(ctx, pool)
	for i := range nodes {
		nodes[i].Prepaid = nodes[i].ID == d.id
	}
	return nodes, err
}

func TestRolloutLeavesAPrepaidNodeOfAnHourlyPool(t *testing.T) {
	eachWay(t, func(r *roller) {
		old := r.settle()
		r.client, r.crashing = nodepool.NewClient(converted{r.cloud.Driver(r, r.sim), old[0]}, nodepool.Options{}), false
		r.change()
		same(r.fixture, "nodes and survivors", []int{len(r.settle()), r.survivors(old), r.survivors(old[:1])}, []int{3, 1, 1})
		r.sim.ResetCalls()
		r.holds(nodepool.StateNodesOutdated)
		r.wantWrites(0)
		says(r.fixture, r.last.Message, "1 node", "prepaid")
		if err := r.work.Untidy(); err != nil {
			r.Error(err)
		}
	})
}

func TestRolloutCarriesDeletionProtectionOver(t *testing.T) {
	eachWay(t, func(r *roller) {
		if support := r.cloud.Driver(r, r.sim).Rules().Support("deletionProtection"); support.Refused != "" {
			return
		}
		r.spec.DeletionProtection = new(true)
		r.settle()
		r.spec.DeletionProtection = nil
		r.change()
		r.midway()
		r.req.Intent = nodepool.Remove
		r.fails(nodepool.ErrProtected, "deletionProtection")
		r.req.Intent = nodepool.Ensure
		r.finish(3)
		r.req.Intent = nodepool.Remove
		r.fails(nodepool.ErrProtected, "deletionProtection")
		same(r.fixture, "cordons", r.cordoned(), 0)
	})
}

func TestRolloutOrdersNothingWithoutItsMark(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		r := newRoller(f)
		old := r.autoscaled(2, 9, 3)
		r.sim.Intercept(func(call sim.Call) sim.Fault {
			if strings.Contains(string(call.Body), nodepool.MarkPrefix+"rollout") {
				return sim.Fault{Kind: sim.VendorError, Code: "InvalidParameter", Message: "too many labels"}
			}
			return sim.Fault{}
		})
		r.spec.OS = r.cloud.OtherOS
		_, err := r.try()
		if !errors.Is(err, nodepool.ErrRejected) {
			r.Errorf("got %v, want the cloud's refusal", err)
		}
		same(f, "nodes", r.nodeIDs(), old)
	})
}
