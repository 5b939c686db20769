package nodepool_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/auth/signer"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/request"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestRolloutReplacesEachNodeOnce(t *testing.T) {
	cases := map[string]struct {
		size               int
		surge, unavailable string
		// peak and trough are the most nodes, and the fewest that serve.
		peak, trough int
	}{
		"OneByOne":         {3, "1", "0", 4, 3},
		"Numbers":          {6, "2", "1", 8, 5},
		"Percentages":      {10, "25%", "25%", 13, 8},
		"NoSurge":          {3, "0", "1", 3, 2},
		"RoundsDownToZero": {3, "0", "10%", 3, 2},
		"AllAtOnce":        {4, "100%", "0", 8, 4},
		"SurgeAboveSize":   {1, "5", "0", 2, 1},
		"SizeZero":         {0, "25%", "0", 0, 0},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(r *roller) {
				r.replicas(tc.size)
				r.limits(tc.surge, tc.unavailable)
				old, before := r.settle(), r.pool()
				r.change()
				if plan := r.plan(); tc.size > 0 && (plan.Rollout == nil || plan.Rollout.Nodes != tc.size || plan.Rollout.Successor != r.successor) {
					r.Errorf("the plan shows the rollout %+v", plan.Rollout)
				}
				peak, trough := 0, tc.size
				r.until("the end", func() bool {
					serving := slices.DeleteFunc(r.work.KubeNodes(), func(m nodepool.KubeNode) bool { return !m.Ready || m.Unschedulable })
					peak, trough = max(peak, len(r.nodeIDs())), min(trough, len(serving))
					if !r.last.Done && (r.last.State == nodepool.StateNeedsNewPool || r.last.State == nodepool.StateNodesOutdated) || !r.last.Ready && tc.trough == tc.size {
						r.fail("a healthy rollout shows as %s, ready=%t", r.last.State, r.last.Ready)
					}
					return r.last.Done
				})
				r.finish(tc.size)
				same(r.fixture, "peak, trough, survivors and removals", []int{peak, trough, r.survivors(old), len(r.sim.Removals())}, []int{tc.peak, tc.trough, 0, tc.size})
				same(r.fixture, "a new id", r.pool().ID != before.ID, r.successor)
				same(r.fixture, "a suffixed name", r.pool().Name == "web-g2", r.successor)
			})
		})
	}
}

func TestRolloutShieldsNodesAndRestoresTheBounds(t *testing.T) {
	for name, size := range map[string]int{"AtMin": 3, "Between": 4, "AtMax": 5} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(r *roller) {
				old := r.autoscaled(3, 5, size)
				r.change()
				r.midway()
				if i := slices.IndexFunc(r.work.KubeNodes(), func(m nodepool.KubeNode) bool { return !m.ScaleDownDisabled }); i >= 0 {
					r.fail("node %d is not shielded", i)
				}
				r.finish(size)
				same(r.fixture, "survivors", r.survivors(old), 0)
			})
		})
	}
}

func TestRolloutKeepsWhatTheAutoscalerAdds(t *testing.T) {
	for name, tc := range map[string]struct{ add, want int }{"BelowMax": {2, 5}, "PastMax": {3, 6}} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(r *roller) {
				r.autoscaled(2, 6, 3)
				r.change()
				r.midway()
				r.sim.Resize(r.newest().ID, r.newest().Desired+tc.add)
				r.finish(tc.want)
			})
		})
	}
}

func TestRolloutDoesNotUndoAnAutoscalerThatRacesItsSurge(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.autoscaled(2, 9, 3)
		r.change()
		r.until("wide bounds", func() bool { return r.sim.Pools(r.cloud.ClusterID)[0].Min == 0 })
		// The pools have been read, and the surge is due, when the nodes are listed.
		raced := false
		r.sim.Intercept(func(call sim.Call) sim.Fault {
			if !raced && (call.Operation == "ListNodes" || call.Operation == "DescribeClusterInstances") {
				raced = true
				r.sim.Resize(r.newest().ID, r.newest().Desired+4)
			}
			return sim.Fault{}
		})
		if _, err := r.client.Apply(r.Context(), r.req); err != nil {
			r.Fatal(err)
		}
		same(r.fixture, "removals", len(r.sim.Removals()), 0)
		r.finish(6)
	})
}

func TestRolloutOfSeveralScaleGroups(t *testing.T) {
	eachWay(t, func(r *roller) {
		if r.cloud.Name != nodepool.Huawei {
			return
		}
		r.spec.Network.Zones = []string{sim.HuaweiZone}
		r.spec.Huawei.ScaleGroups = []nodepool.HuaweiScaleGroup{{Name: "second", InstanceType: r.cloud.Type, Zone: sim.HuaweiZone2, Autoscaling: &nodepool.Bounds{Max: 6}}}
		r.autoscaled(1, 6, 2)
		growScaleGroup(r, "second", 4)
		old := r.settle()
		same(r.fixture, "the last node's group", r.pool().Nodes[3].Group, "second")
		r.change()
		r.finish(4)
		same(r.fixture, "survivors", r.survivors(old), 0)
	})
}

// growScaleGroup takes a CCE pool to the size through one group, as the autoscaler does.
func growScaleGroup(r *roller, group string, size int) {
	path := fmt.Sprintf("/api/v3/projects/%s/clusters/%s/nodepools/%s/operation/scale", sim.HuaweiProject, r.cloud.ClusterID, r.pool().ID)
	unsigned := request.NewHttpRequestBuilder().WithMethod(http.MethodPost).WithEndpoint(testcloud.Endpoint).WithPath(path).
		AddHeaderParam("Content-Type", "application/json").
		WithBody("body", json.RawMessage(fmt.Sprintf(`{"kind":"NodePool","apiVersion":"v3","spec":{"desiredNodeCount":%d,"scaleGroups":[%q]}}`, size, group))).Build()
	signature, signErr := signer.Sign(unsigned, sim.AccessKey, sim.SecretKey)
	call, err := unsigned.ConvertRequest()
	if err != nil || signErr != nil {
		r.Fatal(err, signErr)
	}
	for name, value := range signature {
		call.Header.Set(name, value)
	}
	reply := httptest.NewRecorder()
	if r.sim.ServeHTTP(reply, call); reply.Code >= http.StatusBadRequest {
		r.Fatal(reply.Body)
	}
}

func TestRolloutFollowsASizeEditMidway(t *testing.T) {
	cases := map[string]struct {
		autoscaled bool
		edit       func(*roller)
		want       int
	}{
		"More":          {false, func(r *roller) { r.replicas(7) }, 7},
		"Fewer":         {false, func(r *roller) { r.replicas(1) }, 1},
		"None":          {false, func(r *roller) { r.replicas(0) }, 0},
		"ToAutoscaling": {false, func(r *roller) { r.autoscale(1, 9) }, 4},
		"ToFixed":       {true, func(r *roller) { r.replicas(3) }, 3},
		"HigherMin":     {true, func(r *roller) { r.autoscale(8, 9) }, 8},
		"LowerMax":      {true, func(r *roller) { r.autoscale(0, 2) }, 2},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(r *roller) {
				if r.replicas(4); tc.autoscaled {
					r.autoscale(4, 6)
				}
				r.settle()
				r.change()
				r.midway()
				tc.edit(r)
				r.finish(tc.want)
			})
		})
	}
}

func TestRolloutFollowsATemplateEditMidway(t *testing.T) {
	for name, edit := range map[string]func(*roller){
		"InPlace": func(r *roller) { r.spec.Scripts.PostInstall = "true" },
		"NewPool": func(r *roller) { r.spec.Billing.Spot = &nodepool.Spot{MaxPrice: "1"}; r.setType(r.cloud.LargeType) },
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(r *roller) {
				r.settle()
				r.change()
				r.midway()
				earlier := r.nodeIDs()
				edit(r)
				r.finish(3)
				same(r.fixture, "survivors", r.survivors(earlier), 0)
			})
		})
	}
}

func TestRolloutRevertKeepsTheNodesThatMatch(t *testing.T) {
	for name, start := range map[string]func(*roller){
		"Fixed":      func(*roller) {},
		"Autoscaled": func(r *roller) { r.autoscale(3, 5) },
		"OSLeftOpen": func(r *roller) { r.spec.OS = ""; r.settle() },
		"Adopted": func(r *roller) {
			r.spec.UpdateStrategy.Type = ""
			r.adopt(sim.ConsolePool{Name: "old", Size: 3})
			r.enable()
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(r *roller) {
				start(r)
				if name != "Adopted" {
					r.settle()
				}
				old, before := r.nodeIDs(), r.pool()
				otherOS := r.cloud.OS
				if before.OS == otherOS {
					otherOS = r.cloud.OtherOS
				}
				if r.change(); !r.successor {
					r.spec.OS = otherOS
				}
				r.midway()
				r.setType(before.InstanceTypes[0])
				r.spec.OS = before.OS
				r.finish(3)
				same(r.fixture, "survivors", r.survivors(old), 2)
				same(r.fixture, "id and name", []string{r.pool().ID, r.pool().Name}, []string{before.ID, before.Name})
			})
		})
	}
}

func TestRolloutPausesAndResumes(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.autoscaled(2, 5, 3)
		r.spec.UpdateStrategy.Paused = true
		r.change()
		r.holds(nodepool.StatePaused)
		same(r.fixture, "nodes while paused from the start", len(r.nodeIDs()), 3)

		r.spec.UpdateStrategy.Paused = false
		r.midway()
		r.spec.UpdateStrategy.Paused = true
		r.holds(nodepool.StatePaused)
		if r.cordoned() > 0 || !r.last.Done || !r.last.Ready || r.last.Action != nodepool.ActionNone {
			r.fail("paused with %d cordons and the plan %+v", r.cordoned(), r.last)
		}
		r.spec.UpdateStrategy.Paused = false
		r.finish(3)
	})
}

func TestRolloutSwitchedOffMidwayReplacesNoMore(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.replicas(4)
		old := r.settle()
		r.change()
		r.midway()
		r.spec.UpdateStrategy.Type = nodepool.Manual
		// The surge is given back, which costs one more outdated node.
		same(r.fixture, "nodes and survivors", []int{len(r.settle()), r.survivors(old)}, []int{4, 2})
		r.holds(nodepool.StateNodesOutdated)
		if err := r.work.Untidy(); err != nil || r.last.Action != nodepool.ActionNone || r.last.Status.Nodes.Outdated != 2 {
			r.fail("%v, with the plan %+v", err, r.last)
		}
		r.wantQuiet()

		r.replicas(3)
		same(r.fixture, "nodes and survivors after a scale-in", []int{len(r.settle()), r.survivors(old)}, []int{3, 1})
		r.enable()
		r.finish(3)
	})
}

func TestRolloutEndsWhenDrainingIsSkipped(t *testing.T) {
	eachWay(t, func(r *roller) {
		r.settle()
		r.change()
		r.midway()
		r.spec.UpdateStrategy.Type, r.spec.Drain = nodepool.Manual, &nodepool.Drain{Skip: new(true)}
		says(r.fixture, strings.Join(r.plan().Warnings, "\n"), "cordoned", "without draining")
		same(r.fixture, "nodes", len(r.settle()), 3)
		r.wantQuiet()
	})
}

func TestRolloutIgnoresWhatLeavesNodesCurrent(t *testing.T) {
	drift := func(r *roller) {
		r.spec.OS = r.pool().OS
		r.settle()
		other := r.cloud.OtherOS
		if r.spec.OS == other {
			other = r.cloud.OS
		}
		r.sim.EditPool(r.pool().ID, func(p *sim.PoolEdit) { p.OS = other })
	}
	cases := map[string]struct{ start, edit func(*roller) }{
		"Password": {func(r *roller) { r.spec.Login = nodepool.Login{Password: "First-pass1"} }, func(r *roller) { r.spec.Login.Password = "Second-pass2" }},
		"KeyPair": {func(*roller) {}, func(r *roller) {
			r.spec.Login.KeyPair = map[nodepool.Cloud]string{nodepool.Tencent: sim.TencentKeyPair2, nodepool.Huawei: sim.HuaweiKeyPair2}[r.cloud.Name]
		}},
		"LabelsAndTags":         {func(*roller) {}, func(r *roller) { r.spec.Labels, r.spec.Tags = nodepool.Labels{"a": "b"}, nodepool.TextMap{"c": "d"} }},
		"Drift":                 {func(*roller) {}, drift},
		"DriftAfterAdoption":    {func(r *roller) { r.adopt(sim.ConsolePool{Name: "old", Size: 3}); r.enable() }, drift},
		"DriftAfterNamingTheOS": {func(r *roller) { r.spec.OS = "" }, drift},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			eachCloud(t, func(f *fixture) {
				r := newRoller(f)
				tc.start(r)
				old := r.settle()
				tc.edit(r)
				r.finish(3)
				same(f, "nodes", r.nodeIDs(), old)
				same(f, "the pool's OS", r.pool().OS, r.spec.OS)
			})
		})
	}
}

func TestRolloutSuccessorOutlivesTheOldExternalName(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		r := newRoller(f)
		oldID := r.adopt(sim.ConsolePool{Name: "old", Size: 2})
		r.enable()
		r.setType(otherType(r))
		r.finish(2)
		// GitOps still applies the old id and name, and a restore has lost the record.
		r.req.AdoptID, r.req.Record, r.spec.Name = oldID, nodepool.Record{}, "old"
		r.wantQuiet()
		same(f, "name and state", []string{r.pool().Name, string(r.plan().State)}, []string{"old-g2", "UpToDate"})
	})
}

func TestRolloutSuccessorKeepsWhatTheSpecLeavesAlone(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		r := newRoller(f)
		r.spec.OS, r.spec.MaxPods, r.spec.SystemDisk.SizeGiB = r.cloud.OtherOS, new(64), new(120)
		r.spec.Login, r.spec.KubeletArgs = nodepool.Login{Password: "First-pass1"}, nodepool.TextMap{"cpu-manager-policy": "static"}
		r.spec.Machine = nodepool.Machine{CPU: new(2), MemoryGiB: new(4)}
		if r.cloud.Name == nodepool.Huawei {
			r.spec.Network.Zones = []string{sim.HuaweiZone}
		}
		r.settle()
		export := func() nodepool.Spec {
			pools, err := r.client.Export(r.Context(), r.cloud.ClusterID)
			if err != nil || len(pools) != 1 {
				r.Fatalf("Export: %d pools, %v", len(pools), err)
			}
			return pools[0].Spec
		}
		want := export()

		r.spec.OS, r.spec.MaxPods, r.spec.SystemDisk.SizeGiB = "", nil, nil
		r.spec.Machine = nodepool.Machine{CPU: new(4), MemoryGiB: new(8)}
		r.settle()
		got := export()
		if slices.Equal(got.Machine.InstanceTypes, want.Machine.InstanceTypes) {
			r.fail("the pool still has %v", got.Machine.InstanceTypes)
		}
		want.Name, want.Machine = "web-g2", got.Machine
		same(f, "the successor", got, want)
		same(f, "removals", len(r.sim.Removals()), 3)
		r.wantQuiet()
	})
}

func otherType(r *roller) string {
	if r.spec.Machine.InstanceTypes[0] == r.cloud.Type {
		return r.cloud.LargeType
	}
	return r.cloud.Type
}

func TestRolloutMakesOneSuccessorWhenTheListLags(t *testing.T) {
	for name, reverts := range map[string]bool{"GoesOn": false, "RevertedMeanwhile": true} {
		t.Run(name, func(t *testing.T) {
			eachCloud(t, func(f *fixture) {
				r := newRoller(f)
				r.crashing = true
				r.settle()
				r.sim.ResetCalls()
				r.sim.SetListLag(30 * time.Second)
				r.sim.Intercept(sim.Once(r.cloud.CreateCall, sim.Fault{Kind: sim.LoseReply}))
				r.setType(r.cloud.LargeType)
				r.until("the create", func() bool { return len(r.sim.Writes()) > 0 })
				if reverts {
					r.setType(r.cloud.Type)
				}
				r.settle()
				creates := slices.DeleteFunc(r.sim.Writes(), func(c sim.Call) bool { return c.Operation != r.cloud.CreateCall })
				same(f, "creates", len(creates), 1)
				r.finish(3)
			})
		})
	}
}
