package tencent_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func TestParkedServersAreNeitherCountedNorRemoved(t *testing.T) {
	withSite(t, "Regular", sim.Options{}, regularSpec(), func(s *site) {
		s.req.AdoptID = s.cloud.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "web", Size: 3, Parked: 2})
		if plan := s.settle(); !plan.Ready || plan.Status.Nodes.Total != 3 {
			s.Errorf("got ready %t with %+v", plan.Ready, plan.Status.Nodes)
		}
		if nodes, err := connect(s, s.cloud, demoKeys).Nodes(s.Context(), s.live()); err != nil || len(nodes) != 3 {
			s.Errorf("Nodes = %+v, %v; want the three that run", nodes, err)
		}

		s.cloud.ResetCalls()
		s.req.Spec.Scaling.Replicas = new(2)
		if _, err := s.converge(time.Minute); !errors.Is(err, nodepool.ErrNoConsent) || !strings.Contains(err.Error(), "drain.skip") {
			s.Errorf("got %v, want a refusal that names drain.skip", err)
		}
		s.wantNoWrites()
		s.req.Spec.Drain = &nodepool.Drain{Skip: new(true)}
		if plan := s.settle(); plan.Status.Nodes.Total != 2 || len(s.cloud.Removals()) != 1 {
			s.Errorf("with drain.skip: %+v after %d removals", plan.Status.Nodes, len(s.cloud.Removals()))
		}
	})
}

func TestASkippedCheckLetsAPoolBeMade(t *testing.T) {
	for name, spec := range map[string]nodepool.Spec{"Regular": regularSpec(), "Native": testcloud.NativeSpec()} {
		withSite(t, name, sim.Options{}, spec, func(s *site) {
			s.req.Spec.ClusterID = s.cloud.AddCluster(sim.ClusterSpec{Cloud: sim.Tencent, BadDNS: true})
			if _, err := s.converge(time.Minute); !errors.Is(err, nodepool.ErrRejected) {
				s.Errorf("got %v, want a rejection", err)
			}
			s.req.Spec.Tencent.SkipChecks = []string{"VpcDnsCheck"}
			if plan := s.settle(); !plan.Ready {
				s.Errorf("got %s: %s", plan.State, plan.Message)
			}
		})
	}
}

func TestANativeSuccessorKeepsTKEsSwitches(t *testing.T) {
	const agent, spread = "node.tke.cloud.tencent.com/security-agent", "node.tke.cloud.tencent.com/security-groups-spread"
	// Tencent's own examples have these annotations and no login.
	spec := rolling(testcloud.NativeSpec())
	spec.Login, spec.Tencent.Annotations = nodepool.Login{}, nodepool.TextMap{agent: "false", spread: "false", driver.ScaleDownAnnotation: "true"}
	withPool(t, "Native", spec, func(s *site) {
		s.req.Spec.Tencent.Annotations, s.req.Spec.Machine.InstanceTypes = nil, []string{sim.TencentLargeType}
		s.settle()
		pool := s.live()
		if got := pool.Spec.Tencent; pool.Status.ID == s.id || *got.Agents.Security || got.Annotations[spread] != "false" || !pool.ScaleDownDisabled {
			s.Errorf("pool %s has the agent %t and the annotations %v", pool.Status.ID, *got.Agents.Security, got.Annotations)
		}

		s.req.Spec.Tencent.Annotations = nodepool.TextMap{driver.ScaleDownAnnotation: "false"}
		if plan := s.settle(); plan.State != nodepool.StateUpToDate || s.live().ScaleDownDisabled {
			s.Errorf("after switching scale-down on: %s with %v", plan.State, s.live().Spec.Tencent.Annotations)
		}
	})
}

func TestOnlyAnotherToolsPoolHasUnmodelledSettings(t *testing.T) {
	for name, spec := range specsByType {
		withPool(t, "Our"+name, spec(), func(s *site) {
			if got := s.live().Unmodelled; len(got) > 0 {
				s.Errorf("got %q", got)
			}
		})
	}
	for poolType, want := range map[string]int{"": 2, "Native": 1} {
		withSite(t, "Console"+poolType, sim.Options{}, regularSpec(), func(s *site) {
			s.cloud.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "old", Type: poolType, Unmodelled: true})
			if got := s.live().Unmodelled; len(got) != want {
				s.Errorf("got %q, want %d settings", got, want)
			}
		})
	}
}
