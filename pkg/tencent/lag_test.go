package tencent_test

import (
	"slices"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
)

func TestASubnetGetsOneVirtualNodeWhileReadsLag(t *testing.T) {
	withPool(t, "Virtual", testcloud.VirtualSpec(), func(s *site) {
		s.cloud.SetReplicas(sim.Replicas{Stale: 1, MinAge: 100 * time.Second, MaxAge: 100 * time.Second})
		time.Sleep(5 * time.Minute)
		s.req.Spec.Network.SubnetIDs = []string{sim.TencentSubnet, sim.TencentSubnet2}
		plan := s.settle()
		adds := slices.DeleteFunc(s.cloud.Writes(), func(c sim.Call) bool { return c.Operation != "CreateClusterVirtualNode" })
		if !plan.Ready || len(adds) != 1 {
			s.Errorf("got ready %t after %d nodes were added, want 1", plan.Ready, len(adds))
		}
	})
}
