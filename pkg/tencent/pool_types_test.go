package tencent_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func cxmSpec() nodepool.Spec {
	spec := testcloud.NativeSpec()
	spec.Tencent.Native.MachineType = "Native"
	return spec
}

func regularSpec() nodepool.Spec {
	spec := testcloud.Tencent.Spec()
	spec.Tencent.Type = nodepool.TencentRegular
	return spec
}

var specsByType = map[string]func() nodepool.Spec{"Regular": regularSpec, "Native": testcloud.NativeSpec, "Virtual": testcloud.VirtualSpec}

func TestAnotherTypeWaitsAndNothingIsWritten(t *testing.T) {
	for from, before := range specsByType {
		for to, after := range specsByType {
			if from == to {
				continue
			}
			withPool(t, from+"To"+to, before(), func(s *site) {
				s.req.Spec = after()
				if s.req.Spec.Labels = (nodepool.Labels{"edited": "yes"}); to != "Virtual" {
					s.req.Spec = rolling(s.req.Spec)
					s.req.Spec.Scaling.Replicas = new(1)
				}
				plan := s.settle()
				if change := plan.Changes[0]; plan.State != nodepool.StateNeedsNewPool || !plan.Ready || change.Field != "tencent.type" || change.From != from || change.To != to {
					s.Errorf("got %s, ready %t, with %+v", plan.State, plan.Ready, plan.Changes)
				}
				s.wantNoWrites()

				s.req.Intent, s.req.Spec.Drain = nodepool.Remove, nil
				if s.settle(); len(s.cloud.Pools(sim.TencentCluster)) > 0 {
					s.Error("the pool outlived its deletion")
				}
			})
		}
	}
}

func TestTheLiveTypeDecidesWhatIsRefused(t *testing.T) {
	withPool(t, "Native", testcloud.NativeSpec(), func(s *site) {
		s.req.Spec.Tencent.Type, s.req.Spec.Tencent.Native.AutoRepair = "", new(true)
		if plan := s.settle(); plan.State != nodepool.StateUpToDate || len(s.cloud.Writes()) != 1 {
			s.Errorf("a native field without the type: %s after %d writes", plan.State, len(s.cloud.Writes()))
		}
		s.cloud.ResetCalls()
		s.req.Spec.OS, s.req.Spec.Billing.Spot = sim.TencentOS, &nodepool.Spot{MaxPrice: "1"}
		s.wantRefused("os", "billing.spot")
	})
	withPool(t, "Virtual", testcloud.VirtualSpec(), func(s *site) {
		s.req.Spec.Tencent.Type = ""
		s.settle()
		s.req.Spec = rolling(testcloud.Tencent.Spec())
		s.req.Spec.Login = nodepool.Login{Password: "First&pass1"}
		s.wantRefused("machine.instanceTypes", "scaling.replicas", "login.password", "drain", "updateStrategy")
	})
	withPool(t, "Regular", testcloud.Tencent.Spec(), func(s *site) {
		s.req.Spec.Tencent.Native.AutoRepair = new(true)
		s.wantRefused("tencent.native.autoRepair")
	})
}

func TestNamesConflictAcrossTypes(t *testing.T) {
	for held, spec := range specsByType {
		withPool(t, held, spec(), func(s *site) {
			for wanted, spec := range specsByType {
				s.req = nodepool.Request{Owner: nodepool.Owner{Namespace: "other", Name: "web"}, Spec: spec()}
				if _, err := s.converge(time.Minute); !errors.Is(err, nodepool.ErrConflict) {
					s.Errorf("a %s pool of the same name: got %v, want a conflict", wanted, err)
				}
			}
			s.wantNoWrites()
		})
	}
}

func TestOneListServesEveryType(t *testing.T) {
	for name, tc := range map[string]struct {
		options      sim.Options
		pools, calls int
	}{
		"Hundred":          {sim.Options{}, 100, 5},
		"HundredAlternate": {sim.Options{Alternate: true}, 100, 5},
		"MoreThanAPage":    {sim.Options{}, 150, 6},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cloud := simtest.New(t, tc.options)
				cloud.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "virtual", Type: "Virtual"})
				for i := range tc.pools - 1 {
					cloud.AddPool(sim.TencentCluster, sim.ConsolePool{Name: fmt.Sprint("pool-", i), Size: 1, Type: []string{"Native", ""}[i%2]})
				}
				pools, err := connect(t, cloud, demoKeys).List(t.Context(), sim.TencentCluster)
				pools = slices.DeleteFunc(pools, func(p driver.Pool) bool { return p.State != driver.PoolActive })
				if err != nil || len(pools) != tc.pools || len(cloud.Calls()) != tc.calls {
					t.Errorf("List = %d whole pools in %d calls, %v; want %d in %d", len(pools), len(cloud.Calls()), err, tc.pools, tc.calls)
				}
			})
		})
	}
}

func TestAListThatShiftsNeverHidesAPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := simtest.New(t, sim.Options{})
		cloud.SetPageCap(4)
		d, made := connect(t, cloud, demoKeys), 0
		add := func() string {
			made++
			return cloud.AddPool(sim.TencentCluster, sim.ConsolePool{Name: fmt.Sprint("pool-", made), Type: "Native"})
		}
		var standing []string
		for range 12 {
			standing = append(standing, add())
		}
		succeeded := 0
		for round := range 40 {
			passing, pages := add(), 0
			cloud.Intercept(func(call sim.Call) sim.Fault {
				if pages++; call.Operation == "DescribeNodePools" && pages == 3 {
					if standing = append(standing, add()); round%2 == 0 {
						cloud.DeletePool(passing)
					}
				}
				return sim.Fault{}
			})
			before := slices.Clone(standing)
			pools, err := d.List(t.Context(), sim.TencentCluster)
			if errors.Is(err, nodepool.ErrBusy) {
				continue
			}
			succeeded++
			for _, id := range before {
				if !slices.ContainsFunc(pools, func(p driver.Pool) bool { return p.Status.ID == id }) {
					t.Fatalf("round %d: List = %v, and leaves out %s", round, err, id)
				}
			}
		}
		if succeeded < 20 {
			t.Errorf("only %d of 40 lists succeeded; a new pool alone must not fail one", succeeded)
		}
	})
}

func TestAVirtualPoolWithPodsIsNotDeleted(t *testing.T) {
	withPool(t, "Virtual", testcloud.VirtualSpec(), func(s *site) {
		s.cloud.RunPods(s.id, 2)
		s.req.Intent = nodepool.Remove
		if _, err := s.converge(time.Minute); !errors.Is(err, nodepool.ErrRejected) || !strings.Contains(err.Error(), "never forced out") {
			s.Errorf("got %v, want a refusal that tells of the pods", err)
		}
		if pool, _ := s.cloud.Pool(s.id); pool.ID == "" || pool.Deleting {
			s.Fatal("the pool was deleted")
		}
		s.cloud.RunPods(s.id, 0)
		time.Sleep(5 * time.Minute)
		if s.settle(); len(s.cloud.Pools(sim.TencentCluster)) > 0 {
			s.Error("the pool outlived its pods")
		}
	})
}

func TestVirtualPlans(t *testing.T) {
	withPool(t, "NoExecuteWarns", testcloud.VirtualSpec(), func(s *site) {
		s.req.Spec.Taints = []nodepool.Taint{{Key: "out", Effect: nodepool.NoExecute}}
		if plan, err := s.client.Plan(s.Context(), s.req); err != nil || len(plan.Warnings) != 1 || !strings.Contains(plan.Warnings[0], "evicts") {
			s.Errorf("got warnings %q, %v", plan.Warnings, err)
		}
	})
	withPool(t, "NewSubnetsWait", testcloud.VirtualSpec(), func(s *site) {
		s.req.Spec.Network.SubnetIDs = []string{sim.TencentSubnet2}
		if plan := s.settle(); plan.State != nodepool.StateNeedsNewPool || strings.Contains(plan.Message, "RollingUpdate") {
			s.Errorf("got %s: %s", plan.State, plan.Message)
		}
		s.wantNoWrites()
	})
	withPool(t, "FurtherSubnetGetsANode", testcloud.VirtualSpec(), func(s *site) {
		s.req.Spec.Network.SubnetIDs = []string{sim.TencentSubnet, sim.TencentSubnet2}
		if plan := s.settle(); plan.State != nodepool.StateUpToDate || len(s.cloud.Writes()) != 1 {
			s.Errorf("got %s after %d writes", plan.State, len(s.cloud.Writes()))
		}
	})
	withPool(t, "TakenSubnetIsFinal", testcloud.VirtualSpec(), func(s *site) {
		s.req = nodepool.Request{Owner: nodepool.Owner{Namespace: "team", Name: "second"}, Spec: testcloud.VirtualSpec()}
		if _, err := s.converge(time.Minute); !errors.Is(err, nodepool.ErrRejected) {
			s.Errorf("got %v, want a rejection", err)
		}
	})
}

func TestNativeNodesAreDrainedBeforeTheyGo(t *testing.T) {
	for name, tc := range map[string]struct {
		edit           func(*nodepool.Spec)
		nodes, removed int
		successor      bool
	}{
		"Template": {func(s *nodepool.Spec) { s.Tencent.Native.KernelArgs = nodepool.TextMap{"kernel.pid_max": "65535"} }, 3, 3, false},
		"GPU":      {func(s *nodepool.Spec) { s.Tencent.GPU = &nodepool.TencentGPU{MIG: true} }, 3, 3, false},
		"NewType":  {func(s *nodepool.Spec) { s.Machine.InstanceTypes = []string{sim.TencentLargeType} }, 3, 3, true},
		"ScaleIn":  {func(s *nodepool.Spec) { s.Scaling.Replicas = new(1) }, 1, 2, false},
		"AutoscaledToNewType": {func(s *nodepool.Spec) {
			s.Scaling, s.Machine.InstanceTypes = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 3, Max: 5}}, []string{sim.TencentLargeType}
		}, 3, 3, true},
		"Autoscaled": {func(s *nodepool.Spec) {
			s.Scaling, s.Scripts.PostInstall = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 3, Max: 3}}, "exit 0"
		}, 3, 3, false},
	} {
		withPool(t, name, rolling(testcloud.NativeSpec()), func(s *site) {
			tc.edit(&s.req.Spec)
			plan := s.stepThrough()
			pools := s.cloud.Pools(sim.TencentCluster)
			if plan.State != nodepool.StateUpToDate || len(pools) != 1 || pools[0].Active() != tc.nodes || (pools[0].ID != s.id) != tc.successor {
				s.Errorf("got %s with %+v", plan.State, pools)
			}
			if got, want := s.live().Spec.Scaling.Autoscaling, s.req.Spec.Scaling.Autoscaling; !ptr.Equal(got, want) {
				s.Errorf("the autoscaler has the bounds %v, want %v", got, want)
			}
			if removed := len(s.cloud.Removals()); removed != tc.removed {
				s.Errorf("%d nodes were removed, want %d", removed, tc.removed)
			}
			if err := s.workload.Untidy(); err != nil {
				s.Error(err)
			}
		})
	}
}

func TestARolloutWithoutStockIsReverted(t *testing.T) {
	withPool(t, "Native", rolling(testcloud.NativeSpec()), func(s *site) {
		s.cloud.LimitStock(sim.TencentLargeType, 0)
		s.req.Spec.Machine.InstanceTypes = []string{sim.TencentLargeType}
		if plan, _ := s.converge(5 * time.Minute); plan.State != nodepool.StateStalled || !strings.Contains(plan.Message, "0 of 1 machines") {
			s.Errorf("got %s: %s", plan.State, plan.Message)
		}
		s.req.Spec.Machine.InstanceTypes = []string{sim.TencentType}
		if plan := s.settle(); plan.Status.ID != s.id || len(s.cloud.Pools(sim.TencentCluster)) != 1 || len(s.cloud.Removals()) > 0 {
			s.Errorf("after the revert the pool is %s, and %d nodes were removed", plan.Status.ID, len(s.cloud.Removals()))
		}
	})
}

// The workload knows Nodes by their provider ids, as a cluster would whose Nodes lack the machine's label.
func TestMachinesThatAreNotFoundAreNeverRemovedAsIfDrained(t *testing.T) {
	withPool(t, "ScaledIn", cxmSpec(), func(s *site) {
		s.req.Spec.Scaling.Replicas = new(1)
		if plan, _ := s.converge(time.Minute); plan.State != nodepool.StateStalled {
			s.Errorf("got %s: %s", plan.State, plan.Message)
		}
		s.wantNoWrites()
	})
	withPool(t, "Deleted", cxmSpec(), func(s *site) {
		s.req.Spec, s.req.Intent = rolling(s.req.Spec), nodepool.Remove
		if plan, _ := s.converge(time.Minute); plan.State != nodepool.StateStalled {
			s.Errorf("got %s: %s", plan.State, plan.Message)
		}
		s.wantNoWrites()
	})
}

func TestANativeShortageIsReportedAndPasses(t *testing.T) {
	withPool(t, "Stock", testcloud.NativeSpec(), func(s *site) {
		s.cloud.LimitStock(sim.TencentType, 1)
		s.req.Spec.Scaling.Replicas = new(5)
		plan, _ := s.converge(time.Minute)
		if want := (nodepool.NodeCounts{Desired: 5, Total: 4, Ready: 4}); plan.Ready || plan.Status.Nodes != want || plan.Status.Shortage == nil {
			s.Errorf("got ready %t with %+v", plan.Ready, plan.Status)
		}
		s.cloud.RestoreStock(sim.TencentType)
		if plan := s.settle(); !plan.Ready || plan.Status.Shortage != nil {
			s.Errorf("with stock: ready %t with %+v", plan.Ready, plan.Status)
		}
	})
	withPool(t, "FailedBoot", testcloud.NativeSpec(), func(s *site) {
		s.cloud.FailBoots(sim.TencentCluster, true)
		s.req.Spec.Scaling.Replicas = new(4)
		if plan, _ := s.converge(time.Minute); plan.Status.Shortage == nil || !strings.Contains(plan.Status.Shortage.Message, "did not register") {
			s.Errorf("got %+v, want TKE's reason", plan.Status.Shortage)
		}
	})
}
