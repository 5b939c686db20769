package tencent_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// These tests meet the harsher side of what Tencent's documents leave open.

var alternate = sim.Options{Alternate: true}

func TestASuccessorGetsMaxPodsOnlyWhereTheClusterTakesIt(t *testing.T) {
	for name, maxPods := range map[string]*int{"OrdinaryCluster": nil, "CustomPodCIDR": new(32)} {
		withSite(t, name, alternate, regularSpec(), func(s *site) {
			spec := &s.req.Spec
			spec.ClusterID, spec.MaxPods = s.cloud.AddCluster(sim.ClusterSpec{Cloud: sim.Tencent, CustomPodCIDR: maxPods != nil}), maxPods
			spec.UpdateStrategy.Type, spec.Drain = nodepool.RollingUpdate, &nodepool.Drain{Skip: new(true)}
			first := s.settle().Status.ID
			spec.MaxPods, spec.Machine.InstanceTypes = nil, []string{sim.TencentLargeType}
			if plan := s.settle(); plan.Status.ID == first {
				s.Errorf("got %s, and no successor", plan.State)
			}
			exported, err := s.client.Export(s.Context(), spec.ClusterID)
			if err != nil {
				s.Fatal(err)
			}
			if got := exported[0].Spec.MaxPods; (got == nil) != (maxPods == nil) || got != nil && *got != *maxPods {
				s.Errorf("the import has maxPods %v, want %v", got, maxPods)
			}
		})
	}
}

func TestAnAutoscaledNativePoolGrowsToANewMinimum(t *testing.T) {
	spec := testcloud.NativeSpec()
	spec.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 1, Max: 2}}
	withPool(t, "Native", spec, func(s *site) {
		bounds := nodepool.Bounds{Min: 3, Max: 5}
		s.req.Spec.Scaling.Autoscaling = &bounds
		s.settle()
		if got := s.live().Size(); !got.Equal(driver.Size{Desired: 3, Autoscaling: &bounds}) {
			s.Errorf("got %d nodes within %v", got.Desired, got.Autoscaling)
		}
	})
}

func TestAResizeBringsNoHeldBackTaintToRunningNodes(t *testing.T) {
	withPool(t, "Regular", regularSpec(), func(s *site) {
		spec := &s.req.Spec
		spec.Taints = []nodepool.Taint{{Key: "out", Effect: nodepool.NoExecute}}
		spec.UpdateRunningNodes = nodepool.UpdateRunningNodes{Labels: new(false), Taints: new(false)}
		s.settle()
		spec.Scaling.Replicas, spec.Name = new(4), "renamed"
		s.settle()
		pool, _ := s.cloud.Pool(s.id)
		if tainted := slices.DeleteFunc(pool.Nodes, func(n sim.Node) bool { return len(n.Taints) == 0 }); len(tainted) != 1 {
			s.Errorf("%d nodes have the taint, want only the new one", len(tainted))
		}
	})
}

func TestARepeatedWriteOfTheBoundsSucceeds(t *testing.T) {
	withSite(t, "Regular", alternate, regularSpec(), func(s *site) {
		s.settle()
		d, stale := connect(s, s.cloud, demoKeys), s.live()
		for range 2 {
			if err := d.Scale(s.Context(), stale, driver.Size{Desired: 5}); err != nil {
				s.Error(err)
			}
			time.Sleep(time.Second)
		}
	})
}

func TestEitherFormOfAMachinesTimeIsRead(t *testing.T) {
	withSite(t, "Native", alternate, testcloud.NativeSpec(), func(s *site) {
		s.settle()
		s.req.Spec.Scripts.PostInstall = "exit 0"
		if plan := s.settle(); plan.Status.Nodes.Outdated != 3 {
			s.Errorf("got %s with %+v", plan.State, plan.Status.Nodes)
		}
	})
}

func TestNodesAreListedWithoutTheRoleALL(t *testing.T) {
	withSite(t, "Regular", alternate, regularSpec(), func(s *site) {
		s.settle()
		if nodes, err := connect(s, s.cloud, demoKeys).(driver.Attacher).ClusterNodes(s.Context(), sim.TencentCluster); err != nil || len(nodes) != 3 {
			s.Errorf("ClusterNodes = %d nodes, %v; want 3", len(nodes), err)
		}
	})
}

func TestADoubtfulListOfMachinesHoldsOnlyItsPools(t *testing.T) {
	withSite(t, "Regular", sim.Options{}, regularSpec(), func(s *site) {
		cluster := s.cloud.AddCluster(sim.ClusterSpec{Cloud: sim.Tencent, MachineListErrors: true})
		s.cloud.LimitStock(sim.TencentType, 0)
		s.cloud.AddPool(cluster, sim.ConsolePool{Name: "short", Type: "Native", Size: 1})
		d := connect(s, s.cloud, demoKeys)
		pools, err := d.List(s.Context(), cluster)
		if err != nil || pools[0].Status.Shortage == nil {
			s.Fatalf("List = %+v, %v; want a pool with a shortage", pools, err)
		}
		if _, err := d.Nodes(s.Context(), pools[0]); !errors.Is(err, nodepool.ErrOutcomeUnknown) {
			s.Errorf("Nodes = %v, want an error", err)
		}
		s.req.Spec.ClusterID, s.req.Spec.Machine.InstanceTypes = cluster, []string{sim.TencentLargeType}
		if plan := s.settle(); !plan.Ready {
			s.Errorf("another pool: %s: %s", plan.State, plan.Message)
		}
	})
}

func TestDisksAndTagsConvergeOnTheAlternateCloud(t *testing.T) {
	spec := regularSpec()
	spec.DataDisks = []nodepool.DataDisk{{Disk: nodepool.Disk{SizeGiB: new(100)}, Usage: nodepool.UsageRuntime}}
	withSite(t, "RuntimeDiskHoldsTheRuntime", alternate, spec, func(s *site) {
		s.settle()
		if got := s.live().Spec; got.DataDisks[0].Usage != nodepool.UsageRuntime {
			s.Errorf("the runtime is in %s, and its disk at %s", got.Tencent.RuntimeRootDir, got.DataDisks[0].MountPath)
		}
	})
	withSite(t, "ReservedTagsAreNotSentBack", alternate, regularSpec(), func(s *site) {
		s.settle()
		s.req.Spec.Tags = nodepool.TextMap{"env": "prod"}
		if s.settle(); s.live().Spec.Tags["env"] != "prod" {
			s.Errorf("got tags %v", s.live().Spec.Tags)
		}
	})
}

// refuse answers every call of one of a service's actions with the code.
func (s *site) refuse(service, operation, code string) {
	s.cloud.Intercept(func(call sim.Call) sim.Fault {
		if call.Service == service && call.Operation == operation {
			return sim.Fault{Kind: sim.VendorError, Code: code}
		}
		return sim.Fault{}
	})
}

const denied = "UnauthorizedOperation"

func TestAVirtualPoolIsReadyOnlyWithANode(t *testing.T) {
	const add = "CreateClusterVirtualNode"
	for name, tc := range map[string]struct {
		options sim.Options
		adds    int
	}{"MadeByTKE": {sim.Options{}, 0}, "AddedAfterwards": {alternate, 1}} {
		withSite(t, name, tc.options, testcloud.VirtualSpec(), func(s *site) {
			plan := s.settle()
			if adds := slices.DeleteFunc(s.cloud.Writes(), func(c sim.Call) bool { return c.Operation != add }); !plan.Ready || len(adds) != tc.adds {
				s.Errorf("got ready %t after %d calls of %s, want %d", plan.Ready, len(adds), add, tc.adds)
			}
		})
	}
	withSite(t, "Refused", alternate, testcloud.VirtualSpec(), func(s *site) {
		s.refuse("tke", add, "InvalidParameter")
		if plan, err := s.converge(time.Minute); plan.Ready || err == nil || !strings.Contains(plan.Message, add) {
			s.Errorf("got ready %t, %s: %s, and %v", plan.Ready, plan.State, plan.Message, err)
		}
	})
	withSite(t, "NoRightToLook", sim.Options{}, testcloud.VirtualSpec(), func(s *site) {
		s.refuse("tke", "DescribeClusterVirtualNode", denied)
		if plan := s.settle(); !plan.Ready || len(s.cloud.Writes()) != 1 {
			s.Errorf("got ready %t after %d writes", plan.Ready, len(s.cloud.Writes()))
		}
	})
}
