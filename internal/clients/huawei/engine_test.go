package huawei

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestPlansCarryTheWarnings(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.req.Spec.Scaling.Autoscaling, m.req.Spec.CordonOnJoin = &nodepool.Bounds{Max: 1}, new(true)
		before, err := m.client.Plan(m.Context(), m.req)
		check(m.T, err)
		for _, plan := range []nodepool.Plan{before, m.apply(func(*nodepool.Spec) {})} {
			if !strings.Contains(strings.Join(plan.Warnings, " "), cordonCondition) {
				m.Errorf("%s: got the warnings %q", plan.State, plan.Warnings)
			}
		}
	})
}

func TestPoolsWithOtherDisksOrServersShareNoCatalog(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.req.Spec.Machine, m.req.Spec.Scaling.Replicas = nodepool.Machine{CPU: new(4), MemoryGiB: new(16)}, new(0)
		for disk, want := range map[nodepool.DiskType]string{nodepool.DiskStandard: "c3.xlarge.4", nodepool.DiskExtreme: "s6.xlarge.4"} {
			m.req.Spec.SystemDisk.Type = disk
			plan, err := m.client.Plan(m.Context(), m.req)
			check(m.T, err)
			if !slices.ContainsFunc(plan.Changes, func(c nodepool.Change) bool { return strings.Contains(c.To, want) }) {
				m.Errorf("with a %s disk: got %+v, want %s", disk, plan.Changes, want)
			}
		}
		m.req.Spec.Huawei.Type = typeBareMetal
		if _, err := m.client.Plan(m.Context(), m.req); err == nil {
			m.Error("a bare-metal pool was given a virtual flavor")
		}
	})
}
